"""Extends the interpreter's compilers where an unknown condition need not split a run in two."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from opspec_steps.run.frames import Compiled, Frame
from opspec_steps.run.library import Library, Routine
from opspec_steps.run.linking import CompiledSteps
from opspec_steps.run.outcomes import StepsThrow
from opspec_steps.run.statements import StatementCompiler
from opspec_steps.run.terms import Linker, TermCompiler
from opspec_steps.run.values import as_boolean, as_list
from opspec_steps.solve.arithmetic import WHOLE, merged
from opspec_steps.solve.casts import cast_option
from opspec_steps.solve.dooms import Ending, ending_of, endings_after
from opspec_steps.solve.formulas import Condition, Truth, all_of, any_of, chosen, negated
from opspec_steps.solve.operations import UNKNOWN_OPERATIONS, short_items
from opspec_steps.solve.path import LONGEST_LIST, PATH, TooManyTurns, Unmergeable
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


def _speculated(frame: Frame, evaluate: Callable[[], Any]) -> Any:
    depth = frame.run.depth
    try:
        return PATH.get().speculate(evaluate)
    finally:
        frame.run.depth = depth


def _joined(frame: Frame, tests: Iterable[Callable[[], Any]], is_any: bool) -> Truth:
    """Join conditions into one. One that cannot be evaluated in advance waits for the earlier ones."""
    join, earlier = any_of if is_any else all_of, list[Truth]()
    for test in tests:
        try:
            truth = _speculated(frame, lambda test=test: _truth(test())) if earlier else _truth(test())  # type: ignore[misc]
        except Unmergeable:
            if not earlier:
                raise
            if PATH.get().decide(join(earlier)) is is_any:
                return is_any
            earlier, truth = [], _truth(test())
        if truth is is_any:
            return is_any
        earlier += [] if isinstance(truth, bool) else [truth]
    return join(earlier)


def _throw(step: ThrowStep, path: Path) -> StepsThrow:
    return StepsThrow(step.error, step.line, path)


class _Terms(TermCompiler):
    operations = UNKNOWN_OPERATIONS

    def __init__(self, linker: Linker, routine: Routine | None) -> None:
        super().__init__(linker)
        self._routine, self._endings = routine, endings_after(routine.parsed.body) if routine else {}

    def value(self, term: Term) -> Compiled:
        if isinstance(term, OperationTerm) and term.name in _LEFT_TO_IMPLEMENTATIONS:
            # An op that runs alone meets no such limit, so every number is supported.
            return self.value(OperationTerm("<", (term.operands[0], LiteralTerm(math.inf))))
        compiled = super().value(term)
        if isinstance(term, InvocationTerm) and self._routine:
            return _with_dooms(compiled, self._endings.get(id(term), {}), self._routine.spec.file.path)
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
            return body(frame)

        def over_items(frame: Frame) -> Truth:
            listed = source(frame)
            if unknown := short_items(listed):
                join, guard = (any_of, all_of) if is_any else (all_of, any_of)
                try:
                    truths = _speculated(
                        frame, lambda: [_truth(test(frame, *entry)) for entry in enumerate(unknown.items)]
                    )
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
                return merged(truth, *_speculated(frame, lambda: (then(frame), otherwise(frame))))
            except Unmergeable:
                pass
        return then(frame) if PATH.get().decide(truth) else otherwise(frame)

    return choose


def _with_dooms(invoke: Compiled, endings: dict[Any, Ending], file: Path) -> Compiled:
    thrown = {result: _throw(step, file) for result, step in endings.items() if isinstance(step, ThrowStep)}
    returned = {result: ending for result, ending in endings.items() if result not in thrown}

    def invoke_with_dooms(frame: Frame) -> Any:
        path = PATH.get()
        outer = path.dooms
        passed_on = {result: outer[ending] for result, ending in returned.items() if ending in outer}
        path.dooms = thrown | passed_on if passed_on else thrown
        try:
            return invoke(frame)
        finally:
            path.dooms = outer

    return invoke_with_dooms


class _Statements(StatementCompiler):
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
                    values = _speculated(frame, lambda: (new(frame), old(frame)))
                    if all(type(value) in WHOLE for value in values):
                        return store(frame, chosen(truth, *values))
            return assign(frame) if path.decide(truth) else None

        return merge

    def _test(self, step: IfStep | WhileStep) -> Compiled:
        holds = super()._test(step)
        if isinstance(step, WhileStep):
            return _counted(holds, f"[turns {step.line}]")
        if (ending := ending_of(step.body)) is None:
            return holds
        own = _throw(ending, self.path) if isinstance(ending, ThrowStep) else None

        def test(frame: Frame) -> Any:
            if type(truth := holds(frame)) is not Condition:
                return truth
            path = PATH.get()
            refusal = own or path.dooms.get(ending)
            return path.refuse_if(truth, refusal, 0 if own else step.line) if refusal else truth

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

    def __init__(self, library: Library) -> None:
        super().__init__(library, is_whole=False)

    def term_compiler(self, linker: Linker, routine: Routine | None) -> TermCompiler:
        return _Terms(linker, routine)
