"""Which edits of step-fixes a browser follows already, as `review --backend` finds."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from opspec_check.backends.browser import open_browser
from opspec_check.review.result import review
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.workers.progress import Progress

PROPOSAL = "step-fixes"


def run(model: Model, upstream: Path, progress: Progress, backend: str | None = None) -> dict[str, Any]:
    mending = Mending(model, PROPOSAL, upstream)
    with open_browser(backend or "chromium") as browser:
        result = review(mending.after, mending.before, cache(partial(model.with_proposals, [])), (), progress)
        result.ask(browser)
        identity = browser.identity.as_data(browser.name)
    rows = [
        {"method": x.method, "what": x.what, "call": x.call, "follows": found.text, "detail": found.detail}
        for item in result.items
        for x in item.examples
        if (found := x.following)
    ]
    return {"backend": identity, "results": rows}
