"""A graph that was written for today's WebNN, such as one of WPT's, under a proposal's new names."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from opspec_model.definitions.model import Model, Op
from opspec_model.values.graph import Call, Graph


def with_new_names(graph: Graph, model: Model) -> Graph:
    return replace(
        graph, calls=tuple(_renamed(call, _by_old_name(model).get(call.op)) for call in graph.calls)
    )


@lru_cache(maxsize=16)
def _by_old_name(model: Model) -> dict[str, Op]:
    return {op.original.name: op for op in (model.ops | model.emulations).values() if op.original}


def _renamed(call: Call, op: Op | None) -> Call:
    if op is None:
        return call
    names = {op.old_name(name): name for name in op.parameters}

    def value(name: str, given: Any) -> Any:
        if isinstance(given, list):
            return [value(name, item) for item in given]
        if not (isinstance(given, str) and name in op.parameters):
            return given
        values = (
            known for leaf in op.parameters[name].idl_type.leaves() for known in op.model.enums.get(leaf, ())
        )
        return next((known for known in values if op.old_value(name, known) == given), given)

    def carried(values: dict[str, Any]) -> dict[str, Any]:
        return {names.get(name, name): value(names.get(name, name), given) for name, given in values.items()}

    return replace(call, op=op.name, arguments=carried(call.arguments), options=carried(call.options))
