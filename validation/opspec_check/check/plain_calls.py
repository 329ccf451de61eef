"""A case that shows that a decomposition runs with its options omitted."""

from dataclasses import replace

from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import TooLarge
from opspec_model import Model, Op
from opspec_model.values.graph import Case, Graph
from opspec_model.values.invalid_call import InvalidCall


def plain_case(model: Model, op: Op, cases: list[Case]) -> Case | None:
    """If all of an op's cases give options, return the first that is valid without them, with no outputs."""
    cases = [case for case in cases if case.graph.needs_values]
    if not (op.definition.decomposition and cases and all(case.graph.calls[0].options for case in cases)):
        return None
    for case in cases:
        call = replace(case.graph.call, options={}, outputs=())
        try:
            Builder(model).bind_written(call)
        except (InvalidCall, TooLarge):
            continue
        return Case(f"{case.name}, with options omitted", Graph.of(call), None, "definition", case.locate)
    return replace(
        cases[0], name="with options omitted", skip_reason="no case is a valid call without its options"
    )
