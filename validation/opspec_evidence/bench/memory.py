"""Peak memory of emulated sums, as the problem grows tenfold."""

import tracemalloc
from typing import Any

from opspec_evidence.bench import _workloads
from opspec_evidence.bench._workloads import SIZE, Evaluate, Size, Workload

# One for each layout of the work: float32 registers, a tree of sums, float64 registers.
_MODES = ("float16", "float16,pairwise", "float32,aligned=16,bits=25,toward-zero")
# A float64 copy of float16 data alone is 4 times its size. An M×K×N array would be over 200 times.
_TARGET = 32


def run(evaluate: Evaluate, size: Size = SIZE) -> dict[str, Any]:
    m, k, n = size
    rows = [
        _measure(evaluate, make(*scaled))
        for make in (_workloads.matmul, _workloads.conv2d)
        for scaled in (size, (10 * m, k, n), (m, 10 * k, n))
    ]
    return {"modes": list(_MODES), "rows": rows, "meetsTargets": all(row["ratio"] <= _TARGET for row in rows)}


def _measure(evaluate: Evaluate, workload: Workload) -> dict[str, Any]:
    peaks = []
    for mode in _MODES:
        workload.run(evaluate, mode)  # imports and compiling are not this call's memory
        # numpy reports its arrays to tracemalloc, and the compiled loops allocate nothing.
        tracemalloc.start()
        try:
            output = workload.run(evaluate, mode)
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    data = sum(array.nbytes for array in (*workload.operands, output))
    return {
        "op": workload.op,
        "shapes": workload.shapes,
        "dataBytes": data,
        "peakBytes": max(peaks),
        "ratio": max(peaks) / data,
    }


def report(result: dict[str, Any]) -> str:
    lines = [f"{'':48}{'inputs + output':>16}{'peak':>12}{'ratio':>7}"]
    for row in result["rows"]:
        call = f"{row['op']} {' by '.join('×'.join(map(str, shape)) for shape in row['shapes'])}"
        sizes = f"{row['dataBytes'] / 1e6:13.1f} MB{row['peakBytes'] / 1e6:9.1f} MB"
        lines.append(f"{call:48}{sizes}{row['ratio']:7.1f}{'!' if row['ratio'] > _TARGET else ''}")
    note = f"The peak is the largest of {len(result['modes'])} modes. ! marks a ratio above {_TARGET}."
    return "\n".join([*lines, note])
