"""Compiles whole algorithms, each on first use, and joins them to each other and to the tables."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from opspec_model.values.graph import MAX_RANK
from opspec_model.values.idl_types import OPERAND
from opspec_steps.infra import fills_by_index
from opspec_steps.run.frames import MAX_DEPTH, Compiled, Frame, RunState, World
from opspec_steps.run.host import HOST_OPERATIONS
from opspec_steps.run.library import CAN_BUILD, EQUALITIES, Library, Routine
from opspec_steps.run.limits import LimitsReader, row_name
from opspec_steps.run.outcomes import Misstep, Overrun, StepsLimit, StepsThrow
from opspec_steps.run.platform import Promise, as_buffer
from opspec_steps.run.recording import MADE_AT
from opspec_steps.run.statements import NOTHING, Returned, StatementCompiler, run_invoked
from opspec_steps.run.terms import Linker, TermCompiler, failing
from opspec_steps.run.values import (
    ABSENT,
    DESCRIPTOR,
    DESCRIPTORS,
    FAILURE,
    Struct,
    are_equal,
    as_boolean,
    as_list,
    member,
)
from opspec_steps.tree import (
    THAT,
    THIS,
    AllowedTerm,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    Term,
    VariableTerm,
)


class CompiledSteps:
    """Unless `is_whole`, an op runs alone, on a builder that no steps have made and that has no context."""

    statement_compiler = StatementCompiler

    def __init__(self, library: Library, is_whole: bool, is_traced: bool = False) -> None:
        self.library, self.is_whole, self._is_traced = library, is_whole, is_traced
        self._bodies: dict[Routine, Compiled] = {}
        self.limits = LimitsReader(library, _RoutineLinker(self, None).terms.value)
        self.descriptor_members = frozenset(library.members(DESCRIPTOR) or ("dataType", "shape"))

    def term_compiler(self, linker: Linker, routine: Routine | None) -> TermCompiler:
        return TermCompiler(linker)

    def body(self, routine: Routine) -> Compiled:
        if routine not in self._bodies:
            linker = _RoutineLinker(self, routine)
            is_own = routine.spec is self.library.spec
            if self._is_traced and is_own:
                linker.terms.traced = {id(clause.term): clause.point for clause in routine.clauses}
            compiler = self.statement_compiler(
                linker.terms,
                routine.spec.file.path,
                is_own,
                fills_by_index(routine.parsed.body),
                self._is_traced,
            )
            self._bodies[routine] = compiler.body(routine.parsed.body)
        return self._bodies[routine]

    def run(self, routine: Routine, values: Iterable[Any], state: RunState) -> Returned | None:
        """Run an algorithm from outside the text. Raises a StepsStop."""
        frame = Frame(
            zip((parameter.name for parameter in routine.algorithm.parameters), values, strict=False)
        )
        frame.run = state
        try:
            returned: Returned | None = self.body(routine)(frame)
        except RecursionError:
            raise StepsLimit(
                "the steps are nested too deeply", routine.algorithm.line, routine.spec.file.path
            ) from None
        return returned

    @property
    def entered(self) -> set[Routine]:
        """The algorithms that have run, since each is compiled when it first does."""
        return set(self._bodies)

    def new(self, kind: str, world: World) -> Struct:
        """Make a dictionary, or an object whose slots that hold collections are empty."""
        if kind == DESCRIPTOR:
            return Struct(kind, {}, self.descriptor_members)
        if self.library.ancestry(kind):
            return Struct(kind, {}, frozenset(self.library.members(kind)))
        made = Struct(kind, {})
        if self.is_whole:
            for slot, stated in self.library.slots.get(kind, {}).items():
                if (empty := _empty_slot(slot, stated)) is not None:
                    made.fields[slot] = empty
            world.instances.setdefault(kind, []).append(made)
        return made


class _RoutineLinker:
    def __init__(self, program: CompiledSteps, routine: Routine | None) -> None:
        self.program, self.library, self.routine = program, program.library, routine
        self.terms = program.term_compiler(self, routine)
        self._lines = {id(term): step.line for step, term in routine.terms} if routine else {}

    def linked(self, term: Term) -> Compiled | None:
        value, line = self.terms.value, self._lines.get(id(term), 0)
        match term:
            case OperationTerm("new", (LiteralTerm(str(kind)), *realm)):
                places, new = [value(place) for place in realm], self.program.new
                return lambda frame: ([place(frame) for place in places], new(kind, frame.run.world))[1]
            case OperationTerm("operator", operands):
                return _operator([self.terms.argument(operand) for operand in operands], line)
            case OperationTerm("promise"):
                return lambda _: Promise(line)
            case OperationTerm("exception", (LiteralTerm(str(name)),)) if self.routine:
                return _exception(name, line, self.routine.spec.file.path)
            case OperationTerm("instances", (LiteralTerm(str(kind)),)):
                return lambda frame: list(frame.run.world.instances.get(kind, ()))
            case OperationTerm("views", (view, data_type, LiteralTerm(str(section)))):
                return _views(value(view), value(data_type), self.library.views(section), section)
            case OperationTerm(name, operands) if name in HOST_OPERATIONS:
                get = self.terms.optional if name == "release" else value
                return _by_host(name.replace(" ", "_"), [get(operand) for operand in operands])
        return self._in_whole_text(term, line) if self.program.is_whole else None

    def _in_whole_text(self, term: Term, line: int) -> Compiled | None:
        """Give the text's own definitions the notions for which an op that runs alone has built-in ones."""
        match term:
            case OperationTerm("can not build", (builder,)) if state := self.library.defined(CAN_BUILD):
                can_build = self._invocation(state, [0], (builder,), line)
                return lambda frame: not as_boolean(can_build(frame))
            case OperationTerm("=", (a, b)) if not isinstance(b, LiteralTerm):
                return self._equality(a, b, line)
            case MemberTerm(owner, "[[operator]]"):
                return _operator_if_any(self.terms.value(owner), line)
        return None

    def _equality(self, a: Term, b: Term, line: int) -> Compiled:
        sides, get_a, get_b = (
            (VariableTerm("[a]"), VariableTerm("[b]")),
            self.terms.value(a),
            self.terms.value(b),
        )
        defined = {
            link.scope: self._invocation(routine, [0, 1], sides, line)
            for link in EQUALITIES
            if (routine := self.library.defined(link)) and len(routine.algorithm.parameters) == len(sides)
        }

        def equal(frame: Frame) -> Any:
            left, right = get_a(frame), get_b(frame)
            if (
                type(left) in (list, Struct)
                and (scope := _scope_of(left)) in defined
                and scope == _scope_of(right)
            ):
                pair = Frame({"[a]": left, "[b]": right})
                pair.run = frame.run
                return defined[scope](pair)
            return are_equal(left, right)

        return equal

    def allowed(self, term: AllowedTerm, value: Term | None) -> Compiled:
        allows, named = self.program.limits.allows, row_name(term) or ""
        operand = self.terms.value(term.operand) if isinstance(term.operand, Term) else None
        # The rank or type of something that was not passed in can only be an output's.
        unnamed = named if isinstance(term.operand, str) else "output"

        def row(frame: Frame) -> str:
            if operand is None or type(value := operand(frame)) is not Struct:
                return unnamed
            return value.name or frame.run.name_of(value, named) or unnamed

        if value is not None:
            get = self.terms.value(value)
            return lambda frame: allows(frame.run, term, row(frame), get(frame))
        if term.operand is None:
            return failing(f"it is not said whose {term.column} are meant")
        candidates = range(MAX_RANK + 1) if "ranks" in term.column else self.library.data_types
        return lambda frame: [
            candidate for candidate in candidates if allows(frame.run, term, row(frame), candidate)
        ]

    def invocation(self, term: InvocationTerm) -> Compiled:
        callee = self.library.linked(term.link, self.routine) if self.routine else None
        if callee is None:
            # Any other link without a target has made the op unread.
            is_cast = self.routine is not None and len(term.arguments) == 2
            return (
                self.terms.value(OperationTerm("cast", term.arguments))
                if is_cast
                else failing(f'"{term.link.target}" cannot be given {len(term.arguments)} arguments here')
            )
        if term.receiver:
            return _on(self.terms.value(term.receiver), self._invocation(callee, [], (), 0))
        if (places := callee.places_for(len(term.arguments))) is None:
            return self._with_wrong_count(term, callee)
        return self._invocation(callee, places, term.arguments, self._lines.get(id(term), 0))

    def _with_wrong_count(self, term: InvocationTerm, callee: Routine) -> Compiled:
        crash, places = (
            failing(callee.arity_fault(len(term.arguments))),
            callee.places_for(len(term.arguments) + 1),
        )
        if not places or callee.algorithm.parameters[0].name != "builder":
            return crash
        mended = self._invocation(callee, places, (THIS, *term.arguments), self._lines.get(id(term), 0))
        return lambda frame: mended(frame) if frame.run.is_mending else crash(frame)

    def _invocation(
        self, callee: Routine, places: list[int], arguments: tuple[Term, ...], line: int
    ) -> Compiled:
        parameters, title = callee.algorithm.parameters, callee.algorithm.names[0]
        given = [
            (parameters[at], self.terms.argument(argument))
            for at, argument in zip(places, arguments, strict=True)
        ]
        omitted = {parameter.name: ABSENT for at, parameter in enumerate(parameters) if at not in places}
        body_of, is_leaf = self.program.body, not callee.invocations
        leaves_trail = callee.spec is self.library.spec and callee.algorithm.steps[0].role != "state"

        def invoke(frame: Frame) -> Any:
            inner, run = Frame(omitted), frame.run
            for parameter, get in given:
                value = get(frame)
                if value is FAILURE or (value is ABSENT and not parameter.is_optional):
                    raise Misstep(f'"{title}" is given {value.value} for |{parameter.name}|')
                inner[parameter.name] = as_list(value) if type(value) is range else value
            inner.run = run
            run.spend(1)
            run.depth += 1
            if run.depth > MAX_DEPTH:
                raise Overrun(f"algorithms invoke each other past the limit of {MAX_DEPTH} levels")
            result, returned_at, trail = run_invoked(body_of(callee), inner) or NOTHING
            run.depth -= 1
            run.trail = (
                (returned_at, *trail) if leaves_trail and (result is False or result is FAILURE) else ()
            )
            if is_leaf and type(result) is Struct:
                _credit(result, line)
            frame[THAT.name] = result
            return result

        return invoke


def _credit(made: Struct, line: int) -> None:
    """An algorithm that only fills in an object is not where the object's values were decided."""
    if made.kind == DESCRIPTOR:
        made.lines = dict.fromkeys(made.fields, line)
    elif made.kind == OPERAND:
        made.lines[MADE_AT] = line


def _empty_slot(slot: str, stated: str) -> Any:
    """Return what a slot holds before any step sets it: an empty collection, or a thing of no stated type."""
    if not stated.strip():
        return Struct(slot.strip("[]"), {})
    collection = re.match(r" of type \[=/?(?:ordered )?(set|list|queue|record|map)=\]", stated)
    return collection and ({} if collection[1] in ("record", "map") else [])


def _scope_of(value: Any) -> str:
    is_descriptor = type(value) is Struct and value.kind in DESCRIPTORS
    return DESCRIPTOR if is_descriptor else "list" if type(value) is list else ""


def _on(receiver: Compiled, invoke: Compiled) -> Compiled:
    def invoke_on(frame: Frame) -> Any:
        outer, frame.run.this = frame.run.this, receiver(frame)
        result = invoke(frame)
        frame.run.this = outer
        return result

    return invoke_on


def _operator(given: list[Compiled], line: int) -> Compiled:
    def make(frame: Frame) -> Struct:
        operator = Struct("operator", {"given": [get(frame) for get in given]})
        operator.lines[MADE_AT] = line
        return operator

    return make


def _operator_if_any(owner: Compiled, line: int) -> Compiled:
    """An input or a constant has no operator, but `build()` asks for it. It is given one without inputs."""

    def get(frame: Frame) -> Any:
        if (operator := member(owner(frame), "[[operator]]")) is ABSENT:
            frame.run.world.loose_lines.add(line)
            return Struct("operator", {})
        return operator

    return get


def _exception(name: str, line: int, path: Path) -> Compiled:
    def make(frame: Frame) -> StepsThrow:
        error = StepsThrow(name, line, path)
        error.trail = frame.run.trail
        return error

    return make


def _views(view: Compiled, data_type: Compiled, table: dict[str, str] | None, section: str) -> Compiled:
    if not table:
        return failing(f"the section {section} has no table of typed arrays")
    return lambda frame: as_buffer(view(frame)).kind == table.get(data_type(frame))


def _by_host(method: str, operands: list[Compiled]) -> Compiled:
    def ask(frame: Frame) -> Any:
        result = frame[THAT.name] = getattr(frame.run.world.host, method)(*[get(frame) for get in operands])
        return result

    return ask
