"""`opspec check` beside Bikeshed, and with ten times the definitions and cases.

Each figure is of a whole command in a new process, start-up included. No verdict is cached.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from opspec_check.formats.case_files import load_cases
from opspec_check.formats.json_writer import spell_case
from opspec_evidence.bench._commands import Timed, bikeshed_on, compared, report_of
from opspec_model import Model
from opspec_model.values.graph import Case, Graph

_PROPOSAL = "accumulation-precision"
_ONE_OP = "reduceLogSumExp"
_COPIES = 10
_GROWTH_TARGET = 12


def run(model: Model, wpt: Path | None = None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        scratch, check = Path(name), ("opspec", "check")
        Timed("The build", ("opspec", "build", _PROPOSAL, "--out", scratch)).measure()
        everything = (*check, "--wpt", wpt) if wpt else check
        commands = {
            "oneOp": Timed(f"A check of {_ONE_OP}", (*check, _ONE_OP), 0.4),
            "everything": Timed(f"A check of everything, {'with' if wpt else 'without'} WPT", everything, 4),
        }
        if wpt:
            # One of WPT's cases has a wrong expectation, so this run may end with status 1.
            words = ("opspec", "run", wpt, "--via", "decomposition", "--json")
            commands["runJson"] = Timed("A run of WPT by the decompositions", words, worst_status=1)
        for key, label, count in (("oneCopy", "one copy", 1), ("tenCopies", "ten copies", _COPIES)):
            copies = _write_copies(model, wpt, count, scratch / key)
            commands[key] = Timed(f"A check of {label} of the ops and cases", (*check, *copies), is_long=True)
        source = scratch / _PROPOSAL / "index.bs"
        result = compared(bikeshed_on(source, scratch, "the accumulation proposal"), commands)
    growth = result["costs"]["tenCopies"]["processorSeconds"] / result["costs"]["oneCopy"]["processorSeconds"]
    meets_targets = result["meetsTargets"] and growth <= _GROWTH_TARGET
    return result | {"withWpt": wpt is not None, "growth": growth, "meetsTargets": meets_targets}


def _write_copies(model: Model, wpt: Path | None, copies: int, folder: Path) -> tuple[object, ...]:
    """Returns the arguments that check them. A kernel's name ignores underscores, so `add_` has add's."""

    def write(name: str, document: dict[str, Any]) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(
            json.dumps(
                {"format": 1, **document}, ensure_ascii=False, indent=1 if name.startswith("opdefs") else None
            ),
            encoding="utf-8",
        )

    definitions = model.definitions
    for section in ("enums", "dictionaries", "helpers", "sections"):
        entries = getattr(definitions, section).items()
        write(f"opdefs/{section}.yaml", {section: {name: entry.node.value for name, entry in entries}})
    shared = {}
    for name, entry in definitions.shared_options.items():
        ops = entry.node.value.get("ops", {})
        copied = {op + "_" * copy: ops[op] for op in ops for copy in range(copies)}
        shared[name] = entry.node.value | {"ops": copied}
    write("opdefs/shared.yaml", {"sharedOptions": shared})
    cases = [case for case in load_cases([wpt] if wpt else [], model).cases if case.is_runnable]
    for copy in range(copies):
        suffix = "_" * copy
        for name, op in definitions.ops.items():
            write(f"opdefs/{copy}/{name}.yaml", {"ops": {name + suffix: op.node.value}})
        renamed = [spell_case(Case(case.name, _renamed(case.graph, suffix))) for case in cases]
        write(f"cases/{copy}.json", {"cases": renamed})
    return ("--opdefs", folder / "opdefs", *(("--wpt", folder / "cases") if cases else ()))


def _renamed(graph: Graph, suffix: str) -> Graph:
    return replace(graph, calls=tuple(replace(call, op=call.op + suffix) for call in graph.calls))


def report(result: dict[str, Any]) -> str:
    growth = f"{_COPIES} times the work takes {result['growth']:.1f} times the processor time"
    return f"{report_of(result)}\n{growth}. The target is {_GROWTH_TARGET}."
