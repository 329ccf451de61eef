"""Where a browser, the specification's steps and the definitions disagree, as `audit --backend` finds."""

from pathlib import Path
from typing import Any

from opspec_check.audit.call_reports import audit_calls
from opspec_check.backends.browser import open_browser
from opspec_check.formats.case_files import case_files
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec, source_in
from opspec_model.workers.progress import Progress

PROPOSAL = "step-fixes"
_LEFT_OUT = ("op", "kind", "message", "case")


def run(
    model: Model, upstream: Path, wpt: Path, progress: Progress, backend: str | None = None
) -> dict[str, Any]:
    spec = Spec.read(source_in(upstream))
    with open_browser(backend or "chromium") as browser:
        found = audit_calls(model, spec, browser, case_files(wpt), 0, progress)
        identity = browser.identity.as_data(browser.name)
    rows = [
        {key: value for key, value in row.items() if key not in _LEFT_OUT}
        | {"wptTests": len(row["wptTests"])}
        for row in found.as_json()["disagreements"]
    ]
    return {
        "backend": identity,
        "compared": found.compared,
        "excused": found.excused.total(),
        "disagreements": rows,
    }
