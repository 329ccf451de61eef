"""The pages beside a proposal's own: its decision record as HTML, and the links that lead between them."""

import re
from collections.abc import Mapping

from markdown_it import MarkdownIt

from opspec_gen.render import regions
from opspec_gen.render.document import DECISION, PAGE
from opspec_gen.render.engine import render
from opspec_model.project.proposal import Proposal
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup

DECISION_PAGE = "decision.html"

_END_OF_HEAD = '<hr title="Separator for header">'


def decision_page(proposal: Proposal, record: str) -> str:
    """`record` is the Markdown, as a code host would show it."""
    body = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(regions.without_markers(record))
    return (
        render("decision.html", title=proposal.manifest.title, body=Markup(_relinked(body, DECISION, PAGE)))
        + "\n"
    )


def with_links(page: str, links: Mapping[str, str]) -> str:
    """Put links, by title, under the head of a proposal's HTML. Only opspec's build has their targets."""
    line = " · ".join(f'<a href="{markup.attribute(url)}">{title}</a>' for title, url in links.items())
    head = f'<p class="around">{line}</p>\n{_END_OF_HEAD}' if links else _END_OF_HEAD
    return _relinked(page, DECISION).replace(_END_OF_HEAD, head, 1)


def _relinked(html: str, *sources: str) -> str:
    """A link to one of those files, of this proposal or another, leads to its HTML."""
    link = r'(<a [^<>]*href="(?:\./|\.\./[\w-]+/)?)'
    for source in sources:
        html = re.sub(link + re.escape(source), rf"\g<1>{source.partition('.')[0]}.html", html)
    return html
