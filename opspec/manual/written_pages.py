"""The pages that people write, and their generated regions, which show stored evidence."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from opspec.project import BUNDLED, Project
from opspec_gen.render import regions
from opspec_gen.render.document import Document
from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text
from opspec_model.project.backends import load_backends
from opspec_model.project.proposal import Manifest, Proposal, find_proposals, load_proposal
from opspec_model.sources.yaml_reader import Node

WRITTEN = BUNDLED / "site"


def as_proposal(folder: Path) -> Proposal:
    """The manual has splices, templates and `evidence/` as a proposal has, and changes nothing."""
    manifest = Manifest(format=1, title="opspec", summary="The manual.")
    return Proposal("manual", folder, manifest, Node(folder, {}), ())


def bundled_proposals() -> list[Proposal]:
    return [load_proposal(name, [BUNDLED / "spec"]) for name in find_proposals([BUNDLED / "spec"])]


def refreshed_pages(project: Project, folder: Path = WRITTEN) -> dict[Path, str]:
    """Return each page that has regions, with them made anew."""
    render = _renderer(project, folder)
    return {
        path: render(path.relative_to(folder).as_posix())
        for path in sorted(folder.rglob("*.md"))
        if regions.has_regions(read_text(path))
    }


def table_pages(project: Project) -> dict[str, str]:
    """Return the page of the results that are too long for a written one."""
    return {"tables.md": _renderer(project, WRITTEN)("_results/tables.jinja")}


def _renderer(project: Project, folder: Path) -> Callable[[str], str]:
    """A page's `evidence` also holds every bundled proposal's."""
    manual = as_proposal(folder)
    evidence: dict[str, Any] = {}
    for proposal in (*bundled_proposals(), manual):
        for name in proposal.evidence.keys() & evidence.keys():
            path = proposal.folder / "evidence" / f"{name}.json"
            raise InputError("other evidence has this name, so a page cannot tell them apart", Location(path))
        evidence |= proposal.evidence
    document = Document(manual, project.model, load_backends(*project.opdefs_folders))
    return partial(document.markdown, evidence=evidence)
