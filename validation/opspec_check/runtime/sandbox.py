"""Runs a snippet against a builder."""

import json
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import quickjs

from opspec_check.runtime.carrier import Carrier, connect
from opspec_check.runtime.engine import Thrown, new_engine
from opspec_check.runtime.errors import (
    SnippetError,
    SnippetPastLimit,
    SnippetTooLarge,
    SnippetWithoutResult,
    TooLarge,
)
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location
from opspec_model.sources import javascript
from opspec_model.values.data_types import Array
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand
from opspec_model.values.webidl import describe
from opspec_model.workers.deadline import MAX_SNIPPET_SECONDS, SnippetClock

MAX_OPERATIONS = 100_000
# On small operands the limit is lower, so that a loop that does not end is soon stopped.
BASE_OPERATIONS, OPERATIONS_AN_ELEMENT = 10_000, 100
MAX_TENSOR_BYTES = 2**31
# The engine gives every script the same name, so a snippet's lines are told from ours by starting later.
_LINE_OFFSET = 200


class Callee(Protocol):
    """What a snippet needs of a builder."""

    locates: bool
    location: Location | None

    def call(self, name: str, *values: Any) -> Any: ...


class Script:
    """JavaScript that defines functions of `(builder, …)`.

    A loop that never calls the builder is stopped only under `isolation`.
    """

    def __init__(self, source: Source, strict: bool = False) -> None:
        self.source, self._strict = source, strict
        self._context: Any = None
        self._running: _Invocation | None = None
        self._one_at_a_time = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """An engine stays in its process."""
        return Script, (self.source, self._strict)

    def run(self, function: str, builder: Callee, values: Sequence[Any], sequence: bool = False) -> Any:
        """Return the operand, or with `sequence` the list of operands, that the function returns."""
        with self._one_at_a_time:
            return self._run(function, builder, values, sequence)

    def _run(self, function: str, builder: Callee, values: Sequence[Any], sequence: bool) -> Any:
        if self._running:
            raise SnippetError(f"{function} calls itself through the builder", self.source.origin(1))
        self._running = run = _Invocation(self, builder, values)
        try:
            with run.clock:
                reply = json.loads(self._invoke(function, run.arguments, builder.locates))
        except quickjs.JSException as error:
            self._context = None
            reply = {"error": str(error), "stack": ""}
        finally:
            self._running, builder.location = None, run.outer_location
        if run.bug:
            raise run.bug
        if run.past_limit or "error" in reply:
            raise self._failure(reply, run)
        result = run.unpack(reply["value"])
        items = result if sequence and isinstance(result, list) else [result]
        if (
            sequence != isinstance(result, list)
            or not items
            or not all(isinstance(i, Operand) for i in items)
        ):
            wanted = "an array of MLOperands" if sequence else "an MLOperand"
            raise SnippetWithoutResult(
                f"{function} returns {describe(result)}, not {wanted}", self._start_of(function)
            )
        return result

    def location_in(self, stack: str, method: str | None) -> Location:
        """The innermost line of the snippet in a stack trace. A call of `method` counts as its first line."""
        lines = (line - _LINE_OFFSET for line in Thrown.read(stack).lines)
        line = next((line for line in lines if line > 0), 1)
        return self.source.origin(self._call_starts.get((method, line), line))

    @cached_property
    def _call_starts(self) -> dict[tuple[str | None, int], int]:
        """The engine places a call at its last argument, which may stand lines below the method's name."""
        starts: dict[tuple[str | None, int], int] = {}
        for node in javascript.walk(javascript.parse(self.source.text)):
            if node.type == "call_expression":
                name = javascript.part(javascript.part(node, "function"), "property")
                first, last = name.start_point.row + 1, node.end_point.row + 1
                starts |= {(javascript.text_of(name), line): first for line in range(first, last + 1)}
        return starts

    def _invoke(self, function: str, values: Any, traced: bool) -> str:
        if self._context is None:
            context = new_engine()
            self._call = connect(context, Path(__file__).with_suffix(".js"), self._answer)
            context.eval(
                ("'use strict';" if self._strict else "") + "\n" * _LINE_OFFSET + self.source.text + "\n;0"
            )
            self._context = context
        return str(self._call(self._context.eval(function), json.dumps(values), traced))

    def _answer(self, method: str, values: str, stack: str) -> str | None:
        return self._running.answer(method, values, stack) if self._running else None

    def _failure(self, reply: dict[str, str], run: "_Invocation") -> SnippetError:
        error = reply.get("error", "")
        refusal = run.refusal if error == f"TypeError: {run.refusal}" else None
        location = self.location_in(reply.get("stack") or error, refusal.method if refusal else None)
        thrown = Thrown.read(error)
        if limit := thrown.memory_fault or run.past_limit:
            self._context = None
            kind = SnippetTooLarge if run.is_too_large else SnippetPastLimit
            return kind(f"the snippet was stopped: {limit}", location)
        return SnippetError(thrown.message, location, refusal)

    def _start_of(self, function: str) -> Location:
        nodes = javascript.parts(javascript.parse(self.source.text))
        rows = (node.start_point.row for node in nodes if function in javascript.bound_names(node))
        return self.source.origin(next(rows, 0) + 1)


class _Invocation(Carrier):
    """One call of a snippet: its operands, and what it has used up."""

    def __init__(self, script: Script, builder: Callee, values: Sequence[Any]) -> None:
        self.script, self.builder, self.outer_location = script, builder, builder.location
        super().__init__()
        self.operations = self.tensor_bytes = 0
        self.counted: set[int] = set()
        self.arguments = self.pack(list(values))
        elements = sum(operand.data.size for operand in self.operands)
        self.most_operations = min(BASE_OPERATIONS + OPERATIONS_AN_ELEMENT * elements, MAX_OPERATIONS)
        self.clock = SnippetClock()
        # Both outlast any try…catch in the snippet.
        self.past_limit: str | None = None
        self.is_too_large = False
        self.bug: BaseException | None = None
        self.refusal: InvalidCall | None = None

    def answer(self, method: str, values: str, stack: str) -> str:
        if self.past_limit or self.bug:
            return json.dumps({"error": "stopped"})
        self.clock.pause()
        try:
            if stack:
                self.builder.location = self.script.location_in(stack, method)
            reply = {"value": self.pack(self.builder.call(method, *self.unpack(json.loads(values))))}
        except (InvalidCall, SnippetError, TooLarge) as error:
            reply = {"error": str(error)}
            # With its traceback, it would make a cycle that holds every operand.
            self.refusal = error.with_traceback(None) if isinstance(error, InvalidCall) else None
            if isinstance(error, TooLarge | SnippetPastLimit):
                self.past_limit = str(error)
                self.is_too_large = isinstance(error, TooLarge | SnippetTooLarge)
        except BaseException as error:
            reply, self.bug = {"error": "stopped"}, error
        self.operations += 1
        self.past_limit = self.past_limit or self._limit_reached()
        self.clock.resume()
        return json.dumps(reply)

    def _limit_reached(self) -> str | None:
        if self.operations > self.most_operations:
            return f"it calls the builder more than {self.most_operations:,} times"
        if self.tensor_bytes > MAX_TENSOR_BYTES:
            return f"its tensors take more than {MAX_TENSOR_BYTES // 2**30} GiB"
        return f"it ran for more than {MAX_SNIPPET_SECONDS} s" if self.clock.is_spent else None

    def _count_memory(self, array: Array) -> None:
        while isinstance(array.base, np.ndarray):
            array = array.base
        if id(array) not in self.counted:
            self.counted.add(id(array))
            self.tensor_bytes += array.nbytes

    def pack(self, value: Any) -> Any:
        if isinstance(value, Operand):
            self._count_memory(value.data)
        return super().pack(value)
