"""A page whose WebNN is a whole text. Its IDL declares each interface, and its steps answer each call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from opspec_check.formats.wpt.page import Page
from opspec_check.formats.wpt.stand_in import MAX_BROWSER_RANK, MAX_TENSOR_BYTES, support_limits
from opspec_check.runtime.errors import NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.recorded import KernelHost
from opspec_check.runtime.steps_builder import error_of
from opspec_model import Model
from opspec_model.errors import InputError
from opspec_model.sources.bikeshed.spec import BUILDER
from opspec_model.values.graph import Call
from opspec_model.values.idl_types import OPERAND
from opspec_model.values.operand import Buffer, mapped_operands
from opspec_steps.run.agent import UserAgent
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import CONSTRUCTOR
from opspec_steps.run.outcomes import StepsStop, StepsThrow
from opspec_steps.run.platform import Promise
from opspec_steps.run.recording import described
from opspec_steps.run.values import ABSENT, Struct

_FAULTS = (TooLarge, NotExecuted, InputError, SnippetError)


class TextPage(Page):
    def __init__(self, path: Path, model: Model, search: str, steps: Interpreter, is_limited: bool) -> None:
        """WPT's tests count on an implementation that `is_limited`. That would hide what the steps refuse."""
        limits: dict[str, Any] = {"max_rank": MAX_BROWSER_RANK, "max_bytes": MAX_TENSOR_BYTES}
        self._agent = UserAgent(steps, KernelHost(model, steps, **(limits if is_limited else {})))
        self._promises: dict[Promise, int] = {}
        self._unreported: list[Promise] = []
        self._lent: list[tuple[Buffer, bytes]] = []
        """Each buffer that steps may write to later, with the content that the script knows of."""
        self._input_names: dict[Struct, list[Any]] = {}
        super().__init__(path, model, search, Path(__file__).with_suffix(".js"))

    @property
    def has_tasks(self) -> bool:
        world = self._agent.world
        return bool(world.parallel or world.tasks) or any(promise.is_settled for promise in self._unreported)

    def _on_surface(self) -> dict[str, Any]:
        interfaces = {
            interface: {
                name: "attribute" if overloads[0].arguments is None else "method"
                for name, overloads in definition.members.items()
            }
            for interface, definition in self._agent.steps.spec.idl.items()
            if definition.kind == "interface" and interface.startswith("ML")
        }
        return {
            "interfaces": interfaces,
            "ml": self._packed(self._agent.ml),
            "limits": support_limits(self.model),
        }

    def _on_construct(self, interface: str, packed: list[Any]) -> dict[str, Any]:
        return self._answer_call(CONSTRUCTOR, self._agent.construct, interface, self.carrier.unpack(packed))

    def _on_call(self, receiver: Any, name: str, packed: list[Any], expects_error: bool) -> dict[str, Any]:
        this, values = self.carrier.unpack(receiver), self.carrier.unpack(packed)
        if this.kind == BUILDER:
            self.note_call(name, mapped_operands(values, _shown, Struct))
        answer = self._answer_call(name, self._agent.call, this, name, values)
        if (this.kind, name) == (BUILDER, "input") and values:
            names = self._input_names.setdefault(this, [])
            # Many of WPT's tests give two inputs one name by accident, which the text refuses.
            if "error" in answer and values[0] in names and not expects_error:
                self.current.repeated_name = str(values[0])
                answer = self._answer_call(
                    name, self._agent.call, this, name, [f"{values[0]} ({len(names)})", *values[1:]]
                )
            names.append(values[0])
        lent = [
            index for index, value in enumerate(values) if isinstance(value, Buffer) and "promise" in answer
        ]
        self._lent += [(values[index], values[index].content) for index in lent]
        return answer | {"lent": lent}

    def _answer_call(self, name: str, call: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        self._agent.footprints = self.current.footprints
        try:
            result = call(*arguments)
        except StepsThrow as error:
            answer = _thrown(error)
            self.current.refusal = answer["message"] if name in self.model.ops else self.current.refusal
            return answer
        except StepsStop as stop:
            return self.give_up(error_of(stop, Call(name, {}), stop.location))
        if not isinstance(result, Promise):
            return {"value": self._packed(result)}
        if result not in self._promises:
            self._promises[result] = len(self._promises)
            self._unreported.append(result)
        return {"promise": self._promises[result]}

    def _on_task(self, detached: list[int]) -> dict[str, Any]:
        """Run one task, unless a promise is settled already. Return what the script must learn of."""
        for index in detached:
            self._lent[index][0].is_detached = True
        try:
            if not any(promise.is_settled for promise in self._unreported):
                self._agent.run_next_task()
        except StepsStop as stop:
            self.give_up(error_of(stop, Call("a queued step", {}), stop.location))
        except _FAULTS as error:
            self.give_up(error)
        settled = [promise for promise in self._unreported if promise.is_settled]
        self._unreported = [promise for promise in self._unreported if not promise.is_settled]
        written = {
            index: list(buffer.content)
            for index, (buffer, known) in enumerate(self._lent)
            if buffer.content is not known
        }
        self._lent = [(buffer, buffer.content) for buffer, _ in self._lent]
        return {
            "written": written,
            "settled": {self._promises[promise]: self._result(promise) for promise in settled},
        }

    def _result(self, promise: Promise) -> dict[str, Any]:
        return _thrown(promise.error) if promise.error else {"value": self._packed(promise.value)}

    def _packed(self, value: Any) -> Any:
        if isinstance(value, Struct) and value.members is not None:
            return {"object": {name: self._packed(item) for name, item in value.fields.items()}}
        return self.carrier.pack(None if value is ABSENT else value)


def _thrown(error: StepsThrow) -> dict[str, Any]:
    return {
        "error": error.error,
        "message": f"thrown by {'the IDL' if error.by_idl else 'the step'} at {error.location}",
    }


def _shown(made: Struct) -> Any:
    return described(made) if made.kind == OPERAND else {}
