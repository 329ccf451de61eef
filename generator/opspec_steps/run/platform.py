"""What Infra and Web IDL define for steps: promises, maps, sets, queues and buffers."""

from collections.abc import Callable
from typing import Any

from opspec_model.values.operand import Buffer
from opspec_steps.run.outcomes import Misstep, StepsThrow
from opspec_steps.run.values import Struct, are_equal, as_list, as_map, as_object, mismatch

GRAPH = "computational graph"


class Promise(Struct):
    def __init__(self, line: int = 0) -> None:
        super().__init__("Promise", {})
        self.line = line
        """The step that made it."""
        self.is_settled = False
        self.value: Any = None
        self.error: StepsThrow | None = None
        """What it was rejected with, and by which step."""

    def settle(self, value: Any = None, error: StepsThrow | None = None) -> "Promise":
        """As in JavaScript, only the first result counts."""
        if not self.is_settled:
            self.is_settled, self.value, self.error = True, value, error
        return self


def _promise(value: Any) -> Promise:
    if isinstance(value, Promise):
        return value
    raise mismatch("a promise", value)


def as_buffer(value: Any) -> Buffer:
    if isinstance(value, Buffer):
        return value
    raise mismatch("a buffer", value)


def as_bytes(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    raise mismatch("a byte sequence", value)


def _write(content: Any, target: Any) -> None:
    buffer = as_buffer(target)
    if buffer.is_detached or len(as_bytes(content)) > len(buffer.content):
        raise Misstep("the buffer is detached" if buffer.is_detached else "the bytes do not fit the buffer")
    buffer.content = content + buffer.content[len(content) :]


def _add_to_set(items: Any, item: Any) -> None:
    if not any(are_equal(other, item) for other in as_list(items)):
        items.append(item)


def _dequeue(queue: Any) -> Any:
    if not as_list(queue):
        raise Misstep("the queue is empty")
    return queue.pop(0)


def graph_of(builder: Any) -> Struct:
    """Return a builder's graph. No step creates it, so it starts empty on first use."""
    fields = as_object("MLGraphBuilder", builder).fields
    graph: Struct = fields.setdefault("graph", Struct(GRAPH, {"input": [], "constant": []}))
    return graph


def _add_constant(operand: Any, constants: Any, value: Any) -> None:
    as_object("MLOperand", operand).fields["value"] = value
    as_list(constants).append(operand)


PLATFORM_OPERATIONS: dict[str, Callable[..., Any]] = {
    "resolved promise": lambda value: Promise().settle(value),
    "rejected promise": lambda error: Promise().settle(error=error),
    "resolve": lambda promise, value: _promise(promise).settle(value),
    "reject": lambda promise, error: _promise(promise).settle(error=error),
    "is settled": lambda promise: _promise(promise).is_settled,
    "map": dict,
    "keys": lambda entries: list(as_map(entries)),
    "add to set": _add_to_set,
    "dequeue": _dequeue,
    "bytes of": lambda buffer: b"" if as_buffer(buffer).is_detached else buffer.content,
    "new buffer": lambda content: Buffer("ArrayBuffer", as_bytes(content)),
    "is detached": lambda buffer: as_buffer(buffer).is_detached,
    "write": _write,
    "graph": graph_of,
    "add constant": _add_constant,
}
