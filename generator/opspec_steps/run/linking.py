"""Compiles whole algorithms, each on first use, and joins them to each other and to the tables."""

from collections.abc import Callable
from typing import Any

from opspec_model.values.data_types import DATA_TYPE_ENUM, UNDECLARED_TYPES
from opspec_model.values.graph import MAX_RANK
from opspec_steps.infra import fills_by_index
from opspec_steps.run.frames import MAX_DEPTH, Compiled, Frame
from opspec_steps.run.library import Library, Routine
from opspec_steps.run.limits import LimitsReader, row_name
from opspec_steps.run.outcomes import Misstep, Overrun
from opspec_steps.run.statements import Returned, StatementCompiler, run_invoked
from opspec_steps.run.terms import TermCompiler, failing
from opspec_steps.run.values import ABSENT, DESCRIPTOR, FAILURE, OPERAND, Struct, as_list
from opspec_steps.tree import THAT, THIS, AllowedTerm, InvocationTerm, OperationTerm, Term

MADE_AT = "[made]"
"""The key of an object's `lines` for the step that made it."""

_NOTHING = Returned(ABSENT, 0)


class CompiledSteps:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._bodies: dict[Routine, Compiled] = {}
        self.limits = LimitsReader(library, TermCompiler(_RoutineLinker(self, None)).value)
        self.descriptor_members = frozenset(library.members(DESCRIPTOR) or ("dataType", "shape"))

    def body(self, routine: Routine) -> Compiled:
        if routine not in self._bodies:
            linker = _RoutineLinker(self, routine)
            is_own = routine.spec is self.library.spec
            compiler = StatementCompiler(
                linker.terms, routine.spec.file.path, is_own, fills_by_index(routine.parsed.body)
            )
            self._bodies[routine] = compiler.body(routine.parsed.body)
        return self._bodies[routine]


class _RoutineLinker:
    def __init__(self, program: CompiledSteps, routine: Routine | None) -> None:
        self.program, self.library, self.routine = program, program.library, routine
        self.terms = TermCompiler(self)
        self._lines = {id(term): step.line for step, term in routine.terms} if routine else {}

    def new(self, kind: str) -> Callable[[], Struct]:
        if kind == DESCRIPTOR:
            return lambda: Struct(kind, {}, self.program.descriptor_members)
        members = frozenset(self.library.members(kind)) if self.library.ancestry(kind) else None
        return lambda: Struct(kind, {}, members)

    def allowed(self, term: AllowedTerm, value: Term | None) -> Compiled:
        allows, named = self.program.limits.allows, row_name(term) or ""
        operand = self.terms.value(term.operand) if isinstance(term.operand, Term) else None
        # The rank or type of something that was not passed in can only be an output's.
        unnamed = named if isinstance(term.operand, str) else "output"

        def row(frame: Frame) -> str:
            named = operand(frame) if operand else None
            return named.name if type(named) is Struct and named.name else unnamed

        if value is not None:
            get = self.terms.value(value)
            return lambda frame: allows(frame.run, term, row(frame), get(frame))
        if term.operand is None:
            return failing(f"it is not said whose {term.column} are meant")
        types = self.library.enum(DATA_TYPE_ENUM) or UNDECLARED_TYPES
        candidates = range(MAX_RANK + 1) if "ranks" in term.column else types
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
        is_own = callee.spec is self.library.spec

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
            result, returned_at, trail = run_invoked(body_of(callee), inner) or _NOTHING
            run.depth -= 1
            run.trail = (returned_at, *trail) if is_own and (result is False or result is FAILURE) else ()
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
