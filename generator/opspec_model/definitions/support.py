"""What `opSupportLimits()` returns, as JSON."""

from collections.abc import Callable
from typing import Any

from opspec_model.definitions.model import Model, Op


def support_limits(model: Model, supported: Callable[[str], list[str]] | None = None) -> dict[str, Any]:
    """Return the limits that every implementation must meet, by op.

    `supported` gives a backend's accumulator types for an input type; by default, all of them.
    """
    return {name: _limits_of(model, op, supported) for name, op in model.ops.items()}


def _limits_of(model: Model, op: Op, supported: Callable[[str], list[str]] | None) -> dict[str, Any]:
    limits: dict[str, Any] = {
        name: {
            "dataTypes": list(row.required_types),
            "rankRange": {"min": row.required_ranks.min, "max": row.required_ranks.max},
        }
        for name, row in op.limits.items()
    }
    limits |= {
        name: member.required for name, member in op.limits_members.items() if member.required is not None
    }
    if supported and (accumulation := model.accumulation) and accumulation.option in op.shared_options:
        limits[accumulation.limits_member] = {name: supported(name) for name in accumulation.types}
    return limits
