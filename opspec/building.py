"""The build, as several commands run it."""

from collections.abc import Sequence
from pathlib import Path

from opspec.project import Project
from opspec_gen.render.document import Document
from opspec_gen.render.output import Built, build
from opspec_model import Model
from opspec_model.definitions.snippets import snippet_of
from opspec_model.project.proposal import find_proposals, load_proposal
from opspec_model.sources import javascript


def load_documents(project: Project, names: Sequence[str] = ()) -> list[Document]:
    """Load the named proposals or, with no names, all of them."""
    chosen = dict.fromkeys(names or find_proposals(project.spec_folders))
    proposals = [load_proposal(name, project.spec_folders) for name in chosen]
    return [Document(proposal, project.model, project.backends_for(proposal)) for proposal in proposals]


def ops_to_check(project: Project, documents: Sequence[Document]) -> list[str]:
    """Return the ops that the proposals touch, the project's own, and those whose snippets call either."""
    model, own = project.model, [project.root / name for name in ("opdefs", "spec")] if project.root else []
    every = model.ops | model.emulations
    names = {op.name for document in documents for op in document.changes.ops}
    for op in every.values():
        nodes = [op.node, *(model.helpers[name].node for name in model.helpers_of(op))]
        if any(node.path.is_relative_to(folder) for node in nodes for folder in own):
            names.add(op.name)
    callers = (
        name
        for name in model.decomposed(every)
        if not names.isdisjoint(javascript.properties_read(snippet_of(model, every[name]).text))
    )
    return sorted({*names, *callers})


def build_proposals(project: Project, names: Sequence[str], out: Path, today: Model | None = None) -> Built:
    """Build the proposals without a check. With names, the IDL and the limits hold only those proposals.

    With `today`, that model's operator chapter is built too.
    """
    documents = load_documents(project, names)
    applied = [name for document in documents for name in document.changes.after.proposals]
    return build(project.model.with_proposals(applied) if names else project.model, documents, out, today)
