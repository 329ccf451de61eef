"""Makes up valid calls of an op from its types, ranks, shape expressions and checks."""

import itertools
import math
import random
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from opspec_check.numerics.conversion import narrow
from opspec_check.runtime.calls import BoundCall, convert_call
from opspec_check.runtime.errors import InvalidCall, TooLarge
from opspec_check.runtime.expressions import expressions_of
from opspec_check.runtime.operand import Operand
from opspec_check.verify.search.lab import Lab
from opspec_check.verify.search.subject import names_axes
from opspec_check.verify.search.values import within
from opspec_model.data_types import TYPES, Array, is_float
from opspec_model.errors import InputError
from opspec_model.graph import Call, Tensor
from opspec_model.idl_types import OPERAND, IdlType
from opspec_model.schema import Parameter
from opspec_model.yaml_cases import own_cases, read_call

type Typing = dict[str, str]

MAX_DRAFT_ELEMENTS = 2**19
_REPAIRS = 40
_USUAL_RANKS = (1, 2, 2, 3, 3, 4, 4, 5)
_NUMBERS = (-2.5, 100, 0, 0.001, 1, 3, -1, 0.3, -1000, 30000)


def hollow(shape: Sequence[int], data_type: str) -> Array:
    """An operand that has no values yet."""
    return np.ndarray(shape, TYPES[data_type].dtype, bytes(8), strides=(0,) * len(shape))


class Drafter:
    def __init__(self, lab: Lab, seed: str) -> None:
        self.lab, self.op, self.parameters = lab, lab.op, lab.subject.parameters
        self.random = random.Random(seed)
        self.titles: dict[Call, str] = {}
        """Of the calls that the definition itself holds."""
        valued = [case for case in own_cases(self.op) if case.graph.needs_values]
        self.cases = list(filter(None, (self._written(case.graph.call, case.name) for case in valued)))
        self.culprits = [self.op.names_in([check.require]) for check in self.op.definition.checks]
        roots = {name: row.types for name, row in self.op.inputs.items() if not row.same_type_as}
        self.typings = [dict(zip(roots, types, strict=True)) for types in itertools.product(*roots.values())]
        """Each allowed choice of types, for the operands that do not follow another."""

    def type_of(self, name: str, typing: Typing) -> str:
        follows = self.op.inputs[name].same_type_as
        return self.type_of(follows, typing) if follows else typing[name]

    def draft(
        self,
        typing: Typing,
        options: Iterable[str] = (),
        pinned: dict[str, Any] | None = None,
        rank: int | None = None,
        sizes: Sequence[int] = (2, 3, 4),
    ) -> Call | None:
        """A valid call with these options and hollow operands, if drawing and redrawing finds one."""
        pinned = pinned or {}
        wanted = {*self.op.definition.arguments, *options, *pinned}
        names = sorted((n for n in self.parameters if n in wanted), key=lambda n: n not in self.op.inputs)

        def draw(name: str, values: dict[str, Any]) -> Any:
            if name in self.op.inputs:
                return self._operand(name, values, self.type_of(name, typing), rank, sizes)
            return (
                pinned[name] if name in pinned else self._plain(name, self.parameters[name].idl_type, values)
            )

        values: dict[str, Any] = {}
        for name in names:
            values[name] = draw(name, values)
        outcome = self._settle(self._call(values))
        values = {name: values[name] for name in self.parameters if name in values}
        for _ in range(_REPAIRS):
            if isinstance(outcome, Call):
                break
            suspects = self.culprits[outcome] if 0 <= outcome < len(self.culprits) else names
            free = [n for n in names if n in suspects and n not in pinned and not self.is_derived(n)] or names
            name = self.random.choice(free + free[1:])
            changed = values | {name: draw(name, values)}
            attempt = self._settle(self._call(changed))
            if isinstance(attempt, Call) or attempt >= outcome or self.random.random() < 0.2:
                values, outcome = changed, attempt
        return outcome if isinstance(outcome, Call) else None

    def fit(self, trial: Call, keep: int = 0) -> Call | None:
        """The trial with each operand brought to the shape that it must have, if that makes it valid.

        Of an axis that has to shrink, the index `keep` stays.
        """
        outcome = self._settle(trial, keep)
        return outcome if isinstance(outcome, Call) else None

    def is_fair(self, trial: Call) -> bool:
        """Whether WebNN says what the result is."""
        return all(self._is_fair(name, value, trial.data_type) for name, value in trial.values.items())

    def _is_fair(self, name: str, value: Any, data_type: str) -> bool:
        parameter = self.parameters[name]
        # Whether min and max hand on a NaN is open, so a NaN bound proves nothing about a function.
        if isinstance(value, float) and math.isnan(value):
            return False
        # WebNN's steps cast such a number to the input's type, so another spec may count on its fitting.
        is_cast = parameter.idl_type.name in ("double", "float") and not _is_tiny(parameter)
        format = TYPES[data_type] if self.lab.subject.is_foreign and is_cast and value else None
        if format and format.is_float and not format.smallest_normal <= abs(value) <= format.largest:
            return False
        if not parameter.domain:
            return True
        items = value if isinstance(value, list) else [value]
        arrays = (item.array if isinstance(item, Tensor) else np.asarray(item) for item in items)
        return all((within(array, parameter.domain) == array).all() for array in arrays)

    def is_derived(self, name: str) -> bool:
        return name in self.op.inputs and self.op.inputs[name].shape is not None

    def choices(self, name: str, data_type: str) -> list[Any]:
        """Every value worth trying, for a parameter that has a short list of them."""
        parameter = self.parameters[name]
        return self._choices(parameter.idl_type.name, name, parameter, data_type)

    def _choices(self, kind: str, name: str, parameter: Parameter, data_type: str) -> list[Any]:
        accumulation = self.lab.model.accumulation
        if accumulation and name == accumulation.option:
            return list(accumulation.types) if is_float(data_type) else []
        if kind == "boolean":
            return [True, False]
        if kind not in ("double", "float", "MLNumber"):
            return list(self.lab.model.enums.get(kind, ()))
        numbers: list[float] = list(_NUMBERS)
        if _is_tiny(parameter):
            numbers.insert(1, 1e-12)
        if kind == "MLNumber":
            numbers += [math.inf, -math.inf, 1e30, *([2**62 + 1] if data_type.endswith("int64") else [])]
        return [number for number in numbers if self._is_fair(name, number, data_type)]

    def _settle(self, trial: Call, keep: int = 0) -> Call | int:
        """The fitted trial, or else how many checks it passed."""
        try:
            call = self._unchecked(trial)
            for position, (name, tensor) in enumerate(trial.tensors):
                shape = self._shape(call, name) if self.is_derived(name) else None
                if shape is not None and shape != list(tensor.shape):
                    trial = trial.with_array(position, _resized(tensor.array, shape, keep))
                    call = self._unchecked(trial)
            self.lab.work += 2
            failed = expressions_of(self.op).validate(call.scope, frozenset(n for n, _ in call.operands))
        except (InvalidCall, InputError, TooLarge):
            return -1
        if isinstance(failed, int):
            return failed
        return trial if trial.size <= MAX_DRAFT_ELEMENTS and self.lab.allows(trial) else len(self.culprits)

    def _shape(self, call: BoundCall, name: str) -> list[int] | None:
        self.lab.work += 1
        try:
            shape = call.evaluate(self.op.inputs[name].shape or "")
        except InputError:
            return None
        is_sound = isinstance(shape, list) and all(type(size) is int and size > 0 for size in shape)
        return shape if is_sound and math.prod(shape) <= MAX_DRAFT_ELEMENTS else None

    def _unchecked(self, trial: Call) -> BoundCall:
        values = trial.mapped(lambda _, tensor: Operand(tensor.array, tensor.data_type, None)).positional
        return convert_call(self.op, values, self.lab.model.enums)

    def _call(self, values: dict[str, Any]) -> Call:
        return self.op.call({name: values[name] for name in self.parameters if name in values})

    def caveat_examples(self) -> Iterable[Call]:
        for index, caveat in enumerate(self.op.definition.caveats):
            if caveat.example and not self.lab.subject.is_foreign:
                node = self.op.node.child("caveats", index, "example")
                if trial := self._written(read_call(self.op, "float32", node), "a caveat's example"):
                    yield trial

    def _written(self, call: Call, title: str) -> Call | None:
        rounded = call.with_arrays(narrow(tensor.array, tensor.data_type) for _, tensor in call.tensors)
        trial = self._call(rounded.values)
        if len(trial.values) < len(call.values) or not self.is_fair(trial):
            return None
        self.titles[trial] = title
        return trial

    def _operand(
        self, name: str, values: dict[str, Any], data_type: str, rank: int | None, sizes: Sequence[int]
    ) -> Any:
        choice, ranks = self.random.choice, self.op.inputs[name].ranks
        earlier = itertools.takewhile(lambda tensor: tensor[0] != name, self._call(values).tensors)
        others = [tensor.shape for _, tensor in earlier]
        if rank is None or rank not in ranks or others:
            rank = choice([r for r in (*_USUAL_RANKS, *[0] * bool(others)) if r in ranks] or [ranks.min])
        shape = [choice([*sizes, *itertools.chain(*others * 2)]) for _ in range(rank)]
        if others and self.random.random() < 0.8:
            peer = choice(others)
            related = choice(
                [
                    list(peer),
                    [choice([d for d in range(1, 9) if size % d == 0]) for size in peer],
                    [choice((size, size, 1)) for size in peer],
                    [choice((size, size, 1)) for size in peer[self.random.randint(0, len(peer)) :]],
                    [choice(sizes) if size == 1 else size for size in (1, *peer)],
                ]
            )
            shape = related if len(related) in ranks else shape
        tensor = Tensor.of(hollow(shape, data_type))
        return [tensor] * choice((1, 2, 3)) if self.parameters[name].idl_type.name == "sequence" else tensor

    def _plain(self, name: str, kind: IdlType, values: dict[str, Any]) -> Any:
        choice, chance = self.random.choice, self.random.random
        trial = self._call(values)
        shape = trial.arrays[0].shape
        seen = [case.values[name] for case in self.cases if name in case.values]
        if kind.name == "union":
            return self._plain(name, choice([part for part in kind.parts if part.name != OPERAND]), values)
        if listed := self._choices(kind.name, name, self.parameters[name], trial.data_type):
            return choice(listed)
        # Values that are likely out of range are tried only where the definition can refuse them.
        is_checked = any(name in words for words in self.culprits)
        if kind.name != "sequence":
            if names_axes(name):
                return self.random.randrange(max(1, len(shape) + (is_checked and chance() < 0.3)))
            return choice([1, 2, 3, *[0, *shape, *shape] * is_checked, *[-1, -2] * (kind.name == "long")])
        if names_axes(name):
            extra = choice((0, 0, 1, 2)) * is_checked
            count = choice((1, 2, 2, self.random.randint(0, len(shape))))
            return self.random.sample(range(len(shape) + extra), min(count, len(shape) + extra))
        lists = [value for value in seen if isinstance(value, list)]
        rank, spatial = len(shape), max(1, len(shape) - 2)
        lengths = [len(value) for value in lists]
        if not lengths or (is_checked and chance() < 0.3):
            lengths = [1, 2, 3, rank, spatial, 2 * spatial]
        if is_checked and kind.parts[0].name.endswith("long") and shape and chance() < 0.4:
            size = choice(shape)
            cuts = [0, *sorted(self.random.sample(range(1, size), min(size - 1, choice((1, 2))))), size]
            parts = [end - start for start, end in itertools.pairwise(cuts)]
            return choice(
                [parts, parts, self.random.sample(range(rank), rank), self.random.sample(shape, rank)]
            )
        if lists and chance() < 0.25:
            return choice(lists)
        if kind.parts[0].name.endswith("long"):
            pool = choice([(1, 2), (1, 1, 2, 3), *[(0, 1, 2)] * is_checked])
            return [choice(pool) for _ in range(choice(lengths))]
        return [self._plain(name, kind.parts[0], values) for _ in range(choice(lengths))]


def _is_tiny(parameter: Parameter) -> bool:
    """Whether it is an epsilon, which models set far lower still."""
    default = getattr(parameter, "default", None)
    return isinstance(default, float) and 0 < default < 1e-3


def _resized(array: Array, shape: list[int], keep: int) -> Array:
    if not any(array.strides):
        return np.broadcast_to(array.flat[0], shape)
    if array.ndim != len(shape) or any(np.greater(shape, array.shape)):
        return np.resize(array, shape)
    # Every nth element, so that blocks which lie side by side, such as gates, each keep some.
    steps = [old // new for new, old in zip(shape, array.shape, strict=True)]
    return array[tuple(slice(keep % step, step * new, step) for step, new in zip(steps, shape, strict=True))]
