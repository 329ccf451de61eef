"""What the solver can answer."""

from enum import Enum
from typing import Literal

from opspec_steps.solve.formulas import Integer

type Agreement = Literal["same", "differs", "searched"]
"""Two texts are proved the same, or a call tells them apart, or else only a search found no such call."""
type Solution = dict[Integer, int]


class NoCall(Enum):
    IMPOSSIBLE = "no call meets the conditions"
    GIVEN_UP = "the solver reached its limit of work"
