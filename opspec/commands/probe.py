"""Measure how a real backend sums float16.

With no argument, list the backends and the stored records.
"""

import argparse
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from opspec import console
from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec_check.backends.registry import install_command, missing_modules
from opspec_check.numerics.accumulator import Accumulator
from opspec_evidence.probe import results, saved_run, suite
from opspec_evidence.probe.adapters import BACKENDS
from opspec_evidence.probe.inference import CANDIDATES
from opspec_evidence.probe.page import export_page
from opspec_evidence.probe.results import OUTPUTS_FOLDER, OUTPUTS_SUFFIX
from opspec_model.errors import Diagnostic, InputError, Location, did_you_mean
from opspec_model.project.backends import BACKEND_NAME, load_backends, table_rows
from opspec_model.project.loader import BACKENDS_FOLDER
from opspec_model.values.wording import columns


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("backend", nargs="?", metavar="BACKEND", help="such as onnxruntime-cpu")
    parser.add_argument(
        "--page", type=OutputFolder, metavar="DIR", help="write a page that runs the probes in a browser"
    )
    parser.add_argument(
        "--import", dest="saved", type=Path, metavar="FILE", help="judge what that page saved"
    )
    parser.add_argument("--refit", metavar="RECORD", help="judge a record's stored outputs again")
    parser.add_argument("--op", action="append", default=[], help="probe only this op; may be repeated")
    parser.add_argument(
        "--mode", action="append", default=[], help="also try this emulator mode; may be repeated"
    )
    parser.add_argument(
        "--write", action="store_true", help="store the record and its raw outputs in opdefs/backends"
    )
    parser.add_argument("--name", help="the record's name, to keep it beside one from another device")
    parser.add_argument("--title", help="the record's title in tables")
    parser.add_argument(
        "--onnxruntime-web", type=Path, metavar="DIR", help="with --page: add this npm package"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace, project: Project) -> int:
    _check_arguments(args)
    if not (args.backend or args.saved or args.refit or args.page):
        return _list(project, args.json)
    ops = suite.chosen_ops(project.model, args.op)
    # Before the run, which may take minutes.
    if args.write:
        _backends_folder(args.name or args.backend, args, project)
    if args.page:
        page = export_page(
            project.model, suite.build_suite(project.model, ops), args.page, args.onnxruntime_web
        )
        console.print_json({"page": str(page)}) if args.json else print(f"{Location(page)}: written")
        return 0
    prober = results.Prober(project.model, ops, console.progress, _modes(args.mode))
    if args.backend:
        found = prober.measure(args.backend)
    else:
        found = prober.judge_again(args.saved or _stored_outputs(args.refit, project))
    names = {"backend": args.name or args.refit, "title": args.title and saved_run.one_line(args.title)}
    found = replace(found, saved=found.saved.model_copy(update={k: v for k, v in names.items() if v}))
    record = found.record
    folder = _backends_folder(record["backend"], args, project) if args.write else None
    console.print_json(record) if args.json else print("\n".join(map(console.printable, _report(record))))
    if not any(op["shapes"] for op in record["ops"].values()):
        reason = next(iter(record["ops"].values()))["note"]
        console.show(
            Diagnostic(f"{record['backend']} ran none of the probes", None, (reason,)), stream=sys.stderr
        )
        return 1
    for path in found.store(folder) if folder else ():
        print(f"{Location(path)}: written", file=sys.stderr)
    return 0


def _check_arguments(args: argparse.Namespace) -> None:
    # A group of argparse cannot say this, since it would forbid a BACKEND after the flags.
    if sum(source is not None for source in (args.backend, args.page, args.saved, args.refit)) > 1:
        raise InputError("give only one of BACKEND, --page, --import and --refit")
    if (args.write or args.name or args.title or args.mode) and not (
        args.backend or args.saved or args.refit
    ):
        raise InputError("--write, --name, --title and --mode need a BACKEND, --import or --refit")
    if args.write and args.op and not args.name:
        raise InputError("--write with --op would replace a whole record by a part; add --name")
    if args.name is not None and not re.fullmatch(BACKEND_NAME, args.name):
        raise InputError(
            f"--name takes lower-case words with hyphens, such as webnn-npu-laptop, not '{args.name}'"
        )
    if args.onnxruntime_web and not args.page:
        raise InputError("--onnxruntime-web needs --page")


def _modes(more: list[str]) -> tuple[Accumulator, ...]:
    try:
        return tuple(dict.fromkeys((*CANDIDATES, *map(Accumulator.parse, more))))
    except ValueError as error:
        raise InputError(f"--mode: {error}") from None


def _stored_outputs(name: str, project: Project) -> Path:
    stored = {
        path.name.removesuffix(OUTPUTS_SUFFIX): path
        for opdefs in project.opdefs_folders
        for path in sorted((opdefs / BACKENDS_FOLDER / OUTPUTS_FOLDER).glob(f"[!.]*{OUTPUTS_SUFFIX}"))
    }
    if name not in stored:
        hint = did_you_mean(name, stored) or f"; they are stored for {', '.join(stored) or 'no record'}"
        raise InputError(f"no raw outputs are stored for '{name}'{hint}")
    return stored[name]


def _backends_folder(name: str | None, args: argparse.Namespace, project: Project) -> Path:
    records = load_backends(*project.opdefs_folders)
    if any(record["backend"] == name and record["evidence"] != "measured" for record in records):
        raise InputError(f"'{name}' names a documented record; choose another --name")
    opdefs = project.base_opdefs if args.opdefs and not project.root else project.own_root() / "opdefs"
    return opdefs / BACKENDS_FOLDER


def _list(project: Project, as_json: bool) -> int:
    records = load_backends(*project.opdefs_folders)
    missing = {name: install_command(e.extra) for name, e in BACKENDS.items() if missing_modules(e.needs)}
    if as_json:
        console.print_json(
            {"installed": [name for name in BACKENDS if name not in missing], "records": records}
        )
        return 0
    here = [[name, f"needs {missing[name]}" if name in missing else "installed"] for name in BACKENDS]
    stored = [
        [row["backend"], row["evidence"], row["cells"]["matmul"]["text"]] for row in table_rows(records)
    ]
    lines = [
        *columns([["backend", "here"], *here]),
        "",
        *columns([["record", "evidence", "float16 matmul"], *stored]),
    ]
    print("\n".join(map(console.printable, lines)))
    return 0


def _report(record: dict[str, Any]) -> list[str]:
    rows, notes = [], dict[str, list[str]]()
    for name, op in record["ops"].items():
        if op["shapes"]:
            cases = "{passed} ({passedWithCasts}) of {cases}".format(**op["conformance"])
            rows.append(
                [name, op["accumulator"], op["precision"], op["range"], op["casts"], cases, _mode(op)]
            )
        if "note" in op:
            notes.setdefault(op["note"], []).append(name)
    headings = ["op", "accumulator", "precision", "range", "casts", "cases (with casts)", "emulator mode"]
    lines = [f"{record['title']}; version {record['version']}", f"{record['device']}; {record['driver']}"]
    lines += [record["note"]] if "note" in record else []
    lines += ["", *columns([headings, *rows])] if rows else []
    lines += ["", *(f"{', '.join(names)}: {note}" for note, names in notes.items())] if notes else []
    if timings := record.get("timings"):
        times = ", ".join(f"{way} {time} ms" for way, time in timings["milliseconds"].items())
        lines += ["", f"matmul {timings['shape']}: {times}"]
    if fit := record.get("blockFit"):
        shares = [[shape["shape"], f"{shape['identical']:.2%}"] for shape in fit["shapes"]]
        lines += ["", f"block model: {fit['mode']}", *columns([["held-out data", "identical"], *shares])]
    if fits := record.get("shapeFits"):
        shares = [[f["shape"], f["mode"], f"{f['fitted']:.2%}", f"{f['heldOut']:.2%}"] for f in fits]
        lines += ["", *columns([["matmul", "nearest mode", "identical", "on held-out data"], *shares])]
    return lines


def _mode(op: dict[str, Any]) -> str:
    if op["mode"]:
        return str(op["mode"]) + (f" (or {op['otherModes']} more)" if op["otherModes"] else "")
    return "none ({identical:.1%} with {mode})".format(**op["closest"]) if "closest" in op else "none"
