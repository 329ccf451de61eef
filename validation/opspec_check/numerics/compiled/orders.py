"""The summation orders of `plain`, class for class, as emitters of vector code."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from llvmlite import ir

from opspec_check.numerics.compiled.arithmetic import EmittedArithmetic
from opspec_check.numerics.compiled.emitter import INDEX, Tile, Value, Variable
from opspec_check.numerics.rounding import covers

Operands = Callable[[Value], tuple[Tile, Tile]]  # loads the two factors of term k

_TREE_LEVELS = 48  # more terms than memory holds
_FALSE = ir.IntType(1)(0)


class EmittedSum(Protocol):
    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None: ...

    def include(self, k: Value) -> None:
        """Take term k."""

    def value(self, count: Value) -> Tile:
        """Return the result after `count` terms."""


class EmittedSequential:
    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None:
        self.steps, self.operands, self.sum = steps, operands, Variable(steps.emitter)
        self.sum.clear()

    def include(self, k: Value) -> None:
        self.sum.set(self.steps.add_product(self.sum.get(), *self.operands(k)))

    def value(self, count: Value) -> Tile:
        return self.sum.get()


class _Tree:
    """A binary counter: level i holds the sum of 2^i leaves whenever bit i of the count is set."""

    def __init__(self, steps: EmittedArithmetic, representable: bool) -> None:
        self.steps, self.representable = steps, representable
        self.levels, self.carry = Variable(steps.emitter, _TREE_LEVELS), Variable(steps.emitter)

    def _absorb(self, level: Value) -> None:
        steps = self.steps
        self.carry.set(
            steps.add(self.levels.get(level), self.carry.get(), steps.mode.format, self.representable)
        )

    def include_leaf(self, index: Value, leaf: Tile) -> None:
        emitter, code = self.steps.emitter, self.steps.emitter.code
        self.carry.set(leaf)
        full_levels = code.cttz(code.not_(index), _FALSE)
        with emitter.range(INDEX(0), full_levels) as level:
            self._absorb(level)
        self.levels.set(self.carry.get(), full_levels)

    def value(self, count: Value) -> Tile:
        emitter, code = self.steps.emitter, self.steps.emitter.code
        self.carry.clear()
        remaining = emitter.counter(count)
        with emitter.while_(lambda: code.icmp_signed("!=", code.load(remaining), INDEX(0))):
            bits = code.load(remaining)
            self._absorb(code.cttz(bits, _FALSE))
            code.store(code.and_(bits, code.sub(bits, INDEX(1))), remaining)
        return self.carry.get()


class EmittedPairwise:
    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None:
        self.steps, self.operands = steps, operands
        self.tree = _Tree(steps, representable=not steps.mode.fused)

    def include(self, k: Value) -> None:
        self.tree.include_leaf(k, self.steps.product(*self.operands(k)))

    def value(self, count: Value) -> Tile:
        return self.tree.value(count)


class EmittedLanes:
    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None:
        self.steps, self.operands, self.count = steps, operands, INDEX(steps.mode.lanes)
        self.lanes = Variable(steps.emitter, steps.mode.lanes)
        with steps.emitter.range(INDEX(0), self.count) as lane:
            self.lanes.clear(lane)

    def include(self, k: Value) -> None:
        lane = self.steps.emitter.code.urem(k, self.count)
        self.lanes.set(self.steps.add_product(self.lanes.get(lane), *self.operands(k)), lane)

    def value(self, count: Value) -> Tile:
        tree = _Tree(self.steps, representable=True)
        with self.steps.emitter.range(INDEX(0), self.count) as lane:
            tree.include_leaf(lane, self.lanes.get(lane))
        return tree.value(self.count)


class _Blocked(ABC):
    """A running sum that takes in a block whenever one is full and another term arrives."""

    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None:
        self.steps, self.operands, self.sum = steps, operands, Variable(steps.emitter)
        self.sum.clear()
        self.start = steps.emitter.counter(INDEX(0))

    def include(self, k: Value) -> None:
        code = self.steps.emitter.code
        with code.if_then(
            code.icmp_signed("==", code.sub(k, code.load(self.start)), INDEX(self.steps.mode.block))
        ):
            self.sum.set(self.value(k))
            code.store(k, self.start)
            self.begin_block()
        self.include_in_block(k)

    @abstractmethod
    def begin_block(self) -> None: ...

    @abstractmethod
    def include_in_block(self, k: Value) -> None: ...

    @abstractmethod
    def value(self, count: Value) -> Tile: ...


class EmittedBlocks(_Blocked):
    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None:
        super().__init__(steps, operands)
        self.block = EmittedSequential(steps, operands)

    def begin_block(self) -> None:
        self.block.sum.clear()

    def include_in_block(self, k: Value) -> None:
        self.block.include(k)

    def value(self, count: Value) -> Tile:
        mode = self.steps.mode
        representable = covers(mode.format, mode.term_format)
        return self.steps.add(self.sum.get(), self.block.value(count), mode.format, representable)


class EmittedAligned(_Blocked):
    """Needs the float64 carrier, and products between 2^-800 and 2^800."""

    def __init__(self, steps: EmittedArithmetic, operands: Operands) -> None:
        super().__init__(steps, operands)
        self.largest = Variable(steps.emitter)
        self.begin_block()

    def begin_block(self) -> None:
        self.largest.set(self.sum.get().binade().at_least(2.0**-900))

    def include_in_block(self, k: Value) -> None:
        a, b = self.operands(k)
        self.largest.set((a.binade() * b.binade()).at_least(self.largest.get()))

    def value(self, count: Value) -> Tile:
        emitter, mode = self.steps.emitter, self.steps.mode
        # The ceiling keeps an infinite term from making the scale zero, and itself NaN.
        last_place = self.largest.get().at_most(2.0**900) * 2.0**-mode.aligned_bits
        scale = emitter.constant(1) / last_place
        units = Variable(emitter)
        units.set((self.sum.get() * scale).call("trunc") + 0.0)
        with emitter.range(emitter.code.load(self.start), count) as k:
            a, b = self.operands(k)
            units.set(units.get() + (a * b * scale).call("trunc"))
        return self.steps.round(units.get() * last_place, mode.format)


SUMS: dict[str, type[EmittedSum]] = {
    "sequential": EmittedSequential,
    "pairwise": EmittedPairwise,
    "lanes": EmittedLanes,
    "blocks": EmittedBlocks,
    "aligned": EmittedAligned,
}
