"""The loop over output tiles, around one accumulator's loop over terms."""

import ctypes
import functools
from dataclasses import dataclass

from llvmlite import ir

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.compiled.arithmetic import EmittedArithmetic
from opspec_check.numerics.compiled.emitter import INDEX, Emitter, Tile, Value
from opspec_check.numerics.compiled.orders import SUMS
from opspec_check.numerics.compiled.processor import Processor, compile_module


@dataclass(frozen=True)
class LoopPlan:
    """Everything that is fixed at compile time. A tile is `rows` by `vectors` registers of `width` sums."""

    mode: Accumulator
    processor: Processor
    carrier: str
    tame: bool
    rows: int
    vectors: int
    width: int
    running: bool  # store the sum after every term, not only the last

    @property
    def columns(self) -> int:
        return self.vectors * self.width


class Program:
    """Machine code that computes tiles `start` to `stop`, without holding Python's lock.

    call(a, b, out, pairs, m, k, panels, start, stop), where
        a is [matrices, m, k] and b is [matrices, panels, k, columns], both in the carrier;
        pairs is [batches, 2], the matrix of a and of b that each batch multiplies;
        out is float64 [batches, m, panels × columns], with k in place of m = 1 for running sums.
    """

    def __init__(self, plan: LoopPlan) -> None:
        self._engine = compile_module(str(_emit(plan)), plan.processor)
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4, *[ctypes.c_int64] * 5)
        self.call = signature(self._engine.get_function_address("tiles"))


program_for = functools.cache(Program)


def _emit(plan: LoopPlan) -> Value:
    scalar = ir.FloatType() if plan.carrier == "float32" else ir.DoubleType()
    pointers = [type.as_pointer() for type in (scalar, scalar, ir.DoubleType(), INDEX)]
    module = ir.Module()
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [*pointers, *[INDEX] * 5]), "tiles")
    a, b, out, pairs, m, terms, panels, start, stop = function.args
    emitter = Emitter(function, plan.carrier, plan.width, plan.rows * plan.vectors)
    code = emitter.code

    def element(array: Value, *indices_and_sizes: Value) -> Value:
        """Return the address of array[i, j, ...], given i, then each further size and index."""
        offset, *rest = indices_and_sizes
        for size, index in zip(rest[::2], rest[1::2], strict=True):
            offset = code.add(code.mul(offset, size), index)
        return code.gep(array, [offset], inbounds=True)

    def vector_at(address: Value, vector: int, type: Value) -> Value:
        return code.bitcast(code.gep(address, [INDEX(vector * plan.width)]), type.as_pointer())

    row_tiles = code.udiv(code.add(m, INDEX(plan.rows - 1)), INDEX(plan.rows))
    with emitter.range(start, stop) as tile:
        # Rows vary fastest, so that a panel of b stays in the cache.
        strip, first_row = code.udiv(tile, row_tiles), code.mul(code.urem(tile, row_tiles), INDEX(plan.rows))
        batch, panel = code.udiv(strip, panels), code.urem(strip, panels)
        a_matrix, b_matrix = (code.load(element(pairs, batch, INDEX(2), INDEX(side))) for side in (0, 1))
        # A tile that hangs over the last row computes that row again.
        rows = [code.add(first_row, INDEX(row)) for row in range(plan.rows)]
        rows = [code.select(code.icmp_signed("<", row, m), row, code.sub(m, INDEX(1))) for row in rows]
        a_rows = [element(a, a_matrix, m, row, terms, INDEX(0)) for row in rows]
        b_panel = element(b, b_matrix, panels, panel, code.mul(terms, INDEX(plan.columns)), INDEX(0))

        def operands(k: Value) -> tuple[Tile, Tile]:
            left = [_splat(emitter, code.load(element(row, k))) for row in a_rows]
            b_row = element(b_panel, k, INDEX(plan.columns), INDEX(0))
            right = [code.load(vector_at(b_row, v, emitter.floats), align=4) for v in range(plan.vectors)]
            return Tile(emitter, [x for x in left for _ in right]), Tile(emitter, right * plan.rows)

        def store(sums: Tile, height: Value, rows: list[Value]) -> None:
            doubles = ir.VectorType(ir.DoubleType(), plan.width)
            for register, part in enumerate(sums.values()):
                row, vector = divmod(register, plan.vectors)
                address = element(out, batch, height, rows[row], panels, panel, INDEX(plan.columns), INDEX(0))
                code.store(code.fpext(part, doubles), vector_at(address, vector, doubles), align=8)

        sum = SUMS[plan.mode.order](
            EmittedArithmetic(emitter, plan.mode, plan.processor, plan.tame), operands
        )
        with emitter.range(INDEX(0), terms) as k:
            sum.include(k)
            if plan.running:
                store(sum.value(code.add(k, INDEX(1))), terms, [k])
        if not plan.running:
            store(sum.value(terms), m, rows)
    code.ret_void()
    return module


def _splat(emitter: Emitter, scalar: Value) -> Value:
    first = emitter.code.insert_element(emitter.floats(ir.Undefined), scalar, INDEX(0))
    return emitter.code.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), emitter.width)(None))
