"""Correctly rounded sums and products of a narrow format, carried in float32 or float64 registers."""

import math
from dataclasses import dataclass

from llvmlite import ir

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.compiled.emitter import Emitter, Tile, Value
from opspec_check.numerics.compiled.processor import Processor
from opspec_model.values.data_types import TYPES


@dataclass
class EmittedArithmetic:
    """Emits the steps of one accumulator. The caller picks a carrier in which products are exact."""

    emitter: Emitter
    mode: Accumulator
    processor: Processor
    tame: bool  # the carrier is float32, and no step gives an infinity or NaN

    @property
    def nearest(self) -> bool:
        return self.mode.rounding == "nearest-even"

    @property
    def _takes_shortcuts(self) -> bool:
        """The shortcuts ignore overflow, and lose the sign of a zero that only flushing could pass on."""
        return self.tame and self.nearest and self.processor.fuses and not self.mode.flush

    def product(self, a: Tile, b: Tile) -> Tile:
        if self.mode.fused:
            return a * b
        if self._takes_shortcuts and self.mode.term_format == "float16":
            return self._half_product(a, b)
        return self.round(a * b, self.mode.term_format)

    def add_product(self, sum: Tile, a: Tile, b: Tile) -> Tile:
        format = self.mode.term_format
        if self.mode.fused and self.nearest and format == self.emitter.carrier == "float32":
            # In this carrier a × b is either exact or left to a true fused multiply-add.
            exact = a.call("fma", b, sum) if self.processor.fuses else sum + a * b
            return self.round(exact, format)
        return self.add(sum, self.product(a, b), format, representable=not self.mode.fused)

    def add(self, x: Tile, y: Tile, format: str, representable: bool) -> Tile:
        """Return the exact x + y, rounded once. `representable` promises that both are values of `format`."""
        sum = x + y
        # With 2p + 2 bits in the carrier, rounding a sum of p-bit values twice to nearest is harmless.
        if self.nearest and (representable or format == self.emitter.carrier):
            return self.round(sum, format, representable)

        y_part = sum - x
        error = (x - (sum - y_part)) + (y - y_part)
        inexact = abs(error) > 0
        code, integers = self.emitter.code, self.emitter.integers
        signs = error.as_bits() ^ sum.as_bits()
        overshot = inexact & signs.map(lambda s, zero: code.icmp_signed("<", s, zero), self.emitter.mask(0))
        if format == "float64":
            overshot |= (abs(sum) > TYPES[format].largest) & (abs(x) < math.inf) & (abs(y) < math.inf)
        # Truncate in the carrier; for nearest, also make an inexact result odd.
        bits = sum.as_bits().map(lambda s, flag: code.add(s, code.sext(flag, integers)), overshot)
        if self.nearest:
            bits |= inexact.map(lambda flag: code.zext(flag, integers))
        return self.round(bits.as_floats(), format, representable)

    def round(self, x: Tile, format: str, exact_if_subnormal: bool = False) -> Tile:
        # Tame operands never come near bfloat16's subnormals.
        any_exponent = self.tame and (exact_if_subnormal or format == "bfloat16")
        if format == self.emitter.carrier:
            pass
        elif any_exponent and self._takes_shortcuts:
            x = self._split(x, format)
        elif any_exponent and not self.nearest:
            x = self._cut(x, format)
        else:
            software = self._to_nearest if self.nearest else self._toward_zero
            x = self._by_instruction(x, format) or software(x, format)
        if self.mode.flush:
            zero = self.emitter.constant(0).call("copysign", x)
            x = (abs(x) < TYPES[format].smallest_normal).choose(zero, x)
        return x

    def _split(self, x: Tile, format: str) -> Tile:
        """Round to the format's precision, whatever the exponent: x = sx − (s − 1)x, and the last rounds."""
        scale = TYPES[format].epsilon / TYPES["float32"].epsilon
        return x.call("fma", self.emitter.constant(scale), x * (1 - scale))

    def _cut(self, x: Tile, format: str) -> Tile:
        """Truncate to the format's precision, whatever the exponent."""
        spare_bits = TYPES[self.emitter.carrier].precision - TYPES[format].precision
        return (x.as_bits() & self.emitter.mask(-(1 << spare_bits))).as_floats()

    def _half_product(self, a: Tile, b: Tile) -> Tile:
        """Add a number whose float32 ULP is the product's float16 ULP, and take it away again."""
        scale = TYPES["float16"].epsilon / TYPES["float32"].epsilon
        floor = self.emitter.constant(1.5 * scale * TYPES["float16"].smallest_normal)
        # Positive floats are ordered as their bits are, and more of the processor's units compare integers.
        shifter = (abs(a) * (abs(b) * scale)).as_bits().map(self._larger_integer, floor.as_bits()).as_floats()
        return a.call("fma", b, shifter) - shifter

    def _larger_integer(self, x: Value, y: Value) -> Value:
        return self.emitter.intrinsic(f"llvm.smax.v{self.emitter.width}i32", self.emitter.integers, x, y)

    def _by_instruction(self, x: Tile, format: str) -> Tile | None:
        """Convert there and back, where the processor can."""
        emitter, code = self.emitter, self.emitter.code
        is_half = (emitter.carrier, format) == ("float32", "float16") and self.processor.converts_half
        narrow = ir.VectorType(ir.HalfType() if is_half else ir.FloatType(), emitter.width)
        if self.nearest and (is_half or format == "float32"):
            return x.map(lambda part: code.fpext(code.fptrunc(part, narrow), emitter.floats))
        if is_half and self.processor.is_x86 and emitter.width in (8, 16):
            return x.map(
                lambda part: code.fpext(code.bitcast(self._x86_truncate(part), narrow), emitter.floats)
            )
        return None

    def _x86_truncate(self, part: Value) -> Value:
        """Work on eight at a time even in wider registers, so that no code needs AVX-512 to be tested."""
        code, int32 = self.emitter.code, ir.IntType(32)

        def choose(x: Value, y: Value, start: int, count: int) -> Value:
            return code.shuffle_vector(x, y, ir.VectorType(int32, count)(list(range(start, start + count))))

        halves, toward_zero = ir.VectorType(ir.IntType(16), 8), int32(3)
        eights = [
            self.emitter.intrinsic(
                "llvm.x86.vcvtps2ph.256", halves, choose(part, part, start, 8), toward_zero
            )
            for start in range(0, self.emitter.width, 8)
        ]
        return choose(eights[0], eights[-1], 0, self.emitter.width)

    def _to_nearest(self, x: Tile, format: str) -> Tile:
        """Adding a power of two whose ULP is the format's makes the carrier's own addition round."""
        target, carrier = TYPES[format], TYPES[self.emitter.carrier]
        scale = target.epsilon / carrier.epsilon
        # The caller keeps finite values of a float32 carrier far below its largest over `scale`.
        ceiling = 2.0 ** math.frexp(min(target.largest, carrier.largest / scale / 4))[1]
        shifter = x.binade().at_least(target.smallest_normal).at_most(ceiling) * scale
        magnitude = (abs(x) + shifter) - shifter
        overflows = magnitude > target.largest
        return overflows.choose(self.emitter.constant(math.inf), magnitude).call("copysign", x)

    def _toward_zero(self, x: Tile, format: str) -> Tile:
        target, emitter = TYPES[format], self.emitter
        cut = self._cut(x, format)
        if target.min_exponent == TYPES[emitter.carrier].min_exponent:
            return cut
        subnormal = (x * (1 / target.smallest_subnormal)).call("trunc") * target.smallest_subnormal
        cut = (abs(x) < target.smallest_normal).choose(subnormal, cut)
        saturates = (abs(x) > target.largest) & (abs(x) < math.inf)
        return saturates.choose(emitter.constant(target.largest).call("copysign", x), cut)
