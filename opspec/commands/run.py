"""Evaluate graph cases, and print their outputs.

A case with expected outputs passes or fails; one without them gives its last operator's outputs.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from opspec import console
from opspec.project import Project
from opspec_check.backends.registry import CASE_BACKENDS
from opspec_check.cases.runner import Runner
from opspec_check.cases.syntax import compile_definitions
from opspec_check.cases.verdicts import CaseResult
from opspec_check.formats.case_files import load_cases
from opspec_check.formats.json_writer import tensor_json
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import ACCUMULATOR_TYPES, Profile
from opspec_check.real_runtimes.backend_runner import BackendRunner
from opspec_check.real_runtimes.runners import starting_runner
from opspec_check.runtime.execution import BY_STEPS
from opspec_check.runtime.runnable_text import RunnableText
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Case
from opspec_model.values.wording import plural, show_tensor

_SPELLINGS = {"passed": "pass", "failed": "fail", "expectedToFail": "fail"}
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
        "--via",
        choices=["kernel", "decomposition", "steps", "text"],
        default="kernel",
        help="how ops run; steps give shapes and types, and text computes what they record (default: kernel)",
    )
    parser.add_argument(
        "--backend",
        metavar="NAME",
        help=f"run on a real runtime: {', '.join(CASE_BACKENDS)}",
    )
    parser.add_argument(
        "--spec",
        type=Path,
        metavar="FILE.bs",
        help="with --via steps or text: run this file's steps, not the printed ones",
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
    profile = _profile(args)
    if args.spec and args.via not in BY_STEPS:
        raise InputError("--spec names the steps to run, so it needs --via steps or --via text")
    if args.backend is not None and (args.via in BY_STEPS or profile != Profile(None, ACCUMULATOR_TYPES)):
        raise InputError("a real --backend takes no --via steps, --via text, --accumulator or --supports")
    with nullcontext() if args.backend is None else starting_runner(args.backend) as runner_for:
        return _run(args, project.model, profile, runner_for)


def _run(
    args: argparse.Namespace, model: Model, profile: Profile, runner_for: Callable[[Model], Runner] | None
) -> int:
    text = RunnableText(model, args.spec and Spec.read(args.spec)) if args.via in BY_STEPS else None
    if args.via == "text" and not (text and text.whole):
        cause = "--via text runs a whole specification, from createContext() to dispatch(); give it as --spec"
        raise InputError(cause, args.spec and Location(args.spec))
    files = load_cases(args.files, model, text)
    decomposed = {name for case in files.cases if case.is_runnable for name in model.decomposed(case.ops)}
    compile_definitions(model, map(model.op, sorted(decomposed)))
    runner = runner_for(model) if runner_for else Runner(model, profile, text)
    with console.progress("running cases", len(files.cases)) as advance:
        found = runner.run_all([(case, (args.via,)) for case in files.cases], advance)
    results = list(zip(files.cases, found, strict=True))
    counts = Counter(_status(*result) for result in results)
    problems = [*files.problems, *(case.fault for case in files.cases if case.fault)]
    if repeated := sum(bool(case.outcome and case.outcome.repeats_a_name) for case in files.cases):
        cause = (
            f"{plural(repeated, 'test')} gave two inputs one name, which WebNN refuses; that was let through"
        )
        problems.append(Diagnostic(cause, severity="note"))
    backend = runner if isinstance(runner, BackendRunner) else None
    if backend:
        problems += [Diagnostic(caution, severity="note") for caution in backend.cautions()]
    if counts["skipped"] == len(results) and not any(problem.severity == "error" for problem in problems):
        problems.append(Diagnostic("no case was executed"))

    (_print_json if args.json else _print_text)(results, backend)
    sys.stdout.flush()
    for problem in problems:
        console.show(problem, stream=sys.stderr)
    if any(problem.severity == "error" for problem in problems):
        return 2
    return 1 if counts["fail"] or counts["error"] else 0


def _profile(args: argparse.Namespace) -> Profile:
    types = () if args.supports == "none" else tuple(word.strip() for word in args.supports.split(","))
    if not set(types) <= set(ACCUMULATOR_TYPES):
        raise InputError(
            f"--supports takes none, or some of {','.join(ACCUMULATOR_TYPES)}, not '{args.supports}'"
        )
    try:
        return Profile(None if args.accumulator is None else Accumulator.parse(args.accumulator), types)
    except ValueError as error:
        raise InputError(str(error)) from None


def _status(case: Case, result: CaseResult) -> str:
    status = result.verdicts[0].status
    return "error" if case.fault else _SPELLINGS.get(status, status)


def _message(case: Case, result: CaseResult) -> str:
    if case.fault:
        return f"{case.fault.location}: {case.fault.message}"
    verdict = result.verdicts[0]
    if verdict.status == "expectedToFail":
        parts = [verdict.detail, f"a known failure: {verdict.reason}"]
    else:
        parts = [] if verdict.status == "ran" else [verdict.reason, verdict.detail]
    return "; ".join(filter(None, [*parts, *result.warnings]))


def _print_json(results: list[tuple[Case, CaseResult]], backend: BackendRunner | None) -> None:
    """Written piece by piece: as Python objects, a large output would take many times its own size."""
    write = sys.stdout.write
    write("{" + (f'"backend": {json.dumps(backend.as_data())}, ' if backend else "") + '"cases": [')
    for index, (case, result) in enumerate(results):
        head = json.dumps(
            {"name": case.name, "status": _status(case, result), "message": _message(case, result)}
        )
        write(f'{"," if index else ""}\n{head[:-1]}, "outputs": {{')
        for position, (name, tensor) in enumerate(result.verdicts[0].outputs.items()):
            write(f"{', ' if position else ''}{json.dumps(name)}: ")
            sys.stdout.writelines(tensor_json(tensor))
        write("}}")
    write("\n]}\n")


def _print_text(results: list[tuple[Case, CaseResult]], backend: BackendRunner | None) -> None:
    for case, result in results:
        status, message = _status(case, result), _message(case, result)
        print(console.paint(f"{status:8}", _STYLES[status]) + console.printable(case.name))
        lines = [message] if message else []
        if status != "pass":
            outputs = result.verdicts[0].outputs.items()
            lines += [f"{name}: {show_tensor(tensor, _SHOWN_ELEMENTS)}" for name, tensor in outputs]
        for line in lines:
            print(" " * 10 + console.printable(line))
    if backend:
        print(console.printable(f"on {backend.name}: {backend.identity}"))
    counts = Counter(_status(*result) for result in results)
    print(
        f"{plural(len(results), 'case')}: {counts['pass']:,} passed, {counts['fail']:,} failed, "
        f"{counts['ran']:,} ran, {plural(counts['error'], 'error')}, {counts['skipped']:,} skipped"
    )
