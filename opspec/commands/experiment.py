"""Rerun an experiment that a proposal cites.

With no name, list them. The stored results are the proposal's `evidence/NAME.json`.
"""

import argparse
import importlib
import inspect
import json
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any

from opspec import console
from opspec.project import BUNDLED, Project
from opspec_check import experiments
from opspec_gen.errors import Diagnostic, InputError, Location, did_you_mean
from opspec_gen.files import read_text, write_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to run")
    parser.add_argument("--wpt", type=Path, metavar="PATH", help="WPT's cases, for those that need them")
    parser.add_argument("--upstream", type=Path, metavar="CHECKOUT", help="the WebNN spec, likewise")
    parser.add_argument("--models", type=Path, metavar="DIR", help="language models, instead of a download")
    parser.add_argument("--torch-python", type=Path, metavar="PATH", help="a Python that has transformers")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--write", action="store_true", help="store the results as the proposal's evidence")
    action.add_argument("--check", action="store_true", help="fail if the stored results differ")
    action.add_argument("--json", action="store_true", help="print the results (the default)")


def run(args: argparse.Namespace, project: Project) -> int:
    known = [module.name.replace("_", "-") for module in pkgutil.iter_modules(experiments.__path__)]
    known = [name for name in known if not name.startswith("-")]
    for name in args.names:
        if name not in known:
            raise InputError(f"there is no experiment '{name}'{did_you_mean(name, known)}")
    if not args.names:
        if args.write or args.check:
            raise InputError(f"name the experiments to run: {', '.join(known)}")
        summaries = {name: (_module(name).__doc__ or "").split("\n")[0] for name in known}
        lines = (f"{name:16} {summary}" for name, summary in summaries.items())
        print(_as_text(summaries) if args.json else "\n".join(lines))
        return 0
    results = {name: _result(name, args, project) for name in args.names}
    if not (args.write or args.check):
        print(_as_text(results if len(results) > 1 else results[args.names[0]]))
        return 0
    return max(_store_or_compare(name, result, args.write) for name, result in results.items())


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{experiments.__name__}.{name.replace('-', '_')}")


def _result(name: str, args: argparse.Namespace, project: Project) -> dict[str, Any]:
    experiment = _module(name).run
    offered = {**vars(args), "progress": console.progress}
    parameters = inspect.signature(experiment).parameters
    sources = {key: offered[key] for key in list(parameters)[1:] if key in offered}
    for key, path in sources.items():
        if path is None and parameters[key].default is not None:
            raise InputError(f"the experiment {name} needs --{key}")
    return {"format": 1, **experiment(project.model, **sources)}


def _as_text(document: object) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)


def _store_or_compare(name: str, result: dict[str, Any], write: bool) -> int:
    path = BUNDLED / "spec" / _module(name).PROPOSAL / "evidence" / f"{name}.json"
    text = _as_text(result) + "\n"
    if write:
        write_text(path, text)
    elif read_text(path) != text:
        hint = f"to store the new results: opspec experiment {name} --write"
        console.show(Diagnostic(f"the experiment {name} now gives other results", Location(path), (hint,)))
        return 1
    print(f"{Location(path)}: {'written' if write else 'up to date'}")
    return 0
