"""Choose a tile, and share the tiles among threads."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from opspec_check.numerics import plain
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.compiled.operands import examine, in_reach, pack
from opspec_check.numerics.compiled.processor import Processor, host
from opspec_check.numerics.compiled.program import LoopPlan, program_for
from opspec_check.numerics.rounding import Floats
from opspec_model.values.data_types import Array
from opspec_model.workers.processors import usable_processors

_TERMS_PER_THREAD = 4_000_000  # below this, starting a thread costs more than it saves


@np.errstate(all="ignore")
def dot(a: Array, b: Array, mode: Accumulator, processor: Processor | None = None) -> Floats:
    """Multiply [..., M, K] × [..., K, N], where no dimension is 0."""
    if not in_reach(mode, a, b):
        return plain.dot(a.astype(np.float64), b.astype(np.float64), mode)
    # Vectors run along the columns. Products commute, so a narrow result is computed transposed.
    if b.shape[-1] < min(a.shape[-2], 32):
        return _multiply(b.mT, a.mT, mode, processor or host(), running=False).mT
    return _multiply(a, b, mode, processor or host(), running=False)


@np.errstate(all="ignore")
def running_total(x: Array, mode: Accumulator, processor: Processor | None = None) -> Floats:
    if not in_reach(mode, x):
        return plain.running_total(x.astype(np.float64), mode)
    ones, columns = np.ones((1, x.shape[-1]), np.float16), x.reshape(-1, x.shape[-1]).T
    return _multiply(ones, columns, mode, processor or host(), running=True).T.reshape(x.shape)


def _multiply(a: Array, b: Array, mode: Accumulator, processor: Processor, running: bool) -> Floats:
    (m, k), n = a.shape[-2:], b.shape[-1]
    operands = examine(a, b, mode, processor)
    carrier = operands.carrier
    tile = _tile(processor.vector_bytes // np.dtype(carrier).itemsize, m, n)
    plan = LoopPlan(mode, processor, carrier, operands.tame, *tile, running)
    panels = math.ceil(n / plan.columns)

    matrices = (np.arange(math.prod(x.shape[:-2])).reshape(x.shape[:-2]) for x in (a, b))
    pairs = np.stack(np.broadcast_arrays(*matrices), axis=-1).astype(np.int64, order="C")
    batch = pairs.shape[:-1]
    out = np.empty((*batch, k if running else m, panels * plan.columns))
    arrays = np.require(operands.a, carrier, ["C", "A"]), pack(operands.b, plan.columns, carrier), out, pairs

    call = program_for(plan).call
    arguments = *(array.ctypes.data for array in arrays), m, k, panels
    tiles = math.prod(batch) * panels * math.ceil(m / plan.rows)
    threads = min(usable_processors(), tiles, math.prod(batch) * m * k * n // _TERMS_PER_THREAD)
    if threads <= 1:
        call(*arguments, 0, tiles)
    else:
        # No thread outlives the call, so the process may fork at any other time.
        with ThreadPoolExecutor(threads) as pool:
            shares = pairwise(tiles * share // threads for share in range(threads + 1))
            list(pool.map(lambda share: call(*arguments, *share), shares))
    return out[..., :n]


def _tile(vector: int, m: int, n: int) -> tuple[int, int, int]:
    """The rows of a tile, its registers in a row, and the sums in a register that holds up to `vector`."""
    if n * 4 <= vector:  # padding to a whole vector would multiply the memory
        return 1, 1, 1
    if n <= vector:
        return 1, 1, vector
    # Eight independent sums hide the latency of a step.
    return 4 if m > 2 else 1, 2, vector
