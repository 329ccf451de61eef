"""Rerun an experiment that a proposal cites.

With no name, list them. The stored results are the proposal's `evidence/NAME.json`.
"""

import argparse
import inspect
import json
from itertools import zip_longest
from pathlib import Path
from types import ModuleType
from typing import Any

from opspec import console, discovery
from opspec.project import BUNDLED, Project
from opspec_evidence import experiments
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files.text import read_text, write_text
from opspec_model.project.proposal import find_proposals, load_proposal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to run")
    parser.add_argument("--wpt", type=Path, metavar="PATH", help="WPT's cases, for those that need them")
    parser.add_argument("--upstream", type=Path, metavar="CHECKOUT", help="the WebNN spec, likewise")
    parser.add_argument("--models", type=Path, metavar="DIR", help="language models, instead of a download")
    parser.add_argument("--torch-python", type=Path, metavar="PATH", help="a Python that has transformers")
    parser.add_argument("--backend", metavar="NAME", help="of the real runtimes, run only this one")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--write", action="store_true", help="store the results as the proposal's evidence")
    action.add_argument("--check", action="store_true", help="fail if the stored results differ")
    action.add_argument("--json", action="store_true", help="print the results (the default)")


def run(args: argparse.Namespace, project: Project) -> int:
    known = discovery.names_in(experiments)
    for name in args.names:
        discovery.require("experiment", name, experiments)
    if not args.names:
        if args.write or args.check:
            raise InputError(f"name the experiments to run: {', '.join(known)}")
        summaries = {name: discovery.summary(experiments, name) for name in known}
        lines = (f"{name:16} {summary}" for name, summary in summaries.items())
        print(_as_text(summaries) if args.json else "\n".join(lines))
        return 0
    # Every fault of the call is reported before the first run, which may take minutes.
    sources = {name: _sources(name, args, project) for name in args.names}
    paths = {name: _evidence(name, project, args.write) for name in args.names if args.write or args.check}
    results = {name: {"format": 1, **_module(name).run(project.model, **sources[name])} for name in sources}
    if not paths:
        print(_as_text(results if len(results) > 1 else results[args.names[0]]))
        return 0
    act = _store if args.write else _compare
    return max([act(name, path, _as_text(results[name]) + "\n") for name, path in paths.items()])


def _module(name: str) -> ModuleType:
    return discovery.load(experiments, name)


def _sources(name: str, args: argparse.Namespace, project: Project) -> dict[str, Any]:
    """Return the arguments of its `run`, after the model."""
    offered = {**vars(args), "progress": console.progress}
    parameters = inspect.signature(_module(name).run).parameters
    if "stored" in parameters or "evidence" in parameters:
        evidence = load_proposal(_module(name).PROPOSAL, project.spec_folders).evidence
        offered |= {"evidence": evidence, "stored": evidence.get(name, {})}
    sources = {key: offered[key] for key in list(parameters)[1:] if key in offered}
    for key, path in sources.items():
        # Without WPT's cases the result is a part, which must neither replace the whole nor be held to it.
        is_needed = parameters[key].default is not None or (key == "wpt" and (args.write or args.check))
        if path is None and is_needed:
            raise InputError(f"the experiment {name} needs --{key}")
    return sources


def _evidence(name: str, project: Project, write: bool) -> Path:
    proposal = _module(name).PROPOSAL
    folder = find_proposals(project.spec_folders)[proposal]
    is_own = (
        folder.is_relative_to(project.root / "spec") if project.root else Path.cwd().is_relative_to(BUNDLED)
    )
    if write and not is_own:
        raise InputError(f"--write would change the bundled proposal {proposal}; run it in a clone of opspec")
    return folder / "evidence" / f"{name}.json"


def _as_text(document: object) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)


def _store(name: str, path: Path, text: str) -> int:
    write_text(path, text)
    print(console.printable(f"{Location(path)}: written; `opspec refresh` updates the decision record"))
    return 0


def _compare(name: str, path: Path, text: str) -> int:
    lines = zip_longest(read_text(path).split("\n"), text.split("\n"), fillvalue="")
    for number, (stored, new) in enumerate(lines, 1):
        if stored != new:
            hint = f"to store the new results: opspec experiment {name} --write"
            notes = (f"stored: {stored.strip()}", f"now:    {new.strip()}", hint)
            console.show(
                Diagnostic(f"the experiment {name} now gives other results", Location(path, number), notes)
            )
            return 1
    print(console.printable(f"{Location(path)}: up to date"))
    return 0
