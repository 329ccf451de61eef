"""Compiles statements into closures. One returns None to go on, or else what ends its loop or algorithm."""

from collections.abc import Callable, Container
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from opspec_steps.mutations import Mutation
from opspec_steps.run.frames import Compiled, Frame
from opspec_steps.run.operations import OPERATIONS
from opspec_steps.run.outcomes import Misstep, Overrun, StepsCrash, StepsLimit, StepsStop, StepsThrow
from opspec_steps.run.terms import TermCompiler, failing
from opspec_steps.run.values import (
    ABSENT,
    DESCRIPTOR,
    FAILURE,
    Struct,
    as_boolean,
    as_list,
    descriptor_of,
    known,
    member,
    mismatch,
    shape_key,
    shown,
)
from opspec_steps.tree import (
    ABORTED,
    THAT,
    AbortableStep,
    AssertStep,
    AssignStep,
    Body,
    DeferredStep,
    EvaluateStep,
    ForEachStep,
    GroupStep,
    IfStep,
    InvocationTerm,
    JumpStep,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    RethrowStep,
    ReturnStep,
    Statement,
    SwitchStep,
    Term,
    ThrowStep,
    VariableTerm,
    WhileStep,
    operation,
    terms_in,
)

type _Store = Callable[[Frame, Any], None]


class Returned(NamedTuple):
    value: Any
    line: int
    trail: tuple[int, ...] = ()
    """What made the algorithms that it invoked fail, if that is why it returns."""


NOTHING = Returned(ABSENT, 0)


class StatementCompiler:
    def __init__(
        self, terms: TermCompiler, path: Path, is_skippable: bool, fills: Container[int], is_traced: bool
    ) -> None:
        """`fills` has the lines that are reported for filling an empty list by index. Only they may do so."""
        self.fills, self.is_traced = fills, is_traced
        self.terms, self.path, self.is_skippable = terms, path, is_skippable
        self._loops = 0

    def body(self, body: Body, is_consequence: bool = False) -> Compiled:
        """`is_consequence` says that it runs because of what an invocation returned."""
        path, is_skippable, steps = self.path, self.is_skippable, []
        for step in body:
            # To skip an "If" is to take its condition for false.
            instead = self.body(step.otherwise) if isinstance(step, IfStep) and step.otherwise else None
            execute = self._statement(step, instead, is_consequence)
            steps.append(
                (
                    step.line,
                    self._traced(step, execute, is_consequence) if self.is_traced else execute,
                    instead,
                )
            )

        def run(frame: Frame) -> Any:
            skipping, line = frame.run.skipping if is_skippable else (), 0
            try:
                for line, execute, instead in steps:
                    signal = (instead and instead(frame)) if line in skipping else execute(frame)
                    if signal is not None:
                        return signal
            except Misstep as misstep:
                raise StepsCrash(str(misstep), line, path) from None
            except (ArithmeticError, ValueError):
                raise StepsCrash("this arithmetic has no result", line, path) from None
            except Overrun as overrun:
                raise StepsLimit(str(overrun), line, path) from None
            except _Unwinding as unwinding:
                raise unwinding.arrived_at(line) from None
            return None

        return run

    def _traced(self, step: Statement, execute: Compiled, is_consequence: bool) -> Compiled:
        loops, identity = self._loops, id(step)

        @lru_cache(maxsize=64)
        def mutated(mutation: Mutation) -> Compiled:
            outer, self._loops = self._loops, loops
            compiled, self._loops = self.body(mutation.instead, is_consequence), outer
            return compiled

        def traced(frame: Frame) -> Any:
            run = frame.run
            if run.reached is not None:
                run.reached.add(identity)
            if run.mutation is not None and run.mutation.step is step:
                return mutated(run.mutation)(frame)
            return execute(frame)

        return traced

    def _statement(self, step: Statement, otherwise: Compiled | None, is_consequence: bool) -> Compiled:
        value, line, path = self.terms.value, step.line, self.path
        match step:
            case AssignStep(target, term):
                store, get = self._store(target, line), value(term)
                return lambda frame: store(frame, get(frame))
            case EvaluateStep(term):
                get = value(term)
                return lambda frame: _discard(get(frame))
            case IfStep(condition, body):
                invokes = any(
                    isinstance(term, InvocationTerm) or term == THAT for term in terms_in(condition)
                )
                return _branch(self._test(step), self.body(body, invokes), otherwise)
            case RethrowStep():
                return _discard
            case GroupStep(body):
                return self.body(body)
            case SwitchStep(subject, cases):
                branches = [
                    (value(case.condition), self.body(case.body))
                    for case in cases
                    if isinstance(case, IfStep)
                ]
                return _switch(value(subject), branches)
            case ForEachStep(name, source, body, ""):
                return _for_each(name, value(source), self._loop_body(body))
            case ForEachStep(name, source, body, key):
                entry = AssignStep(
                    VariableTerm(name), operation("item", source, VariableTerm(key)), line=line
                )
                return _for_each(key, value(operation("keys", source)), self._loop_body((entry, *body)))
            case DeferredStep(queue, body, is_task):
                loops, self._loops = self._loops, 0
                later, self._loops = self.body(body), loops
                return _deferred(value(queue), later, is_task)
            case AbortableStep(condition, body):
                return _abortable(value(condition), [self.body((inner,)) for inner in body])
            case WhileStep(_, body):
                return _while(self._test(step), self._loop_body(body))
            case ReturnStep(term):
                get = value(term)
                return lambda frame: Returned(get(frame), line, frame.run.trail if is_consequence else ())
            case ThrowStep(error):
                return lambda frame: _throw(
                    StepsThrow(error, line, path), frame.run.trail if is_consequence else ()
                )
            case AssertStep(condition):
                return _branch(value(condition), lambda _: None, failing("the assertion does not hold"))
            case JumpStep(kind):
                return (lambda _: kind) if self._loops else failing(f'"{kind}" stands in no loop')
        return failing('"Otherwise" follows no "If"')

    def _test(self, step: IfStep | WhileStep) -> Compiled:
        return self.terms.value(step.condition)

    def _loop_body(self, body: Body) -> Compiled:
        self._loops += 1
        compiled = self.body(body)
        self._loops -= 1
        return compiled

    def _store(self, target: Term, line: int) -> _Store:
        value = self.terms.value
        match target:
            case VariableTerm(name):
                return lambda frame, value: frame.__setitem__(
                    name, as_list(value) if type(value) is range else value
                )
            case MemberTerm(owner, name):
                get = value(owner)
                return lambda frame, value: _set_member(get(frame), name, value, line)
            case OperationTerm("shape" | "data type" as name, (owner,)):
                get = value(owner)
                return lambda frame, value: _set_property(descriptor_of(get(frame)), name, value, line)
            case OperationTerm("connections", (owner, LiteralTerm(str(side)))):
                get = value(owner)
                return lambda frame, value: _connect(get(frame), side, value, line)
            case OperationTerm("list", targets):
                return _destructuring([self._store(target, line) for target in targets])
            case OperationTerm("last", (items,)):
                index = OperationTerm("-", (OperationTerm("size", (items,)), LiteralTerm(1)))
                return self._store_item(items, index, line)
            case OperationTerm("item", (items, position)):
                return self._store_item(items, position, line)
        fail = failing("this cannot be set")
        return lambda frame, _: fail(frame)

    def _store_item(self, items: Term, index: Term, line: int) -> _Store:
        get, get_index = self.terms.value(items), self.terms.value(index)
        get_owner: Compiled | None = None
        set_item = self.terms.operations["set item"]
        match items:
            case MemberTerm(owner, "shape" | "dimensions") | OperationTerm("shape", (owner,)):
                get_owner = self.terms.value(owner)

        def store(frame: Frame, value: Any) -> None:
            if type(target := known(get(frame))) is dict:
                target[known(get_index(frame))] = value
                return
            if type(target) is not list:
                raise mismatch("a list", target)
            if (at := get_index(frame)) == len(target) and line in self.fills:
                OPERATIONS["append"](target, value)
            set_item(target, at, value)
            if get_owner and (owner := get_owner(frame)).kind in (DESCRIPTOR, "MLOperand"):
                descriptor_of(owner).lines[shape_key(descriptor_of(owner))] = line

        return store


class _Unwinding(Exception):
    """Carries a stop out of an invocation, to the step that made it."""

    def arrived_at(self, line: int) -> StepsStop:
        """Hand the stop on, and let go of it, so that the two do not hold each other."""
        stop: StepsStop = self.args[0]
        stop.callers += (line,)
        self.args, self.__context__ = (), None
        return stop


def run_invoked(body: Compiled, frame: Frame) -> Any:
    try:
        return body(frame)
    except StepsStop as stop:
        raise _Unwinding(stop) from None


def _discard(_: Any) -> None:
    return None


def _throw(stop: StepsThrow, trail: tuple[int, ...]) -> None:
    stop.trail = trail
    try:
        raise stop
    finally:
        del stop  # Its traceback holds this frame, which would make a cycle.


def _deferred(queue: Compiled, body: Compiled, is_task: bool) -> Compiled:
    def defer(frame: Frame) -> None:
        queue(frame)
        later, world = Frame(frame), frame.run.world
        later.run = frame.run.later()
        frame.run.spend(1)
        (world.tasks if is_task else world.parallel).append(lambda: body(later))

    return defer


def _abortable(holds: Compiled, steps: list[Compiled]) -> Compiled:
    def run(frame: Frame) -> Any:
        for step in steps:
            # The condition is no step, so it must not change what "that" stands for.
            aside = Frame(frame)
            aside.run = frame.run
            frame[ABORTED.name] = as_boolean(holds(aside))
            if frame[ABORTED.name]:
                return None
            if (signal := step(frame)) is not None:
                return signal
        return None

    return run


def _connect(owner: Any, side: str, value: Any, line: int) -> None:
    value = known(value)
    OPERATIONS["replace"](OPERATIONS["connections"](owner, side), value if type(value) is list else [value])
    owner.lines[side] = line


def _branch(holds: Compiled, body: Compiled, otherwise: Compiled | None) -> Compiled:
    def branch(frame: Frame) -> Any:
        if (result := holds(frame)) is False or not as_boolean(result):
            return otherwise and otherwise(frame)
        return body(frame)

    return branch


def _switch(subject: Compiled, branches: list[tuple[Compiled, Compiled]]) -> Compiled:
    def switch(frame: Frame) -> Any:
        subject(frame)
        for holds, body in branches:
            if holds(frame):
                return body(frame)
        return None

    return switch


def _for_each(name: str, source: Compiled, body: Compiled) -> Compiled:
    def loop(frame: Frame) -> Any:
        items, spend = source(frame), frame.run.spend
        for frame[name] in items if type(items) is range else as_list(items):
            spend(1)
            if (signal := body(frame)) is not None and signal != "continue":
                return None if signal == "break" else signal
        return None

    return loop


def _while(holds: Compiled, body: Compiled) -> Compiled:
    def loop(frame: Frame) -> Any:
        while as_boolean(holds(frame)):
            frame.run.spend(1)
            if (signal := body(frame)) is not None and signal != "continue":
                return None if signal == "break" else signal
        return None

    return loop


def _set_member(owner: Any, name: str, value: Any, line: int) -> None:
    member(owner, name)
    owner.fields[name], owner.lines[name] = as_list(value) if type(value) is range else value, line


def _set_property(descriptor: Struct, name: str, value: Any, line: int) -> None:
    _set_member(descriptor, shape_key(descriptor) if name == "shape" else "dataType", value, line)


def _destructuring(stores: list[_Store]) -> _Store:
    def store_each(frame: Frame, value: Any) -> None:
        # A failure is for the next step to notice.
        items = [FAILURE] * len(stores) if value is FAILURE else as_list(value)
        if len(items) != len(stores):
            raise Misstep(f"{len(stores)} items are needed here, not {shown(items)}")
        for store, item in zip(stores, items, strict=True):
            store(frame, item)

    return store_each
