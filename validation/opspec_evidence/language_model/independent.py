"""Tokens and float32 logits from transformers, which may live in another Python."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opspec_evidence.language_model import transformers_script
from opspec_evidence.language_model.checkpoint import INSTALL
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array


@dataclass(frozen=True)
class Independent:
    runtime: str
    tokens: list[int]
    logits: Array


def run_transformers(folder: Path, text: Path, python: Path | None) -> Independent:
    interpreter = python or Path(sys.executable)
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.npz")
        # -P keeps the script's neighbours from hiding the packages that it imports.
        command = [str(interpreter), "-P", transformers_script.__file__, str(folder), str(text), str(out)]
        try:
            process = subprocess.run(
                command, capture_output=True, text=True, errors="replace", env=environment
            )
        except OSError as error:
            raise InputError(f"cannot run {interpreter}: {error.strerror}") from None
        if process.returncode or not out.is_file():
            cause = process.stderr.strip().rpartition("\n")[2] or "it gave no result"
            if cause.startswith("ModuleNotFoundError"):
                cause += f"; give --torch-python or, {INSTALL}"
            raise InputError(f"transformers did not run {folder} in {interpreter}: {cause}")
        with np.load(out) as result:
            return Independent(str(result["runtime"]), result["tokens"].tolist(), result["logits"])
