"""For how many ops the specification, with the edits of step-fixes, is proved equal to opspec's chapter."""

from pathlib import Path
from typing import Any

from opspec_check.audit.proofs import against_printed
from opspec_check.step_trials.parallel import for_each_op
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.workers.progress import Progress, silent
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.path import BOUNDS

PROPOSAL = "step-fixes"


def run(model: Model, upstream: Path, progress: Progress = silent) -> dict[str, Any]:
    steps, today = Interpreter(Mending(model, PROPOSAL, upstream).after), model.with_proposals([])

    def prove(op: str) -> str:
        pairing = against_printed(today, steps, op)
        return pairing.agreement if pairing else "unread"

    with progress("proving", len(steps.ops)) as advance:
        results = dict(zip(steps.ops, for_each_op(prove, today, steps.ops, advance), strict=True))
    return {
        "bounds": BOUNDS,
        "ops": len(results),
        "proved": [*results.values()].count("same"),
        "others": {op: status for op, status in results.items() if status != "same"},
    }
