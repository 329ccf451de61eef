"""The files of a pull request: the patch, its description, further documents and the tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opspec_gen.patch.draft import Draft
from opspec_gen.patch.selection import CONFORMANCE, CaseSource, wpt_files
from opspec_gen.patch.summary import list_of_changes
from opspec_gen.patch.templating import render
from opspec_gen.render.document import DECISION, Document
from opspec_model.changes.kinds import Added
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files.text import read_text
from opspec_model.project.proposal import Proposal

PATCH, DESCRIPTION = "spec.patch", "pr.md"
FURTHER = "kit"
"""The proposal's folder of further Markdown files, such as an explainer."""
_GAP = "(to be written)"


@dataclass(frozen=True)
class Kit:
    files: dict[str, str]
    added: int
    removed: int
    """The lines of the spec that the patch adds and removes are counted here."""
    warnings: list[Diagnostic]


def make_kit(draft: Draft, proposal: Proposal, cases: CaseSource, backends: Sequence[dict[str, Any]]) -> Kit:
    if not (draft.edits or draft.changes.items):
        message = (
            "changes nothing: it has no changes.yaml that differs from the definitions, and no 'replaces'"
        )
        raise InputError(message, proposal.node.at())
    patch = draft.file.diff(draft.edits, draft.file.path.name) if draft.edits else ""
    marks = [line[:1] for line in patch.split("\n")[3:]]
    tests, warnings = wpt_files(proposal, draft.changes, cases), []
    if not draft.edits:
        message = f"changes nothing that the spec states, so {PATCH} is empty"
        warnings.append(Diagnostic(message, proposal.node.at(), severity="warning"))
    if draft.changes.items and not any(path.startswith(f"{CONFORMANCE}/") for path in tests):
        message = "there are no WPT files of values: no case of an op tests what the proposal changes"
        warnings.append(Diagnostic(message, proposal.node.at(), severity="warning"))
    added, removed = marks.count("+"), marks.count("-")
    facts = {"changes": list_of_changes(draft), "tests": len(tests), "added": added, "removed": removed}
    document, files = Document(proposal, cases.model, backends), {PATCH: patch}
    warnings += _unwritten(proposal.node.path)
    for name in (DESCRIPTION, DECISION):
        if (proposal.folder / name).is_file():
            files[name] = document.markdown(name, kit=facts)
            warnings += _unwritten(proposal.folder / name)
            continue
        asks = bool(
            draft.changes.of((Added, "op"), (Added, "option"), (Added, "argument"), (Added, "enum value"))
            or draft.changes.extended
        )
        files[name] = render(f"{name}.jinja", manifest=proposal.manifest, kit=facts, asks_for_reasons=asks)
        message = f"has no {name}, so the kit has an outline; copy it here and complete it"
        warnings.append(Diagnostic(message, Location(proposal.folder), severity="warning"))
    for path in sorted((proposal.folder / FURTHER).glob("[!.]*.md", case_sensitive=False)):
        if path.name.lower() in (DESCRIPTION, DECISION):
            raise InputError(f"the kit has a {path.name.lower()} already; rename this file", Location(path))
        files[path.name] = document.markdown(f"{FURTHER}/{path.name}", kit=facts)
        warnings += _unwritten(path)
    return Kit(files | tests, added, removed, warnings)


def _unwritten(path: Path) -> list[Diagnostic]:
    """Return the first gap that is left of an outline."""
    lines = [number for number, line in enumerate(read_text(path).split("\n"), 1) if _GAP in line]
    return [
        Diagnostic(f"still says '{_GAP}'", Location(path, line), severity="warning") for line in lines[:1]
    ]
