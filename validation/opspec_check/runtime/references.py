"""Runs an op's `reference`: JavaScript that computes its values, on doubles and BigInts."""

import json
import math
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import quickjs

from opspec_check.numerics.conversion import cast_number, narrow, widen
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.engine import Thrown, new_engine
from opspec_check.runtime.errors import ReferenceFault, TooLarge
from opspec_check.runtime.expressions import load_library
from opspec_model import Op
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location
from opspec_model.sources import javascript
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.operand import Operand
from opspec_model.values.wording import plural
from opspec_model.workers.deadline import MAX_SNIPPET_SECONDS

MAX_ELEMENTS = 2**21
FAIR_ELEMENTS = 2**11
"""On a call with no more elements than this, a reference that passes a limit is itself at fault."""

# The engine gives every script the same name, so a reference's lines are told from ours by starting later.
_LINE_OFFSET = 1000
_FLAT = "fix: return each output as a flat, row-major list of numbers or BigInts"


def reference_source(op: Op) -> Source:
    """A function of the op's sizes, which gives the reference. So the body may declare a size's name anew."""
    key, parameters = op.node.at("reference"), ", ".join([*op.definition.arguments, "options"])
    head = f"(({{{', '.join(op.definition.sizes)}}}) => function ({parameters}) {{ 'use strict';"
    body = Source.written_at((op.definition.reference or "").rstrip(), op.node.text_at("reference"))
    return Source.join([Source.generated(head, key), body, Source.generated("})", key)])


class ReferenceFunction:
    """It never calls back, so the engine's own time limit stops it, in a worker process or not."""

    def __init__(self, op: Op) -> None:
        self.op, self.source = op, reference_source(op)
        body = javascript.as_function(op.definition.reference or "", [*op.definition.arguments, "options"])
        self._sizes = [name for name in javascript.outer_names(body) if name in op.definition.sizes]
        self._engine: Any = None
        self._stop: ReferenceFault | None = None
        self._one_at_a_time = threading.Lock()

    def run(self, call: BoundCall, exact: bool = False) -> list[Array]:
        """Return the outputs, not yet rounded. Raises ReferenceFault or TooLarge."""
        if not call.declared.is_complete:
            message = "has a reference, so each of its outputs needs a shape"
            raise ReferenceFault(f"{self.op.name} {message}", self.op.node.at("operands"))
        shapes = [shape or () for shape in call.declared.shapes]
        elements = sum(map(math.prod, [*shapes, *(operand.shape for _, operand in call.operands)]))
        if elements > MAX_ELEMENTS:
            raise TooLarge(f"a reference takes at most {MAX_ELEMENTS:,} elements, with its outputs'")
        with self._one_at_a_time:
            reply = self._invoke(call, exact, elements)
        if isinstance(reply, str) or len(reply) != len(shapes):
            got = reply if isinstance(reply, str) else f"a list of {len(reply):,}"
            raise self._fault(call, f"returns {got}, not a list of {plural(len(shapes), 'output')}", _FLAT)
        return [
            self._output(call, index, *pair) for index, pair in enumerate(zip(reply, shapes, strict=True))
        ]

    def _invoke(self, call: BoundCall, exact: bool, elements: int) -> Any:
        if self._stop:
            raise self._stop  # it is not waited for again
        sizes = json.dumps({name: call.evaluate(name) for name in self._sizes})

        def literal(name: str, value: Any) -> str:
            is_number = self.op.parameters[name].type == "MLNumber"
            return _element(value, call.data_type, exact) if is_number else _literal(value)

        options = ", ".join(f"{name}: {literal(name, value)}" for name, value in call.given_options.items())
        values = ", ".join([*(literal(*argument) for argument in call.arguments.items()), f"{{{options}}}"])
        code = f"$reply($reference({sizes})({values}), {json.dumps(self.op.returns_sequence)})"
        try:
            self._engine = self._engine or self._load()
            return json.loads(self._engine.eval(code))
        except quickjs.JSException as error:
            thrown, self._engine = Thrown.read(error), None
        line = next((line - _LINE_OFFSET for line in thrown.lines if line > _LINE_OFFSET), None)
        location = self.source.origin(line)
        limit = thrown.memory_fault
        limit = f"it ran for more than {MAX_SNIPPET_SECONDS} s" if thrown.is_interruption else limit
        if limit is None:
            raise self._fault(call, f"throws {thrown.message}", location=location)
        if elements > FAIR_ELEMENTS:
            raise TooLarge(f"the reference was stopped on {elements:,} elements: {limit}")
        advice = "fix: look for a loop that does not end, or a value that grows without bound"
        self._stop = self._fault(call, f"was stopped: {limit}", advice, location)
        raise self._stop

    def _load(self) -> Any:
        engine = new_engine()
        engine.set_time_limit(MAX_SNIPPET_SECONDS)
        load_library(engine, self.op.data_types)
        engine.eval(Path(__file__).with_suffix(".js").read_text(encoding="utf-8"))
        engine.eval("\n" * _LINE_OFFSET + f"const $reference = {self.source.text};0")
        return engine

    def _output(self, call: BoundCall, index: int, reply: dict[str, Any], shape: tuple[int, ...]) -> Array:
        which = f"output {index}" if self.op.returns_sequence else "result"
        if "fault" in reply:
            raise self._fault(call, f"gives no flat list of numbers: its {which} {reply['fault']}", _FLAT)
        if reply["length"] != (size := math.prod(shape)):
            got = f"{plural(reply['length'], 'element')} for its {which}"
            raise self._fault(call, f"gives {got}, but the shape {list(shape)} holds {size:,}", _FLAT)
        items, data_type = reply["text"].split(","), call.output_type(index)
        if is_float(data_type) or "n," not in f"{reply['text']},":
            return np.array([float(item.removesuffix("n")) for item in items]).reshape(shape)
        # As in a typed array, a BigInt wraps.
        whole = (
            int(item[:-1] if item[-1] == "n" else narrow(np.array(float(item)), data_type)) for item in items
        )
        return narrow(np.array([number % 2**64 for number in whole], np.uint64), data_type).reshape(shape)

    def _fault(
        self, call: BoundCall, what: str, advice: str = "", location: Location | None = None
    ) -> ReferenceFault:
        line = self.source.line_at(location) if location != self.source.origin(1) else ""
        quoted = f"{location.line} | {line}" if location and line else ""
        notes = tuple(filter(None, (quoted, f"the call: {call}", advice)))
        return ReferenceFault(
            f"{self.op.name}: the reference {what}", location or self.source.origin(1), notes
        )


reference_of = lru_cache(maxsize=256)(ReferenceFunction)


def _element(number: float, data_type: str, exact: bool) -> str:
    """An MLNumber is cast to the first operand's type, as it is for a kernel."""
    return json.dumps(widen(cast_number(number, data_type, exact)).item()) + (
        "n" if _holds_big(data_type) else ""
    )


def _holds_big(data_type: str) -> bool:
    return not is_float(data_type) and TYPES[data_type].bits == 64


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if not isinstance(value, Operand):
        return "undefined" if value is None else json.dumps(value)
    numbers = widen(value.data).ravel().tolist()
    text = json.dumps(list(map(int, numbers)) if _holds_big(value.data_type) else numbers)[1:-1]
    return f'$operand("{value.data_type}", {list(value.shape)}, "{text}")'
