"""What a call does, in terms that two texts can be compared by. It serves known and unknown values alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from opspec_steps.run.calls import Recording
from opspec_steps.run.outcomes import Misstep, StepsResult
from opspec_steps.run.recording import operator_of
from opspec_steps.run.values import ABSENT, Struct, Unknown, operands_in
from opspec_steps.solve.formulas import Truth, any_of, negated
from opspec_steps.solve.operations import are_same
from opspec_steps.solve.symbols import Opaque

OUTPUTS, OPERATOR, INPUTS, SETTINGS, ACTIVATIONS = "outputs", "operator", "inputs", "settings", "activations"
"""These are the aspects of an effect. Each option that the operator is given is a further one."""
OPTION = "option "


@dataclass(frozen=True)
class Effect:
    """A call has returned these operands, and recorded this operator."""

    result: StepsResult
    aspects: dict[str, Any]
    options: dict[str, Any]
    lines: dict[str, int]
    """The step that decided each aspect last."""


def places_of(recording: Recording) -> dict[Struct, str]:
    """Return the place of each operand of the call, as `inputs.parameters_by_place` names them."""
    values = {str(at): value for at, value in enumerate(recording.state.arguments.values())}
    return {
        operand: f"{place}[{index}]" if type(value) is list else place
        for place, value in (values | (recording.options.fields if recording.options else {})).items()
        for index, operand in enumerate(operands_in(value))
    }


def frozen(value: Any, places: dict[Struct, str]) -> Any:
    if type(value) in (list, range):
        return tuple(frozen(item, places) for item in value)
    if isinstance(value, Struct):
        return places.get(value, value.kind)
    return value.frozen() if isinstance(value, Unknown) else value


def effect_of(recording: Recording, result: StepsResult, places: dict[Struct, str]) -> Effect:
    outputs = tuple((output.data_type, output.shape) for output in result.outputs)
    aspects: dict[str, Any] = {OUTPUTS: (result.is_sequence, outputs)}
    lines = {OUTPUTS: (*result.shape_lines, recording.returned.line)[0], OPERATOR: recording.returned.line}
    returned = operands_in(recording.returned.value)
    if not returned or returned[0] in places or not (operator := operator_of(returned[0])):
        return Effect(result, aspects, {}, lines)
    inputs = [places.get(operand, operand.kind) for operand in operator.inputs]
    # The options name their operands, so only the order of the arguments has a meaning.
    inputs.sort(key=lambda place: "" if place[0].isdecimal() else place)
    aspects |= {
        OPERATOR: frozen(operator.name, places),
        INPUTS: tuple(inputs),
        SETTINGS: frozen(operator.settings, places),
        ACTIVATIONS: frozen(operator.activations or [], places),
    }
    given = operator.options.fields if operator.options else {}
    options = {name: frozen(value, places) for name, value in given.items()}
    lines |= {OPERATOR: operator.line(), SETTINGS: operator.line(), INPUTS: operator.line("input")}
    lines[ACTIVATIONS] = operator.line("activation function")
    lines |= {
        OPTION + name: line for name, line in (operator.options.lines if operator.options else {}).items()
    }
    return Effect(result, aspects, options, lines)


def differences(
    before: Effect, after: Effect, one_sided: dict[str, Truth], simplest: Callable[[Any], Any]
) -> Iterator[tuple[str, Truth]]:
    """Yield each aspect, with whether it differs. An option of just one text counts only if it is given."""
    for aspect, value in after.aspects.items():
        yield aspect, _differs(before.aspects.get(aspect, ABSENT), value, simplest)
    if OPERATOR in before.aspects and OPERATOR not in after.aspects:
        yield OPERATOR, True
    for name in {**before.options, **after.options}:
        # An operator that is not given options which hold only a label has lost nothing that it computes by.
        if name == "label" and not (before.options and after.options):
            continue
        old, new = (effect.options.get(name, ABSENT) for effect in (before, after))
        yield OPTION + name, one_sided[name] if name in one_sided else _differs(old, new, simplest)


def _differs(a: Any, b: Any, simplest: Callable[[Any], Any]) -> Truth:
    if a is b or (type(a) is type(b) is tuple and a == b):
        return False
    if type(a) is Opaque or type(b) is Opaque:
        return bool(a != b)
    if type(a) is type(b) is tuple:
        return len(a) != len(b) or any_of(_differs(x, y, simplest) for x, y in zip(a, b, strict=True))
    try:
        opposite: Truth = negated(are_same(simplest(a), simplest(b)))
    except Misstep:
        return True
    return opposite
