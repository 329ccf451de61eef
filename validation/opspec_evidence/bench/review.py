"""`opspec review` of small and large edits, and the proof of all ops, beside Bikeshed on the same file."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from opspec_evidence.bench._commands import fastest, measure, table
from opspec_model.errors import InputError, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_steps.read.algorithms import algorithms_in

_THROW = "then [=exception/throw=] a {{TypeError}}."
_MOST_BYTES = 10**9


class _Edit(NamedTuple):
    label: str
    target: float
    algorithm: str = ""
    step: str = ""
    """It becomes the algorithm's second step. With none, a sentence of prose is added to the file."""


_EDITS = {
    "prose": _Edit("Prose alone", 0.3),
    "softmax": _Edit("A new check in softmax", 0.3, "softmax", f"If |axis| is 5, {_THROW}"),
    "conv2d": _Edit(
        "A new check in conv2d",
        0.3,
        "conv2d",
        f"If |options|.{{{{MLConv2dOptions/groups}}}} is 1000, {_THROW}",
    ),
    "dispatch": _Edit(
        "A new check in dispatch", 0.3, "dispatch", f"If |inputs|'s [=map/size=] is 2, {_THROW}"
    ),
    "hardest": _Edit(
        "A new check in where",
        2,
        "where",
        f"If |condition|'s [=MLOperand/rank=] is 8, {_THROW}",
    ),
    "broadcasting": _Edit(
        "A new check in broadcasting",
        2,
        "bidirectionally broadcast the shapes",
        "If |sizeA| is 7, then return failure.",
    ),
    "everything": _Edit(
        "A new step that most ops reach", 2, "create an MLOperandDescriptor", "Let |unused| be 1."
    ),
}
_PROOFS, _PROOFS_TARGET = "proofs", 20


def run(upstream: Path | None = None) -> dict[str, Any]:
    if upstream is None:
        return {}
    spec = Spec.read(source := upstream / "index.bs" if upstream.is_dir() else upstream)
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        commands: dict[str, tuple[object, ...]] = {
            "bikeshed": ("bikeshed", "--no-update", "--force", "spec", source, Path(name, "index.html"))
        }
        for key, edit in _EDITS.items():
            (edited := Path(name, f"{key}.bs")).write_text(_edited(spec, edit), encoding="utf-8")
            commands[key] = ("opspec", "review", edited, "--base", source)
        costs = fastest(commands, worst_status=1)
    costs[_PROOFS] = measure("opspec", "experiment", _PROOFS, "--upstream", source)
    targets = {key: edit.target for key, edit in _EDITS.items()} | {_PROOFS: _PROOFS_TARGET}
    ratios = {key: costs[key].seconds / costs["bikeshed"].seconds for key in targets}
    missed = [key for key in targets if ratios[key] > targets[key] or costs[key].peakBytes > _MOST_BYTES]
    return {
        "costs": {key: asdict(cost) for key, cost in costs.items()},
        "labels": _labels(),
        "timesBikeshed": ratios,
        "missed": missed,
        "meetsTargets": not missed,
    }


def _labels() -> dict[str, str]:
    labels = {key: edit.label for key, edit in _EDITS.items()}
    return {"bikeshed": "Bikeshed on the specification", **labels, _PROOFS: "The proof of all ops"}


def _edited(spec: Spec, edit: _Edit) -> str:
    text = spec.file.text
    if not edit.step:
        return f"{text}\nA further sentence, about no op.\n"
    if not (algorithm := next((x for x in algorithms_in(spec) if edit.algorithm in x.names), None)):
        raise InputError(f"has no algorithm '{edit.algorithm}' to edit", Location(spec.file.path))
    start = spec.file.line_start(algorithm.steps[1].span.start)
    return f"{text[:start]}{spec.file.indent_at(start)}1. {edit.step}\n{text[start:]}"


def report(result: dict[str, Any]) -> str:
    if not result:
        return "Not run: it needs --upstream, a clone of the specification."
    verdict = f"NOT MET: {', '.join(result['missed'])}." if result["missed"] else "All are met."
    targets = (
        f"Targets by the clock: 0.3 for an ordinary edit, 2 for a hard one, {_PROOFS_TARGET} for the proof."
    )
    return "\n".join([*table(result["costs"], _labels()), f"{targets} {verdict}"])
