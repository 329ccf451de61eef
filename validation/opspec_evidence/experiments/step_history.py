"""Whether the audit of steps would have shown the faults that WebNN's editors have mended since June 2024.

Each commit is audited against its parent. The fault counts as shown if the parent has a finding, in an op
that the commit mends, which the commit removes in whole or in part.
"""

from pathlib import Path
from typing import Any

from opspec_check.audit.algorithms import audit_op
from opspec_check.step_trials.text import StepsText
from opspec_evidence.history import History
from opspec_model import Model
from opspec_model.workers.progress import Progress, silent

PROPOSAL = "stable-decompositions"

_POOLS = "averagePool2d l2Pool2d maxPool2d"
# Model-labelled, from the message and the diff of each commit on the main line. Changes of wording, of design
# and of the IDL alone are left out. Each has what was wrong, and the ops that it was wrong in.
_MENDS = {
    "4eda710": ("one-way broadcasting went the wrong way", "expand gemm"),
    "96198a4": ("no check of a zero dilation, or of zero groups", "conv2d convTranspose2d"),
    "ac83a20": ("a step used the arguments' old names", "where"),
    "751ca31": ("a given window was replaced by the default", _POOLS),
    "fccaccb": ("a method returned failure instead of throwing", "layerNormalization resample2d"),
    "9f58451": ("several checks were missing", f"convTranspose2d lstm split {_POOLS}"),
    "24a8097": ("steps linked to another op's options", "convTranspose2d scatterElements"),
    "ca0654e": ("int64 was refused", "abs neg prelu relu sign"),
    "54d6ae0": ("64-bit integers were refused", "reduceL1 reduceProduct reduceSum reduceSumSquare"),
    "5aec997": ("no check of the axis", "argMax argMin"),
    "0f6cae2": ("a scalar was refused", "pad"),
    "32a1770": ("no check that two data types agree", "dequantizeLinear quantizeLinear"),
    "7b26b6e": ("no check that the groups divide the output channels", "conv2d"),
    "07d09bb": ("no limit on the number of tensors", "concat split"),
}


def run(model: Model, upstream: Path, progress: Progress = silent) -> dict[str, Any]:
    today, rows = model.with_proposals([]), []
    with progress("replaying commits", len(_MENDS)) as advance:
        for commit in _MENDS:
            rows.append(replay(today, upstream, commit))
            advance()
    shown = sum(row["shown"] for row in rows)
    return {"labels": "model-labelled", "summary": {"commits": len(rows), "shown": shown}, "commits": rows}


def replay(model: Model, upstream: Path, commit: str) -> dict[str, Any]:
    history, (fault, names) = History(upstream), _MENDS[commit]
    parent, mended = (StepsText(history.spec_at(revision)) for revision in (f"{commit}^", commit))
    ops = []
    for op in names.split():
        report, change = audit_op([model], mended, parent, op)
        found = [*change.fixed, *change.eased] if change else []
        examples = [
            {"kind": finding.kind, "line": finding.location.line, "message": finding.message}
            for finding in found
        ]
        is_read = not (report.unread or parent.steps.unread(op))
        ops.append({"name": op, "status": "executed" if is_read else "unread", "mended": examples})
    return {
        "commit": commit,
        "date": history.date_of(commit),
        "fault": fault,
        "shown": any(op["mended"] for op in ops),
        "parent": _share_read(parent),
        "itself": _share_read(mended),
        "ops": ops,
    }


def _share_read(text: StepsText) -> dict[str, int]:
    read, steps = text.steps.share_read()
    executed = sum(text.steps.unread(op) is None for op in text.steps.ops)
    return {"stepsRead": read, "steps": steps, "opsRead": executed, "ops": len(text.steps.ops)}
