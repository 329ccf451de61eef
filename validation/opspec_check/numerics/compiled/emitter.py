"""Arithmetic on a tile of vector registers that emits LLVM instructions instead of computing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from llvmlite import ir

Value = Any  # an llvmlite value; the library has no type annotations
INDEX = ir.IntType(64)


class Emitter:
    """Writes the body of one function, whose tiles are `registers` vectors of `width` carrier values."""

    def __init__(self, function: Value, carrier: str, width: int, registers: int) -> None:
        self.carrier, self.width, self.registers = carrier, width, registers
        self.bits = 32 if carrier == "float32" else 64
        self.floats = ir.VectorType(ir.FloatType() if self.bits == 32 else ir.DoubleType(), width)
        self.integers = ir.VectorType(ir.IntType(self.bits), width)
        self.code = ir.IRBuilder(function.append_basic_block())

    def constant(self, value: float) -> "Tile":
        return Tile(self, [ir.Constant(self.floats, [float(value)] * self.width)] * self.registers)

    def mask(self, value: int) -> "Tile":
        return Tile(self, [ir.Constant(self.integers, [value] * self.width)] * self.registers)

    def intrinsic(self, name: str, returns: Value, *arguments: Value) -> Value:
        module = self.code.module
        signature = ir.FunctionType(returns, [argument.type for argument in arguments])
        return self.code.call(module.globals.get(name) or ir.Function(module, signature, name), arguments)

    def allocate(self, type: Value) -> Value:
        with self.code.goto_entry_block():
            return self.code.alloca(type)

    def counter(self, start: Value) -> Value:
        slot = self.allocate(INDEX)
        self.code.store(start, slot)
        return slot

    @contextmanager
    def while_(self, condition: Callable[[], Value]) -> Iterator[None]:
        test, body, after = (self.code.append_basic_block() for _ in range(3))
        self.code.branch(test)
        self.code.position_at_end(test)
        self.code.cbranch(condition(), body, after)
        self.code.position_at_end(body)
        yield
        self.code.branch(test)
        self.code.position_at_end(after)

    @contextmanager
    def range(self, start: Value, stop: Value) -> Iterator[Value]:
        slot = self.counter(start)
        with self.while_(lambda: self.code.icmp_signed("<", self.code.load(slot), stop)):
            index = self.code.load(slot)
            yield index
            self.code.store(self.code.add(index, INDEX(1)), slot)


class _Pending:
    """An instruction that is emitted when first needed, right after its operands.

    One register's whole step then precedes the next one's, and few values are alive at a time.
    """

    def __init__(self, emit: Callable[..., Value], operands: tuple[Value, ...]) -> None:
        self.emit, self.operands = emit, operands

    @cached_property
    def value(self) -> Value:
        return self.emit(*map(_emitted, self.operands))


def _emitted(part: Value) -> Value:
    return part.value if isinstance(part, _Pending) else part


@dataclass
class Tile:
    """One value for each output of a tile: floats, their bits, or truth values."""

    emitter: Emitter
    parts: list[Value]

    def values(self) -> list[Value]:
        return [_emitted(part) for part in self.parts]

    def map(self, emit: Callable[..., Value], *others: "Tile") -> "Tile":
        """Emit one instruction a register; registers that hold the same operands share it."""
        emitted: dict[tuple[int, ...], Value] = {}
        parts = []
        for operands in zip(self.parts, *(other.parts for other in others), strict=True):
            key = tuple(map(id, operands))
            if key not in emitted:
                emitted[key] = _Pending(emit, operands)
            parts.append(emitted[key])
        return Tile(self.emitter, parts)

    def _binary(self, instruction: str, other: "Tile | float") -> "Tile":
        other = other if isinstance(other, Tile) else self.emitter.constant(other)
        return self.map(getattr(self.emitter.code, instruction), other)

    def _compare(self, relation: str, other: "Tile | float") -> "Tile":
        other = other if isinstance(other, Tile) else self.emitter.constant(other)
        return self.map(lambda x, y: self.emitter.code.fcmp_ordered(relation, x, y), other)

    def call(self, name: str, *others: "Tile") -> "Tile":
        """Apply one of LLVM's floating-point intrinsics, such as `trunc` or `copysign`."""
        emitter = self.emitter
        name = f"llvm.{name}.v{emitter.width}f{emitter.bits}"
        return self.map(lambda *operands: emitter.intrinsic(name, emitter.floats, *operands), *others)

    def __add__(self, other: "Tile | float") -> "Tile":
        return self._binary("fadd", other)

    def __sub__(self, other: "Tile | float") -> "Tile":
        return self._binary("fsub", other)

    def __mul__(self, other: "Tile | float") -> "Tile":
        return self._binary("fmul", other)

    def __truediv__(self, other: "Tile | float") -> "Tile":
        return self._binary("fdiv", other)

    def __and__(self, other: "Tile") -> "Tile":
        return self._binary("and_", other)

    def __or__(self, other: "Tile") -> "Tile":
        return self._binary("or_", other)

    def __xor__(self, other: "Tile") -> "Tile":
        return self._binary("xor", other)

    def __lt__(self, other: "Tile | float") -> "Tile":
        return self._compare("<", other)

    def __gt__(self, other: "Tile | float") -> "Tile":
        return self._compare(">", other)

    def __abs__(self) -> "Tile":
        return self.call("fabs")

    def choose(self, if_true: "Tile", if_false: "Tile") -> "Tile":
        return self.map(self.emitter.code.select, if_true, if_false)

    def at_least(self, floor: "Tile | float") -> "Tile":
        """Return the larger of the two; `floor` if this is NaN."""
        floor = floor if isinstance(floor, Tile) else self.emitter.constant(floor)
        return (self > floor).choose(self, floor)

    def at_most(self, ceiling: float) -> "Tile":
        return (self < ceiling).choose(self, self.emitter.constant(ceiling))

    def as_bits(self) -> "Tile":
        return self.map(lambda x: self.emitter.code.bitcast(x, self.emitter.integers))

    def as_floats(self) -> "Tile":
        return self.map(lambda x: self.emitter.code.bitcast(x, self.emitter.floats))

    def binade(self) -> "Tile":
        """Return the largest power of two that is at most the magnitude."""
        return (self.as_bits() & self.emitter.constant(float("inf")).as_bits()).as_floats()


class Variable:
    """Room for `length` tiles. With a length of one, LLVM keeps it in registers."""

    def __init__(self, emitter: Emitter, length: int = 1) -> None:
        self.emitter = emitter
        self.slot = emitter.allocate(ir.ArrayType(ir.ArrayType(emitter.floats, emitter.registers), length))

    def _addresses(self, index: Value | None) -> list[Value]:
        path = [INDEX(0), INDEX(0) if index is None else index]
        code = self.emitter.code
        return [code.gep(self.slot, [*path, INDEX(r)], inbounds=True) for r in range(self.emitter.registers)]

    def get(self, index: Value | None = None) -> Tile:
        return Tile(self.emitter, [self.emitter.code.load(address) for address in self._addresses(index)])

    def set(self, tile: Tile, index: Value | None = None) -> None:
        for part, address in zip(tile.values(), self._addresses(index), strict=True):
            self.emitter.code.store(part, address)

    def clear(self, index: Value | None = None) -> None:
        self.set(self.emitter.constant(0), index)
