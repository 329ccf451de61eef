"""Writes a page for each proposal, which leads to its HTML, its decision record and its evidence."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from opspec.manual.myst import Pages, md
from opspec.manual.op_pages import op_link
from opspec_gen.render.companions import COMPANIONS
from opspec_gen.render.document import PAGE, Document
from opspec_model.sources.bikeshed.markup import Markup, attribute

FOLDER = "spec"

_CODE_OR_LINK = re.compile(
    r"^(```+).*?^\1|`[^`\n]+`|(?P<image>!?)\[(?P<title>[^\]]*)\]\(<?(?P<path>[^():#<>\s]+)(?P<anchor>#[^()>]*)?>?\)",
    re.M | re.S,
)


def pages(documents: Sequence[Document], built: Path, written: Path, ops: Collection[str]) -> Pages:
    """`built` holds what `opspec build` writes, and the evidence. `written` holds the manual's own pages."""
    result, rows = {}, []
    for document in documents:
        name, manifest = document.proposal.name, document.proposal.manifest
        result[f"{FOLDER}/{name}/about.md"] = md.page(manifest.title, *_about(document, built / name, ops))
        for file in _companions(built / name):
            result[f"{FOLDER}/{name}/{file}"] = _companion(document, file, built, written)
        rows.append([md.page_link(manifest.title, f"{FOLDER}/{name}/about.md"), manifest.summary])
    # The front page includes it.
    return result | {"_proposals.md": md.rows(["Proposal", "Summary"], rows, "proposals") + "\n"}


def _companions(built: Path) -> dict[str, str]:
    """Return the title of each Markdown file that stands beside a proposal's page."""
    return {file: title for file, title in COMPANIONS.items() if (built / file).is_file()}


def _about(document: Document, built: Path, ops: Collection[str]) -> Iterator[str]:
    proposal, changes = document.proposal, document.changes
    companions = _companions(built)
    yield md.text(proposal.manifest.summary)
    links = [md.file_link("Read the proposal", "index.html")]
    links += [md.page_link(title, file) for file, title in companions.items()]
    links += [md.link("Upstream issue", proposal.manifest.issue)] if proposal.manifest.issue else []
    yield "{.actions}\n" + " ".join(links)
    facts = {
        "Builds on": [md.page_link("", f"../{name}/about.md") for name in proposal.builds_on],
        "Adds": [op_link(op.name, ops, "../../") for op in changes.new_ops],
        "Gives an option to": [op_link(op.name, ops, "../../") for op in changes.extended],
        "Replaces the decomposition of": [op_link(op.name, ops, "../../") for op in changes.replaced],
        "Files": [md.file_link(md.code(n), n) for n in (PAGE, "polyfill.js") if (built / n).is_file()],
    }
    yield md.bullets([Markup(f"**{fact}:** {', '.join(items)}") for fact, items in facts.items() if items])
    yield f"To make {md.page_link('a pull request kit', '../../pull-requests.md')} of it:"
    yield md.code_block(f"opspec propose {proposal.name} --upstream CHECKOUT --out kit", "sh")
    if proposal.evidence:
        yield md.heading("Evidence")
        yield f"The data behind its figures. {md.page_link('', '../../figures.md')} gives the commands."
        files = [f"{name}.json" for name in proposal.evidence]
        yield md.bullets([md.file_link(md.code(file), f"evidence/{file}") for file in files])
    if entries := "\n".join(f"{title} <{file}>" for file, title in companions.items()):
        yield f"```{{toctree}}\n:hidden:\n\n{entries}\n```"


def _companion(document: Document, file: str, built: Path, written: Path) -> str:
    """The file is written for a code host, so its relative links are led to their places in the site."""
    folder, here = document.proposal.folder, built / document.proposal.name

    def relinked(match: re.Match[str]) -> str:
        if match["path"] is None:
            return match[0]
        title, anchor = Markup(match["title"]), match["anchor"] or ""
        source, copy = (Path(os.path.normpath(base / match["path"])) for base in (folder, here))
        if source.parent == written and source.suffix == ".md" and source.is_file():
            return md.page_link(title, f"../../{source.name}{anchor}")
        if not (copy.is_relative_to(built) and copy.is_file()):
            return title
        if match["image"]:
            return f'<img src="{attribute(match["path"])}" alt="{attribute(title)}">'
        if copy.name in COMPANIONS:
            return match[0]
        return md.file_link(title, re.sub(r"index\.bs$", "index.html", match["path"]) + anchor)

    text = _CODE_OR_LINK.sub(relinked, (here / file).read_text(encoding="utf-8"))
    links = [md.file_link("The proposal", "index.html")]
    links += [md.page_link(title, other) for other, title in _companions(here).items() if other != file]
    around = "{.source}\n" + " · ".join(links)
    if title := re.search(r"^# .*", text, re.M):
        return f"{text[: title.end()]}\n\n{around}\n{text[title.end() :]}"
    return md.page(COMPANIONS[file], around, text)
