"""What an op is: definitions, data types, cases, and the readers of YAML, JavaScript and Bikeshed."""

from opspec_model.limits import Limits, Ranks
from opspec_model.loader import load_model
from opspec_model.model import Model, Op

__all__ = ["Limits", "Model", "Op", "Ranks", "load_model"]
