"""Time and memory of the step interpreter and of a changes file, at one size and at ten times it."""

import gc
import json
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opspec_model import load_model
from opspec_model.changes.difference import Changes
from opspec_model.errors import InputError
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile
from opspec_model.values.graph import Call, Tensor
from opspec_model.workers.pool import Stopped, isolated
from opspec_steps.run.interpreter import Interpreter

_FACTOR, _TARGET = 10, 12
_METHOD = """<div algorithm>
The <dfn method for=MLGraphBuilder>{name}(|input|, |count|)</dfn> method steps are:
    1. Let |total| be 0.
{steps}
    1. Return |input|.
</div>
<script type=idl>
partial interface MLGraphBuilder {{ MLOperand {name}(MLOperand input, unsigned long count); }};
</script>
"""
_LOOP = """    1. For each |index| in the range 0 to |count|, exclusive:
        1. Set |total| to |total| + |index|."""


def run(size: int = 100) -> dict[str, Any]:
    workloads: dict[str, tuple[Callable[[int], object], int]] = {
        "methods with steps": (lambda n: _run_steps([_checks(3, 3 * i) for i in range(n)]), size),
        "steps of one method": (lambda n: _run_steps([_checks(n)]), 2 * size),
        "turns of a loop": (lambda n: _run_steps([_LOOP], count=n), 50 * size),
        "ops that a changes file adds": (lambda n: _change({}, _ops(n)), size),
        "ops that a changes file changes": (
            lambda n: _change(_ops(n), dict.fromkeys(_ops(n), _CHANGE)),
            size,
        ),
    }
    rows: list[dict[str, Any]] = []
    for name, (work, count) in workloads.items():
        work(1)  # imports and the grammar's tables are not this workload's cost
        (seconds, peak), (more_seconds, larger_peak) = (_cost(work, n) for n in (count, _FACTOR * count))
        ratios = {"time": more_seconds / seconds, "memory": larger_peak / peak}
        rows.append({"name": name, "count": count, "seconds": seconds, "peakBytes": peak, **ratios})
    return {"rows": rows, "meetsTargets": all(max(row["time"], row["memory"]) <= _TARGET for row in rows)}


def _cost(work: Callable[[int], object], count: int) -> tuple[float, int]:
    """Each is taken in a worker of its own, so that neither finds the other's caches."""

    def seconds() -> float:
        gc.disable()
        start = time.process_time()
        work(count)
        return time.process_time() - start

    def peak() -> int:
        tracemalloc.start()
        work(count)
        return tracemalloc.get_traced_memory()[1]

    spent, held = isolated(seconds), isolated(peak)
    if isinstance(spent, Stopped) or isinstance(held, Stopped):
        raise InputError(f"a workload of size {count} ran out of memory")
    return spent, held


def _checks(count: int, first: int = 0) -> str:
    """No two sentences are alike, so that each must be parsed."""
    step = "    1. If |input|'s rank + |total| is greater than {}, then throw a {{{{TypeError}}}}."
    return "\n".join(step.format(number + 2) for number in range(first, first + count))


def _run_steps(bodies: list[str], count: int = 0) -> None:
    text = "".join(_METHOD.format(name=f"op{index}", steps=steps) for index, steps in enumerate(bodies))
    interpreter = Interpreter(Spec(TextFile(Path("made-up.bs"), text)))
    for name in interpreter.ops:
        interpreter.run(Call(name, {"input": Tensor("float32", (2,)), "count": count}))


_OP = {
    "description": "Gives its input.",
    "formula": "x",
    "arguments": {"input": {"description": "A tensor."}},
    "operands": {
        "input": {"types": ["float32"]},
        "output": {"types": "same as input", "shape": "input.shape"},
    },
    "tolerance": 0,
    "reference": "return input.data;",
}
_CHANGE = {
    "operands": {"input": {"types": {"add": ["float16"]}}},
    "checks": {"add": [{"require": "input.shape.length"}]},
}


def _ops(count: int) -> dict[str, Any]:
    return {f"op{index}": _OP for index in range(count)}


def _change(defined: dict[str, Any], changed: dict[str, Any]) -> Changes:
    base: dict[str, Any] = {"MLOperatorOptions": {"inherits": None, "members": {}}}
    files: dict[str, dict[str, Any]] = {
        "opdefs/ops.yaml": {"dictionaries": base, "ops": {"first": _OP, **defined}},
        "spec/many/proposal.yaml": {"title": "Many", "summary": "Many changes."},
        "spec/many/changes.yaml": {"ops": changed},
    }
    with tempfile.TemporaryDirectory(prefix="opspec-") as folder:
        for name, content in files.items():
            (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps({"format": 1, **content}, indent=1), encoding="utf-8")
        after = load_model([Path(folder, "opdefs")], [Path(folder, "spec")])
    changes = Changes(after.with_proposals([]), after)
    assert len(changes.items) >= len(changed)
    return changes


def report(result: dict[str, Any]) -> str:
    lines = [f"{'':40}{'processor':>10}{'peak':>10}{'× ' + str(_FACTOR) + ': time':>12}{'memory':>8}"]
    for row in result["rows"]:
        lines.append(
            f"{f'{row["count"]:,} {row["name"]}':40}{row['seconds']:8.2f} s{row['peakBytes'] / 1e6:7.1f} MB"
            f"{row['time']:12.1f}{row['memory']:8.1f}"
        )
    verdict = "It is met." if result["meetsTargets"] else "NOT MET."
    return "\n".join([*lines, f"The target for each ratio is {_TARGET}. {verdict}"])
