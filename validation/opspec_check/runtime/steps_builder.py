"""A builder whose ops are a text's steps, each run alone. The definitions answer for inputs and `build()`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from opspec_check.numerics.profile import UnsupportedAccumulator
from opspec_check.runtime.builder import Result
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.errors import CrashedSteps, NotExecuted, TooLarge
from opspec_model import Model
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location
from opspec_model.values.graph import Call
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand, Placeholder, described_values
from opspec_model.values.wording import show_call
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsLimit, StepsStop, StepsThrow, StepsUnread


@dataclass(frozen=True)
class StepsSource:
    steps: Interpreter
    source: Source | None = None
    """If the text was printed: where each of its lines comes from."""

    def place(self, location: Location) -> Location:
        return self.source.origin(location.line) if self.source else location


class StepsBuilder(DescriptorBuilder):
    """`text_for` gives the text that has an op's steps, so that only those in use need be printed."""

    def __init__(self, model: Model, text_for: Callable[[str], StepsSource]) -> None:
        super().__init__(model)
        self.text_for = text_for

    def call(self, name: str, *values: Any) -> Result:
        """Raises InvalidCall, CrashedSteps, NotExecuted or TooLarge."""
        if name == "constant":
            return super().call(name, *values)
        text = self.text_for(name)
        if name not in text.steps.ops:
            raise NotExecuted(f"{name} has no steps: it is no method of MLGraphBuilder there")
        call = Call(name, {str(position): described_values(value) for position, value in enumerate(values)})
        names = (argument.name for argument in text.steps.spec.method(name).arguments or ())
        try:
            result = text.steps.run(call, stranger=self._stranger(zip(names, values, strict=False)))
        except StepsStop as stop:
            raise error_of(stop, call, text.place(stop.location)) from None
        outputs: list[Operand] = [Placeholder.of(tensor, self) for tensor in result.outputs]
        return outputs if result.is_sequence else outputs[0]

    def _stranger(self, named: Iterable[tuple[str, Any]]) -> str | None:
        """Return the first argument or option with an operand of another builder."""
        for name, value in named:
            if isinstance(value, dict) and (option := self._stranger(value.items())):
                return option
            items = value if isinstance(value, list) else [value]
            if any(isinstance(item, Operand) and item.builder is not self for item in items):
                return name
        return None


def error_of(stop: StepsStop, call: Call, place: Location) -> Exception:
    """Return the error that a builder raises for a call that its steps did not finish."""
    if isinstance(stop, StepsUnread):
        return NotExecuted(f"the steps of {call.op} are unread, at {place}: {stop.cause:.200}")
    if isinstance(stop, StepsLimit):
        return TooLarge(f"{call.op}: {stop.cause}, at {place}")
    if isinstance(stop, StepsThrow) and stop.error == "TypeError":
        return InvalidCall(f"{call.op}: thrown by {'the IDL' if stop.by_idl else 'the step'} at {place}")
    if isinstance(stop, StepsThrow) and stop.error == "NotSupportedError":
        return UnsupportedAccumulator(f"{call.op}: thrown by the step at {place}")
    what = f"throws {stop.error}" if isinstance(stop, StepsThrow) else f"crashes: {stop.cause}"
    notes = (f"the call: {show_call(call)}",) if call.values else ()
    return CrashedSteps(f"{call.op}: this step {what}", place, notes)
