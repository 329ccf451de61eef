"""A model's files, from Hugging Face or from a folder."""

import hashlib
import importlib
import json
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text
from opspec_model.values.data_types import Array

CONFIG, WEIGHTS = "config.json", "model.safetensors"
FILES = CONFIG, WEIGHTS, "tokenizer.json"
INSTALL = 'in a clone of opspec, run: pip install ".[model]"'


@dataclass(frozen=True)
class Checkpoint:
    config: dict[str, Any]
    weights: dict[str, Array]


def locate(name: str, models: Path | None) -> Path:
    """Return the folder of `owner/model`: `models/model`, or else a download."""
    if models is None:
        hub = _optional("huggingface_hub")
        try:
            folder = Path(hub.snapshot_download(name, allow_patterns=list(FILES)))
        except Exception as error:  # its HTTP client's errors share no base with its own
            raise InputError(f"cannot download {name}; give --models instead ({error})") from None
    else:
        folder = models / name.split("/")[-1]
    for file in FILES:
        if not (folder / file).is_file():
            raise InputError(f"this file of {name} is missing", Location(folder / file))
    return folder


def load(folder: Path) -> Checkpoint:
    try:
        config = json.loads(read_text(folder / CONFIG))
    except json.JSONDecodeError as error:
        raise InputError(error.msg, Location(folder / CONFIG, error.lineno)) from None
    importlib.import_module("ml_dtypes")  # teaches numpy bfloat16
    try:
        return Checkpoint(config, _optional("safetensors.numpy").load_file(folder / WEIGHTS))
    except _optional("safetensors").SafetensorError as error:
        raise InputError(str(error), Location(folder / WEIGHTS)) from None


def checksum(folder: Path) -> str:
    with (folder / WEIGHTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _optional(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"this needs {error.name}; {INSTALL}") from None
