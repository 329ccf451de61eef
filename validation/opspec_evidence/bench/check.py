"""`opspec check` beside Bikeshed, and with ten times the definitions and cases.

Each figure is of a whole command in a new process, start-up included. No verdict is cached.
"""

import json
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from opspec_check.formats.case_files import load_cases
from opspec_check.formats.json_writer import spell_case
from opspec_evidence.bench._commands import fastest, measure, table
from opspec_model import Model
from opspec_model.values.graph import Case, Graph

_PROPOSAL = "accumulation-precision"
_ONE_OP = "reduceLogSumExp"
_COPIES = 10
_ONE_OP_TARGET, _EVERYTHING_TARGET = 0.4, 4
_GROWTH_TARGET = 12
_MEMORY_TARGET = 1.5e9


def run(model: Model, wpt: Path | None = None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        scratch = Path(name)
        measure("opspec", "build", _PROPOSAL, "--out", scratch)
        source = scratch / _PROPOSAL / "index.bs"
        cases = ("--wpt", wpt) if wpt else ()
        commands: dict[str, tuple[object, ...]] = {
            "bikeshed": ("bikeshed", "--no-update", "spec", source, scratch / "again.html"),
            "oneOp": ("opspec", "check", _ONE_OP),
            "everything": ("opspec", "check", *cases),
        }
        costs = fastest(commands)
        for key, copies in (("oneCopy", 1), ("tenCopies", _COPIES)):
            costs[key] = measure("opspec", "check", *_write_copies(model, wpt, copies, scratch / key))
        if wpt:
            # One of WPT's cases has a wrong expectation, so this run may end with status 1.
            costs["runJson"] = measure(
                "opspec", "run", wpt, "--via", "decomposition", "--json", worst_status=1
            )
    ratios = {key: costs[key].seconds / costs["bikeshed"].seconds for key in ("oneOp", "everything")}
    growth = costs["tenCopies"].processorSeconds / costs["oneCopy"].processorSeconds
    peak = max(cost.peakBytes for key, cost in costs.items() if key in ("everything", "runJson"))
    return {
        "withWpt": wpt is not None,
        "costs": {key: asdict(cost) for key, cost in costs.items()},
        "timesBikeshed": ratios,
        "growth": growth,
        "peakBytes": peak,
        "meetsTargets": ratios["oneOp"] <= _ONE_OP_TARGET
        and ratios["everything"] <= _EVERYTHING_TARGET
        and growth <= _GROWTH_TARGET
        and peak <= _MEMORY_TARGET,
    }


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
    costs = result["costs"]
    labels = {
        "bikeshed": f"Bikeshed on {_PROPOSAL}",
        "oneOp": f"check {_ONE_OP}",
        "everything": "check --wpt" if result["withWpt"] else "check",
        "runJson": "run --via decomposition --json",
        "oneCopy": "check, definitions and cases × 1",
        "tenCopies": f"check, definitions and cases × {_COPIES}",
    }
    lines = [
        *table(costs, labels),
        f"{_COPIES} times the work takes {result['growth']:.1f} times the processor time.",
        f"Targets by the clock: {_ONE_OP_TARGET} for one op and {_EVERYTHING_TARGET} for everything; "
        f"growth {_GROWTH_TARGET}; {_MEMORY_TARGET / 1e9} GB. "
        + ("All are met." if result["meetsTargets"] else "NOT MET."),
    ]
    return "\n".join(lines if result["withWpt"] else [*lines, "Without --wpt, only the ops' own cases ran."])
