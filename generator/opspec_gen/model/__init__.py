"""The op definitions: their schema, their loader, and the model that everything else reads."""

from opspec_gen.model.limits import Limits, Ranks
from opspec_gen.model.loader import load_model
from opspec_gen.model.model import Model, Op
from opspec_gen.model.schema import DATA_TYPES

__all__ = ["DATA_TYPES", "Limits", "Model", "Op", "Ranks", "load_model"]
