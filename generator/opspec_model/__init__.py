"""What an op is, and what a proposal changes.

`values` has data types, tensors and graphs, and `sources` reads YAML, JavaScript and Bikeshed. `definitions`
has the ops; start at its `model.py`. `changes` lays a proposal over them, and `project` loads it all.
"""

from opspec_model.definitions.limits import Limits, Ranks
from opspec_model.definitions.model import Model, Op
from opspec_model.project.loader import load_model

__all__ = ["Limits", "Model", "Op", "Ranks", "load_model"]
