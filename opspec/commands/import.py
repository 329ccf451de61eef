"""Write a proposal with the changes that make the definitions match a spec's IDL and limits.

An op whose values cannot be known from the IDL is marked as declared only. No file is overwritten.
"""

import argparse
from pathlib import Path

import yaml

from opspec import console
from opspec.project import Project
from opspec_gen import starters
from opspec_gen.drift import find_drift
from opspec_gen.importer.run import adopted_proposals, import_changes
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.project.proposal import find_proposals
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.wording import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the spec's .bs, or its .idl")
    parser.add_argument("--proposal", required=True, metavar="NAME", help="the folder to write under spec/")


def run(args: argparse.Namespace, project: Project) -> int:
    root, name, known = project.own_root(), args.proposal, find_proposals(project.spec_folders)
    if name in project.catalog.names:
        place = Location(known[name]) if name in known else None
        raise InputError(f"the proposal {name} exists already; nothing was written", place)
    files, spec = starters.proposal_files(root, project.today, name), Spec.read(args.file)
    is_behind = bool(find_drift(project.today, spec).differences)
    adopted = adopted_proposals(project.today, spec, known) if is_behind else []
    imported = import_changes(project.today.with_proposals(adopted), spec, name)

    folder = root / "spec" / name
    schema_line = files.get(folder / "changes.yaml", "").partition("\n")[0]
    files[folder / "changes.yaml"] = (f"{schema_line}\n" if "$schema=" in schema_line else "") + imported.text
    files[folder / "proposal.yaml"] = _manifest(files[folder / "proposal.yaml"], args.file, adopted)
    for path in starters.create(files, if_absent=starters.schema_files(root, project.data_types)):
        print(console.printable(f"wrote {Location(path)}"))
    if adopted:
        print(f"It builds on {', '.join(adopted)}, which that file has adopted.")
    if imported.declared_only:
        print(f"Declared but not executed: {', '.join(imported.declared_only)}")
    for (_, entry), cause in imported.refused.items():
        console.show(
            Diagnostic(f"{entry} is left as it was: {cause}", Location(args.file), severity="warning")
        )
    for difference in imported.left:
        console.show(difference.diagnostic())
    if imported.left:
        count = plural(len(imported.left), "difference")
        print(f"{count} could not be imported; opspec drift --baseline can set differences aside.")
    elif "# TODO" in imported.text:
        print(console.printable(f"Next: see to each TODO in {Location(folder / 'changes.yaml')}"))
    return 1 if imported.left else 0


def _manifest(starter: str, source: Path, adopted: list[str]) -> str:
    summary = f"The changes that make the definitions match the IDL and limits of {source.name}."
    manifest = {"format": 1, "title": f"Following {source.name}", "summary": summary}
    manifest |= {"buildsOn": adopted} if adopted else {}
    return (
        starter.partition("\n")[0]
        + "\n"
        + yaml.safe_dump(manifest, sort_keys=False, allow_unicode=True, width=200)
    )
