"""Runs a method's steps on a call's descriptors, as the text has them."""

import hashlib
import math
import re
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from opspec_model.errors import did_you_mean
from opspec_model.sources.bikeshed.idl import IdlDefinition, IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER, Spec
from opspec_model.sources.bikeshed.tables import LimitsTable
from opspec_model.sources.bikeshed.text import Span
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.idl_types import OPERAND
from opspec_model.values.invalid_call import InvalidCall
from opspec_steps.read.algorithms import Algorithm, SourceStep
from opspec_steps.read.grammar import parse_cell
from opspec_steps.run.arguments import Attributes, Signature, new_builder
from opspec_steps.run.calls import Recording
from opspec_steps.run.faults import find_faults
from opspec_steps.run.frames import RunState, World
from opspec_steps.run.host import Host
from opspec_steps.run.library import Library, Method, Routine
from opspec_steps.run.limits import cell_source, row_name
from opspec_steps.run.linking import CompiledSteps
from opspec_steps.run.outcomes import (
    Misstep,
    Overrun,
    StepsCrash,
    StepsFault,
    StepsResult,
    StepsThrow,
    StepsUnread,
    Unread,
)
from opspec_steps.run.recording import MADE_AT
from opspec_steps.run.statements import Returned
from opspec_steps.run.values import (
    Struct,
    Unknown,
    data_type_of,
    descriptor_of,
    is_integer,
    known,
    shape_key,
    shape_of,
    shown,
)
from opspec_steps.tree import AllowedTerm

NO_WORLD = World(Host())
"""An op that runs alone queues nothing, and meets no limit of an implementation."""


class Interpreter:
    """Knows a text's methods by name: an op as `relu`, and any other as `MLTensor.destroy`.

    `fallback` supplies the algorithms and the IDL that `spec` links to but does not define.
    """

    def __init__(self, spec: Spec, fallback: Spec | None = None) -> None:
        self.spec, self.library = spec, Library(spec, fallback)
        self._signatures: dict[Span, Signature] = {}
        self._routines: dict[str, list[Routine]] = {}
        self._unread: dict[str, Unread | None] = {}

    @cached_property
    def ops(self) -> list[str]:
        return list(self.library.methods)

    def line_of(self, op: str) -> int:
        routines = self.reached(op)
        return routines[0].algorithm.line if routines else self.idl_line(op)

    def algorithms(self, op: str) -> list[Algorithm]:
        return [routine.algorithm for routine in self.reached(op)]

    def unread(self, op: str) -> Unread | None:
        if op not in self._unread:
            self._unread[op] = next(self._all_unread(op), None)
        return self._unread[op]

    def can_run(self, op: str) -> bool:
        """Whether the text has this op, and every step that it reaches can be read."""
        return op in self.library.methods and not self.unread(op)

    def faults(self, op: str) -> list[StepsFault]:
        return [
            fault
            for _, member, routine in self.overloads(op)
            if routine
            for fault in find_faults(self.library, op, routine, member.arguments or ())
        ]

    def outlived(self, op: str) -> frozenset[int]:
        """Return the lines of the op's harmless breaches of Infra's rule on scope."""
        routines = (routine for routine in self.reached(op) if routine.spec is self.spec)
        return frozenset(
            breach.line for routine in routines for breach in routine.breaches if breach.is_harmless
        )

    def share_read(self) -> tuple[int, int]:
        """Return how many steps are read, of how many that the ops reach."""
        routines = {routine for routine in self.reached_by_ops if routine.spec is self.spec}
        steps = sum(step.role != "case" for routine in routines for step in routine.algorithm.walk())
        return steps - len(
            {unread.line for routine in routines for unread in self.library.unread(routine)}
        ), steps

    def digest(self, op: str) -> str:
        """Digest the steps, limits and IDL that the op reaches, wherever they stand in the file."""
        parts: list[object] = [*self._idl_texts(op)]
        for routine in self.reached(op):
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
        state = self.state_for(call, new_builder(stranger=stranger), skipping, mending)
        return result_of(self.record(state).returned, self.spec.file.path)

    def state_for(
        self, call: Call, builder: Struct, skipping: Container[int] = (), mending: bool = False
    ) -> RunState:
        """Convert a call's arguments for a run. Raises a StepsStop."""
        arguments = self.converted(call.op, self.signature(call.op), call.positional, builder)
        return RunState(call.op, builder, arguments, NO_WORLD, skipping, mending)

    def record(self, state: RunState, compiled: CompiledSteps | None = None) -> Recording:
        """Run an op alone, and return the objects that its steps made. Raises a StepsStop."""
        routine, compiled = self.reached(state.op)[0], compiled or self._alone
        if (returned := compiled.run(routine, state.arguments.values(), state)) is None:
            last = routine.algorithm.steps[-1].line
            raise StepsCrash("the steps end without returning an operand", last, self.spec.file.path)
        return Recording(state, returned)

    def signature(self, op: str) -> Signature:
        """Raises StepsUnread for an op that cannot be run."""
        self.require_read(op)
        return self.signature_of(self.library.methods[op])

    def signature_of(self, member: IdlMember) -> Signature:
        if member.span not in self._signatures:
            self._signatures[member.span] = Signature(self.library, member, self._alone.descriptor_members)
        return self._signatures[member.span]

    def converted(
        self,
        name: str,
        signature: Signature,
        values: list[Any],
        this: Struct,
        attributes: Attributes = lambda *_: {},
    ) -> dict[str, Any]:
        """Convert a method's arguments. Raises StepsThrow, at the line of its IDL."""
        try:
            return signature.convert(values, this, attributes)
        except InvalidCall:
            raise self.idl_refusal(name) from None

    def idl_refusal(self, name: str) -> StepsThrow:
        refusal = StepsThrow("TypeError", self.idl_line(name), self.spec.file.path)
        refusal.by_idl = True
        return refusal

    def require_read(self, name: str) -> None:
        if unread := self.unread(name):
            raise StepsUnread(f"this cannot be read: {unread.sentence}", unread.line, unread.path)

    @property
    def lines_run(self) -> frozenset[int]:
        """The line of each of the text's algorithms that a run has entered so far."""
        entered = self._alone.entered | self.whole.entered
        return frozenset(routine.algorithm.line for routine in entered if routine.spec is self.spec)

    @cached_property
    def _alone(self) -> CompiledSteps:
        return CompiledSteps(self.library, is_whole=False)

    @cached_property
    def traced(self) -> CompiledSteps:
        """The steps, compiled to run one op alone and to note which statements run."""
        return CompiledSteps(self.library, is_whole=False, is_traced=True)

    @cached_property
    def whole(self) -> CompiledSteps:
        return CompiledSteps(self.library, is_whole=True, is_traced=True)

    def overloads(self, name: str) -> list[Method]:
        if name in self.library.methods:
            return self.library.overloads(BUILDER, name)
        if name not in self.library.core:
            raise self.spec.mismatch(f"{BUILDER} has no method {name}(){did_you_mean(name, self.ops)}")
        return self.library.core[name]

    def idl_line(self, op: str) -> int:
        return self.spec.file.line_index(self.overloads(op)[0].member.span.start) + 1

    def reached(self, op: str) -> list[Routine]:
        """Return the method's own algorithm, then each that it can reach."""
        if op not in self._routines:
            starts = (method.routine for method in self.overloads(op) if method.routine)
            reached = (routine for start in starts for routine in self.library.reached(start))
            self._routines[op] = list(dict.fromkeys(reached))
        return self._routines[op]

    @cached_property
    def reached_by_ops(self) -> set[Routine]:
        """Every algorithm that some op can reach."""
        return {routine for op in self.ops for routine in self.reached(op)}

    def _all_unread(self, op: str) -> Iterator[Unread]:
        if not all(method.routine for method in self.overloads(op)):
            yield Unread(self.idl_line(op), f"{op}() has no numbered steps", self.spec.file.path)
        for routine in self.reached(op):
            yield from sorted(self.library.unread(routine), key=lambda fault: fault.line)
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
        for routine in self.reached(op):
            for _, term in routine.terms:
                if isinstance(term, AllowedTerm) and (found := self.library.table(term.table, op)):
                    yield term, *found

    def tables(self, name: str) -> list[LimitsTable]:
        """Return an op's own table of limits, and each that its steps link to."""
        own = self.library.own_table(name) if name in self.library.methods else None
        linked = (table for _, table, _ in self._tables(name))
        return list({id(table): table for table in (own, *linked) if table}.values())

    def idl_definitions(self, name: str) -> dict[str, IdlDefinition]:
        """Return the dictionaries, enums and typedefs that a method's arguments are made of."""
        members = (method.member for method in self.overloads(name))
        texts = [argument.type for member in members for argument in member.arguments or ()]
        return self._named_in([*texts, DATA_TYPE_ENUM], lambda definition: definition.kind != "interface")

    def _idl_texts(self, op: str) -> list[str]:
        texts = [
            *(method.member.text for method in self.overloads(op)),
            f"{DATA_TYPE_ENUM} MLOperandDescriptor",
        ]
        return [*texts, *(text for found in self._named_in(texts).values() for text in _texts_of(found))]

    def _named_in(
        self, texts: list[str], counts: Callable[[IdlDefinition], bool] = lambda _: True
    ) -> dict[str, IdlDefinition]:
        texts, found = list(texts), {}
        for text in texts:
            for name in re.findall(r"\w+", text):
                is_new = name not in found and name not in (OPERAND, BUILDER)
                if is_new and (definition := self.library.definition(name)) and counts(definition):
                    found[name] = definition
                    texts += _texts_of(definition)
        return found


def _texts_of(definition: IdlDefinition) -> list[str]:
    return [definition.head, *(member[-1].text for member in definition.members.values())]


def result_of(returned: Returned, path: Path) -> StepsResult:
    """Return the descriptors of what an op returned. Raises StepsCrash if that is no operand."""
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
            raise StepsCrash(str(misstep), line, path) from None
        result.shape_lines.append(shape_line)
        result.type_lines.append(type_line)
    return result


def _checked_type(value: Any) -> Any:
    if type(value.example if isinstance(value, Unknown) else value) is not str:
        raise Misstep(f"the output's data type is {shown(value)}")
    return value


def _checked_shape(value: Any) -> Any:
    if isinstance(value, Unknown) and value.example == [1]:
        return value.frozen()
    if type(value := known(value)) is not list or not all(map(is_integer, value)):
        raise Misstep(f"the output's shape is {shown(value)}, which is no list of integers")
    return tuple(map(math.floor, value))


def _outline(steps: list[SourceStep]) -> list[object]:
    return [(step.text, _outline(step.cases), _outline(step.children)) for step in steps]
