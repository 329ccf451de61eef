"""Holds each snippet to the data types that every browser must support."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.palette import written_calls
from opspec_check.runtime.sandbox import Script
from opspec_check.runtime.traces import UNTRACEABLE, limited_operands, trace
from opspec_model import Model, Op
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Call, Graph
from opspec_model.values.wording import show_call
from opspec_model.workers.pool import Stopped, isolated_map


def unrequired_types(
    model: Model, ops: Sequence[Op], functions: Mapping[str, Script] | None = None
) -> list[Diagnostic]:
    """Find each snippet that takes only required types, and gives another op a type that is not required.

    `functions` are a specification's own, to try in place of the snippets.
    """
    found = isolated_map(lambda op: next(_faults(model, op, functions), None), [[op] for op in ops])
    return [fault for [fault] in found if fault and not isinstance(fault, Stopped)]


def _faults(model: Model, op: Op, functions: Mapping[str, Script] | None) -> Iterator[Diagnostic]:
    for call in _required_calls(Oracle(model, op)):
        # The cases and the search report a snippet that throws.
        with suppress(*UNTRACEABLE):
            for inner, results in trace(model, Graph.of(call), "decomposition", functions).calls:
                for row, tensor in limited_operands(inner, results):
                    if tensor.data_type not in (required := inner.op.limits[row].required_types):
                        message = (
                            f"{op.name}: the decomposition uses {tensor.data_type} for the {row} of "
                            f"{inner.op.name}, which a browser need not support"
                        )
                        advice = f"fix: use {' or '.join(required)} there, or narrow the op's requiredTypes"
                        notes = (f"in the call {show_call(call)}", advice)
                        yield Diagnostic(message, op.node.at("decomposition"), notes, "warning")


def _required_calls(oracle: Oracle) -> Iterator[Call]:
    """Yield the op's valid cases in each mix of required types.

    An operand that states no `requiredTypes` has made no choice among its types, so only its first is tried.
    """
    op = oracle.op
    required = {
        name: op.definition.operands[name].required_types or types[:1]
        for name, types in oracle.free_types.items()
    }
    for values in filter(oracle.allows, written_calls(oracle)):
        for types in itertools.product(*required.values()):
            if oracle.allows(retyped := oracle.retyped(values, dict(zip(required, types, strict=True)))):
                yield oracle.call(retyped)
