"""A builder that knows which part of a network each op belongs to."""

from collections.abc import Collection
from typing import Any, Literal, get_args

import numpy as np

from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.events import Event
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model import Model
from opspec_model.values.data_types import Array
from opspec_model.values.operand import Operand

Role = Literal["normalization", "softmax", "projection", "attention", "logits"]
"""What a sum is for. The last three are matmuls."""
ROLES: tuple[Role, ...] = get_args(Role)


class NetworkBuilder:
    """Sums in the roles `float32_on` get `accumulatorType: "float32"`. The first overflow is kept."""

    def __init__(self, model: Model, profile: Profile, data_type: str, float32_on: Collection[Role]) -> None:
        self.builder = Builder(model, profile, observer=self._watch)
        self.data_type, self.float32_on = data_type, float32_on
        self.place = ""
        """Where in the network the next ops are."""
        self.first_overflow: dict[str, Any] | None = None

    def constant(self, values: Array | float, data_type: str | None = None) -> Operand:
        return self.builder.input(np.asarray(values), data_type or self.data_type)

    def op(self, name: str, *values: Any) -> Operand:
        [output] = as_list(self.builder.call(name, *values))
        return output

    def sum(self, role: Role, name: str, *values: Any, **options: Any) -> Operand:
        request = {"accumulatorType": "float32"} if role in self.float32_on else {}
        return self.op(name, *values, options | request)

    def _watch(self, event: Event) -> None:
        if self.first_overflow or (call := event.call) is None:
            return
        if call.op.name == "layerNormalization":
            overflowed = self._variance_overflows(call)
        else:
            overflowed = ~np.isfinite(event.output.data)
        if overflowed.any():
            # If the op's true result does not fit its tensor, no accumulator can help.
            wide = Builder(self.builder.model)
            [result] = as_list(wide.apply(call))
            cause = "accumulator" if np.isfinite(result.data).all() else "tensor"
            self.first_overflow = {"op": call.op.name, "place": self.place, "cause": cause}

    @np.errstate(all="ignore")
    def _variance_overflows(self, call: BoundCall) -> Array:
        """An infinite variance leaves the output finite, so repeat the op's sums. Rows are the last axis."""
        work = WorkingPrecision(self.builder.profile.select(call.data_type, call.options["accumulatorType"]))
        x = call.arguments["input"].data
        centred = work.add(x, -work.mean(x)[..., None])
        return np.asarray(~np.isfinite(work.total(np.square(centred))))
