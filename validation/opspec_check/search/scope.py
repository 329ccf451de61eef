"""The calls that one search may try: drafts with hollow operands, and the calls that the op's file has."""

import itertools
import random
from collections.abc import Iterable, Sequence
from typing import Any

from opspec_check.calls.drafts import Drafter
from opspec_check.calls.slots import Values, operands_of
from opspec_check.numerics.conversion import narrow
from opspec_check.search.lab import Lab
from opspec_check.search.palette import MAX_DRAFT_ELEMENTS, SmallPalette, Typing, hollow
from opspec_model.definitions.yaml_cases import own_cases, read_call
from opspec_model.values.data_types import is_float
from opspec_model.values.graph import Call, Tensor, size_fault

_REPAIRS = 40


class SearchScope:
    def __init__(self, lab: Lab, seed: str) -> None:
        self.lab, self.op, self.parameters = lab, lab.op, lab.subject.parameters
        self.random = random.Random(seed)
        self.palette = SmallPalette(lab, self.random)
        self.oracle, self._drafter = self.palette.oracle, Drafter(self.palette)
        self.titles: dict[Call, str] = {}
        written = (case for case in own_cases(self.op) if case.graph.needs_values)
        self.cases = list(filter(None, (self._written(case.graph.call, case.name) for case in written)))
        for name, value in (item for case in self.cases for item in case.values.items()):
            if isinstance(value, list):
                self.palette.seen.setdefault(name, []).append(value)
        free = self.oracle.free_types
        self.typings = [dict(zip(free, types, strict=True)) for types in itertools.product(*free.values())]
        """Each allowed choice of types, for the operands that do not follow another."""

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
        wanted -= {n for n in self.op.optional_arguments if n not in pinned and self.random.random() < 0.3}
        if (accumulation := self.lab.model.accumulation) and not any(map(is_float, typing.values())):
            wanted.discard(accumulation.option)
        names = sorted((n for n in self.parameters if n in wanted), key=lambda n: n not in self.op.inputs)

        self.palette.aim_at(typing, rank, sizes)
        values: Values = {}
        for name in names:
            values[name] = pinned[name] if name in pinned else self.palette.draw(name, values)
        asked, tries = self.oracle.questions, min(_REPAIRS, 12 * (len(names) - len(pinned)))
        repaired = self._drafter.repair(values, pinned.keys(), tries)
        self.lab.work += (self.oracle.questions - asked) / 2
        is_held = repaired and not any(size_fault(x.shape) for _, _, x in operands_of(repaired))
        return self._if_affordable(self._call(repaired).mapped(_hollowed)) if repaired and is_held else None

    def fit(self, trial: Call) -> Call | None:
        """Return the trial with each operand in the shape that it must have, if that makes it valid."""
        self.lab.work += 2
        values = self.oracle.fit(trial.values)
        return self._if_affordable(self._call(values)) if self.oracle.allows(values) else None

    def _if_affordable(self, trial: Call) -> Call | None:
        return trial if trial.size <= MAX_DRAFT_ELEMENTS and self.lab.allows(trial) else None

    def is_fair(self, trial: Call) -> bool:
        """Whether WebNN says what the result is."""
        return all(self.palette.is_fair(name, value, trial.data_type) for name, value in trial.values.items())

    def is_derived(self, name: str) -> bool:
        return name in self.op.inputs and self.op.inputs[name].shape is not None

    def caveat_examples(self) -> Iterable[Call]:
        for index, caveat in enumerate(self.op.definition.caveats):
            if caveat.example and not self.lab.subject.is_foreign:
                node = self.op.node.child("caveats", index, "example")
                if trial := self._written(read_call(self.op, "float32", node), "a caveat's example"):
                    yield trial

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


def _hollowed(_: str, tensor: Tensor) -> Tensor:
    return Tensor.of(hollow(tensor.shape, tensor.data_type))
