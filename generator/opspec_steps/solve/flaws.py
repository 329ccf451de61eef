"""What can be wrong with a call that returns, whatever the op is meant to compute."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from opspec_model.sources.bikeshed.tables import COLUMNS, LimitsTable
from opspec_model.values.graph import MAX_DIMENSION
from opspec_model.values.idl_types import OPERAND
from opspec_steps.run.calls import Recording
from opspec_steps.run.limits import LimitsReader, cell_source
from opspec_steps.run.outcomes import Misstep, StepsResult
from opspec_steps.run.values import Struct, data_type_of, shape_of
from opspec_steps.run.wiring import miswirings
from opspec_steps.solve.effects import INPUTS, OUTPUTS, frozen
from opspec_steps.solve.formulas import Integer, Truth, Whole, all_of, any_of, less, negated, within
from opspec_steps.solve.inputs import element_count
from opspec_steps.solve.operations import are_same
from opspec_steps.solve.symbols import Items, PassedList
from opspec_steps.tree import AllowedTerm

ALLOWED_TYPES, REQUIRED_TYPES, ALLOWED_RANKS, REQUIRED_RANKS = COLUMNS
TABLE, IDL = "table", "idl"


class Flaw(NamedTuple):
    cause: str
    """What is wrong. This names no value of the call, so that one fault has one cause."""
    advice: str
    aspect: str = ""
    """The aspect of the effect that is wrong, or else `TABLE` or `IDL`."""
    may_be_meant: bool = False
    row: str = ""
    """The row of the table that it is about."""


type Flaws = Iterator[tuple[Flaw, Truth]]

_CHECK = 'refuse such a call, as a step with "checking dimensions" does'
_BAD_DIMENSION = Flaw(f"an output has a dimension that is not from 1 to {MAX_DIMENSION:,}", _CHECK, OUTPUTS)
_OVERSIZED = Flaw(f"an output has more than {MAX_DIMENSION:,} elements", _CHECK, OUTPUTS)
_BAD_TYPE = Flaw("an output's data type is no MLOperandDataType", "give it one of the enum's values", OUTPUTS)
SPENT_BUILDER = Flaw(
    "no step refuses a call on a builder that can not build",
    "begin with the step that the other ops begin with",
)


def unvalidated(name: str) -> Flaw:
    return Flaw(
        f"no step refuses {name} from another builder", f'add {name} to the step with "validating operand"'
    )


def of_outputs(
    result: StepsResult,
    inputs: Iterable[tuple[Any, Any]],
    data_types: list[str],
    current: Callable[[Any], Any],
) -> Flaws:
    """`inputs` has the type and the shape of each operand of the call."""
    known = [shape.items if isinstance(shape, Items) else shape for _, shape in dict.fromkeys(inputs)]
    for data_type, shape in dict.fromkeys((output.data_type, output.shape) for output in result.outputs):
        yield _BAD_TYPE, negated(_is_among(data_type, tuple(data_types)))
        sizes = shape.items if isinstance(shape, Items) else shape
        if any(_is_part_of(sizes, other) for other in known):
            continue
        bad = [negated(within(size, ((1, MAX_DIMENSION),))) for size in sizes]
        if isinstance(shape, Items):
            bad = [all_of((shape.present(axis), truth)) for axis, truth in enumerate(bad)]
        yield _BAD_DIMENSION, any_of(bad)
        yield _OVERSIZED, all_of((negated(any_of(bad)), less(MAX_DIMENSION, current(element_count(shape)))))


@cache
def _is_among(data_type: Any, names: tuple[str, ...]) -> Truth:
    return any_of(are_same(data_type, name) for name in names)


def _is_part_of(sizes: Sequence[Whole], shape: Sequence[Whole]) -> bool:
    """Whether each size is 1 or a size of its own in a valid shape. That spares the solver many products."""
    left = list(shape)
    for values in map(_values_of, sizes):
        if len(values) > 1 or not values <= set(left):
            return False
        if values:
            left.remove(*values)
    return True


@cache
def _values_of(size: Whole) -> frozenset[Whole]:
    if isinstance(size, Integer) and size.kind == "choice":
        return _values_of(size.parts[1]) | _values_of(size.parts[2])
    return frozenset([size]) - {1}


def of_result(result: StepsResult, promised: str) -> Flaws:
    given = f"sequence<{OPERAND}>" if result.is_sequence else OPERAND
    cause = f"the steps return {given}, but the IDL promises {promised}"
    yield Flaw(cause, "make the steps and the IDL agree", IDL), given != promised


def of_wiring(recording: Recording) -> Flaws:
    for miswiring in miswirings(recording) if recording.returned.value != [] else ():
        advice = 'mend the steps under "Make graph connections"'
        yield Flaw(miswiring.cause, advice, INPUTS, miswiring.may_be_meant), True


def descriptor_now(operand: Struct) -> tuple[Any, Any]:
    return data_type_of(operand), frozen(shape_of(operand), {})


def of_inputs(before: dict[Struct, tuple[Any, Any]]) -> Flaws:
    """`before` has what `descriptor_now` gave for each operand before the run."""
    for operand, (data_type, shape) in before.items():
        now = shape_of(operand)
        if (
            type(now) is PassedList
            and now.source is shape
            and now.is_intact
            and data_type_of(operand) is data_type
        ):
            continue
        flaw = Flaw(f"the steps change the descriptor of {operand.name} itself", "work on a clone of it")
        yield flaw, negated(are_same(descriptor_now(operand), (data_type, shape)))


def of_limits(recording: Recording, result: StepsResult, table: LimitsTable, limits: LimitsReader) -> Flaws:
    """Yield where a call that the steps accept lies outside the op's table of limits."""
    required, optional = recording.operands
    rows = [(name, *descriptor_now(operand)) for name, operand in (*required, *optional)]
    for index, output in enumerate(result.outputs):
        row = next((row for row in (f"output{index}", "outputs") if row in table.rows), "output")
        rows.append((row, output.data_type, output.shape))
    for row, data_type, shape in dict.fromkeys(rows):
        rank = shape.length if isinstance(shape, Items) else len(shape)
        for column, value in ((ALLOWED_TYPES, data_type), (ALLOWED_RANKS, rank)):
            if row not in table.rows or column not in table.columns:
                continue
            advice = "make the steps and the table agree"
            try:
                is_allowed = limits.allows(recording.state, AllowedTerm(column, row), row, value)
            except Misstep as misstep:
                # A cell that a family of ops shares may name an operand that only some of them have.
                if len(table.ops) < 2 and cell_source(table, row, column).strip():
                    yield Flaw(str(misstep), advice, TABLE, row=row), True
                continue
            cause = f"the steps let {row} be outside its {column} in the table of limits"
            yield Flaw(cause, advice, TABLE, row=row), negated(is_allowed)
