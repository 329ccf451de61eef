"""Extends the interpreter's compilers where an unknown condition need not split a run in two."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from opspec_steps.conditions import Point
from opspec_steps.run.frames import Compiled, Frame
from opspec_steps.run.library import Library, Routine
from opspec_steps.run.linking import CompiledSteps
from opspec_steps.run.outcomes import StepsThrow
from opspec_steps.run.statements import StatementCompiler
from opspec_steps.run.terms import Linker, TermCompiler
from opspec_steps.run.values import as_boolean, as_list
from opspec_steps.solve.arithmetic import WHOLE, merged
from opspec_steps.solve.casts import cast_option
from opspec_steps.solve.dooms import Doom, Ending, dooms_in, ending_of, lines_to_ending
from opspec_steps.solve.formulas import Condition, Truth, all_of, any_of, chosen, negated
from opspec_steps.solve.operations import UNKNOWN_OPERATIONS, short_items
from opspec_steps.solve.path import LONGEST_LIST, PATH, PastHorizon, TooManyTurns, Unmergeable
from opspec_steps.tree import (
    SAME_INDEX,
    AssignStep,
    EvaluateStep,
    IfStep,
    InvocationTerm,
    LiteralTerm,
    OperationTerm,
    OverItemsTerm,
    Statement,
    Term,
    ThrowStep,
    VariableTerm,
    WhileStep,
    is_operation,
)

_LEFT_TO_IMPLEMENTATIONS = ("supports rank", "supports byte length")


def _truth(value: Any) -> Truth:
    return PATH.get().facts.reduced(value) if type(value) is Condition else as_boolean(value)


def _speculated(frame: Frame, evaluate: Callable[[], Any], guard: Truth = True) -> Any:
    depth = frame.run.depth
    try:
        return PATH.get().speculate(evaluate, guard)
    finally:
        frame.run.depth = depth


def _joined(frame: Frame, tests: Iterable[Callable[[], Any]], is_any: bool) -> Truth:
    """Join conditions into one. One that cannot be evaluated in advance waits for the earlier ones."""
    join, earlier = any_of if is_any else all_of, list[Truth]()
    for test in tests:
        try:
            if earlier:
                is_needed = negated(join(earlier)) if is_any else join(earlier)
                truth = _speculated(frame, lambda test=test: _truth(test()), is_needed)  # type: ignore[misc]
            else:
                truth = _truth(test())
        except Unmergeable:
            if not earlier:
                raise
            if PATH.get().decide(join(earlier)) is is_any:
                return is_any
            earlier, truth = [], _truth(test())
        if truth is is_any:
            return bool(truth)
        earlier += [] if isinstance(truth, bool) else [truth]
    return join(earlier)


def _throw(step: ThrowStep, path: Path) -> StepsThrow:
    return StepsThrow(step.error, step.line, path)


class _Terms(TermCompiler):
    operations = UNKNOWN_OPERATIONS

    def __init__(self, linker: Linker, routine: Routine | None) -> None:
        super().__init__(linker)
        self._routine, self._dooms = routine, dooms_in(routine.parsed.body) if routine else {}

    def _traced(self, point: Point, get: Compiled) -> Compiled:
        def traced(frame: Frame) -> Any:
            truth = _truth(result := get(frame))
            PATH.get().sight(point, truth)
            PATH.get().sight(point.opposite, negated(truth))
            return result

        return traced

    def _value(self, term: Term) -> Compiled:
        if isinstance(term, OperationTerm) and term.name in _LEFT_TO_IMPLEMENTATIONS:
            # An op that runs alone meets no such limit, so every number is supported.
            return self.value(OperationTerm("<", (term.operands[0], LiteralTerm(math.inf))))
        compiled = super()._value(term)
        if isinstance(term, InvocationTerm) and self._routine:
            doom = self._dooms.get(id(term), Doom({}, ()))
            sides = (side for x in self.traced.values() if x.line in doom.lines for side in (x, x.opposite))
            passed = (*map(Point, doom.lines), *sides) if self.traced else ()
            return _with_dooms(compiled, doom.endings, self._routine.spec.file.path, passed)
        return compiled

    def _special(self, term: OperationTerm) -> Compiled | None:
        match term.name, term.operands:
            case (("and" | "or"), operands):
                tests, is_any = [*map(self.value, operands)], term.name == "or"
                return lambda frame: _joined(frame, [partial(test, frame) for test in tests], is_any)
            case "not", (operand,):
                get = self.value(operand)
                return lambda frame: negated(_truth(get(frame)))
            case "choice", operands:
                return _choice(*map(self.value, operands))
        return super()._special(term)

    def _over_items(self, term: OverItemsTerm) -> Compiled:
        if term.kind not in ("any", "all"):
            return super()._over_items(term)
        source, body, is_any = self.value(term.source), self.value(term.body), term.kind == "any"

        def test(frame: Frame, index: int, item: Any) -> Any:
            frame[SAME_INDEX.name], frame[term.variable] = index, item
            return _truth(body(frame))

        def over_items(frame: Frame) -> Truth:
            listed = source(frame)
            if unknown := short_items(listed):
                join, guard = (any_of, all_of) if is_any else (all_of, any_of)
                try:
                    truths = [
                        _speculated(frame, partial(test, frame, index, item), unknown.present(index))
                        for index, item in enumerate(unknown.items)
                    ]
                except Unmergeable:
                    pass
                else:
                    present = (unknown.present(index) for index in range(len(truths)))
                    guards = present if is_any else map(negated, present)
                    return join(map(guard, zip(guards, truths, strict=True)))
            frame.run.spend(len(items := as_list(listed)))
            return _joined(frame, (partial(test, frame, *entry) for entry in enumerate(items)), is_any)

        return over_items


def _choice(then: Compiled, holds: Compiled, otherwise: Compiled) -> Compiled:
    def choose(frame: Frame) -> Any:
        if not isinstance(truth := _truth(holds(frame)), bool):
            try:
                sides = ((then, truth), (otherwise, negated(truth)))
                return merged(truth, *(_speculated(frame, partial(get, frame), side) for get, side in sides))
            except Unmergeable:
                pass
        return then(frame) if PATH.get().decide(truth) else otherwise(frame)

    return choose


def _with_dooms(
    invoke: Compiled, endings: dict[Any, Ending], file: Path, passed: tuple[Point, ...]
) -> Compiled:
    thrown = {result: _throw(step, file) for result, step in endings.items() if isinstance(step, ThrowStep)}
    returned = {result: ending for result, ending in endings.items() if result not in thrown}

    def invoke_with_dooms(frame: Frame) -> Any:
        path = PATH.get()
        outer, doomed = path.dooms, path.doomed
        passed_on = {result: outer[ending] for result, ending in returned.items() if ending in outer}
        path.dooms = thrown | passed_on if passed_on else thrown
        path.doomed = (*doomed, *passed) if passed_on else passed
        try:
            return invoke(frame)
        finally:
            path.dooms, path.doomed = outer, doomed

    return invoke_with_dooms


class _Statements(StatementCompiler):
    def _traced(self, step: Statement, execute: Compiled, is_consequence: bool) -> Compiled:
        point, traced = Point(step.line), super()._traced(step, execute, is_consequence)

        def sighted(frame: Frame) -> Any:
            (path := PATH.get()).sight(point)
            if id(step) in path.horizon:
                raise PastHorizon
            return traced(frame)

        return sighted

    def _statement(self, step: Statement, otherwise: Compiled | None, is_consequence: bool) -> Compiled:
        execute = super()._statement(step, otherwise, is_consequence)
        match step:
            case AssignStep(VariableTerm(), value) if not is_operation(value, "add"):
                return execute
            case IfStep(condition, (AssignStep(_, value) as inner,), ()) if not is_operation(value, "add"):
                return self._merging(condition, inner)
            case AssignStep(target) if cast := cast_option(step):
                name, parts, store = (
                    cast[0],
                    [*map(self.terms.value, cast[1].arguments)],
                    self._store(target, step.line),
                )

                def cast_unless_idle(frame: Frame) -> Any:
                    PATH.get().commit()
                    is_idle = name in PATH.get().idle_casts
                    return store(frame, tuple(get(frame) for get in parts)) if is_idle else execute(frame)

                return cast_unless_idle
            case AssignStep() | EvaluateStep():
                return lambda frame: PATH.get().commit() or execute(frame)  # type: ignore[func-returns-value]
        return execute

    def _merging(self, condition: Term, step: AssignStep) -> Compiled:
        """Compile "If …, then set …", where an integer becomes a choice of its old and its new value."""
        holds, old, new = map(self.terms.value, (condition, step.target, step.value))
        store, assign = self._store(step.target, step.line), self.body((step,))

        def merge(frame: Frame) -> Any:
            path = PATH.get()
            if not isinstance(truth := _truth(holds(frame)), bool) and not path.is_speculating:
                with suppress(Unmergeable):
                    values = _speculated(frame, lambda: (new(frame), old(frame)), truth)
                    if all(type(value) in WHOLE for value in values):
                        self._sight([Point(step.line)], truth)
                        return store(frame, chosen(truth, *values))
            return assign(frame) if path.decide(truth) else None

        return merge

    def _sight(self, points: Iterable[Point], truth: Truth) -> None:
        """Note the points that some calls come to, although the run itself goes another way."""
        for point in points if self.is_traced else ():
            PATH.get().sight(point, truth)

    def _test(self, step: IfStep | WhileStep) -> Compiled:
        holds = super()._test(step)
        if isinstance(step, WhileStep):
            return _counted(holds, f"[turns {step.line}]")
        if (ending := ending_of(step.body)) is None:
            return holds
        own = _throw(ending, self.path) if isinstance(ending, ThrowStep) else None
        passed = [*map(Point, lines_to_ending(step.body))]

        def test(frame: Frame) -> Any:
            if type(truth := holds(frame)) is not Condition:
                return truth
            path = PATH.get()
            if not (refusal := own or path.dooms.get(ending)):
                return truth
            self._sight(passed if own else (*passed, *path.doomed), truth)
            return path.refuse_if(truth, refusal, 0 if own else step.line)

        return test


def _counted(holds: Compiled, counter: str) -> Compiled:
    """Follow a loop only for so many turns that depend on the call."""

    def test(frame: Frame) -> bool:
        if isinstance(truth := _truth(holds(frame)), bool):
            return truth
        goes_on = PATH.get().decide(truth)
        frame[counter] = frame.get(counter, 0) + 1 if goes_on else 0
        if frame[counter] > LONGEST_LIST:
            raise TooManyTurns
        return goes_on

    return test


class UnknownSteps(CompiledSteps):
    """An op's steps, compiled to run alone on values that may be unknown."""

    statement_compiler = _Statements

    def __init__(self, library: Library, is_traced: bool) -> None:
        super().__init__(library, is_whole=False, is_traced=is_traced)

    def term_compiler(self, linker: Linker, routine: Routine | None) -> TermCompiler:
        return _Terms(linker, routine)
