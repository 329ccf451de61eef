"""The record of a measurement: made from a backend or from a page's saved file, and written as YAML."""

import base64
import binascii
import datetime
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import yaml
from pydantic import AfterValidator, Field

from opspec_check.backends.interface import Identity, Refused
from opspec_check.backends.registry import installed_entry
from opspec_check.backends.worker import Worker
from opspec_check.verify.progress import Progress
from opspec_evidence.probe.adapters import BACKENDS, backend_of
from opspec_evidence.probe.block_fit import fit_block_model
from opspec_evidence.probe.inference import infer_op
from opspec_evidence.probe.suite import Observations, Probe, build_suite, observe
from opspec_model import Model
from opspec_model.backends import Date
from opspec_model.errors import InputError, Location
from opspec_model.files import read_text
from opspec_model.records import Record, validate
from opspec_model.yaml_reader import Node

PAGE_BACKENDS = {
    "webnn-npu": "WebNN, NPU",
    "webnn-gpu": "WebNN, GPU",
    "webnn-cpu": "WebNN, CPU",
    "onnxruntime-web-wasm": "onnxruntime-web, wasm",
}
_UNCONFIRMED = "The device is unconfirmed: the page asked for this type, and the browser did not say."


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:200] or "not given"


_Line = Annotated[str, AfterValidator(_one_line)]


class SavedRun(Record):
    """What the probe page saves. It holds outputs and no verdicts, so that they are judged here."""

    format: Literal[1]
    backend: str
    version: _Line
    device: _Line
    device_confirmed: bool = False
    """Whether the browser said of each graph that it ran on the type of device that was asked for."""
    driver: _Line
    date: Date
    outputs: dict[str, str]
    """By the digest of a probe's graph: its watched outputs, as little-endian float16 in base64."""
    refusals: dict[str, _Line] = Field(default_factory=dict)
    """Likewise, why one did not run."""


def measure(model: Model, name: str, ops: list[str], progress: Progress) -> dict[str, Any]:
    entry = installed_entry(name, BACKENDS)
    with Worker(entry.import_path) as backend:
        identity, probes = backend.identity(), build_suite(model, ops)
        with progress(f"running {name}", len(probes)) as advance:
            observations = observe(backend_of(name, model, backend), probes, advance)
        record = _head(name, entry.title, identity, datetime.date.today().isoformat())
        record["ops"] = _infer(model, probes, observations, progress)
        if entry.has_tensor_cores and "matmul" in ops:
            try:
                record |= {"timings": backend.call("timings"), "blockFit": fit_block_model(backend)}
            except Refused as refusal:
                record["note"] = f"It could not be timed and fitted: {refusal}"
    return record


def import_run(model: Model, path: Path, ops: list[str], progress: Progress) -> dict[str, Any]:
    saved = _read_saved_run(path)
    probes = build_suite(model, ops)
    observations: Observations = dict(saved.refusals)
    for probe in probes:
        if (digest := probe.digest) in saved.outputs:
            try:
                content = base64.b64decode(saved.outputs[digest], validate=True)
            except (binascii.Error, ValueError):
                content = b""
            if len(content) != 2 * len(probe.watched):
                raise InputError(f"the outputs of probe {digest} are damaged; save it again", Location(path))
            observations[digest] = np.frombuffer(content, "<f2")
    answered = {probe.op for probe in probes if probe.digest in observations}
    if not answered:
        advice = "run a page that this release wrote (opspec probe --page DIR)"
        raise InputError(f"answers none of the probes; {advice}", Location(path))
    note = _UNCONFIRMED if saved.backend.startswith("webnn") and not saved.device_confirmed else None
    title = PAGE_BACKENDS[saved.backend] + " (unconfirmed)" * bool(note)
    identity = Identity(saved.version, saved.device, saved.driver, note)
    record = _head(saved.backend, title, identity, saved.date)
    return record | {"ops": _infer(model, [p for p in probes if p.op in answered], observations, progress)}


def as_yaml(record: dict[str, Any]) -> str:
    body = yaml.dump(
        record, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=200
    )
    return f"# Written by `opspec probe`. Measure again rather than edit.\n{body}"


class _Dumper(yaml.SafeDumper):
    """Also quotes text, such as 1e5, that is a number only in YAML 1.2."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_ambiguous = re.fullmatch(r"[-+]?([\d.]+([eE][-+]?\d+)?|Infinity|NaN)", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, "'" if is_ambiguous else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _read_saved_run(path: Path) -> SavedRun:
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", Location(path, error.lineno)) from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict) or "outputs" not in document:
        raise InputError("is not a file that the probe page saved", Location(path))
    saved = validate(SavedRun, Node(path, document))
    if saved.backend not in PAGE_BACKENDS:
        raise InputError(f"its backend is none of {', '.join(PAGE_BACKENDS)}", Location(path))
    return saved


def _head(name: str, title: str, identity: Identity, date: str) -> dict[str, Any]:
    described = {key: value for key, value in asdict(identity).items() if value is not None}
    return {"format": 1, "evidence": "measured", "backend": name, "title": title, "date": date, **described}


def _infer(
    model: Model, probes: list[Probe], observations: Observations, progress: Progress
) -> dict[str, Any]:
    ops, results = dict.fromkeys(probe.op for probe in probes), {}
    with progress("comparing with the emulator", len(ops)) as advance:
        for op in ops:
            results[op] = infer_op(model, [probe for probe in probes if probe.op == op], observations)
            advance()
    return results
