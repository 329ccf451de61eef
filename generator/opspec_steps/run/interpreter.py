"""Runs a method's steps on a call's descriptors, as the text has them."""

import hashlib
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opspec_model.errors import did_you_mean
from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER, Spec
from opspec_model.sources.bikeshed.tables import LimitsTable
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_steps.read.algorithms import Algorithm, SourceStep
from opspec_steps.read.grammar import parse_cell
from opspec_steps.run.arguments import STRANGER, Signature
from opspec_steps.run.faults import find_faults
from opspec_steps.run.frames import Frame, RunState
from opspec_steps.run.library import Library, Routine
from opspec_steps.run.limits import cell_source, row_name
from opspec_steps.run.linking import MADE_AT, CompiledSteps
from opspec_steps.run.outcomes import (
    Misstep,
    Overrun,
    StepsCrash,
    StepsFault,
    StepsLimit,
    StepsResult,
    StepsThrow,
    Unread,
)
from opspec_steps.run.statements import Returned
from opspec_steps.run.values import (
    OPERAND,
    Struct,
    as_list,
    data_type_of,
    descriptor_of,
    is_integer,
    shape_key,
    shape_of,
    shown,
)
from opspec_steps.tree import AllowedTerm


@dataclass(frozen=True)
class _Prepared:
    routine: Routine
    signature: Signature
    names: list[str]


class Interpreter:
    """`fallback` supplies the algorithms and the IDL that `spec` links to but does not define."""

    def __init__(self, spec: Spec, fallback: Spec | None = None) -> None:
        self.spec, self._library = spec, Library(spec, fallback)
        self._prepared: dict[str, _Prepared] = {}
        self._unread: dict[str, Unread | None] = {}

    @cached_property
    def ops(self) -> list[str]:
        return list(self._library.methods)

    def line_of(self, op: str) -> int:
        routines = self._reached(op)
        return routines[0].algorithm.line if routines else self._idl_line(op)

    def algorithms(self, op: str) -> list[Algorithm]:
        """Return the method's own, then each that it can reach."""
        return [routine.algorithm for routine in self._reached(op)]

    def unread(self, op: str) -> Unread | None:
        if op not in self._unread:
            self._unread[op] = next(self._all_unread(op), None)
        return self._unread[op]

    def faults(self, op: str) -> list[StepsFault]:
        routines = self._reached(op)
        return find_faults(self._library, op, routines[0]) if routines else []

    def outlived(self, op: str) -> frozenset[int]:
        """Return the lines of the op's harmless breaches of Infra's rule on scope."""
        routines = (routine for routine in self._reached(op) if routine.spec is self.spec)
        return frozenset(
            breach.line for routine in routines for breach in routine.breaches if breach.is_harmless
        )

    def share_read(self) -> tuple[int, int]:
        """Return how many steps are read, of how many that the ops reach."""
        routines = {routine for op in self.ops for routine in self._reached(op) if routine.spec is self.spec}
        steps = sum(step.role != "case" for routine in routines for step in routine.algorithm.walk())
        return steps - len(
            {unread.line for routine in routines for unread in self._library.unread(routine)}
        ), steps

    def digest(self, op: str) -> str:
        """Digest the steps, limits and IDL that the op reaches, wherever they stand in the file."""
        parts: list[object] = [*self._idl_texts(op)]
        for routine in self._reached(op):
            parts += [
                routine.algorithm.names,
                routine.algorithm.parameters,
                _outline(routine.algorithm.steps),
            ]
        for _, table, _ in self._tables(op):
            parts += [table.ops, {name: row.cells for name, row in table.rows.items()}]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def run(
        self,
        call: Call,
        skipping: Container[int] = frozenset(),
        mending: bool = False,
        *,
        stranger: str | None = None,
    ) -> StepsResult:
        """Raises a StepsStop. A step on a line in `skipping` is left out, and an "If" there is false.

        `mending` goes on past two slips that `faults` reports: an undefined variable that has an option's
        name stands for that option, and an algorithm that lacks its builder is given `this`.
        `stranger` names an operand that comes from another builder.
        """
        prepared, path = self._prepared.get(call.op) or self._prepare(call.op), self.spec.file.path
        builder = Struct(BUILDER, {"[[hasBuilt]]": False, STRANGER: stranger})
        try:
            arguments = prepared.signature.convert(call.positional, builder)
        except InvalidCall:
            refusal = StepsThrow("TypeError", self._idl_line(call.op), path)
            refusal.by_idl = True
            raise refusal from None
        frame = Frame(zip(prepared.names, arguments.values(), strict=False))
        frame.run = RunState(call.op, builder, arguments, skipping, mending)
        try:
            returned = self._program.body(prepared.routine)(frame)
        except RecursionError:
            raise StepsLimit("the steps are nested too deeply", self.line_of(call.op), path) from None
        if returned is None:
            last = prepared.routine.algorithm.steps[-1].line
            raise StepsCrash("the steps end without returning an operand", last, path)
        return self._result(returned)

    @cached_property
    def _program(self) -> CompiledSteps:
        return CompiledSteps(self._library)

    def _method(self, op: str) -> IdlMember:
        if op not in self._library.methods:
            raise self.spec.mismatch(f"{BUILDER} has no method {op}(){did_you_mean(op, self.ops)}")
        return self._library.methods[op]

    def _idl_line(self, op: str) -> int:
        return self.spec.file.line_index(self._method(op).span.start) + 1

    def _reached(self, op: str) -> list[Routine]:
        self._method(op)
        routine = self._library.method(op)
        return self._library.reached(routine) if routine else []

    def _prepare(self, op: str) -> _Prepared:
        if unread := self.unread(op):
            raise StepsCrash(f"this cannot be read: {unread.sentence}", unread.line, unread.path)
        routine = self._reached(op)[0]
        signature = Signature(self._library, self._method(op), self._program.descriptor_members)
        self._prepared[op] = _Prepared(
            routine, signature, [parameter.name for parameter in routine.algorithm.parameters]
        )
        return self._prepared[op]

    def _all_unread(self, op: str) -> Iterator[Unread]:
        if not (routines := self._reached(op)):
            yield Unread(self._idl_line(op), f"{op}() has no numbered steps", self.spec.file.path)
        for routine in routines:
            yield from sorted(self._library.unread(routine), key=lambda fault: fault.line)
        for term, table, spec in self._tables(op):
            if table.fault and table.fault.location:
                yield Unread(table.fault.location.line or 1, table.fault.message, spec.file.path)
            row = row_name(term)
            if row in table.rows and term.column in table.columns:
                source = cell_source(table, row, term.column)
                if parse_cell(source) is None:
                    yield Unread(
                        spec.file.line_index(table.rows[row].start) + 1, source.strip(), spec.file.path
                    )

    def _tables(self, op: str) -> Iterator[tuple[AllowedTerm, LimitsTable, Spec]]:
        for routine in self._reached(op):
            for _, term in routine.terms:
                if isinstance(term, AllowedTerm) and (found := self._library.table(term.table, op)):
                    yield term, *found

    def _idl_texts(self, op: str) -> list[str]:
        texts, seen = [self._method(op).text, f"{DATA_TYPE_ENUM} MLOperandDescriptor"], {OPERAND}
        for text in texts:
            for name in re.findall(r"\w+", text):
                if name not in seen and (definition := self._library.definition(name)):
                    seen.add(name)
                    texts += [definition.head, *(member[-1].text for member in definition.members.values())]
        return texts

    def _result(self, returned: Returned) -> StepsResult:
        is_sequence = type(returned.value) is list
        result = StepsResult([], is_sequence, [], [])
        for operand in returned.value if is_sequence else [returned.value]:
            line = returned.line
            try:
                if type(operand) is not Struct or operand.kind != OPERAND:
                    raise Misstep(f"the method returns {shown(operand)}, which is no operand")
                line = operand.lines.get(MADE_AT, line)
                descriptor = descriptor_of(operand)
                type_line = descriptor.lines.get("dataType", line)
                shape_line = descriptor.lines.get(shape_key(descriptor), line)
                line = type_line
                data_type = _checked_type(data_type_of(operand))
                line = shape_line
                result.outputs.append(Tensor(data_type, _checked_shape(shape_of(operand))))
            except (Misstep, Overrun) as misstep:
                raise StepsCrash(str(misstep), line, self.spec.file.path) from None
            result.shape_lines.append(shape_line)
            result.type_lines.append(type_line)
        return result


def _checked_type(value: Any) -> str:
    if type(value) is not str:
        raise Misstep(f"the output's data type is {shown(value)}")
    return value


def _checked_shape(value: Any) -> tuple[int, ...]:
    if type(value) is not list or not all(map(is_integer, value)):
        raise Misstep(f"the output's shape is {shown(value)}, which is no list of integers")
    return tuple(map(int, as_list(value)))


def _outline(steps: list[SourceStep]) -> list[object]:
    return [(step.text, _outline(step.cases), _outline(step.children)) for step in steps]
