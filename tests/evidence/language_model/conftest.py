from pathlib import Path

import numpy as np
import pytest

from opspec_evidence.language_model.checkpoint import load
from opspec_evidence.language_model.independent import Independent


@pytest.fixture(scope="session")
def tiny(needs):
    """The folder of the random models that make_tiny_models.py wrote."""
    needs("safetensors")
    return Path(__file__).with_name("tiny")


@pytest.fixture(scope="session")
def recorded():
    """`recorded(folder)`: what transformers gave for that tiny model."""

    def read(folder):
        with np.load(folder / "transformers.npz") as result:
            return Independent(str(result["runtime"]), result["tokens"].tolist(), result["logits"])

    return read


@pytest.fixture
def tiny_model(tiny, recorded):
    """`tiny_model("llama")`: its checkpoint, and transformers' result."""
    return lambda kind: (load(tiny / kind), recorded(tiny / kind))
