"""What the solver can answer."""

from enum import Enum

from opspec_steps.solve.formulas import Integer

type Values = dict[Integer, int]


class NoCall(Enum):
    IMPOSSIBLE = "no call meets the conditions"
    GIVEN_UP = "the solver reached its limit of work"
