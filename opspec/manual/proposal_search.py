"""A Sphinx extension that adds each proposal's page, which Bikeshed wrote, to the search index."""

from pathlib import Path
from typing import Any

import lxml.html
from docutils import nodes
from docutils.utils import new_document


def setup(app: Any) -> dict[str, bool]:
    # Until then, Sphinx drops from the index whatever is no document of its own.
    app.connect("build-finished", _index_proposals)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _index_proposals(app: Any, error: Exception | None) -> None:
    if error:
        return
    out, builder = Path(app.outdir), app.builder
    for path in sorted(out.glob("spec/*/index.html")):
        html = path.read_text(encoding="utf-8")
        name = path.relative_to(out).with_suffix("").as_posix()
        title, tree = _outline(html)
        builder.indexer.feed(name, name, title, tree)
        # A hit's excerpt is taken from the element that has this role.
        path.write_text(html.replace("<main>", '<main role="main">', 1), encoding="utf-8")
    with (out / builder.searchindex_filename).open("w", encoding="utf-8") as index:
        builder.indexer.dump(index, builder.indexer_format)


def _outline(html: str) -> tuple[str, nodes.document]:
    """Return the page's title, and a tree of its headings and its text."""
    page, tree = lxml.html.fromstring(html), new_document("")
    for unread in page.xpath("//script | //style | //*[@class='secno']"):
        unread.drop_tree()
    title = f"{page.findtext('.//title')} (the full text)"
    tree += nodes.section("", nodes.title(text=title))
    for heading in page.xpath("//main//*[self::h2 or self::h3 or self::h4][@id]"):
        text = " ".join(heading.text_content().split())
        tree += nodes.section("", nodes.title(text=text), ids=[heading.get("id")])
    tree += nodes.paragraph(text=" ".join(page.xpath("//main//text()")))
    return title, tree
