"""Answers "allowed data types" and "allowed ranks" from the table that a step links to."""

from collections.abc import Callable
from typing import Any

from opspec_model.sources.bikeshed.tables import COLUMNS, LimitsTable
from opspec_steps.read.grammar import SUBJECT, parse_cell
from opspec_steps.run.frames import Frame, RunState
from opspec_steps.run.library import Library
from opspec_steps.run.outcomes import Misstep
from opspec_steps.run.values import Unknown, as_number, mismatch
from opspec_steps.tree import (
    AllowedTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    Term,
    VariableTerm,
    operation,
)

type CellTest = Callable[[RunState, Any], Any]


def row_name(term: AllowedTerm) -> str | None:
    """Return the operand's name in the step. A helper may know it by another name than the table does."""
    return term.operand.name if isinstance(term.operand, VariableTerm | MemberTerm) else _own_row(term)


def _own_row(term: AllowedTerm) -> str | None:
    return term.operand if isinstance(term.operand, str) else None


def missing_table(term: AllowedTerm, op: str) -> str:
    return f"no table of limits has the id {term.table}" if term.table else f"{op} has no table of limits"


def cell_source(table: LimitsTable, row: str, column: str) -> str:
    return table.rows[row].sources[COLUMNS.index(column)]


class LimitsReader:
    def __init__(self, library: Library, compile: Callable[[Term], Callable[[Frame], Any]]) -> None:
        self.library, self._compile = library, compile
        self._tests: dict[tuple[str | None, str, str, str], CellTest] = {}

    def allows(self, run: RunState, term: AllowedTerm, row: str, value: Any) -> Any:
        """Return whether a cell allows a value. The answer is unknown if the value is."""
        key = term.table, run.op, row, term.column
        if key not in self._tests:
            self._tests[key] = self._test(term, run.op, row)
        example = value.example if isinstance(value, Unknown) else value
        if "ranks" in term.column:
            as_number(example)
        elif type(example) is not str:
            raise mismatch("a data type", value)
        return self._tests[key](run, value)

    def _test(self, term: AllowedTerm, op: str, row: str) -> CellTest:
        if (found := self.library.table(term.table, op)) is None:
            raise Misstep(missing_table(term, op))
        table = found[0]
        if row not in table.rows or term.column not in table.columns:
            raise Misstep(f"the table {table.id} gives no {term.column} for {row}")
        if (cell := parse_cell(cell_source(table, row, term.column))) is None:
            raise Misstep(f"the {term.column} of {row} in the table {table.id} cannot be read")
        match cell:
            case OperationTerm("same as", (_, other)):
                cell = _same_as(other, "rank" if "ranks" in term.column else "data type")
        holds = self._compile(cell)

        def test(run: RunState, value: Any) -> Any:
            frame = _CellFrame({SUBJECT.name: value})
            frame.run = run
            return holds(frame)

        return test


def _same_as(other: Term, aspect: str) -> Term:
    """An optional operand that is not there sets no limit."""
    if isinstance(other, OperationTerm) and other.name == "items":
        other = operation("item", other.operands[0], LiteralTerm(0))
    same = operation("=", SUBJECT, operation(aspect, other))
    return operation("or", operation("not", operation("exists", other)), same)


class _CellFrame(Frame):
    """A cell names the op's arguments and options alike."""

    def __missing__(self, name: str) -> Any:
        if name in self.run.arguments:
            return self.run.arguments[name]
        if (option := self.run.option(name)) is not None:
            return option
        raise Misstep(f"the table of limits speaks of {name}, which {self.run.op} does not have")
