"""The files of a pull request: the patch, its description, the decision record and the tests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opspec_gen.patch.draft import Draft
from opspec_gen.patch.selection import CONFORMANCE, CaseSource, wpt_files
from opspec_gen.patch.templating import render
from opspec_gen.render.document import DECISION, Document
from opspec_gen.render.markup import Markup, listed
from opspec_model import Op
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files import read_text
from opspec_model.proposal import Proposal

PATCH, DESCRIPTION = "spec.patch", "pr.md"
_GAP = "(to be written)"


@dataclass(frozen=True)
class Kit:
    files: dict[str, str]
    """By path in the kit's folder."""
    added: int
    removed: int
    """Lines of the spec."""
    warnings: list[Diagnostic]


def make_kit(draft: Draft, proposal: Proposal, cases: CaseSource, backends: Sequence[dict[str, Any]]) -> Kit:
    if not draft.edits:
        message = f"changes nothing: no definition says 'proposal: {proposal.name}', and it has no 'replaces'"
        raise InputError(message, proposal.node.at())
    patch = draft.file.diff(draft.edits, draft.file.path.name)
    marks = [line[:1] for line in patch.split("\n")[3:]]
    tests, warnings = wpt_files(proposal, draft.changes, cases), []
    if not any(path.startswith(f"{CONFORMANCE}/") for path in tests):
        message = "there are no WPT files: no case of an op tests what the proposal changes"
        warnings.append(Diagnostic(message, proposal.node.at(), severity="warning"))
    facts = {"changes": _list_of_changes(draft), "tests": len(tests)}
    document, files = Document(proposal, cases.model, backends), {PATCH: patch}
    for name in (DESCRIPTION, DECISION):
        if (proposal.folder / name).is_file():
            files[name] = document.markdown(name, kit=facts)
            warnings += _unwritten(proposal.folder / name)
            continue
        asks = bool(draft.changes.new_ops or draft.changes.extended)
        files[name] = render(f"{name}.jinja", manifest=proposal.manifest, kit=facts, asks_for_reasons=asks)
        message = f"has no {name}, so the kit has an outline; copy it here and complete it"
        warnings.append(Diagnostic(message, Location(proposal.folder), severity="warning"))
    return Kit(files | tests, marks.count("+"), marks.count("-"), warnings)


def _unwritten(path: Path) -> list[Diagnostic]:
    """The first gap that is left of an outline."""
    lines = [number for number, line in enumerate(read_text(path).split("\n"), 1) if _GAP in line]
    return [
        Diagnostic(f"still says '{_GAP}'", Location(path, line), severity="warning") for line in lines[:1]
    ]


def _list_of_changes(draft: Draft) -> Markup:
    """In Markdown, for the description."""

    def names(ops: Iterable[Op]) -> str:
        return listed(f"`{op.name}`" for op in ops)

    changes = draft.changes
    gaining: dict[str, list[Op]] = {}
    for op in changes.extended:
        for option in (name for name in op.options if name not in changes.before.op(op.name).options):
            gaining.setdefault(option, []).append(op)
    lines = [f"Adds {names(changes.new_ops)}."] if changes.new_ops else []
    lines += [f"Adds the option `{option}` to {names(ops)}." for option, ops in gaining.items()]
    if draft.defined:
        lines.append(f"Defines {listed(f'`{name}`' for name in sorted(draft.defined))}.")
    if changes.replaced:
        lines.append(
            f"Replaces the decomposition{'s' * (len(changes.replaced) > 1)} of {names(changes.replaced)}."
        )
    lines += [f"Adds the normative section “{title}”." for title in draft.normative_titles]
    return Markup("\n".join(f"- {line}" for line in lines))
