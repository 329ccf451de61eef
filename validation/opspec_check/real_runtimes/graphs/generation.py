"""Makes small graphs from a seed, with constants, views, shared operands and several outputs.

No result is larger than 1,000, and none is one that WebNN leaves open, such as that of an integer divided
by 0. `fairness.py` decides which calls keep to that.
"""

import random
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from opspec_check.calls.drafts import Drafter
from opspec_check.calls.oracle import Oracle
from opspec_check.calls.palette import Palette, choices_of
from opspec_check.calls.slots import Values, operands_of
from opspec_check.real_runtimes.graphs.fairness import is_fair
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.traces import UNTRACEABLE, trace
from opspec_check.search.values import within
from opspec_model import Model, Op
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Call, Graph, Reference, Tensor
from opspec_model.values.operand import Operand

VIEWS = ("reshape", "transpose", "slice", "expand")
"""A browser may serve these without computing, so it has the most reason to fold or drop them."""

_MOST_CALLS, _MOST_ELEMENTS = 6, 400
_VIEW_SHARES = (0.1, 0.4, 0.8)
"""Each graph takes one, so that some are long chains of views and others have almost none."""
_RANKS, _SIZES = (0, 1, 2, 2, 3, 3, 4, 4, 4, 4), (1, 2, 2, 3, 3, 4)


class GraphMaker:
    def __init__(self, model: Model, ops: Sequence[Op]) -> None:
        self._model, self._ops = model, ops
        self._views = [op for op in ops if op.name in VIEWS] or ops
        self._weights = [len(op.parameters) for op in ops]
        self._palettes: dict[str, _AnchoredPalette] = {}

    def graph(self, seed: str) -> Graph | None:
        """Return the same valid graph for the same seed. It expects descriptors, and no values."""
        draft = _Draft(self._model, source := random.Random(seed))
        length, view_share = source.randint(2, _MOST_CALLS), source.choice(_VIEW_SHARES)
        for _ in range(3 * length):
            is_view = source.random() < view_share
            op = source.choice(self._views) if is_view else source.choices(self._ops, self._weights)[0]
            if op.name not in self._palettes:
                self._palettes[op.name] = _AnchoredPalette(Oracle(self._model, op), source)
            # A call that is invalid, or that no kernel computes, only leaves the graph as it was.
            with suppress(*UNTRACEABLE):
                draft.extend(self._palettes[op.name])
            if len(draft.calls) == length:
                break
        return draft.finish() if draft.calls else None


class _AnchoredPalette(Palette):
    """Draws calls around one given operand."""

    anchor: tuple[str, Tensor]

    def draw(self, name: str, values: Values, rank: int | None = None) -> Any:
        row, tensor = self.anchor
        kind, source = self.oracle.kinds[name], self.random
        if name == row:
            return [tensor] * source.choice((2, 3)) if kind.name == "sequence" else tensor
        value = super().draw(name, {row: tensor} | values, rank)
        if name in self.op.inputs or not (kind.name == "sequence" and kind.holds_integers):
            return value
        # The usual palette's numbers suit far larger operands. These may be starts, sizes or strides.
        starts = [source.randint(0, size // 2) for size in tensor.shape]
        sizes = [source.randint(1, (size + 1) // 2) for size in tensor.shape]
        return source.choice((value, value, starts, sizes, [source.choice((1, 1, 2)) for _ in value]))

    def mended(self, values: Values, suspects: Collection[str]) -> Values | None:
        loose = [name for name in suspects if name != self.anchor[0] and not self.oracle.is_derived(name)]
        if not loose or self.random.random() < 0.3:
            return None
        name = self.random.choice(loose)
        return values | {name: self.draw(name, values)}

    def can_afford(self, values: Values) -> bool:
        return all(tensor.size <= _MOST_ELEMENTS for _, _, tensor in operands_of(values))

    def call_on(self, tensor: Tensor, source: random.Random) -> Call | None:
        """Return a valid call that takes an operand of this descriptor, with some of its options."""
        oracle, self.random = self.oracle, source
        required = {name: self.op.inputs[name].required_types for name in oracle.free_types}
        rows = [
            name
            for name, row in self.op.inputs.items()
            if name in self.op.definition.arguments
            and tensor.data_type in row.required_types
            and len(tensor.shape) in row.required_ranks
        ]
        if not rows:
            return None
        row = rows[0] if source.random() < 0.7 else source.choice(rows)
        typing = {name: source.choice(types) for name, types in required.items()}
        typing[self.op.inputs[row].same_type_as or row] = tensor.data_type
        self.anchor = row, Tensor(oracle.free_types[self.op.inputs[row].same_type_as or row][0], tensor.shape)
        given = [name for name in oracle.kinds if name not in oracle.options or source.random() < 0.5]
        chosen = {name: source.choice(choices) for name in given if (choices := choices_of(oracle, name))}
        wanted = [name for name in given if name in oracle.options and name not in chosen]
        values = Drafter(self).draft(len(tensor.shape), chosen | {row: self.draw(row, {})}, wanted)
        return oracle.call(oracle.retyped(values, typing)) if values and self.can_afford(values) else None


class _Draft:
    """Each call is computed as it is added, so that the graph keeps to moderate values."""

    def __init__(self, model: Model, source: random.Random) -> None:
        self._random, self._builder = source, Builder(model)
        self._numbers = np.random.default_rng(source.getrandbits(64))
        self._operands: dict[str, Operand] = {}
        self._inputs: dict[str, Tensor] = {}
        self.calls: list[Call] = []
        self._results: list[str] = []

    def extend(self, palette: _AnchoredPalette) -> None:
        source = self._random
        if not self.calls:
            first = next(iter(palette.op.inputs.values()))
            rank = source.choice(
                [rank for rank in _RANKS if rank in first.required_ranks] or [first.ranks.min]
            )
            data_type = source.choice([first.required_types[0], source.choice(first.required_types)])
            start = Tensor(data_type, tuple(source.choice(_SIZES) for _ in range(rank)))
            self._results = [self._add_input(start, self._values_for(start))]
        anchor = self._results[-1] if source.random() < 0.75 else source.choice(self._results)
        call = palette.call_on(self._operands[anchor].descriptor, self._random)
        if call is None:
            return
        unused = [anchor]
        call = call.mapped(lambda row, tensor: Reference(self._operand_for(palette.op, row, tensor, unused)))
        operands = call.mapped(lambda _, reference: self._operands[reference.name]).positional
        bound = self._builder.bind(palette.op, operands)
        if unused or any(np.prod(shape or ()) > _MOST_ELEMENTS for shape in bound.declared.shapes):
            return
        if is_fair(self._builder, bound):
            results = as_list(self._builder.apply(bound))
            names = [f"y{len(self._operands) + index}" for index in range(len(results))]
            self._operands |= zip(names, results, strict=True)
            self._results += names
            self.calls.append(replace(call, outputs=tuple(names)))

    def finish(self) -> Graph:
        """Every result that no call takes is an output, and so are a few that one does."""
        taken = {reference.name for call in self.calls for reference in call.references}
        outputs = [name for name in self._results[1:] if name not in taken or self._random.random() < 0.15]
        expected = {name: self._operands[name].descriptor for name in outputs}
        return trace(self._builder.model, Graph(self._inputs, tuple(self.calls), expected)).as_graph()

    def _operand_for(self, op: Op, row: str, tensor: Tensor, unused: list[str]) -> str:
        """Return the name of the anchor, of another operand that the graph has, or of a new one."""
        domain, values = op.parameters[row].domain, self._values_for(tensor)
        if row == "indices":
            # These two are within range along any axis.
            return self._add_input(tensor, -(values % 2))
        fitting = [
            name
            for name, operand in self._operands.items()
            if (operand.data_type, operand.shape) == (tensor.data_type, tensor.shape)
        ]
        if unused and unused[0] in fitting:
            return unused.pop()
        if fitting and self._random.random() < 0.5:
            return self._random.choice(fitting)
        return self._add_input(tensor, within(values, domain))

    def _values_for(self, tensor: Tensor) -> Array:
        """They are short to read, and the first sums of them are exact."""
        held = TYPES[tensor.data_type]
        numbers = self._numbers.integers(-12 if held.lowest else 0, 13, tensor.shape)
        return np.asarray(numbers / 4 if is_float(tensor.data_type) else numbers // 3).astype(held.dtype)

    def _add_input(self, tensor: Tensor, values: Array) -> str:
        name, array = f"x{len(self._operands)}", np.asarray(values)
        self._inputs[name] = Tensor.of(array, constant=self._random.random() < 0.5)
        self._operands[name] = self._builder.input(array, tensor.data_type)
        return name
