"""Draws values for calls that are small enough to compute, and that a snippet is likely to get wrong."""

import itertools
import math
import random
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.palette import Palette
from opspec_check.calls.slots import Values, operands_of, resized, without
from opspec_check.search.lab import Lab
from opspec_check.search.values import within
from opspec_model.definitions.schema import Parameter
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.idl_types import OPERAND, IdlType

_USUAL_RANKS = (1, 2, 2, 3, 3, 4, 4, 5)
_NUMBERS = (-2.5, 100, 0, 0.001, 1, 3, -1, 0.3, -1000, 30000)
_SMALL_OPERAND = 160
_HINTED = 0.5
_NUDGED = 0.15
"""This share of repairs changes one number, and the others draw a whole value again."""
_ROOM = 10
_MOST_GROWN = 1_500
MAX_DRAFT_ELEMENTS = 2**19

type Typing = dict[str, str]


def hollow(shape: Sequence[int], data_type: str) -> Array:
    """Return an operand that has no values yet."""
    return np.ndarray(shape, TYPES[data_type].dtype, bytes(8), strides=(0,) * len(shape))


def is_tiny(parameter: Parameter) -> bool:
    """Whether it is an epsilon, which models set far lower still."""
    default = getattr(parameter, "default", None)
    return isinstance(default, float) and 0 < default < 1e-3


class SmallPalette(Palette):
    def __init__(self, lab: Lab, source: random.Random) -> None:
        super().__init__(Oracle(lab.model, lab.op, lab.subject.parameters), source)
        self.lab, self.parameters = lab, lab.subject.parameters
        self.typing: Typing = {}
        self.rank: int | None = None
        self.sizes: Sequence[int] = ()
        """These three say what the call that is being drafted should be like."""
        self.checked = self.op.names_in(check.require for check in self.op.definition.checks)
        self.shapes_itself = {
            name
            for name, row in self.op.inputs.items()
            if row.shape and name in self.op.names_in([row.shape])
        }
        """Operands such as a filter, whose shape follows from the others only in part."""
        self.axes = lab.subject.axes
        lists = (name for name in self.op.options if name in self.parameters and name not in self.axes)
        kinds = {name: self.parameters[name].idl_type for name in lists}
        self.size_lists = [name for name, kind in kinds.items() if kind.parts and kind.parts[0].is_integer]
        """Options such as strides, which act only together, and only on an input with room for them."""
        self.seen: dict[str, list[list[Any]]] = {}
        """The lists that the op's cases give each parameter."""
        self.hint: float | None = None
        """A number to work into sizes and values, because the snippet compares something with it."""
        stated = self.op.definition.sizes
        self.implied_lists = [
            name
            for name in self.size_lists
            if name in stated and self.op.names_in([stated[name]]) & {*self.op.inputs}
        ]
        """Options such as `outputSizes`, which the definition works out from the input if left out."""
        self._may_grow = False

    def aim_at(self, typing: Typing, rank: int | None, sizes: Sequence[int]) -> None:
        self.typing, self.rank, self.sizes, self._may_grow = typing, rank, sizes, bool(self.size_lists)

    def draw(self, name: str, values: Values, rank: int | None = None) -> Any:
        call = self.op.call({other: values[other] for other in self.parameters if other in values})
        if name in self.op.inputs:
            return self.operand(name, call, self.oracle.type_of(name, self.typing), self.rank, self.sizes)
        return self.plain(name, call)

    def can_afford(self, values: Values) -> bool:
        limit = MAX_DRAFT_ELEMENTS if self.hint else _MOST_GROWN
        return all(operand.size <= limit for _, _, operand in operands_of(values))

    def mended(self, values: Values, suspects: Collection[str]) -> Values | None:
        first = next(iter(self.op.inputs))
        if self._may_grow and first in suspects and any(name in self.size_lists for name in values):
            self._may_grow = False
            if grown := self._with_room(values, first):
                return grown
        if (
            implied := [name for name in suspects if name in self.implied_lists]
        ) and self.random.random() < 0.6:
            return self._near_implied(values, implied[-1])
        loose = [
            name
            for name in suspects
            if name in self.shapes_itself or name not in self.op.inputs or not self.op.inputs[name].shape
        ]
        if not loose or self.random.random() < _NUDGED:
            return None
        # An operand fits the rest more often than a new layout or mode does.
        name = self.random.choice(loose + loose[1:] + [name for name in loose if name in self.op.inputs] * 2)
        return values | {name: self.draw(name, values)}

    def _with_room(self, values: Values, name: str) -> Values | None:
        """Lengthen an input until its window fits. To draw again instead would favour the small windows."""
        if not isinstance(tensor := values[name], Tensor):
            return None

        def fitted(shape: list[int]) -> Values | None:
            grown = self.oracle.fit(values | {name: resized(tensor, shape)})
            return grown if self.oracle.allows(grown) else None

        # The channels must stay as they are, and most layouts have them second or last.
        found, rank = None, len(tensor.shape)
        for kept in (1, rank - 1):
            shape = [size if axis == kept else max(size, _ROOM) for axis, size in enumerate(tensor.shape)]
            if found := fitted(shape):
                break
        for axis, size in enumerate(tensor.shape if found else ()):
            if size < shape[axis] and (smaller := fitted([*shape[:axis], size, *shape[axis + 1 :]])):
                found, shape[axis] = smaller, size
        return found

    def implied(self, values: Values, name: str) -> list[int]:
        """Return the value that an implied list would have if it were left out, or else an empty list."""
        sizes = self.oracle.evaluate(self.op.definition.sizes[name], without(values, name))
        return sizes if isinstance(sizes, list) and all(type(n) is int and n > 0 for n in sizes) else []

    def _near_implied(self, values: Values, name: str) -> Values | None:
        if not (implied := self.implied(values, name)):
            return None
        step = self.random.choice((0, 0, 1, 1, -1))
        return values | {name: [max(1, size + step * (self.random.random() < 0.8)) for size in implied]}

    def is_fair(self, name: str, value: Any, data_type: str) -> bool:
        parameter = self.parameters[name]
        # Whether min and max hand on a NaN is open, so a NaN bound proves nothing about a function.
        if isinstance(value, float) and math.isnan(value):
            return False
        # WebNN's steps cast such a number to the input's type, so another spec may count on its fitting.
        is_cast = parameter.idl_type.name in ("double", "float") and not is_tiny(parameter)
        format = TYPES[data_type] if self.lab.subject.is_foreign and is_cast and value else None
        if format and format.is_float and not format.smallest_normal <= abs(value) <= format.largest:
            return False
        if not parameter.domain:
            return True
        items = value if isinstance(value, list) else [value]
        arrays = (item.array if isinstance(item, Tensor) else np.asarray(item) for item in items)
        return all((within(array, parameter.domain) == array).all() for array in arrays)

    def choices(self, name: str, data_type: str, kind: str | None = None) -> list[Any]:
        """Every value worth trying, for a parameter (or an item of one) that has a short list of them."""
        parameter, accumulation = self.parameters[name], self.lab.model.accumulation
        kind = kind or parameter.idl_type.name
        if accumulation and name == accumulation.option:
            return list(accumulation.types) if is_float(data_type) else []
        if kind == "boolean":
            return [True, False]
        if not IdlType(kind).is_real:
            return list(self.lab.model.enums.get(kind, ()))
        numbers: list[float] = list(_NUMBERS)
        if is_tiny(parameter):
            numbers.insert(1, 1e-12)
        if kind == "MLNumber":
            numbers += [math.inf, -math.inf, 1e30, *([2**62 + 1] if data_type.endswith("int64") else [])]
        return [number for number in numbers if self.is_fair(name, number, data_type)]

    def operand(self, name: str, trial: Call, data_type: str, rank: int | None, sizes: Sequence[int]) -> Any:
        choice, chance, ranks = self.random.choice, self.random.random, self.op.inputs[name].ranks
        others = [x.shape for _, x in itertools.takewhile(lambda tensor: tensor[0] != name, trial.tensors)]
        if rank is None or rank not in ranks or others:
            rank = choice([r for r in (*_USUAL_RANKS, *([0] if others else [])) if r in ranks] or [ranks.min])
        # A filter, say, has sizes of its own, unlike an operand that broadcasts.
        is_small = name in self.shapes_itself or (bool(self.size_lists) and ranks.min == ranks.max)
        if not others:
            shape = self._small_shape(rank, sizes)
        elif is_small and len(sizes) == 1:
            shape = [*sizes] * rank
        elif is_small and chance() < 0.8:
            shape = [min(choice((1, 2, 2, 3, 3, 3, 4)), max(sizes)) for _ in range(rank)]
        elif chance() < 0.8 and len(related := self._peer_shape(choice(others), sizes)) in ranks:
            shape = related
        else:
            shape = [choice([*sizes, *itertools.chain(*others * 2)]) for _ in range(rank)]
        if shape and (size := self._hinted_size(_HINTED / 4 if others else _HINTED)):
            shape = [min(other, 2) for other in shape] if size > _SMALL_OPERAND else shape
            shape[self.random.randrange(len(shape))] = size
        tensor = Tensor(data_type, tuple(shape))
        if self.parameters[name].idl_type.name != "sequence":
            return tensor
        return [tensor] * min(self._hinted_size() or choice((1, 2, 3)), _SMALL_OPERAND)

    def _small_shape(self, rank: int, sizes: Sequence[int]) -> list[int]:
        """Return sizes that differ as far as there are enough, so that two axes cannot be mixed up unseen."""
        if len(set(sizes)) == len(sizes) >= rank and self.random.random() < 0.7:
            shape = self.random.sample(sizes, rank)
        else:
            shape = [self.random.choice(sizes) for _ in range(rank)]
        while math.prod(shape) > _SMALL_OPERAND * (2 if len(sizes) == 1 else 1):
            # Leading axes are batches and channels, which need no room for a window.
            axis = min(self.random.randrange(rank), self.random.randrange(rank))
            if shape[axis] > 2 or self.random.random() < 0.2:
                shape[axis] -= shape[axis] // 2
        return shape

    def _peer_shape(self, peer: Sequence[int], sizes: Sequence[int]) -> list[int]:
        """Return the same shape, one of blocks, or one that broadcasts."""
        choice = self.random.choice
        match self.random.randrange(5):
            case 0:
                return list(peer)
            case 1:
                return [choice([d for d in range(1, 9) if size % d == 0]) for size in peer]
            case 2:
                return [choice((size, size, 1)) for size in peer]
            case 3:
                return [choice((size, size, 1)) for size in peer[self.random.randint(0, len(peer)) :]]
        return [choice(sizes) if size == 1 else size for size in (1, *peer)]

    def _hinted_size(self, chance: float = _HINTED) -> int | None:
        if self.hint is not None and 1 <= self.hint <= 2**17 and self.random.random() < chance:
            return int(self.hint)
        return None

    def plain(self, name: str, trial: Call, kind: IdlType | None = None) -> Any:
        choice, chance = self.random.choice, self.random.random
        kind, shape = kind or self.parameters[name].idl_type, trial.tensors[0][1].shape
        if kind.name == "union":
            # A list is far less often valid than a number, so it is drawn more often.
            parts = [
                part for part in kind.parts if part.name != OPERAND for _ in range(4 if part.parts else 1)
            ]
            return self.plain(name, trial, choice(parts))
        if kind.name == "sequence":
            return (
                self._axes(name, len(shape)) if name in self.axes else self._list(name, trial, kind.parts[0])
            )
        if self.hint is not None and chance() < _HINTED:
            if kind.is_real and self.is_fair(name, self.hint, trial.data_type):
                return self.hint
            if kind.name == "long" or (kind.name == "unsigned long" and name in self.checked):
                return int(self.hint)
        if listed := self.choices(name, trial.data_type, kind.name):
            return choice(listed)
        # Values that are likely out of range are tried only where the definition can refuse them.
        is_checked = name in self.checked
        if name in self.axes:
            return self.random.randrange(max(1, len(shape) + (is_checked and chance() < 0.3)))
        usual = [
            1,
            2,
            2,
            3,
            3,
            *([0, *shape] if is_checked else []),
            *([0, -1, -2] if kind.name == "long" else []),
        ]
        return self._hinted_size() or choice(usual)

    def _axes(self, name: str, rank: int) -> list[int]:
        choice = self.random.choice
        extra = choice((0, 0, 1, 2)) * (name in self.checked)
        count = choice((1, 2, 2, 3, self.random.randint(0, rank)))
        return self.random.sample(range(rank + extra), min(count, rank + extra))

    def _list(self, name: str, trial: Call, item: IdlType) -> list[Any]:
        choice, chance = self.random.choice, self.random.random
        shape, lists, is_checked = trial.tensors[0][1].shape, self.seen.get(name, []), name in self.checked
        rank, spatial = len(shape), max(1, len(shape) - 2)
        lengths = [len(value) for value in lists]
        # Only an op of one rank, as those with windows are, has lists of one length.
        has_one_length = len(set(lengths)) == 1 and rank + 1 not in next(iter(self.op.inputs.values())).ranks
        odd = (0.04 if has_one_length else 0.5) * is_checked
        if not lengths or chance() < odd:
            lengths = [1, 2, 3, rank, spatial, 2 * spatial]
        if not item.is_integer:
            return [self.plain(name, trial, item) for _ in range(choice(lengths))]
        if shape and chance() < odd:
            axes = [
                axis for other, axis in trial.values.items() if other in self.axes and axis in range(rank)
            ]
            size = shape[choice(axes or [0, *range(rank)])]
            cuts = [0, *sorted(self.random.sample(range(1, size), min(size - 1, choice((1, 2, 3, 4))))), size]
            parts = [end - start for start, end in itertools.pairwise(cuts)]
            return choice(
                [parts, parts, self.random.sample(range(rank), rank), self.random.sample(shape, rank)]
            )
        if lists and chance() < 0.1:
            return choice(lists)
        # A list that has a 0 in some case, as padding has, is likely to allow it.
        takes_zero = is_checked and chance() < (0.8 if any(0 in value for value in lists) else 0.1)
        pool = [*choice([(1, 2), (1, 2, 3), (1, 2, 3), (1, 2, 3, 4)]), *([0] if takes_zero else [])]
        return [self._hinted_size(_HINTED / 2) or choice(pool) for _ in range(choice(lengths))]
