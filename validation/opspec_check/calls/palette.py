"""Draws a value for one parameter. The drafter draws again for those that do not suit the others."""

import itertools
import random
from collections.abc import Collection, Sequence
from typing import Any

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.slots import Values, operands_of
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.values.graph import Tensor
from opspec_model.values.idl_types import OPERAND, IdlType

_FIRST_SIZES = (6, 10, 12, 14, 15, 18, 21, 22, 26, 33)
_OTHER_SIZES = (2, 3, 4, 5, 7, 8, 9)
SMALL = (2, 3, 4, 5, 1)
_FRACTIONS = (0.5, 1.5, 2.25, 3.0, 0.75)


def written_calls(oracle: Oracle) -> list[Values]:
    """Return the calls of the op's own cases, valid or not, without their data.

    Pins are left out. Stored baselines have digests of the generated calls, which grow from these.
    """
    cases = zip(own_cases(oracle.op), oracle.op.definition.cases, strict=True)
    calls = (oracle.call(case.graph.call.values).values for case, written in cases if not written.pin)
    return [values for values in calls if values.keys() <= oracle.kinds.keys()]


def choices_of(oracle: Oracle, name: str) -> list[Any]:
    """Return all the values of an enum or a boolean; for any other parameter, none."""
    kind = oracle.kinds[name].name
    return [True, False] if kind == "boolean" else list(oracle.enums.get(kind, ()))


class Palette:
    """Its sizes are uneven, so that no two axes can be mistaken for each other, and too large to compute."""

    def __init__(self, oracle: Oracle, source: random.Random) -> None:
        self.oracle, self.op, self.random = oracle, oracle.op, source
        self.written = written_calls(oracle)

    def can_afford(self, values: Values) -> bool:
        return True

    def mended(self, values: Values, suspects: Collection[str]) -> Values | None:
        """Return a better guess than a random change, where a rule on these parameters has failed."""
        return None

    def draw(self, name: str, values: Values, rank: int | None = None) -> Any:
        kind = self.oracle.kinds[name]
        if name not in self.op.inputs:
            return self._plain(name, kind, values)
        operand = self._operand(name, values, rank)
        if kind.name != "sequence":
            return operand
        return [operand] * self.random.choice((2, 3))

    def _operand(self, name: str, values: Values, rank: int | None) -> Tensor:
        choice, ranks = self.random.choice, self.op.inputs[name].ranks
        usual = {root: types[0] for root, types in self.oracle.free_types.items()}
        data_type = next((x.data_type for n, _, x in operands_of(values) if n == name), None)
        peers = [x.shape for n, _, x in operands_of(values) if n != name]
        if rank is None or peers or rank not in ranks:
            rank = choice([usual for usual in (1, 2, 2, 3, 3, 4) if usual in ranks] or [ranks.min])
        is_first = name == next(iter(self.op.inputs))
        shape = self._uneven(_FIRST_SIZES if is_first and rank < 6 else _OTHER_SIZES, rank)
        if peers and not is_first and self.random.random() < 0.7:
            related = choice(self._related(list(choice(peers))))
            shape = related if len(related) in ranks else shape
        return Tensor(data_type or self.oracle.type_of(name, usual), tuple(shape))

    def _uneven(self, pool: Sequence[int], count: int) -> list[int]:
        return (self.random.sample(pool, min(count, len(pool))) + [1] * count)[:count]

    def _related(self, shape: list[int]) -> list[list[int]]:
        choice, cut = self.random.choice, self.random.randint(0, len(shape))
        return [
            shape,
            [choice([d for d in range(1, 8) if size % d == 0]) for size in shape],
            [choice((size, size, 1)) for size in shape],
            [choice((size, size, 1)) for size in shape[cut:]],
            [choice(_OTHER_SIZES) if size == 1 else size for size in (1, *shape)],
            [choice(SMALL) if axis == cut else size for axis, size in enumerate(shape)],
            [*shape[:-2], *shape[-1:], choice(_OTHER_SIZES)],
        ]

    def _plain(self, name: str, kind: IdlType, values: Values) -> Any:
        choice = self.random.choice
        shape = next((list(x.shape) for _, _, x in operands_of(values)), [])
        if kind.name == "union":
            return self._plain(name, choice([part for part in kind.parts if part.name != OPERAND]), values)
        if kind.name == "boolean" or kind.name in self.oracle.enums:
            return choice(self.oracle.enums.get(kind.name, (True, False)))
        if kind.is_string:
            return name
        if kind.is_integer:
            return choice([2, 2, 3, 3, 5, *range(len(shape)), *shape[:1]])
        if kind.name != "sequence":
            return choice(_FRACTIONS)
        seen = [values[name] for values in self.written if name in values and self.oracle.allows(values)]
        lengths = [len(value) for value in seen if isinstance(value, list)]
        if len(set(lengths)) != 1 or self.random.random() < 0.35:
            lengths = [len(shape)] * 3 + [1, 2, 2, 3, 4, 2 * max(1, len(shape) - 2)]
        length = choice(lengths)
        if not kind.parts[0].is_integer:
            return [self._plain(name, kind.parts[0], values) for _ in range(length)]
        if self.random.random() < 0.5:
            return self._uneven((*SMALL[:4], 1), length)
        return choice(self._lists(shape, length))

    def _lists(self, shape: list[int], length: int) -> list[list[int]]:
        """Return lists that might name axes, share out a size, or reshape the input."""
        size, rank = self.random.choice(shape or [1]), len(shape)
        cuts = [0, *sorted(self.random.sample(range(1, min(size, 99)), min(size - 1, 2))), size]
        return [
            self.random.sample(range(rank), min(rank, length)),
            self.random.sample(range(rank), rank),
            *[[end - start for start, end in itertools.pairwise(cuts)]] * 2,
            [*shape[2:], shape[0] * shape[1]] if rank > 1 else [1, *shape],
            [self.random.choice(_OTHER_SIZES), *shape],
        ]
