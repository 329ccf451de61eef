"""Lists the graphs that are one step simpler than a given one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from opspec_check.real_runtimes.graphs.fairness import is_fair
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import execute
from opspec_check.runtime.traces import UNTRACEABLE, trace
from opspec_model import Model
from opspec_model.values.graph import Call, Graph, Reference, Tensor


def graph_cost(graph: Graph) -> tuple[int, ...]:
    """Return a key that is less for a graph that is easier to read."""
    return (
        len(graph.calls),
        len(graph.expected),
        sum(call.op != "identity" for call in graph.calls),
        sum(len(call.options) for call in graph.calls),
        sum(tensor.constant for tensor in graph.inputs.values()),
        sum(tensor.size for tensor in (*graph.inputs.values(), *graph.expected.values())),
    )


def simpler_graphs(model: Model, graph: Graph) -> Iterator[Graph]:
    """Yield the graphs that cost less and are still fair to a browser, the cheapest first."""
    found = []
    for candidate in _candidates(model, graph):
        with suppress(*UNTRACEABLE):
            found.append(trace(model, candidate).as_graph())
    for other in sorted((it for it in found if graph_cost(it) < graph_cost(graph)), key=graph_cost):
        with suppress(*UNTRACEABLE):
            run = execute(Builder(model), other)
            if all(is_fair(run.builder, call) for call in run.calls):
                yield other


def _candidates(model: Model, graph: Graph) -> Iterator[Graph]:
    """Tracing then drops what the outputs do not need."""
    operands = execute(Builder(model), graph).operands
    for name in graph.expected if len(graph.expected) > 1 else ():
        yield replace(graph, expected={other: it for other, it in graph.expected.items() if other != name})
    for position, call in enumerate(graph.calls):
        before, after = graph.calls[:position], graph.calls[position + 1 :]
        for name in call.output_names:
            yield replace(graph, expected={name: operands[name].descriptor})
        for constant in (False, True):
            # The call's results become inputs, which hold the true values.
            known = {name: Tensor.of(operands[name].data, constant) for name in call.output_names}
            if expected := {name: it for name, it in graph.expected.items() if name not in known}:
                yield Graph(graph.inputs | known, before + after, expected)
        # Where any op in this place would do, the plainest shows that.
        for reference in call.references if len(call.output_names) == 1 else ():
            plain = Call("identity", {"input": reference}, outputs=call.outputs)
            yield replace(graph, calls=(*before, plain, *after))
            if call.output_names[0] not in graph.expected:
                renamed = {call.output_names[0]: reference}
                yield replace(graph, calls=(*before, *(_with_references(later, renamed) for later in after)))
        for option in call.options:
            yield replace(graph, calls=(*before, call.without(option), *after))
    for name, tensor in graph.inputs.items():
        if tensor.constant:
            yield replace(graph, inputs=graph.inputs | {name: replace(tensor, constant=False)})


def _with_references(call: Call, renamed: dict[str, Reference]) -> Call:
    return call.mapped(lambda _, reference: renamed.get(reference.name, reference))
