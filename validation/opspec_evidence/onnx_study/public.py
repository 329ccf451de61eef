"""The public models: exporting one by its recipe, and the stored results."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from opspec_evidence.figures import figure
from opspec_evidence.onnx_study import recipes_script
from opspec_evidence.onnx_study.recipes_script import RECIPES
from opspec_evidence.onnx_study.scores import deviation, percent
from opspec_model.errors import InputError, Location
from opspec_model.files.outputs import generated_folder
from opspec_model.files.text import read_text, write_text
from opspec_model.values.data_types import Array

EVIDENCE = Path("spec/accumulation-precision/evidence/models.json")
MODEL, INPUTS = "model.onnx", "inputs.npz"
_WEBGPU = "onnxruntime-webgpu"
_FROM_PYTORCH = 1e-3


def export(name: str, folder: Path, python: Path | None) -> None:
    """The script's progress and errors go to standard error."""
    command = [str(python or sys.executable), "-P", recipes_script.__file__, name]
    with generated_folder(folder, "model") as stage:
        environment = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"}
        if subprocess.run([*command, str(stage)], stdout=2, env=environment).returncode:
            needs = 'it needs pip install ".[model,onnxruntime]" or --torch-python, and espeak-ng for speech'
            raise InputError(f"the export of {name} failed", None, (needs,))


def provenance(name: str, folder: Path, reference: dict[str, Array]) -> dict[str, Any]:
    """Raises InputError unless the exported model gives what PyTorch gave."""
    recipe = RECIPES[name]
    distance = deviation(reference[recipe.output], np.load(folder / "expected.npy")).error
    if not distance < _FROM_PYTORCH:
        raise InputError(f"in float32, it is {percent(distance)} from PyTorch", Location(folder / MODEL))
    with np.load(folder / INPUTS) as inputs:
        shapes = {key: list(inputs[key].shape) for key in inputs}
    facts = json.loads(read_text(folder / "export.json"))
    origin = {"name": name, "source": recipe.source, "part": recipe.part, "field": recipe.field}
    return {**origin, **facts, "inputs": shapes, "errorFromPyTorch": figure(distance, 2)}


def store(row: dict[str, Any], root: Path) -> None:
    """It replaces the row of the same model, backend and device. `root` is a clone of opspec."""
    rows = json.loads(read_text(root / EVIDENCE))["results"] if (root / EVIDENCE).exists() else []
    by_place = {(each["name"], each["backend"], each["device"]): each for each in [*rows, row]}
    order = list(RECIPES)
    rows = sorted(
        by_place.values(),
        key=lambda each: (
            each["backend"] != _WEBGPU,
            order.index(each["name"]),
            each["isSoftware"],
        ),
    )
    write_text(
        root / EVIDENCE, json.dumps({"format": 1, "results": rows}, indent=1, ensure_ascii=False) + "\n"
    )
