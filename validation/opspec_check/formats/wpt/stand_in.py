"""Stands in for what a browser has around the ops, where no whole text is run. It computes nothing."""

import math
from pathlib import Path
from typing import Any

from opspec_check.formats.wpt.page import Page, ScriptTest
from opspec_check.numerics.profile import UnsupportedAccumulator
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.errors import NotExecuted, SnippetError, TooLarge, require
from opspec_check.runtime.runnable_text import RunnableText
from opspec_model import Model
from opspec_model.definitions.limits import Ranks
from opspec_model.errors import InputError
from opspec_model.values.data_types import TYPES
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand, described_values

# WebNN leaves both to each browser. The tests ask for the first, and take the second to be below 10.
MAX_TENSOR_BYTES = 2**31 - 1
MAX_BROWSER_RANK = 8


class AlreadyBuilt(Exception):
    """WebNN's InvalidStateError."""


def support_limits(model: Model) -> dict[str, Any]:
    """Return the result of `opSupportLimits()` in a browser that supports all that the definitions allow."""

    def limits(types: tuple[str, ...], ranks: Ranks) -> dict[str, Any]:
        most = MAX_BROWSER_RANK if ranks.max is None else ranks.max
        return {"dataTypes": types, "rankRange": {"min": ranks.min, "max": most}}

    ops = {
        name: {operand: limits(row.types, row.ranks) for operand, row in op.limits.items()}
        for name, op in model.ops.items()
    }
    general = dict.fromkeys(("input", "constant", "output"), limits(model.data_types, Ranks()))
    return {"preferredInputLayout": "nchw", "maxTensorByteLength": MAX_TENSOR_BYTES, **general, **ops}


class BrowserBuilder:
    """Unlike WebNN, it takes two inputs of one name: many of WPT's tests do that by accident."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self.has_built = builder, False
        self.repeated_name: str | None = None
        self._names: set[str] = set()
        self._computed: set[Operand] = set()

    def call(self, method: str, values: list[Any]) -> Any:
        if self.has_built:
            raise AlreadyBuilt("the builder has already built its graph")
        if method == "build":
            return self._build(*[*values, None][:1])
        if method == "input":
            result: Any = self._input(*[*values, None, None][:2])
        else:
            result = self.builder.call(method, *values)
        for operand in as_list(result):
            size = math.ceil(math.prod(operand.shape) * TYPES[operand.data_type].bits / 8)
            require(size <= MAX_TENSOR_BYTES, f"{method}: {size:,} bytes are past maxTensorByteLength")
            require(len(operand.shape) <= MAX_BROWSER_RANK, f"{method}: the rank is past the browser's")
            if method not in ("input", "constant"):
                self._computed.add(operand)
        return result

    def _input(self, name: Any, descriptor: Any) -> Operand:
        require(name != "", "input: the name is empty")
        operand = self.builder.operand_for(self.builder.read_descriptor(descriptor))
        if str(name) in self._names:
            self.repeated_name = str(name)
        self._names.add(str(name))
        return operand

    def _build(self, outputs: Any) -> None:
        require(isinstance(outputs, dict) and outputs, "build: there are no outputs")
        for name, operand in outputs.items():
            require(name, "build: the name of an output is empty")
            is_computed = isinstance(operand, Operand) and operand in self._computed
            require(is_computed, f"build: '{name}' is not the result of one of this builder's ops")
        self.has_built = True
        self.builder.build(outputs)


class StandInPage(Page):
    """The ops are the definitions, or else the `steps` of a text that has only ops."""

    def __init__(self, path: Path, model: Model, search: str, steps: RunnableText | None) -> None:
        self._steps, self._builders = steps, list[BrowserBuilder]()
        self._with_context: list[ScriptTest] = []
        self._with_builder: list[ScriptTest] = []
        super().__init__(path, model, search, Path(__file__).with_suffix(".js"))

    def excuse(self, test: ScriptTest) -> str | None:
        if test in self._with_context and test not in self._with_builder:
            return "it is about creating a context, which no definition describes"
        if test.repeated_name and test.failure and not test.calls:
            return "it is about repeated names of inputs, which are let through here"
        return super().excuse(test)

    def _on_surface(self) -> dict[str, Any]:
        return {"methods": ["input", "constant", *self.model.ops], "limits": support_limits(self.model)}

    def _on_context(self) -> None:
        self._with_context.append(self.current)

    def _on_builder(self) -> int:
        self._builders.append(
            BrowserBuilder(self._steps.builder() if self._steps else DescriptorBuilder(self.model))
        )
        self._with_builder.append(self.current)
        return len(self._builders) - 1

    def _on_call(self, number: int, method: str, packed: list[Any]) -> dict[str, Any]:
        test, builder, values = self.current, self._builders[number], self.carrier.unpack(packed)
        self.note_call(method, described_values(values))
        try:
            result = builder.call(method, values)
        except (InvalidCall, AlreadyBuilt, UnsupportedAccumulator) as error:
            test.refusal = str(error) if method in self.model.ops else test.refusal
            name = "InvalidStateError" if isinstance(error, AlreadyBuilt) else "NotSupportedError"
            return {"error": "TypeError" if isinstance(error, InvalidCall) else name, "message": str(error)}
        except (TooLarge, NotExecuted, InputError, SnippetError) as error:
            return self.give_up(error)
        test.repeated_name = test.repeated_name or builder.repeated_name
        return {"value": self.carrier.pack(result)}
