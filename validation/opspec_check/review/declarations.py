"""Finds where an op's IDL, its table of limits and its steps are at odds."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opspec_check.review.edits import SUPPORT_LIMITS
from opspec_model.sources.bikeshed.tables import COLUMNS, LimitsTable
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.entries import TableEntry, entries, is_listed
from opspec_steps.solve.flaws import ALLOWED_RANKS, ALLOWED_TYPES, REQUIRED_RANKS, REQUIRED_TYPES
from opspec_steps.solve.formulas import equal
from opspec_steps.solve.inputs import parameters_by_place
from opspec_steps.solve.operations import are_same
from opspec_steps.solve.witnesses import Witnesses

_CATEGORIES = re.compile(r"<caption>\s*Operators by category.*?</table>", re.S)


class Discord(NamedTuple):
    cause: str
    advice: str
    suspect: str
    """The kind of place that most likely needs the edit."""
    member: str = ""
    column: str = REQUIRED_RANKS
    """If it is about a row of the table, the last column that it may come from."""


def is_uncategorized(steps: Interpreter, op: str) -> bool:
    table = _CATEGORIES.search(steps.spec.text)
    return table is not None and not re.search(rf"\b{re.escape(op)}\(", table[0])


def discords(steps: Interpreter, op: str) -> Iterator[Discord]:
    """Yield what can be seen without running the steps."""
    library, arguments = steps.library, steps.library.methods[op].arguments or ()
    members = [member for argument in arguments for member in library.members(argument.type).values()]
    operands = [x.name for x in (*arguments, *members) if re.search(r"\bMLOperand\b", x.type)]
    for algorithm in steps.algorithms(op)[:1]:
        declared, named = [argument.name for argument in arguments], [x.name for x in algorithm.parameters]
        if declared != named:
            cause = f"the IDL has the arguments ({', '.join(declared)}), and the steps ({', '.join(named)})"
            yield Discord(cause, "give both the same arguments", "idl", op)
    if (limits := library.members(SUPPORT_LIMITS)) and op not in limits:
        yield Discord(f"{SUPPORT_LIMITS} has no member {op}", "add it in a partial dictionary", "idl", op)
    elif limits and (reported := library.members(limits[op].type)):
        for name in (name for name in operands if name not in reported):
            yield Discord(f"{limits[op].type} has no member for the operand {name}", "add one", "idl", name)
    if table := library.own_table(op):
        yield from _of_table(steps, op, table, operands)
    elif steps.spec.tables:
        yield Discord("it has no table of limits", "add one, as the other ops have", "idl", op)


def _of_table(steps: Interpreter, op: str, table: LimitsTable, operands: list[str]) -> Iterator[Discord]:
    if table.fault:
        yield Discord(table.fault.message, "mend the table", "table")
        return
    for name in (name for name in operands if name not in table.rows):
        yield Discord(f"its table of limits has no row for the operand {name}", "add one", "idl", name)
    for name in table.rows if len(table.ops) < 2 else ():
        if name not in operands and not name.startswith("output"):
            yield Discord(
                f"its table of limits has a row for {name}, which is no operand",
                "remove it",
                "table",
                name,
            )
    for required, allowed in ((REQUIRED_TYPES, ALLOWED_TYPES), (REQUIRED_RANKS, ALLOWED_RANKS)):
        for row, _, value in entries(steps, op, required):
            if is_listed(steps, op, TableEntry(row, allowed, value)) is False:
                cause = f"the table of limits requires {_named(value)} of {row}, but does not allow it"
                yield Discord(cause, "make the two columns agree", "table", row)


def promised(steps: Interpreter, op: str, earlier: Interpreter | None) -> list[TableEntry]:
    """Return what some valid call must have. Other rules may exclude a rank that was allowed all along."""
    listed = [entry for column in COLUMNS for entry in entries(steps, op, column)]
    known = entries(earlier or steps, op, ALLOWED_RANKS)
    return [entry for entry in listed if entry not in known]


def is_never_accepted(witnesses: Witnesses, entry: TableEntry) -> bool:
    space, steps = witnesses.exploration.space, witnesses.exploration.steps
    for place, (name, _) in parameters_by_place(steps, space.op).items():
        operand = space.operands.get(place, space.operands.get(f"{place}[0]"))
        if name == entry.row and operand is not None:
            is_rank = isinstance(entry.value, int)
            has = (
                equal(operand.shape.length, int(entry.value))
                if is_rank
                else are_same(operand.data_type, entry.value)
            )
            return witnesses.accepts(space.is_given(place), has) is False
    return False


def never_accepted(refused: Iterable[TableEntry]) -> Iterator[Discord]:
    rows: dict[str, dict[str, str]] = {}
    for entry in refused:
        rows.setdefault(entry.row, {}).setdefault(_named(entry.value), entry.column)
    for row, values in rows.items():
        cause = (
            f"the table of limits lists {', '.join(values)} for {row}, but the steps refuse every such call"
        )
        yield Discord(cause, "make the steps and the table agree", "table", row, next(iter(values.values())))


def _named(value: str | int) -> str:
    return f"rank {value}" if isinstance(value, int) else value
