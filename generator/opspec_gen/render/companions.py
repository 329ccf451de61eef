"""The pages beside a proposal's own: its decision record and its explainer, and the links between them."""

import re
from collections.abc import Iterable, Mapping

from markdown_it import MarkdownIt

from opspec_gen.render import regions
from opspec_gen.render.document import DECISION, PAGE
from opspec_gen.render.engine import render
from opspec_model.project.proposal import Proposal
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup

EXPLAINER = "explainer.md"
COMPANIONS = {DECISION: "Decision record", EXPLAINER: "Explainer"}

_END_OF_HEAD = '<hr title="Separator for header">'


def companion_page(proposal: Proposal, name: str, texts: Mapping[str, str]) -> str:
    """`texts` has the Markdown of each companion, as a code host would show it, by its file's name."""
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    body = _relinked(markdown.render(regions.without_markers(texts[name])), DECISION, PAGE)
    others = links_to(other for other in texts if other != name)
    title = proposal.manifest.title
    return (
        render("companion.html", kind=COMPANIONS[name], title=title, others=others, body=Markup(body)) + "\n"
    )


def links_to(names: Iterable[str]) -> dict[str, str]:
    """Return the address of each companion's HTML, by its title."""
    return {COMPANIONS[name]: html_name(name) for name in names}


def html_name(source: str) -> str:
    return f"{source.partition('.')[0]}.html"


def with_links(page: str, links: Mapping[str, str]) -> str:
    """Put links, by title, under the head of a proposal's HTML. Only opspec's build has their targets."""
    line = " · ".join(f'<a href="{markup.attribute(url)}">{title}</a>' for title, url in links.items())
    head = f'<p class="around">{line}</p>\n{_END_OF_HEAD}' if links else _END_OF_HEAD
    return _relinked(page, DECISION).replace(_END_OF_HEAD, head, 1)


def _relinked(html: str, *sources: str) -> str:
    """A link to one of those files, of this proposal or another, leads to its HTML."""
    link = r'(<a [^<>]*href="(?:\./|\.\./[\w-]+/)?)'
    for source in sources:
        html = re.sub(link + re.escape(source), rf"\g<1>{html_name(source)}", html)
    return html
