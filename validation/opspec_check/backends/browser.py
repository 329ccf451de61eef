"""Asks a browser's own WebNN about calls and graphs, many at a time."""

import base64
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from opspec_check.backends.interface import OUTSIDE_LIMITS, SECONDS_A_CASE, Crashed, Refused
from opspec_check.backends.registry import BROWSER_BACKENDS, installed_entry
from opspec_check.backends.worker import Worker
from opspec_check.formats.graph_script import graph_statements
from opspec_check.numerics.conversion import narrow
from opspec_check.runtime.buffers import buffer_content, read_buffer
from opspec_model.values.data_types import TYPES, Array, is_uniform
from opspec_model.values.graph import Call, Graph, Tensor
from opspec_model.values.js_values import js_literal
from opspec_model.values.operand import Buffer
from opspec_model.values.wording import plural

_BATCH_GRAPHS, _BATCH_ELEMENTS = 128, 2**22


@dataclass(frozen=True)
class BrowserError:
    """An exception that the browser has thrown."""

    name: str
    message: str
    method: str
    """The method that threw: an op, `input`, `constant`, `build` or `dispatch`."""

    @property
    def cause(self) -> str:
        """The message's first line, without the words that name the method."""
        return re.sub(r"^Failed to execute '\w+' on '\w+': ", "", self.message).partition("\n")[0]

    @property
    def symptom(self) -> str:
        """The error's name and cause, without the numbers and the quoted names of this one call."""
        return re.sub(r"(?:[-\d., ]|'\w+')+", " ", f"{self.name}: {self.cause}")

    def __str__(self) -> str:
        return f"{self.name} from {self.method}(): {self.cause}"


type BrowserAnswer = list[Tensor] | BrowserError | Refused
"""It is Refused if the browser lacks a method, ignores an option, would change device, or has Crashed."""


class Browser:
    def __init__(self, name: str, worker: Worker) -> None:
        self.name, self._worker, self.identity = name, worker, worker.identity()
        [self.device] = BROWSER_BACKENDS[name].settings
        self.support_limits: dict[str, Any] = worker.call("support_limits")
        """What `opSupportLimits()` returns."""
        self._stray_crashes = Counter[str]()

    def cautions(self) -> list[str]:
        """Return what a report must say, though it belongs to no single graph."""
        crashes = (
            f"{plural(count, 'group')} of graphs failed ({reason}), but none of those graphs fails alone."
            for reason, count in self._stray_crashes.items()
        )
        return [*filter(None, [self.identity.note]), *crashes]

    def describe(self, calls: Sequence[Call]) -> list[BrowserAnswer]:
        """Give each call to a builder of its own, which builds nothing. The operands need no data."""
        described = (call.mapped(lambda _, tensor: Tensor(tensor.data_type, tensor.shape)) for call in calls)
        return self.answer(map(Graph.of, described))

    def answer(self, graphs: Iterable[Graph]) -> list[BrowserAnswer]:
        """Compute each graph whose inputs all have data, and give the others' output descriptors.

        A graph to compute must be one that `GraphTrace.as_graph` could have made.
        """
        return [answer for batch in _batches(graphs) for answer in self._answer_batch(batch)]

    def _answer_batch(self, graphs: Sequence[Graph]) -> list[BrowserAnswer]:
        try:
            text = self._worker.call("answer_all", json.dumps([_request(graph) for graph in graphs]))
        except Refused as refusal:
            if len(graphs) == 1:
                return [refusal]
            # A new browser gets the graphs one at a time, which shows which of them is to blame.
            answers = [self._answer_batch([graph])[0] for graph in graphs]
            if not any(isinstance(answer, Crashed) for answer in answers):
                self._stray_crashes[str(refusal)] += 1
            return answers
        return [_read_answer(answer) for answer in json.loads(text)]

    def verdict_of(self, page: str) -> tuple[str, str]:
        """Open a report's page, and return the kind and the text of the verdict that it shows."""
        try:
            kind, text = self._worker.call("verdict_of", page)
        except Crashed as crash:
            return "crashes", str(crash)
        return kind, text

    def excuse(self, op: str, operands: Iterable[tuple[str, Tensor]]) -> str | None:
        """Return why the browser's own limits rule a call out. Each operand comes with its row's name."""
        limits = self.support_limits
        for row, tensor in operands:
            stated = limits.get(op, {}).get(row) or limits["input"]
            ranks, rank = stated.get("rankRange", {"min": 0, "max": math.inf}), len(tensor.shape)
            if tensor.data_type not in stated["dataTypes"]:
                return f"{tensor.data_type} in {op} {OUTSIDE_LIMITS}"
            if not ranks["min"] <= rank <= ranks["max"]:
                return f"rank {rank} in {op} {OUTSIDE_LIMITS}"
            if tensor.size * TYPES[tensor.data_type].bits > 8 * limits.get("maxTensorByteLength", math.inf):
                return f"so large a tensor {OUTSIDE_LIMITS}"
        return None


@contextmanager
def open_browser(name: str = "chromium", preamble: str = "") -> Iterator[Browser]:
    """Raises InputError if there is no browser with WebNN on that backend's device."""
    entry = installed_entry(name, BROWSER_BACKENDS)
    with Worker(entry.import_path, SECONDS_A_CASE, settings=(*entry.settings, preamble)) as worker:
        yield Browser(name, worker)


def _is_computed(graph: Graph) -> bool:
    return bool(graph.expected) and all(tensor.data is not None for tensor in graph.inputs.values())


def _batches(graphs: Iterable[Graph]) -> Iterator[list[Graph]]:
    """The graphs of a batch run at the same time, so a large one runs alone."""
    batch, elements = list[Graph](), 0
    for graph in graphs:
        tensors = [*graph.inputs.values(), *graph.expected.values()] if _is_computed(graph) else []
        size = sum(tensor.size for tensor in tensors)
        if batch and (len(batch) == _BATCH_GRAPHS or elements + size > _BATCH_ELEMENTS):
            yield batch
            batch, elements = [], 0
        batch.append(graph)
        elements += size
    if batch:
        yield batch


def _request(graph: Graph) -> dict[str, Any]:
    source = "\n".join(graph_statements(graph, lambda name: f"data({js_literal(name)})"))
    held = {name: tensor for name, tensor in graph.inputs.items() if tensor.data is not None}
    request = {"source": source, "constants": {n: _packed(t) for n, t in held.items() if t.constant}}
    if not _is_computed(graph):
        return request
    fed = {name: tensor for name, tensor in held.items() if not tensor.constant}
    return request | {
        "inputs": {n: {"descriptor": t.js_descriptor, "data": _packed(t)} for n, t in fed.items()}
    }


def _packed(tensor: Tensor) -> dict[str, Any]:
    array, bits = narrow(tensor.array, tensor.data_type), TYPES[tensor.data_type].bits
    content = buffer_content(array.flat[:1] if bits >= 8 and is_uniform(array) else array)
    return {"base64": base64.b64encode(content).decode(), "length": math.ceil(tensor.size * bits / 8)}


def _read_answer(answer: dict[str, Any]) -> BrowserAnswer:
    if "outputs" not in answer:
        return BrowserError(**answer["thrown"]) if "thrown" in answer else Refused(answer["refusal"])
    described = [(Tensor(it["dataType"], tuple(it["shape"])), it.get("base64")) for it in answer["outputs"]]
    return [Tensor.of(_unpacked(data, tensor)) if data else tensor for tensor, data in described]


def _unpacked(text: str, descriptor: Tensor) -> Array:
    content, held = base64.b64decode(text), TYPES[descriptor.data_type]
    if 8 * len(content) == held.bits:
        return np.broadcast_to(np.frombuffer(content, held.dtype).reshape(()), descriptor.shape)
    return read_buffer(Buffer("ArrayBuffer", content), descriptor)
