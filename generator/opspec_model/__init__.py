"""What an op is: definitions, data types, cases, and the readers of YAML, JavaScript and Bikeshed."""

from opspec_model.definitions.limits import Limits, Ranks
from opspec_model.definitions.model import Model, Op
from opspec_model.project.loader import load_model

__all__ = ["Limits", "Model", "Op", "Ranks", "load_model"]
