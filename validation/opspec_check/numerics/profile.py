"""An emulated backend: how it sums by default, and which requests it can meet."""

from dataclasses import dataclass

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.rounding import covers
from opspec_model.values.data_types import is_float

ACCUMULATOR_TYPES = ("float16", "float32")


class UnsupportedAccumulator(ValueError):
    """The graph asks for an `accumulatorType` that the backend cannot provide."""


@dataclass(frozen=True)
class Profile:
    """An emulated backend.

    `accumulator` is how it sums when the graph asks nothing; None is wide. `accumulator_types` are
    the requests it can meet. With `honours_input_type`, operands of a type wider than the
    accumulator are summed in their own type; without it, casts around an op change nothing.
    """

    accumulator: Accumulator | None = None
    accumulator_types: tuple[str, ...] = ACCUMULATOR_TYPES
    honours_input_type: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.accumulator, Accumulator | None):
            raise ValueError(f"accumulator must be an Accumulator or None, not {self.accumulator!r}")
        if any(name not in ACCUMULATOR_TYPES for name in self.accumulator_types):
            raise ValueError(
                f"accumulator_types must list some of {ACCUMULATOR_TYPES}, not {self.accumulator_types!r}"
            )
        object.__setattr__(self, "accumulator_types", tuple(self.accumulator_types))

    def supported(self, input_type: str) -> list[str]:
        """Return the values of `accumulatorType` that `opSupportLimits` reports for this input type."""
        if not is_float(input_type):
            return []
        available = [*self.accumulator_types, *([input_type] if self.honours_input_type else [])]
        return [name for name in ACCUMULATOR_TYPES if any(covers(wide, name) for wide in available)]

    def select(self, input_type: str, requested: str | None) -> Accumulator | None:
        """Return the accumulator that an op really uses. None is wide, as it always is for integers."""
        if requested is not None and requested not in (supported := self.supported(input_type)):
            raise UnsupportedAccumulator(
                f"accumulatorType {requested!r} is not supported for {input_type} input; "
                f"this backend supports {', '.join(supported) or 'none'}"
            )
        chosen = self.accumulator
        if chosen is None or not is_float(input_type):
            return None
        stages = {chosen.format, chosen.term_format} - {input_type}
        if self.honours_input_type and any(covers(input_type, stage) for stage in stages):
            chosen = chosen.widened(input_type)
        return chosen if requested is None else chosen.widened(requested)
