"""Tables over many ops, and over the backends. Ops whose rows would be equal share one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from opspec_gen.render.dialects import Dialect
from opspec_gen.render.prose import Prose, op_link
from opspec_model import Op
from opspec_model.errors import did_you_mean
from opspec_model.project.backends import COLUMNS, table_rows
from opspec_model.sources.bikeshed.markup import Markup, idl_link, listed
from opspec_model.values.data_types import is_float
from opspec_steps.print.expressions.definition import sizes_used


class Tables:
    def __init__(self, dialect: Dialect, prose: Prose) -> None:
        self.dialect, self.prose = dialect, prose

    def coverage(self, ops: Iterable[Op], caption: object) -> Markup:
        def cells(op: Op) -> list[str]:
            assert op.definition.accumulates
            covers = op.definition.accumulates.covers
            return [self.dialect.from_bikeshed(self.prose.linked(covers, {}, None))]

        return self._by_op(ops, ["Accumulated values"], cells, caption)

    def tolerances(self, ops: Iterable[Op], caption: object) -> Markup:
        return self._by_op(ops, ["Tolerance"], lambda op: [self.tolerance(op)], caption)

    def tolerance(self, op: Op) -> Markup:
        code = self.dialect.code
        tolerance = op.definition.tolerance
        types = {name for row in op.outputs.values() for name in row.types}
        kinds: dict[str, list[str]] = {}
        for name in (name for name in op.data_types if name in types):
            kinds.setdefault(tolerance.for_type(name), []).append(name if is_float(name) else "integers")
        unit = "ULP" if tolerance.metric == "ULP" else "absolute"
        limits = [
            f"{code(value)} {unit}" + (f" in {listed(dict.fromkeys(names))}" if len(kinds) > 1 else "")
            for value, names in kinds.items()
        ]
        where = "; ".join(code(f"{name} = {size}") for name, size in reversed(sizes_used(op, kinds).items()))
        return Markup("; ".join(limits) + (f"<br><small>where {where}</small>" if where else ""))

    def support_limits(self, ops: Iterable[Op], caption: object) -> Markup:
        def cells(op: Op) -> list[str]:
            first = next(iter(op.inputs.values()))
            members = [*op.limits, *op.limits_members]
            return [
                self.dialect.from_bikeshed(idl_link(op.limits_dictionary)),
                Markup(", ".join(map(self.dialect.code, members))),
                ", ".join(first.required_types),
                str(first.required_ranks),
            ]

        head = ["Dictionary", "Members", "Required input types", "Required input ranks"]
        return self._by_op(ops, head, cells, caption)

    def backends(self, records: list[dict[str, Any]], columns: Sequence[str], caption: object) -> Markup:
        text = self.dialect.text
        for key in columns:
            if key not in COLUMNS:
                hint = did_you_mean(key, COLUMNS) or f"; the columns are {', '.join(COLUMNS)}"
                raise ValueError(f"the backend table has no column '{key}'{hint}")

        rows = []
        for record, row in zip(records, table_rows(records), strict=True):
            sources = (
                self.dialect.link(source["title"], source["url"]) for source in record.get("sources", ())
            )
            title = Markup(
                f"{text(row['title'])}<br><small>{'; '.join(sources) or text(row['where'])}</small>"
            )
            rows.append([title, row["evidence"], *(row["cells"][key]["text"] for key in columns)])
        return self.dialect.table(["Backend", "Evidence", *(COLUMNS[key] for key in columns)], rows, caption)

    def _by_op(
        self, ops: Iterable[Op], head: list[str], cells: Callable[[Op], list[str]], caption: object
    ) -> Markup:
        groups: dict[tuple[str, ...], list[Op]] = {}
        for op in ops:
            groups.setdefault(tuple(cells(op)), []).append(op)
        if not groups:
            raise ValueError("the table has no rows; name the ops that it should show")
        rows = [
            [self.dialect.from_bikeshed(", ".join(map(op_link, same))), *row] for row, same in groups.items()
        ]
        return self.dialect.table(["Operation", *head], rows, caption)
