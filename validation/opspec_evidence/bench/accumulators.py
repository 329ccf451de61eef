"""Emulated sums beside APyTypes, a numpy loop over K, and float32 BLAS."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opspec_check.numerics.accumulator import MODES
from opspec_evidence.bench import _workloads
from opspec_evidence.bench._workloads import SIZE, Evaluate, Size, timed

# How many times less processor time than APyTypes.
_SEQUENTIAL_TARGET, _OTHER_TARGET = 100, 20
_BLAS_TARGET = 5
"""The sequential float16 matmul may take so many times as long as float32 BLAS."""
_REPEATS = 5  # the first call also compiles


def run(evaluate: Evaluate, size: Size = SIZE) -> dict[str, Any]:
    from threadpoolctl import threadpool_limits

    matmul, conv2d = _workloads.matmul(*size), _workloads.conv2d(*size)
    a, b = matmul.operands
    apytypes_time, apytypes_result = _time_apytypes(a, b)
    loop_time, loop_result = timed(partial(_loop_over_k, a, b))
    with threadpool_limits(1):  # idle BLAS threads spin, which would flatter everything else
        blas_time, _ = timed(partial(np.matmul, a.astype(np.float32), b.astype(np.float32)), 4 * _REPEATS)

    rows: list[dict[str, Any]] = []
    for mode in MODES:
        for workload in (matmul, conv2d):
            seconds, _ = timed(partial(workload.run, evaluate, mode.name), _REPEATS)
            is_headline = (workload.op, mode.name) == ("matmul", "float16")
            rows.append(
                {
                    "op": workload.op,
                    "mode": mode.name,
                    "seconds": seconds,
                    "fasterThanApytypes": apytypes_time / seconds,
                    "timesBlas": seconds / blas_time,
                    "target": _SEQUENTIAL_TARGET if is_headline else _OTHER_TARGET,
                }
            )
    ours = matmul.run(evaluate, "float16")
    identical = np.array_equal(ours, apytypes_result) and np.array_equal(ours, loop_result)
    return {
        "size": list(size),
        "conv2dShapes": conv2d.shapes,
        "seconds": {"apytypes": apytypes_time, "numpyLoop": loop_time, "blas": blas_time},
        "identical": identical,
        "rows": rows,
        "reductions": [
            _time_reduction(evaluate, count, size[0] * size[1] * 4 // count) for count in (1, 1024)
        ],
        "meetsTargets": identical
        and next(row["timesBlas"] for row in rows if row["mode"] == "float16") <= _BLAS_TARGET
        and all(row["fasterThanApytypes"] >= row["target"] for row in rows),
    }


def _time_apytypes(a: NDArray[Any], b: NDArray[Any]) -> tuple[float, NDArray[Any]]:
    import apytypes

    left, right = (apytypes.APyFloatArray.from_float(x.astype(np.float64), 5, 10) for x in (a, b))
    with apytypes.APyFloatAccumulatorContext(exp_bits=5, man_bits=10):
        seconds, result = timed(lambda: left @ right)
    return seconds, result.to_numpy()


def _loop_over_k(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    sums = np.zeros((len(a), b.shape[1]), np.float16)
    for column, row in zip(a.T, b, strict=True):
        sums += column[:, None] * row
    return sums


def _time_reduction(evaluate: Evaluate, rows: int, length: int) -> dict[str, Any]:
    workload = _workloads.reduce_sum(rows, length)
    seconds, _ = timed(partial(workload.run, evaluate, "float16"), _REPEATS)
    return {"shape": [rows, length], "seconds": seconds}


def report(result: dict[str, Any]) -> str:
    seconds, rows = result["seconds"], result["rows"]

    def cells(row: dict[str, Any]) -> str:
        mark = " " if row["fasterThanApytypes"] >= row["target"] else "!"
        return f"{row['seconds'] * 1e3:11.1f}{row['fasterThanApytypes']:10.0f}{mark}{row['timesBlas']:6.1f}"

    return "\n".join(
        [
            f"float16 matmul {'×'.join(map(str, result['size']))}, in processor time",
            f"  APyTypes {seconds['apytypes'] * 1e3:,.0f} ms, numpy loop over K "
            f"{seconds['numpyLoop'] * 1e3:,.0f} ms, float32 BLAS {seconds['blas'] * 1e3:.1f} ms",
            f"  sequential float16 results {'are identical' if result['identical'] else 'DIFFER'} "
            "in opspec, APyTypes and the loop",
            "",
            f"{'':38}"
            + "".join(f"{op + ' ms':>11}{'speed-up':>10}{'/BLAS':>7}" for op in ("matmul", "conv2d")),
            *(f"{x['mode']:38}{cells(x)}{cells(y)}" for x, y in zip(rows[::2], rows[1::2], strict=True)),
            "",
            *(
                f"float16 reduceSum along the rows of {row['shape']}: {row['seconds'] * 1e3:.1f} ms"
                for row in result["reductions"]
            ),
            f"Speed-up is over APyTypes' matmul. The target is {_SEQUENTIAL_TARGET} for the first and "
            f"{_OTHER_TARGET} for the rest; ! marks a miss.",
            f"The float16 matmul may take {_BLAS_TARGET} times as long as BLAS.",
        ]
    )
