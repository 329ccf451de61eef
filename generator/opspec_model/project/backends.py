"""The records under `opdefs/backends/`: what was measured on a backend, or what its makers document.

Text in a record may come from a stranger's browser. It is plain text: escape it where it is printed.
"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from opspec_model.definitions.schema import Name
from opspec_model.errors import InputError, Location
from opspec_model.project.loader import BACKENDS_FOLDER, yaml_files
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import read_yaml

BACKEND_NAME = r"^[a-z0-9]+(-[a-z0-9]+)*$"

BackendName = Annotated[str, Field(pattern=BACKEND_NAME)]
Date = Annotated[str, Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")]
Share = Annotated[float, Field(ge=0, le=1)]
Width = Literal["float16", "float32", "unknown"]

COLUMNS = {
    "matmul": "float16 matmul sums in",
    "ops": "All ops that sum",
    "casts": "A: casts around the op",
    "option": "B: accumulatorType",
}


class Citation(Record):
    """A document that was read."""

    title: str
    """The text of its link."""
    url: Annotated[str, Field(pattern=r"^https://[^\s<>\"()]+$")]
    """Its address, with https."""
    note: str | None = None
    """How it was read, if not in the original."""


class Documented(Record):
    """A backend that was not run."""

    format: Literal[1]
    """The version of this format."""
    evidence: Literal["documented"]
    """The kind of record. Tables print it in each cell."""
    backend: BackendName
    """The record's name. A project's record replaces a bundled one of the same name."""
    title: str
    """The backend's name in tables."""
    accumulator: str
    """What a float16 matmul sums in, in a few words."""
    mechanism: str
    """How a caller controls that, according to the sources."""
    casts: str
    """How approach A would map onto it: our reading of the sources."""
    option: str
    """The same verdict on approach B."""
    sources: Annotated[list[Citation], Field(min_length=1)]
    """What the record rests on: at least one document."""


class Conformance(Record):
    """The generated cases that ask for float32."""

    cases: int
    """How many the backend ran, both as they are and with casts."""
    passed: int
    """How many of those passed as they are."""
    passed_with_casts: int
    """How many passed between casts to float32 and back."""


class ShapeResult(Record):
    shape: str
    """The size of the probe."""
    accumulator: Width
    """The verdict at this shape alone."""
    mode: str | None
    """The simplest emulator mode that reproduces this shape's outputs, if one does."""


class Closest(Record):
    mode: str
    """The name of an emulator mode."""
    identical: Share
    """The share of outputs that the mode reproduces."""


class OpResult(Record):
    """What the probes showed of one op with float16 inputs."""

    accumulator: Width
    """float16 if some stage of the sum has that precision or range; float32 means that or wider."""
    precision: Width
    """The same verdict, on the significand alone."""
    range: Literal["float16", "wider", "unknown"]
    """float16 if a sum overflowed although its result fits."""
    casts: Literal["honoured", "ignored", "unknown"]
    """Whether the op sums in float32 between casts to float32 and back."""
    mode: str | None
    """The simplest emulator mode that reproduces every output bit for bit."""
    other_modes: int = 0
    """How many more do so too: the probes cannot tell these apart."""
    closest: Closest | None = None
    """The nearest mode, if none is exact."""
    conformance: Conformance
    """How it does on the generated conformance cases."""
    shapes: list[ShapeResult] = Field(default_factory=list)
    """One entry for each shape that ran. Empty if the backend refused the op."""
    note: str | None = None
    """Why something is unknown."""


class Timings(Record):
    """The median time of one matmul with float16 inputs and output."""

    shape: str
    """The sizes of the matmul, as M×K×N."""
    milliseconds: dict[Literal["float32", "float16", "casts", "castsTf32"], float]
    """The time by accumulator; `casts` is cast, float32 matmul, cast, unfused; `castsTf32` allows TF32."""


class FitResult(Record):
    shape: str
    """M×K×N, with `cancelling` if the exact product is 0."""
    outputs: int
    """How many elements were compared."""
    identical: Share
    """The share of them that the fitted mode reproduces."""
    relative_error: float | None
    """The backend's L2 error against the exact product, over the product's norm."""
    model_error: float | None
    """The same, for the fitted mode."""


class BlockFit(Record):
    """The block mode that is nearest to the backend's matmul, tried on data that it was not fitted to."""

    mode: str
    """The name of that mode."""
    candidates: int
    """How many modes were tried."""
    runner_up: Closest
    """The next best mode, with its share of the data that was fitted."""
    shapes: list[FitResult]
    """The results on the other data."""


class ShapeFit(Record):
    """The way of summing that is nearest to the backend's matmul at one shape."""

    shape: str
    """M×K×N."""
    mode: str
    """An emulator mode, or `float16,paired=N`."""
    outputs: int
    """How many elements were compared in each of two draws of random data."""
    fitted: Share
    """The share that the mode reproduces in the first draw, by which it was chosen."""
    held_out: Share
    """The share in the second."""


class Measured(Record):
    """A result of `opspec probe`."""

    format: Literal[1]
    """The version of this format."""
    evidence: Literal["measured"]
    """The kind of record. Tables print it in each cell."""
    backend: BackendName
    """The record's name. A project's record replaces a bundled one of the same name."""
    title: str
    """The backend's name in tables."""
    version: str
    """The runtime's version."""
    device: str
    """The processor or GPU. From the probe page, what its user typed."""
    driver: str
    """The driver or the system. From the probe page, the browser's user agent."""
    date: Date
    """The day of the run, as YYYY-MM-DD."""
    note: str | None = None
    """What a reader should know about the whole run."""
    ops: dict[Name, OpResult]
    """The result for each op that was probed."""
    timings: Timings | None = None
    """Only a backend with tensor cores has timings."""
    block_fit: BlockFit | None = None
    """Only a backend with tensor cores has a fit of blocks."""
    shape_fits: list[ShapeFit] | None = None
    """Any other backend has these, if no one mode reproduces its matmul."""


def as_data(record: Record) -> dict[str, Any]:
    """Return plain data with the file's keys. What the record leaves out stays out."""
    return record.model_dump(mode="json", by_alias=True, exclude_unset=True)


def load_backends(*folders: Path) -> list[dict[str, Any]]:
    """The records in `backends/` of each folder of definitions, measured first. A later folder overrides."""
    records: dict[str, dict[str, Any]] = {}
    for folder in folders:
        seen: dict[str, Location] = {}
        for path in yaml_files(folder / BACKENDS_FOLDER):
            node = read_yaml(path)
            is_documented = node.child("evidence").value == "documented"
            record = as_data(validate(Documented, node) if is_documented else validate(Measured, node))
            name = record["backend"]
            if name in seen:
                raise InputError(f"'{name}' already has a record at {seen[name]}", node.at("backend"))
            seen[name], records[name] = node.at("backend"), record
    return sorted(records.values(), key=lambda record: (record["evidence"] != "measured", record["backend"]))


def table_rows(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return one row a record. `cells` has the keys of COLUMNS, and each cell has `text` and `evidence`."""
    rows = []
    for record in records:
        evidence = record["evidence"]
        if evidence == "measured":
            where = ", ".join(record[key] for key in ("version", "device", "driver", "date"))
            texts = _measured_cells(record["ops"])
        else:
            where = "; ".join(source["title"] for source in record["sources"])
            texts = (record["accumulator"], record["mechanism"], record["casts"], record["option"])
        cells = {key: {"text": text, "evidence": evidence} for key, text in zip(COLUMNS, texts, strict=True)}
        rows.append({key: record[key] for key in ("backend", "title", "evidence")})
        rows[-1] |= {"where": where, "cells": cells}
    return rows


def _measured_cells(ops: dict[str, Any]) -> tuple[str, str, str, str]:
    ran = [op for op in ops.values() if op.get("shapes")]
    widths, casts = (Counter(op[key] for op in ran) for key in ("accumulator", "casts"))
    widths["not run"] = len(ops) - len(ran)
    cases, passed, with_casts = (
        sum(op["conformance"][key] for op in ops.values()) for key in ("cases", "passed", "passedWithCasts")
    )
    return (
        ops.get("matmul", {}).get("accumulator", "unknown"),
        _tally(widths, "float32", "float16", "unknown", "not run"),
        _tally(casts, "honoured", "ignored", "unknown"),
        f"{passed} of {cases} float32 cases pass as it is, {with_casts} with casts"
        if cases
        else "no case ran",
    )


def _tally(counts: Counter[str], *answers: str) -> str:
    return ", ".join(f"{answer} in {counts[answer]}" for answer in answers if counts[answer]) or "no op ran"
