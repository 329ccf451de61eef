"""Evaluate graph cases, and print their outputs.

A case with expected outputs passes or fails; one without them gives its last operator's outputs.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from opspec import console
from opspec.project import Project
from opspec_gen.errors import Diagnostic, InputError

if TYPE_CHECKING:
    from opspec_check.cases.case import Case
    from opspec_check.cases.evaluate import Outcome
    from opspec_check.numerics.profile import Profile

_STYLES = {"pass": "success", "ran": "success", "fail": "error", "error": "error", "skipped": "warning"}
_SHOWN_ELEMENTS = 32


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="JSON or .any.js, a folder of them, or a WPT checkout",
    )
    parser.add_argument(
        "--via", choices=["kernel", "decomposition"], default="kernel", help="how ops run (default: kernel)"
    )
    parser.add_argument(
        "--accumulator",
        metavar="NAME",
        help="how the emulated backend sums, such as float16 or float32,pairwise (default: wide)",
    )
    parser.add_argument(
        "--supports",
        metavar="TYPES",
        default="float16,float32",
        help="the values of accumulatorType that it can meet, or none (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print every status and output as JSON")


def run(args: argparse.Namespace, project: Project) -> int:
    from opspec_check.cases.evaluate import evaluate_cases
    from opspec_check.cases.files import load_cases
    from opspec_check.check.syntax import compile_definitions

    profile, model = _profile(args), project.model
    files = load_cases(args.files, model)
    decomposed = {name for case in files.cases for name in case.decomposed_ops(model)}
    compile_definitions(model, map(model.op, sorted(decomposed)))
    with console.progress("running cases", len(files.cases)) as advance:
        outcomes = evaluate_cases(model, files.cases, args.via, profile, advance)
    results = list(zip(files.cases, outcomes, strict=True))
    counts = Counter(outcome.status for outcome in outcomes)
    problems = [*files.problems, *(case.fault for case in files.cases if case.fault)]
    if counts["skipped"] == len(outcomes) and not any(problem.severity == "error" for problem in problems):
        problems.append(Diagnostic("no case was executed"))

    (_print_json if args.json else _print_text)(results)
    sys.stdout.flush()
    for problem in problems:
        console.show(problem, stream=sys.stderr)
    if any(problem.severity == "error" for problem in problems):
        return 2
    return 1 if counts["fail"] or counts["error"] else 0


def _profile(args: argparse.Namespace) -> "Profile":
    from opspec_check.numerics.accumulator import Accumulator
    from opspec_check.numerics.profile import ACCUMULATOR_TYPES, Profile

    types = () if args.supports == "none" else tuple(word.strip() for word in args.supports.split(","))
    if not set(types) <= set(ACCUMULATOR_TYPES):
        raise InputError(
            f"--supports takes none, or some of {','.join(ACCUMULATOR_TYPES)}, not '{args.supports}'"
        )
    try:
        return Profile(None if args.accumulator is None else Accumulator.parse(args.accumulator), types)
    except ValueError as error:
        raise InputError(str(error)) from None


def _print_json(results: list[tuple["Case", "Outcome"]]) -> None:
    """Written piece by piece: as Python objects, a large output would take many times its own size."""
    from opspec_check.cases.tensors import tensor_json

    write = sys.stdout.write
    write('{"cases": [')
    for index, (case, outcome) in enumerate(results):
        head = json.dumps({"name": case.name, "status": outcome.status, "message": outcome.message})
        write(f'{"," * bool(index)}\n{head[:-1]}, "outputs": {{')
        for position, (name, array) in enumerate(outcome.outputs.items()):
            write(f"{', ' * bool(position)}{json.dumps(name)}: ")
            sys.stdout.writelines(tensor_json(array))
        write("}}")
    write("\n]}\n")


def _print_text(results: list[tuple["Case", "Outcome"]]) -> None:
    from opspec_check.cases.wording import plural, show_tensor

    for case, outcome in results:
        print(console.paint(f"{outcome.status:8}", _STYLES[outcome.status]) + console.printable(case.name))
        lines = [outcome.message] if outcome.message else []
        if outcome.status != "pass":
            lines += [
                f"{name}: {show_tensor(array, _SHOWN_ELEMENTS)}" for name, array in outcome.outputs.items()
            ]
        for line in lines:
            print(" " * 10 + console.printable(line))
    counts = Counter(outcome.status for _, outcome in results)
    print(
        f"{plural(len(results), 'case')}: {counts['pass']:,} passed, {counts['fail']:,} failed, "
        f"{counts['ran']:,} ran, {plural(counts['error'], 'error')}, {counts['skipped']:,} skipped"
    )
