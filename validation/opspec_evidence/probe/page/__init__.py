"""The static page that runs the probes in a browser."""

import base64
import gzip
import html
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from opspec_check.backends.interface import Refused
from opspec_check.backends.page_scripts import page_script
from opspec_check.backends.registry import require
from opspec_evidence.probe.adapters.onnx_backends import translate
from opspec_evidence.probe.suite import Probe
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.files.outputs import generated_folder
from opspec_model.values.data_types import Array

_SCRIPTS = ("suite.js", "verdicts.js", "runners.js", "page.js")
_ORT_FILES = ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm")


def export_page(
    model: Model, probes: list[Probe], folder: Path, onnxruntime_web: Path | None = None, manual: str = ""
) -> Path:
    """Write one self-contained file. onnxruntime-web, if its npm package is given, is copied beside it.

    `manual` is the address of the page of the manual that explains the probes, if there is one.
    """
    runtime = _runtime_files(onnxruntime_web) if onnxruntime_web else []
    store = _Store()
    spelled = [_spell(p, store) | {"onnx": _onnx(model, p, store) if runtime else None} for p in probes]
    suite = {"onnxruntimeWeb": bool(runtime), "probes": spelled}
    title = "“Probe a backend”"
    parts = {
        "MANUAL": f'<a href="{html.escape(manual)}">{title}</a>' if manual else title,
        "SUITE": _packed(json.dumps(suite).encode()),
        "BYTES": _packed(bytes(store.content)),
        "SCRIPT": "\n".join([page_script("webnn.js"), *map(_source, _SCRIPTS)]),
    }
    page = _source("index.html")
    for name, text in parts.items():
        page = page.replace(f"@{name}@", text)
    with generated_folder(folder, "probe") as stage:
        (stage / "index.html").write_text(page, encoding="utf-8", newline="\n")
        for path in runtime:
            (stage / path.name).write_bytes(path.read_bytes())
    return folder / "index.html"


class _Store:
    """The bytes of every array, each kept once."""

    def __init__(self) -> None:
        self.content = bytearray()
        self._offsets: dict[bytes, int] = {}

    def add(self, array: Array, dtype: str) -> list[int]:
        raw = array.astype(dtype).tobytes()
        if raw not in self._offsets:
            self._offsets[raw] = len(self.content)
            self.content += raw
        return [self._offsets[raw], self._offsets[raw] + len(raw)]

    def indices(self, array: Array) -> list[int] | None:
        """None stands for 0, 1, 2 and so on, which does not compress."""
        return None if np.array_equal(array, np.arange(len(array))) else self.add(array, "<u4")


def _spell(probe: Probe, store: _Store) -> dict[str, Any]:
    """The graph is in the JSON case format, but that its data stands in the store."""
    checks = [
        {
            "role": c.role,
            "places": store.indices(c.places),
            "low": store.add(c.low, "<f8"),
            "high": store.add(c.high, "<f8"),
        }
        for c in probe.checks
    ]
    return {
        "digest": probe.digest,
        "name": probe.name,
        "op": probe.op,
        "casts": probe.casts,
        "isCase": probe.is_case,
        "graph": probe.graph.layout(lambda tensor: store.add(tensor.array, "<f2")),
        "watched": store.indices(probe.watched),
        "watchedCount": len(probe.watched),
        "checks": checks,
    }


def _onnx(model: Model, probe: Probe, store: _Store) -> dict[str, Any]:
    try:
        written = translate(model, probe.graph)
    except Refused as refusal:
        return {"refusal": str(refusal)}
    shapes = {name: tensor.shape for name, tensor in written.inputs.items()}
    return {"model": store.add(np.frombuffer(written.content, np.uint8), "u1"), "shapes": shapes}


def _runtime_files(package: Path) -> list[Path]:
    require("a page with onnxruntime-web", ("onnx",), "onnxruntime")
    paths = [package / "dist" / name for name in _ORT_FILES]
    if not all(path.is_file() for path in paths):
        advice = "run `npm install onnxruntime-web`, and name node_modules/onnxruntime-web"
        raise InputError(f"is not the package onnxruntime-web; {advice}", Location(package))
    return paths


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _source(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
