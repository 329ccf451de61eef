"""What `opspec review` says of each of the last 40 commits to the specification, against its parent."""

from pathlib import Path
from typing import Any

from opspec_check.review.result import review
from opspec_evidence.history import History
from opspec_model import Model
from opspec_model.workers.progress import Progress, silent

PROPOSAL = "step-fixes"

_LAST, _COUNT = "c515210", 40


def run(model: Model, upstream: Path, progress: Progress = silent) -> dict[str, Any]:
    history, rows = History(upstream), []
    with progress("replaying commits", _COUNT) as advance:
        for commit in history.commits(_LAST, _COUNT):
            rows.append(replay(model, history, commit))
            advance()
    return {"commits": rows}


def replay(model: Model, history: History, commit: str) -> dict[str, Any]:
    """None of it quotes the specification."""
    result = review(history.spec_at(commit), history.spec_at(f"{commit}^"), lambda: model)
    items = [
        {"kind": item.kind, "line": item.site.line, "methods": item.methods, "what": item.headline}
        for item in result.items
    ]
    statuses = [method.status for method in result.methods]
    return {
        "commit": commit,
        "date": history.date_of(commit),
        "results": items,
        **{status: statuses.count(status) for status in ("same", "searched")},
    }
