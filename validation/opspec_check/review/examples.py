"""Words a call, and what each text does with it."""

from dataclasses import replace
from typing import Any, Literal

from opspec_check.step_trials.findings import brief_call
from opspec_check.step_trials.verdicts import show_outputs
from opspec_model.values.graph import Case, Graph, output_names
from opspec_model.values.js_values import js_literal
from opspec_steps.run.calls import Attempt
from opspec_steps.run.outcomes import StepsCrash, StepsStop, StepsThrow
from opspec_steps.run.values import ABSENT
from opspec_steps.solve.comparison import ENDING, Divergence
from opspec_steps.solve.effects import ACTIVATIONS, INPUTS, OPERATOR, OPTION, OUTPUTS, SETTINGS, Effect
from opspec_steps.solve.exploration import Behaviour

type EndingKind = Literal["result", "error", "crash"]

_ASPECTS = {
    OPERATOR: "now records another operator",
    INPUTS: "now connects the operator's inputs differently",
    SETTINGS: "now gives the operator other settings",
    ACTIVATIONS: "now gives the operator other activation functions",
}


def show_attempt(attempt: Attempt) -> str:
    stranger = f" where {attempt.stranger} is from another builder" if attempt.stranger else ""
    return brief_call(attempt.call) + stranger + (" after build()" if attempt.has_built else "")


def show_behaviour(behaviour: Behaviour, attempt: Attempt, aspect: object = OUTPUTS) -> str:
    if isinstance(behaviour, StepsThrow):
        return behaviour.error
    if not isinstance(behaviour, Effect):
        return "a crash" if isinstance(behaviour, StepsCrash) else "no end"
    if isinstance(aspect, str) and aspect.startswith(OPTION):
        return f"{(name := aspect.removeprefix(OPTION))} is {_show(behaviour.options.get(name, ABSENT))}"
    if aspect not in _ASPECTS:
        return show_outputs(behaviour.result.outputs) if behaviour.result.outputs else "no output"
    if aspect == INPUTS:
        names = {str(at): name for at, name in enumerate(attempt.call.arguments)}
        places = (place.partition("[") for place in behaviour.aspects.get(INPUTS, ()))
        return ", ".join(names.get(place, place) + "".join(rest) for place, *rest in places) or "none"
    return _show(behaviour.aspects.get(str(aspect), ABSENT))


def _show(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_show, value))}]"
    if value is ABSENT:
        return "not set"
    return js_literal(value) if isinstance(value, bool | int | float | str) else str(value)


def changed_ending(before: EndingKind, after: EndingKind) -> str:
    """Word what has changed for a call that the two texts end differently."""
    if before == "crash":
        return "no longer crashes"
    if after == "crash":
        return "now lets more calls reach a step that crashes"
    if before == after:
        return f"now gives another {after}"
    return "now refuses a call that it accepted" if after == "error" else "now accepts a call that it refused"


def _ending_kind(behaviour: Behaviour) -> EndingKind:
    if isinstance(behaviour, Effect):
        return "result"
    return "error" if isinstance(behaviour, StepsThrow) else "crash"


def what_changed(difference: Divergence) -> str:
    before, after, aspect = difference.before.behaviour, difference.after.behaviour, str(difference.aspect)
    if aspect == ENDING:
        return changed_ending(_ending_kind(before), _ending_kind(after))
    if aspect != OUTPUTS:
        return (
            _ASPECTS.get(aspect) or f"now gives the operator another value of {aspect.removeprefix(OPTION)}"
        )
    assert isinstance(before, Effect) and isinstance(after, Effect)
    shapes = [[output.shape for output in effect.result.outputs] for effect in (before, after)]
    if len(shapes[0]) != len(shapes[1]) or before.result.is_sequence != after.result.is_sequence:
        return "now gives other outputs"
    return "now gives another data type" if shapes[0] == shapes[1] else "now gives another shape"


def case_of(attempt: Attempt, expected: Behaviour | None, is_sequence: bool) -> Case | None:
    """Return the call as a case that expects this behaviour. None stands for any TypeError."""
    call = attempt.call
    if attempt.misuses_builder or not call.tensors:
        return None
    if isinstance(expected, Effect) and (outputs := expected.result.outputs):
        graph = Graph.of(call, outputs if expected.result.is_sequence else outputs[0])
    elif expected is None or isinstance(expected, StepsStop):
        graph = Graph.of(replace(call, outputs=output_names(1 if is_sequence else None)))
        graph = replace(graph, expected_error="TypeError")
    else:
        return None
    return Case(brief_call(call), graph)
