"""`opspec review` of small and large edits, and the proof of all ops, beside Bikeshed on the same file."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from opspec_evidence.bench._commands import Timed, bikeshed_on, compared, report_of
from opspec_model.errors import InputError, Location
from opspec_model.sources.bikeshed.spec import Spec, source_in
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
report = report_of


def run(upstream: Path | None = None) -> dict[str, Any]:
    if upstream is None:
        return {}
    spec, commands = Spec.read(source := source_in(upstream)), {}
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        for key, edit in _EDITS.items():
            (edited := Path(name, f"{key}.bs")).write_text(_edited(spec, edit), encoding="utf-8")
            review = ("opspec", "review", edited, "--base", source)
            commands[key] = Timed(edit.label, review, edit.target, worst_status=1, most_bytes=_MOST_BYTES)
        proofs = ("opspec", "experiment", "proofs", "--upstream", source)
        commands["proofs"] = Timed("The proof of all ops", proofs, 20, is_long=True, most_bytes=_MOST_BYTES)
        return compared(bikeshed_on(source, Path(name)), commands)


def _edited(spec: Spec, edit: _Edit) -> str:
    text = spec.file.text
    if not edit.step:
        return f"{text}\nA further sentence, about no op.\n"
    if not (algorithm := next((x for x in algorithms_in(spec) if edit.algorithm in x.names), None)):
        raise InputError(f"has no algorithm '{edit.algorithm}' to edit", Location(spec.file.path))
    start = spec.file.line_start(algorithm.steps[1].span.start)
    return f"{text[:start]}{spec.file.indent_at(start)}1. {edit.step}\n{text[start:]}"
