"""What a reader of case files gives."""

from dataclasses import dataclass, field

from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Case


@dataclass
class LoadedCases:
    """An error among `problems` is a file that could not be read."""

    cases: list[Case] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
