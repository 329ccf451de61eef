"""Measure speed and memory, beside baselines from the same run.

With no name, run every benchmark. The exit status is 1 if one misses its targets.
In a clone of opspec, `--write` stores each result for the manual, as `site/evidence/bench-NAME.json`.
"""

import argparse
import inspect
import json
import os
import platform
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from opspec import console, discovery
from opspec.api import evaluate
from opspec.manual.written_pages import WRITTEN
from opspec.project import Project
from opspec_evidence import bench
from opspec_model.errors import InputError, Location
from opspec_model.files.text import write_text


def configure(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(discovery.names_in(bench))
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {names}")
    parser.add_argument("--wpt", type=Path, metavar="PATH", help="WPT, for check, coverage and chromium")
    parser.add_argument(
        "--upstream",
        type=Path,
        metavar="PATH",
        help="the spec's clone, for audit, commands, coverage and review",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--write", action="store_true", help="store the results as the manual's evidence")


def run(args: argparse.Namespace, project: Project) -> int:
    for name in args.names:
        discovery.require("benchmark", name, bench)
    names = list(dict.fromkeys(args.names or discovery.names_in(bench)))
    if args.write:
        _require_storable(names, project, args)
    machine, results = _machine(), {}
    if not args.json:
        print(f"{machine['processor']}, {machine['cores']} cores, Python {machine['python']}")
    for name in names:
        module = discovery.load(bench, name)
        if not args.json:
            print(f"\n{console.paint(name, 'strong')}: {discovery.summary(bench, name)}", flush=True)
        results[name] = _measure(name, module, project, args)
        if not args.json:
            print(module.report(results[name]), flush=True)
        if args.write:
            _store(name, {"format": 1, "machine": machine, **results[name]})
    if args.json:
        console.print_json({"format": 1, "machine": machine, "benchmarks": results})
    return 0 if all(result.get("meetsTargets", True) for result in results.values()) else 1


def _require_storable(names: list[str], project: Project, args: argparse.Namespace) -> None:
    if project != Project() or not Path.cwd().is_relative_to(WRITTEN.parent):
        raise InputError("--write would change opspec's manual; run it in a clone, without --opdefs")
    for name in names:
        wanted = inspect.signature(discovery.load(bench, name).run).parameters
        for flag in ("wpt", "upstream"):
            if flag in wanted and getattr(args, flag) is None:
                raise InputError(f"without --{flag}, the benchmark {name} gives a part, which is not stored")


def _store(name: str, result: dict[str, Any]) -> None:
    path = WRITTEN / "evidence" / f"bench-{name}.json"
    write_text(path, json.dumps(result, indent=1, ensure_ascii=False, allow_nan=False) + "\n")
    print(
        console.printable(f"{Location(path)}: written; `opspec refresh` updates the pages"), file=sys.stderr
    )


def _measure(name: str, module: ModuleType, project: Project, args: argparse.Namespace) -> dict[str, Any]:
    offered = {"evaluate": evaluate, "model": project.model, "wpt": args.wpt, "upstream": args.upstream}
    wanted = inspect.signature(module.run).parameters
    try:
        return dict(module.run(**{key: value for key, value in offered.items() if key in wanted}))
    except ModuleNotFoundError as error:
        advice = 'in a clone of opspec, run: pip install ".[bench]"'
        raise InputError(f"the benchmark {name} needs {error.name}; {advice}") from None


def _machine() -> dict[str, Any]:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)", listing.read_text() if listing.exists() else "", re.M)
    processor = named[1] if named else platform.processor() or platform.machine()
    return {"processor": processor, "cores": os.cpu_count(), "python": platform.python_version()}
