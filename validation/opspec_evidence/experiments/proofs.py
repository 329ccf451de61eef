"""For how many ops the specification, with the edits of step-fixes, is proved equal to opspec's chapter."""

from collections import Counter
from pathlib import Path
from typing import Any

from opspec_check.audit.proofs import against_printed
from opspec_check.step_trials.comparison import for_each_op
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.workers.progress import Progress, silent
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.path import BOUNDS

PROPOSAL = "step-fixes"


def run(model: Model, upstream: Path, progress: Progress = silent) -> dict[str, Any]:
    steps, today = Interpreter(Mending(model, PROPOSAL, upstream).after), model.with_proposals([])

    def prove(op: str) -> tuple[str, int]:
        pairing = against_printed(today, steps, op)
        return (pairing.agreement, len(pairing.after.outcomes)) if pairing else ("unread", 0)

    with progress("proving", len(steps.ops)) as advance:
        results = dict(zip(steps.ops, for_each_op(prove, today, steps.ops, advance), strict=True))
    counts = Counter(status for status, _ in results.values())
    return {
        "bounds": BOUNDS,
        "ops": len(results),
        "proved": counts["same"],
        "ways": sum(ways for _, ways in results.values()),
        "others": {op: status for op, (status, _) in results.items() if status != "same"},
    }
