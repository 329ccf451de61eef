"""Brings the tables of tensor limits in line with the definitions, cell by cell.

Ops share a table only while their limits are equal. One that comes to differ moves to a table of its
section that fits it, or to a new one.
"""

import re
import textwrap
from collections.abc import Callable, Iterable

from opspec_gen.patch import parts
from opspec_gen.patch.draft import Draft
from opspec_gen.render.sections import Sections
from opspec_model import Op
from opspec_model.changes.kinds import OF_ROWS, Renamed
from opspec_model.sources.bikeshed.spec import methods_of
from opspec_model.sources.bikeshed.tables import COLUMNS, LimitsTable, plain
from opspec_model.sources.bikeshed.text import Span
from opspec_steps.print.method import table_id

_CELL = r"<td\b[^>]*>\s*((?:(?!</?t[dr]\b)[\s\S])*?)\s*(?=</?t[dr]\b|\Z)"
_TYPE = r'\{\{MLOperandDataType/"\w+"\}\}'


def table_of(draft: Draft, op: str) -> LimitsTable:
    if tables := draft.spec.limits_tables.get(op):
        if tables[0].fault:
            raise tables[0].fault
        return tables[0]
    raise draft.spec.mismatch(f"found no table of tensor limits for {op}()", draft.spec.method(op).span.start)


def id_of(draft: Draft, op: str) -> str | None:
    tables = draft.spec.limits_tables.get(op)
    return tables[0].id if tables else None


def update_tables(draft: Draft, ops: list[Op]) -> None:
    wanted: dict[str, str] = {}
    before = Sections(draft.changes.before)
    for op in ops:
        with draft.attempt(draft.change_of(op.name, *OF_ROWS)):
            table = table_of(draft, op.name)
            if (body := _updated(draft, table, op, before)) != _body(draft, table):
                wanted[op.name] = body
    # Those that a whole table takes come first, so that others can then join it.
    while wanted:
        groups = {
            op: [sharer for sharer in table_of(draft, op).ops if wanted.get(sharer) == wanted[op]]
            for op in wanted
        }
        whole = [op for op in wanted if groups[op] == list(table_of(draft, op).ops)]
        for name in whole:
            draft.replace(_body_span(draft, table_of(draft, name)), wanted[name])
        if not whole:
            moving = next(iter(groups.values()))
            _move(draft, moving, wanted[moving[0]], place)
        draft.advance()
        wanted = {op: body for op, body in wanted.items() if op not in (whole or moving)}


def part_tables(draft: Draft, ops: list[str]) -> None:
    """A table's links lead to one list of arguments, so ops that have left theirs leave its table too."""
    for op in (op for op in ops if draft.spec.limits_tables.get(op)):
        with draft.attempt():
            table, sharers = table_of(draft, op), methods_of(draft.spec.arguments(op))
            if (moving := [name for name in table.ops if name in sharers]) != list(table.ops):
                _move(draft, moving, _body(draft, table), _add_table)
                draft.advance()


def _body_span(draft: Draft, table: LimitsTable) -> Span:
    """Return the lines of its operands' rows."""
    first = min((row.start for row in table.rows.values()), default=table.span.end - 1)
    return Span(draft.file.line_start(first), draft.spec.text.rindex("</table", *table.span))


def _body(draft: Draft, table: LimitsTable) -> str:
    return draft.spec.text[slice(*_body_span(draft, table))]


def _columns(table: LimitsTable) -> list[int]:
    """Return which of `limits_row`'s cells it has. Older revisions lack the required types and ranks."""
    return [0, *(COLUMNS.index(column) + 1 for column in table.columns)]


def _new_row(draft: Draft, table: LimitsTable, op: Op, name: str) -> str:
    cells = draft.sections.limits_row(op, name)
    lines = "".join(f"  <td>{cells[column]}</td>\n" for column in _columns(table))
    return textwrap.indent(f"<tr>\n{lines}</tr>\n", draft.file.indent_at(_body_span(draft, table).start))


def _updated(draft: Draft, table: LimitsTable, op: Op, before: Sections) -> str:
    old = draft.changes.old_op(op.name)
    starts = [draft.file.line_start(row.start) for row in table.rows.values()]
    spans = dict(zip(table.rows, map(Span, starts, [*starts[1:], _body_span(draft, table).end]), strict=True))
    old_names = {draft.new_name(op, name): name for name in old.limits}
    rows = {}
    for name in op.limits:
        was = old_names.get(name)
        span = spans.pop(name, None) or spans.pop(was or "", None)
        if was is None and span:
            raise draft.spec.mismatch(f"the table of {op.name}() already has {name}", span.start)
        if was is None:
            rows[name] = _new_row(draft, table, op, name)
            continue
        cells = before.limits_row(old, was), draft.sections.limits_row(op, name)
        if span:
            columns = _columns(table)
            rows[name] = _edited_row(
                draft, span, *([str(row[column]) for column in columns] for row in cells)
            )
        elif cells[0] != cells[1]:
            raise draft.spec.mismatch(f"the table of {op.name}() has no row {was}", table.span.start)
    unknown = [draft.spec.text[slice(*span)] for name, span in spans.items() if name not in old_names]
    order = list(op.limits)
    if [name for name in old_names if name in rows] == [name for name in rows if name in old_names]:
        theirs = [draft.new_name(op, name) for name in table.rows]
        kept = iter(sorted((row for row in rows if row in theirs), key=theirs.index))
        order = [next(kept) if name in theirs else name for name in rows]
    return "".join([*(rows[name] for name in order if name in rows), *unknown])


def _edited_row(draft: Draft, span: Span, old: list[str], new: list[str]) -> str:
    text = draft.spec.text[slice(*span)]
    for cell, was, now in reversed(list(zip(re.finditer(_CELL, text), old, new, strict=True))):
        if _meaning(was) == _meaning(now):
            continue
        if _meaning(cell[1]) == _meaning(now):
            if not draft.changes.of(Renamed):
                raise draft.spec.mismatch(f"this already says '{plain(now)}'", span.start + cell.start())
        elif _meaning(cell[1]) != _meaning(was):
            message = f"this says '{plain(cell[1])}', but the definitions have '{plain(was)}'"
            raise draft.spec.mismatch(message, span.start + cell.start())
        else:
            text = text[: cell.start(1)] + in_order_of(cell[1], now) + text[cell.end(1) :]
    return text


def _meaning(cell: str) -> frozenset[str]:
    return frozenset(plain(cell).replace("0 to N", "N").split(", "))


def in_order_of(theirs: str, ours: str) -> str:
    """A list of data types keeps upstream's order, with the new ones at its end."""
    old, new = re.findall(_TYPE, theirs), re.findall(_TYPE, ours)
    return ", ".join(dict.fromkeys([*(name for name in old if name in new), *new])) if new else ours


def _move(
    draft: Draft, ops: list[str], body: str, put: Callable[[Draft, list[str], str, LimitsTable], None]
) -> None:
    old_id, source = id_of(draft, ops[0]), table_of(draft, ops[0])
    rename_table(draft, source, [op for op in source.ops if op not in ops])
    put(draft, ops, body, source)
    draft.advance()
    for op in ops:
        for link in draft.spec.search_all(rf"\(#({old_id})\)", draft.spec.steps(op)):
            draft.replace(Span(*link.span(1)), id_of(draft, op) or "")


def place(draft: Draft, ops: list[str], body: str, near: LimitsTable) -> None:
    """Put ops in a table of that section that has these rows or, failing that, in a new one after `near`."""
    section = draft.spec.section_at(near.span.start).span
    for table in (table for tables in draft.spec.limits_tables.values() for table in tables):
        if section.holds(table.span.start) and _cells(_body(draft, table)) == _cells(body):
            order = list(draft.spec.methods)
            users = [op for op in [*table.ops, *ops] if op in order]
            rename_table(draft, table, sorted(users, key=order.index))
            return
    _add_table(draft, ops, body, near)


def _add_table(draft: Draft, ops: list[str], body: str, near: LimitsTable) -> None:
    head = _head(draft, near, ops)
    head = re.sub(r"""(?<=\bid=)["']?[\w-]+["']?""", table_id(draft.model.op(ops[0])), head, count=1)
    links = "/".join(f"{{{{MLGraphBuilder/{op}()}}}}" for op in ops)
    head = re.sub(r"(?<= for )[^<{]*(?=</caption>)", links, head)
    end = draft.file.line_end(near.span.end - 1)
    draft.replace(Span(end, end), f"\n{head}{body}</table>\n")


def body_for(draft: Draft, op: Op, like: LimitsTable) -> str:
    return "".join(_new_row(draft, like, op, name) for name in op.limits)


def _cells(body: str) -> list[frozenset[str]]:
    return [_meaning(cell) for cell in re.findall(_CELL, body)]


def rename_table(draft: Draft, table: LimitsTable, ops: Iterable[str]) -> None:
    """Make a table that of other ops. Its id stays, since other documents may link to it."""
    draft.replace(Span(table.span.start, _body_span(draft, table).start), _head(draft, table, list(ops)))


def _head(draft: Draft, table: LimitsTable, ops: list[str]) -> str:
    head = draft.spec.text[table.span.start : _body_span(draft, table).start]
    signatures = ", ".join(parts.signature_in(draft.spec, op) for op in ops)
    links = "/".join(f"{{{{MLGraphBuilder/{op}()}}}}" for op in ops)
    head = re.sub(r'link-for="[^"]*"', f'link-for="{signatures}"', head)
    return re.sub(r"\{\{MLGraphBuilder/.*\}\}", links, head, count=1)
