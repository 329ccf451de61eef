"""Drafts the changes in stages, and lays each stage over the definitions to see what is left."""

import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from opspec_gen.drift import Difference, find_drift
from opspec_gen.importer import reading
from opspec_gen.importer.renames import find_renames
from opspec_gen.importer.rows import import_cells
from opspec_gen.importer.sheet import ChangeSheet, SheetPath
from opspec_gen.importer.signatures import SignatureImporter
from opspec_model import Model
from opspec_model.changes.overlay.apply import applied
from opspec_model.changes.overlay.file import read_overlay
from opspec_model.changes.overlay.leftovers import blamed
from opspec_model.definitions.consistency import check_model
from opspec_model.definitions.surface import surface_of
from opspec_model.errors import InputError, Location
from opspec_model.sources.bikeshed.spec import Spec

MAX_REFUSALS = 25
"""The definitions may refuse this many entries. With more, the spec is too unlike them to import."""
_MOST_ROUNDS = 8


@dataclass(frozen=True)
class Imported:
    text: str
    declared_only: list[str]
    refused: dict[SheetPath, str]
    left: list[Difference]
    """The differences between the spec and the definitions that remain after the import."""


def adopted_proposals(today: Model, spec: Spec, candidates: Collection[str]) -> list[str]:
    """Return the candidates that add an op or an option which the spec has, or that make it drift less."""
    theirs = {(name, key) for name in spec.dictionaries for key in spec.own_members(name)}
    new = (theirs | {("", name) for name in reading.methods(spec)}) - _names(today)
    written = today.definitions
    named = {written.ops[name].value.proposal for owner, name in new if not owner and name in written.ops}
    adopted: list[str] = []
    for name in candidates:
        try:
            own = _names(today.with_proposals([name])) - _names(today.with_proposals(adopted))
        except InputError:
            continue  # a proposal that does not load has not been adopted
        adds_op = any(not owner for owner, _ in own)
        if name in named or any(not (owner and adds_op) for owner, _ in own & new):
            adopted.append(name)
    for name in [name for name in candidates if name not in adopted]:
        with suppress(InputError):
            left, fewer = (
                len(find_drift(today.with_proposals(names), spec).differences)
                for names in (adopted, [*adopted, name])
            )
            adopted += [name] if fewer < left else []
    return adopted


def _names(model: Model) -> set[tuple[str, str]]:
    options = {
        (name, key) for name, dictionary in surface_of(model).options.items() for key in dictionary.members
    }
    return options | {("", name) for name in model.ops}


def import_changes(base: Model, spec: Spec, proposal: str) -> Imported:
    """`base` has the proposals that the new one builds on."""
    sheet, model = ChangeSheet(), base
    if differences := find_drift(base, spec).differences:
        find_renames(base, spec, sheet)
        model = _laid_over(base, sheet, proposal, spec)
        SignatureImporter(model, spec, sheet).run(find_drift(model, spec).differences)
        # A row follows the rows that it is "same as", so one change can call for another.
        for _ in range(_MOST_ROUNDS):
            model, before = _laid_over(base, sheet, proposal, spec), sheet.lines()
            differences = find_drift(model, spec).differences
            import_cells(model, differences, sheet)
            if sheet.lines() == before:
                break
    left = [replace(difference, defined_at=None) for difference in differences]
    source = " ".join(spec.file.path.name.split())
    comments = [f"The IDL and limits of {source}, as changes. opspec import wrote this; it is yours to edit."]
    comments += [
        f"TODO: {difference.subject} still differs, since no definition can say this." for difference in left
    ]
    text = "".join(f"# {comment}\n" for comment in comments) + "".join(
        f"{line}\n" for _, line in sheet.lines()
    )
    ops = (model.ops | model.emulations).values()
    return Imported(text, [op.name for op in ops if op.definition.declared_only], sheet.dropped, left)


def _laid_over(base: Model, sheet: ChangeSheet, proposal: str, spec: Spec) -> Model:
    """An entry that the definitions refuse is dropped from the sheet, so that the rest can be imported."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "changes.yaml")
        while True:
            lines = sheet.lines()
            path.write_text("".join(f"{line}\n" for _, line in lines), encoding="utf-8")
            try:
                return _applied(base, path, proposal)
            except InputError as error:
                at = error.location
                entry = lines[(at.line or 1) - 1][0] if at and at.path == path else ()
                if not entry or len(sheet.dropped) >= MAX_REFUSALS:
                    message = f"is too unlike the definitions to import: {error.message}"
                    hint = "opspec drift lists the differences"
                    raise InputError(message, Location(spec.file.path), (hint,)) from None
                sheet.dropped[entry] = error.message


def _applied(base: Model, path: Path, proposal: str) -> Model:
    definitions = applied(base.definitions, read_overlay(path, proposal, tuple(base.proposals)))
    try:
        model = Model(definitions, {*base.proposals, proposal})
        check_model(model)
        surface_of(model)
    except InputError as error:
        raise blamed(error, definitions) from None
    return model
