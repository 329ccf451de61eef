"""What stands above a proposal's prose: metadata, style, and where WebNN's terms are defined."""

import re

from opspec_gen.render.anchors import WEBNN, anchors_by_page
from opspec_gen.render.engine import TEMPLATES, render
from opspec_model.changes.difference import Changes
from opspec_model.project.proposal import Proposal
from opspec_model.sources.bikeshed.markup import Markup

FOOT = render("foot.bs") + "\n"


def head(proposal: Proposal, changes: Changes, body: str) -> str:
    found = anchors_by_page(changes, list(proposal.builds_on), body)
    pages = {name: [Markup(anchor) for anchor in anchors] for name, anchors in found.items()}
    return render(
        "page.bs",
        name=proposal.name,
        manifest=proposal.manifest,
        issue=re.sub(r"^https://github.com/(.+)/(?:issues|pull)/", r"\1#", proposal.manifest.issue or ""),
        webnn=pages.pop(WEBNN),
        bases=pages,
        style=Markup((TEMPLATES / "page.css").read_text(encoding="utf-8").strip()),
    )
