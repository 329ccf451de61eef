"""Turns a chosen call into a test, with a name that says what it tests."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from opspec_check.calls.slots import frozen
from opspec_check.coverage.suites import Choice, Trait, is_portable
from opspec_check.coverage.trials import OpTrial, Run
from opspec_gen.patch.validation import WrittenCall, WrittenTest
from opspec_model.values.graph import Tensor
from opspec_model.values.js_values import js_literal
from opspec_model.values.wording import show_descriptor
from opspec_steps.mutations import Mutation
from opspec_steps.print.term_words import series
from opspec_steps.read.words import readable
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsResult, StepsThrow
from opspec_steps.solve.entries import entries
from opspec_steps.solve.flaws import REQUIRED_RANKS, REQUIRED_TYPES
from opspec_steps.solve.path import LONGEST_LIST

_MOST_SHOWN = 3
_MOST_REQUIRED_ELEMENTS = 2**20


def written_call(trial: OpTrial, choice: Choice) -> WrittenCall:
    run, conduct = choice.run, choice.run.conduct
    assert isinstance(conduct, StepsResult | StepsThrow)
    if isinstance(conduct, StepsResult):
        name, expected = _of_valid(trial, choice), conduct.outputs
    else:
        name, expected = _of_refused(trial, choice), conduct.error  # type: ignore[assignment]
    return WrittenCall(name, run.attempt, expected, not is_required(trial.steps, run))


def distinct[Test: WrittenTest](tests: Iterable[Test]) -> Iterator[Test]:
    """WPT's harness refuses two tests of one name."""
    counts = Counter[str]()
    for test in tests:
        counts[test.name] += 1
        yield replace(test, name=f"{test.name} ({counts[test.name]})") if counts[test.name] > 1 else test


def condition_at(sentence: str) -> str:
    """Return what a step asks, in its own words."""
    text = readable(sentence)
    found = re.findall(r"(?:^|\. |Otherwise, )[Ii]f (.*?)(?:,? then\b|, (?:throw|return|reject)\b|:$)", text)
    return found[-1] if found else text.removesuffix(".")


def _rule(trial: OpTrial, line: int) -> str:
    sentences = (x.sentences[line] for x in trial.steps.reached(trial.op) if line in x.sentences)
    return condition_at(next(sentences))


def _of_refused(trial: OpTrial, choice: Choice) -> str:
    attempt, stop = choice.run.attempt, choice.run.conduct
    assert isinstance(stop, StepsThrow)
    if attempt.stranger:
        return f"Throw if {attempt.stranger} is from another builder"
    if attempt.has_built:
        return "Throw after build()"
    if stop.by_idl:
        return f"Throw for arguments that the IDL refuses{_changes(attempt, choice.parent)}"
    return f"Throw if {_rule(trial, trial.rule_of(choice.run))}{_changes(attempt, choice.parent)}"


def _of_valid(trial: OpTrial, choice: Choice) -> str:
    attempt = choice.run.attempt
    if any(tensor.constant for _, tensor in attempt.call.tensors):
        return "Build with constants"
    for goal in choice.goals[:1]:
        if isinstance(goal, Trait) and goal.aspect == "default":
            return f"Build with the default {goal.name}"
        if isinstance(goal, Trait):
            value = js_literal(goal.value) if goal.aspect == "value" else f"of {goal.aspect} {goal.value}"
            return f"Build with {goal.name} {value}"
    if choice.parent and (
        limit := next((x for x in choice.goals if isinstance(x, Mutation) and x.moves_limit), None)
    ):
        return f'Build at the edge of "{_rule(trial, limit.step.line)}"{_changes(attempt, choice.parent)}'
    shapes = series(
        [str(list(tensor.shape)) for _, tensor in attempt.call.tensors[:_MOST_SHOWN]] or ["no operand"]
    )
    return f"Build from {shapes}" + (
        f", with {series([*attempt.call.options])}" if attempt.call.options else ""
    )


def _changes(attempt: Attempt, parent: Attempt | None) -> str:
    """Show the values in which a call differs from the valid one that it was made from."""
    before = parent.call.values if parent else {}
    changed = [
        f"{name} is {_shown(value, before.get(name))}"
        for name, value in attempt.call.values.items()
        if frozen(value) != frozen(before.get(name))
    ]
    return f": {', '.join(changed[:_MOST_SHOWN])}{', …' if changed[_MOST_SHOWN:] else ''}" if changed else ""


def _shown(value: Any, earlier: Any) -> str:
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        return f"a list of {len(value)}"
    if isinstance(value, list) and any(isinstance(item, Tensor) for item in value):
        return " and ".join(show_descriptor(item.data_type, item.shape) for item in value)
    if not isinstance(value, Tensor):
        return js_literal(value)
    is_retyped = isinstance(earlier, Tensor) and earlier.shape == value.shape
    return value.data_type if is_retyped else str(list(value.shape))


def is_required(steps: Interpreter, run: Run) -> bool:
    """Whether every implementation must support a call's operands, as far as its table says."""
    call = run.attempt.call
    outputs = run.conduct.outputs if isinstance(run.conduct, StepsResult) else []
    operands = [*call.tensors, *(("output", tensor) for tensor in outputs)]
    if not is_portable(run) or any(x.size > _MOST_REQUIRED_ELEMENTS for _, x in operands):
        return False
    for column in (REQUIRED_TYPES, REQUIRED_RANKS):
        if not (listed := entries(steps, call.op, column)):
            return False
        for name, tensor in operands:
            values = [entry.value for entry in listed if entry.row == name]
            if values and (tensor.data_type if column == REQUIRED_TYPES else len(tensor.shape)) not in values:
                return False
    return True
