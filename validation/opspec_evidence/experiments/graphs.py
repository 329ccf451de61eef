"""Where a browser disagrees with the kernels on generated graphs, as `audit --backend --deep` finds."""

from pathlib import Path
from typing import Any

from opspec_check.audit.in_browser import DEEP_GRAPHS, audit_in_browser
from opspec_check.backends.browser import open_browser
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec, source_in
from opspec_model.workers.progress import Progress

PROPOSAL = "stable-decompositions"


def run(model: Model, upstream: Path, progress: Progress, backend: str | None = None) -> dict[str, Any]:
    spec = Spec.read(source_in(upstream))
    with open_browser(backend or "chromium") as browser:
        found = audit_in_browser(model, spec, browser, DEEP_GRAPHS, progress=progress)
    rows = [
        {
            "calls": ", ".join(call.op for call in it.report.finding.graph.calls),
            "what": it.report.finding.mismatch.what,
            "confirmed": it.is_confirmed,
        }
        for it in found.disagreements
    ]
    return {"backend": found.backend, "tried": found.graphs, "wrong": found.mismatches, "disagreements": rows}
