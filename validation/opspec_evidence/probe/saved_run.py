"""The raw outputs of a run of the probes: what the page saves, and what is stored beside each record."""

import base64
import gzip
import json
import re
import zlib
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from opspec_evidence.probe.suite import Observations, Probe
from opspec_model.errors import InputError, Location
from opspec_model.files.text import MAX_FILE_BYTES, read_text
from opspec_model.project.backends import BACKEND_NAME, Date, Timings
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import Node

PAGE_BACKENDS = {
    "webnn-npu": "WebNN, NPU",
    "webnn-gpu": "WebNN, GPU",
    "webnn-cpu": "WebNN, CPU",
    "onnxruntime-web-wasm": "onnxruntime-web, wasm",
}
_UNCONFIRMED = "The device is unconfirmed: the page asked for this type, and the browser did not say."


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:200] or "not given"


_Line = Annotated[str, AfterValidator(one_line)]


class SavedRun(Record):
    """It holds outputs and no verdicts, so that they can be judged again."""

    format: Literal[1]
    backend: str
    title: _Line | None = None
    """The page gives none, and its backend is one of PAGE_BACKENDS."""
    version: _Line
    device: _Line
    device_confirmed: bool = False
    """Whether the browser said of each graph that it ran on the type of device that was asked for."""
    driver: _Line
    date: Date
    note: _Line | None = None
    timings: Timings | None = None
    outputs: dict[str, str]
    """It maps the digest of a probe's graph to its watched outputs, as little-endian float16 in base64."""
    refusals: dict[str, _Line] = Field(default_factory=dict)
    """It maps the digest of a probe that did not run to the reason."""


def browser_name(driver: str) -> str:
    """Shorten a user-agent string to its browser and its platform. Any other text stays as it is."""
    platform = re.match(r"Mozilla/5\.0 \(([^)]*)\)", driver)
    # A browser also names those that it imitates, so the most particular name comes first.
    names = ("Edg", "OPR", "Firefox", "HeadlessChrome", "Chrome", "Version")
    found = next((match for name in names if (match := re.search(rf" ({name})/(\d+)", driver))), None)
    if not (platform and found):
        return driver
    name = {"Edg": "Edge", "OPR": "Opera", "HeadlessChrome": "headless Chrome", "Version": "Safari"}
    return f"{name.get(found[1], found[1])} {found[2]} on {platform[1].removeprefix('X11; ')}"


def spell_observations(observations: Observations) -> dict[str, dict[str, str]]:
    """Return the keys `outputs` and `refusals`."""
    refusals = {digest: seen for digest, seen in observations.items() if isinstance(seen, str)}
    outputs = {
        digest: base64.b64encode(seen.astype("<f2").tobytes()).decode()
        for digest, seen in observations.items()
        if not isinstance(seen, str)
    }
    return {"outputs": outputs, "refusals": refusals}


def replay(saved: SavedRun, path: Path, probes: list[Probe]) -> Observations:
    """Return what the run saw of these probes. One that it does not mention is left out."""
    observations: Observations = {}
    for probe in probes:
        if (digest := probe.digest) in saved.outputs:
            try:
                content = base64.b64decode(saved.outputs[digest], validate=True)
            except ValueError:
                content = b""
            if len(content) != 2 * len(probe.watched):
                raise InputError(f"the outputs of probe {digest} are damaged; save it again", Location(path))
            observations[digest] = np.frombuffer(content, "<f2")
        elif digest in saved.refusals:
            observations[digest] = saved.refusals[digest]
    return observations


def compressed(saved: SavedRun) -> bytes:
    return gzip.compress(saved.model_dump_json(by_alias=True, exclude_defaults=True).encode(), mtime=0)


def read_saved_run(path: Path) -> SavedRun:
    """Read JSON, or gzipped JSON if the name ends in .gz. The result always has a title."""
    try:
        document = json.loads(_unzipped(path) if path.suffix.lower() == ".gz" else read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", Location(path, error.lineno)) from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict) or "outputs" not in document:
        raise InputError("is not a file that the probe page saved, or that --write stored", Location(path))
    saved = validate(SavedRun, Node(path, document))
    if saved.title and re.fullmatch(BACKEND_NAME, saved.backend):
        return saved
    if saved.backend not in PAGE_BACKENDS:
        raise InputError(f"its backend is none of {', '.join(PAGE_BACKENDS)}", Location(path))
    note = _UNCONFIRMED if saved.backend.startswith("webnn") and not saved.device_confirmed else None
    title = PAGE_BACKENDS[saved.backend] + (" (unconfirmed)" if note else "")
    return saved.model_copy(update={"title": title, "note": note})


def _unzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("is not a whole gzip file", Location(path)) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(path)) from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"holds more than the limit of {MAX_FILE_BYTES // 2**20} MiB", Location(path))
    return content
