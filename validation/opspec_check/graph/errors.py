"""The ways in which the builder refuses a call."""

import math
from collections.abc import Sequence

from opspec_gen.model.limits import MAX_ELEMENTS, MAX_RANK


class InvalidCall(TypeError):
    """WebNN's TypeError. It has its own class, so that a bug of ours is never taken for one."""


class TooLarge(InvalidCall):
    """A tensor is past our limit, although WebNN may allow it."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise InvalidCall(otherwise)


def require_size(shape: Sequence[int]) -> None:
    """Call before allocating a tensor that may be larger than the op's inputs."""
    if len(shape) > MAX_RANK:
        raise TooLarge(f"a tensor of rank {len(shape)} is past the limit of {MAX_RANK}")
    if math.prod(shape) > MAX_ELEMENTS:
        raise TooLarge(f"a tensor of shape {list(shape)} is past the limit of {MAX_ELEMENTS:,} elements")
