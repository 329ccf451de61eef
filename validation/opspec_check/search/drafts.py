"""Makes up valid calls of an op from its types, ranks, shape expressions and checks."""

import itertools
import math
import random
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from opspec_check.numerics.conversion import narrow
from opspec_check.runtime.calls import BoundCall, convert_call
from opspec_check.runtime.errors import TooLarge
from opspec_check.runtime.expressions import expressions_of
from opspec_check.search.draws import Draws, hollow
from opspec_check.search.lab import Lab
from opspec_model.definitions.yaml_cases import own_cases, read_call
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array, is_float
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand

type Typing = dict[str, str]

MAX_DRAFT_ELEMENTS = 2**19
_REPAIRS = 40
_ROOM = 10
_MOST_GROWN = 1_500


class Drafter:
    def __init__(self, lab: Lab, seed: str) -> None:
        self.lab, self.op, self.parameters = lab, lab.op, lab.subject.parameters
        self.random = random.Random(seed)
        self.draws = Draws(lab, self.random)
        self._converted: tuple[Call, BoundCall] | None = None
        self.titles: dict[Call, str] = {}
        written = (case for case in own_cases(self.op) if case.graph.needs_values)
        self.cases = list(filter(None, (self._written(case.graph.call, case.name) for case in written)))
        for name, value in (item for case in self.cases for item in case.values.items()):
            if isinstance(value, list):
                self.draws.seen.setdefault(name, []).append(value)
        self.culprits = [self.op.names_in([check.require]) for check in self.op.definition.checks]
        sizes = self.op.definition.sizes
        self.implied_lists = [
            name
            for name in self.draws.size_lists
            if name in sizes and self.op.names_in([sizes[name]]) & {*self.op.inputs}
        ]
        """Options such as `outputSizes`, which the definition works out from the input if left out."""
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
        """Return a valid call with these options and hollow operands, if drawing and redrawing finds one."""
        pinned = pinned or {}
        wanted = {*self.op.definition.arguments, *options, *pinned}
        if (accumulation := self.lab.model.accumulation) and not any(map(is_float, typing.values())):
            wanted.discard(accumulation.option)
        names = sorted((n for n in self.parameters if n in wanted), key=lambda n: n not in self.op.inputs)

        def draw(name: str, values: dict[str, Any]) -> Any:
            if name in pinned:
                return pinned[name]
            if name in self.op.inputs:
                return self.draws.operand(name, self._call(values), self.type_of(name, typing), rank, sizes)
            return self.draws.plain(name, self._call(values))

        values: dict[str, Any] = {}
        for name in names:
            values[name] = draw(name, values)
        outcome = self._settle(self._call(values))
        loose = [
            n for n in names if n not in pinned and (n in self.draws.shapes_itself or not self.is_derived(n))
        ]
        may_grow = bool(self.draws.size_lists)
        for _ in range(min(_REPAIRS, 12 * len(loose))):
            if isinstance(outcome, Call):
                break
            suspects = self.culprits[outcome] if 0 <= outcome < len(self.culprits) else names
            if (
                may_grow
                and names[0] in suspects
                and any(listed in suspects for listed in self.draws.size_lists)
            ):
                may_grow = False
                if grown := self._with_room(values, names[0]):
                    return grown
            free = [name for name in loose if name in suspects] or loose
            # An operand fits the rest more often than a new layout or mode does.
            name = self.random.choice(
                free + free[1:] + [loose_name for loose_name in free if loose_name in self.op.inputs] * 2
            )
            changed = self._implied(values, free) or values | {name: draw(name, values)}
            attempt = self._settle(self._call(changed))
            if isinstance(attempt, Call) or attempt >= outcome or self.random.random() < 0.2:
                values, outcome = changed, attempt
        return outcome if isinstance(outcome, Call) else None

    def _with_room(self, values: dict[str, Any], name: str) -> Call | None:
        """Lengthen an input until its window fits. To redraw instead would favour the small windows."""
        if not isinstance(tensor := values[name], Tensor):
            return None

        def fitted(shape: list[int]) -> Call | None:
            return self.fit(self._call(values | {name: Tensor.of(hollow(shape, tensor.data_type))}))

        # The channels must stay as they are, and most layouts have them second or last.
        found, rank = None, len(tensor.shape)
        for kept in (1, rank - 1):
            shape = [size if axis == kept else max(size, _ROOM) for axis, size in enumerate(tensor.shape)]
            if found := fitted(shape):
                break
        for axis, size in enumerate(tensor.shape if found else ()):
            if size < shape[axis] and (smaller := fitted([*shape[:axis], size, *shape[axis + 1 :]])):
                found, shape[axis] = smaller, size
        return found if found and math.prod(shape) <= _MOST_GROWN else None

    def _implied(self, values: dict[str, Any], names: list[str]) -> dict[str, Any] | None:
        """Now and then, put an implied list at or beside the value that it would have if left out."""
        sizes = self.op.definition.sizes
        lists = [name for name in names if name in self.implied_lists]
        if not lists or self.random.random() < 0.4:
            return None
        name = lists[-1]
        try:
            implied = self._unchecked(self._call(values).without(name)).evaluate(sizes[name])
        except (InvalidCall, InputError):
            return None
        if not (isinstance(implied, list) and all(type(size) is int and size > 0 for size in implied)):
            return None
        step = self.random.choice((0, 0, 1, 1, -1))
        return values | {name: [max(1, size + step * (self.random.random() < 0.8)) for size in implied]}

    def fit(self, trial: Call, keep: int = 0) -> Call | None:
        """Return the trial with each operand brought to the shape that it must have, if that makes it valid.

        Of an axis that has to shrink, the index `keep` stays.
        """
        outcome = self._settle(trial, keep)
        return outcome if isinstance(outcome, Call) else None

    def is_fair(self, trial: Call) -> bool:
        """Whether WebNN says what the result is."""
        return all(self.draws.is_fair(name, value, trial.data_type) for name, value in trial.values.items())

    def is_derived(self, name: str) -> bool:
        return name in self.op.inputs and self.op.inputs[name].shape is not None

    def caveat_examples(self) -> Iterable[Call]:
        for index, caveat in enumerate(self.op.definition.caveats):
            if caveat.example and not self.lab.subject.is_foreign:
                node = self.op.node.child("caveats", index, "example")
                if trial := self._written(read_call(self.op, "float32", node), "a caveat's example"):
                    yield trial

    def _settle(self, trial: Call, keep: int = 0) -> Call | int:
        """Return the fitted trial, or else how many checks it passed."""
        try:
            call = self._unchecked(trial)
            for name in dict.fromkeys(name for name, _ in trial.tensors if self.is_derived(name)):
                if (shape := self._shape(call, name)) is not None:
                    trial = _with_shape(trial, name, shape, keep)
                    # Most shapes depend on no operand that has just changed, but some do.
                    call = self._unchecked(trial) if name in self._shaping else call
            self.lab.work += 2
            failed = expressions_of(self.op).validate(
                self._unchecked(trial).scope, frozenset(name for name, _ in trial.tensors)
            )
        except (InvalidCall, InputError, TooLarge):
            return -1
        if isinstance(failed, int):
            return failed
        return trial if trial.size <= MAX_DRAFT_ELEMENTS and self.lab.allows(trial) else len(self.culprits)

    @cached_property
    def _shaping(self) -> set[str]:
        return self.op.names_in(row.shape for row in self.op.inputs.values() if row.shape)

    def _shape(self, call: BoundCall, name: str) -> list[int] | None:
        self.lab.work += 0.5
        try:
            shape = call.evaluate(self.op.inputs[name].shape or "")
        except InputError:
            return None
        is_sound = isinstance(shape, list) and all(type(size) is int and size > 0 for size in shape)
        return shape if is_sound and math.prod(shape) <= MAX_DRAFT_ELEMENTS else None

    def _unchecked(self, trial: Call) -> BoundCall:
        if self._converted is None or self._converted[0] is not trial:
            values = trial.mapped(lambda _, tensor: Operand(tensor.array, tensor.data_type, None)).positional
            self._converted = trial, convert_call(self.op, values, self.lab.model.enums)
        return self._converted[1]

    def _call(self, values: dict[str, Any]) -> Call:
        return self.op.call({name: values[name] for name in self.parameters if name in values})

    def _written(self, call: Call, title: str) -> Call | None:
        if any(tensor.data is None for _, tensor in call.tensors):
            return None
        rounded = call.with_arrays(narrow(tensor.array, tensor.data_type) for _, tensor in call.tensors)
        trial = self._call(rounded.values)
        if len(trial.values) < len(call.values) or not self.is_fair(trial):
            return None
        self.titles[trial] = title
        return trial


def _with_shape(trial: Call, name: str, shape: list[int], keep: int) -> Call:
    value = trial.values[name]
    tensors = value if isinstance(value, list) else [value]
    if all(list(tensor.shape) == shape for tensor in tensors):
        return trial
    fitted = [Tensor.of(_resized(tensor.array, shape, keep)) for tensor in tensors]
    return trial.with_values({name: fitted if isinstance(value, list) else fitted[0]})


def _resized(array: Array, shape: list[int], keep: int) -> Array:
    if not any(array.strides):
        return np.broadcast_to(array.flat[0], shape)
    if array.ndim != len(shape) or any(np.greater(shape, array.shape)):
        return np.resize(array, shape)
    # Every nth element, so that blocks which lie side by side, such as gates, each keep some.
    steps = [old // new for new, old in zip(shape, array.shape, strict=True)]
    return np.asarray(
        array[tuple(slice(keep % step, step * new, step) for step, new in zip(steps, shape, strict=True))]
    )
