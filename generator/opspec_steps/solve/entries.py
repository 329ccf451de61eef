"""The data types and the ranks that an op's table of limits lists."""

from typing import NamedTuple

from opspec_model.sources.bikeshed.tables import COLUMNS
from opspec_steps.run.frames import RunState
from opspec_steps.run.interpreter import NO_WORLD, Interpreter
from opspec_steps.run.outcomes import Misstep
from opspec_steps.solve.flaws import ALLOWED_RANKS, REQUIRED_RANKS
from opspec_steps.solve.path import HIGHEST_RANK
from opspec_steps.tree import AllowedTerm


class TableEntry(NamedTuple):
    """One data type or one rank that a cell lists for an input."""

    row: str
    column: str
    value: str | int


def entries(steps: Interpreter, op: str, column: str) -> list[TableEntry]:
    """A cell that says "same as", or that leaves the matter to the steps, lists nothing of its own."""
    values = (
        range(HIGHEST_RANK + 1) if column in (ALLOWED_RANKS, REQUIRED_RANKS) else steps.library.data_types
    )
    table = steps.library.own_table(op)
    at = COLUMNS.index(column)
    rows = [name for name, row in table.rows.items() if "steps" not in row.cells[at]] if table else []
    possible = (TableEntry(row, column, value) for row in rows for value in values)
    return [entry for entry in possible if is_listed(steps, op, entry)]


def is_listed(steps: Interpreter, op: str, entry: TableEntry) -> bool | None:
    state = RunState(op, None, {}, NO_WORLD)
    try:
        return bool(
            steps.traced.limits.allows(state, AllowedTerm(entry.column, entry.row), entry.row, entry.value)
        )
    except Misstep:
        return None
