"""Finds a tolerance that a plain float32 implementation would miss at the sizes of ordinary models."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from opspec_check.analysis.straying import CANNOT_RUN, Implementation, Straying, sums_within
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.distances import absolute_distances, ulp_distances
from opspec_check.numerics.reordered import ReorderedSum
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.events import Event
from opspec_check.runtime.execution import Via, execute
from opspec_check.search.filler import Filler
from opspec_check.search.lab import Lab
from opspec_check.search.layouts import Layouts
from opspec_check.search.scope import SearchScope
from opspec_check.search.strains import Strains
from opspec_check.search.subject import Subject
from opspec_check.search.values import within
from opspec_model import Model, Op
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic, InputError
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.graph import Call, Graph, Tolerance
from opspec_model.values.wording import show_call
from opspec_steps.print.expressions.axes import axis_parameters

_SINGLE = "float32"
_LENGTH = 4096
"""The rows of a large language model are this long."""
_MOST_ELEMENTS = 16 * _LENGTH
_FILLS: dict[str, Callable[[Array], Array]] = {
    "sin(i)": np.sin,
    "1 + sin(i)": lambda i: 1 + np.sin(i),
    "sin(i) / 64": lambda i: np.sin(i) / 64,
    "0.1": lambda i: np.full(i.shape, 0.1),
}
_NUDGES, _STEADY_ULP = 2, 4
_FEW_ULP = 4


@dataclass(frozen=True)
class TightTolerance:
    op: Op
    call: Call
    fill: str
    error: Tolerance
    allowed: Tolerance
    suggestion: str
    """An expression that can stand as the op's tolerance."""

    def diagnostic(self) -> Diagnostic:
        op, reason = self.op, reason_to_keep(self.op)
        notes = (
            f"the call: {show_call(self.call)}, with {self.fill} as element i = 1, 2, … of each operand",
            f"summed in order, it is {self.error} off, and the tolerance is {self.allowed}",
            f"it stays, because {' '.join(reason.split())}"
            if reason
            else f"fix: write `tolerance: {self.suggestion}`",
        )
        message = f"{op.name}: a plain float32 implementation would miss this tolerance on a long sum"
        return Diagnostic(message, op.node.at("tolerance"), notes, "note" if reason else "warning")


def reason_to_keep(op: Op) -> str | None:
    """A proposal that changes a tolerance inherits the reason for the old one, which no longer holds."""
    before = op.model.unchanged.ops.get(op.model.definitions.old_name("op", "", op.name), op)
    rule, old = op.definition.tolerance, before.definition.tolerance
    return None if rule != old and rule.too_tight == old.too_tight else rule.too_tight


@np.errstate(all="ignore")
def tight_tolerance(model: Model, op: Op) -> TightTolerance | None:
    if op.definition.declared_only or not sums_within(op):
        return None
    misses: list[TightTolerance] = []
    for draft in _long_calls(model, op):
        for words, fill in _FILLS.items():
            numbers = (
                within(
                    narrow(fill(np.arange(1.0, tensor.size + 1)), tensor.data_type),
                    op.parameters[name].domain,
                )
                for name, tensor in draft.tensors
            )
            call = draft.with_arrays(x.reshape(y.shape) for x, y in zip(numbers, draft.arrays, strict=True))
            with suppress(*CANNOT_RUN):
                misses += _miss(Straying(model, Graph.of(call)), words)
    return max(misses, key=lambda miss: miss.error.value, default=None)


def _long_calls(model: Model, op: Op) -> Iterator[Call]:
    """Yield float32 calls without options, in which one axis after another is long."""
    place = op.node.at()
    scope = SearchScope(Lab(model, Subject(op, Source.written_at("", place), place)), op.name)
    typing = next((typing for typing in scope.typings if _SINGLE in typing.values()), None)
    draft = typing and scope.draft(typing, rank=2, sizes=(2,))
    stretched = Strains(Layouts(scope, Filler(scope))).stretched(draft, _LENGTH) if draft else []
    # If the definition counts its terms, the longest sum comes first.
    return (
        call for call in stretched[: 1 if op.definition.accumulates else None] if call.size <= _MOST_ELEMENTS
    )


def _miss(straying: Straying, fill: str) -> Iterator[TightTolerance]:
    bound = straying.exact.calls[0]
    allowed, op = tolerance_of([bound], _SINGLE), bound.op
    has_kernel = straying.exact.builder.kernels.find(bound, straying.model) and op.definition.accumulates
    via: Via = "kernel" if has_kernel else "decomposition"
    outputs, truths = straying.outputs(Implementation(ReorderedSum(_SINGLE), via)), straying.exact.outputs

    def distances(values: Array, truth: Array) -> Array:
        return (
            ulp_distances(values, truth, _SINGLE)
            if allowed.metric == "ULP"
            else absolute_distances(values, truth)
        )

    errors = [distances(*pair) for pair in zip(outputs.values(), truths.values(), strict=True)]
    if bound.output_type() != _SINGLE or all((error <= allowed.value).all() for error in errors):
        return
    # Where a result cancels, no number of ULP would do, so only the other elements count.
    *_, spreads = straying.spreads(1, _NUDGES)
    reach = _STEADY_ULP * TYPES[_SINGLE].epsilon
    steady = (spread <= reach * np.abs(truth) for spread, truth in zip(spreads, truths.values(), strict=True))
    worst = max(
        np.where(where & np.isfinite(error), error, 0).max()
        for where, error in zip(steady, errors, strict=True)
    )
    if worst > allowed.value:
        error, call = Tolerance(allowed.metric, float(worst)), straying.graph.call
        described = call.mapped(lambda _, tensor: replace(tensor, data=None))
        yield TightTolerance(op, described, fill, error, allowed, _formula(straying, bound, via, error))


def _formula(straying: Straying, bound: BoundCall, via: Via, error: Tolerance) -> str:
    """A sum of N terms of one sign is off by N ULP at most, so the tolerance grows as N does."""
    if error.metric != "ULP":
        return f"{{metric: ATOL, default: {2 * error.value:.1g}}}"
    events: list[Event] = []
    execute(Builder(straying.model, observer=events.append), straying.graph, via)
    sums = ((it.call, it.call.op.definition.accumulates) for it in events if it.call)
    terms = max(call.evaluate(rule.terms) for call, rule in sums if rule)
    count = next(text for text in _counts(bound) if _value_of(bound, text) >= min(terms, _LENGTH))
    factor = math.ceil(2 * error.value / _value_of(bound, count))
    rest = max(_FEW_ULP, len(events))
    return f"{f'{factor} * ({count})' if factor > 1 else count} + {rest}"


def _counts(bound: BoundCall) -> Iterator[str]:
    """Yield expressions that may count the terms of the op's sum. The last is large enough for any."""
    op, (longest, _) = bound.op, max(bound.operands, key=lambda entry: entry[1].data.size)
    source = longest if longest in op.definition.arguments else f"options.{longest}"
    if op.definition.accumulates:
        yield op.definition.accumulates.terms
    yield from op.definition.sizes
    axes = (
        name if name in (*op.definition.sizes, *op.definition.arguments) else f"options.{name}"
        for name in sorted(axis_parameters(op))
    )
    for name in [*axes, *op.definition.sizes]:
        yield from (f"product({name}.map((axis) => {source}.shape[axis]))", f"{source}.shape[{name}]")
    yield from (f"{source}.shape[{source}.shape.length - 1]", f"product({source}.shape)")


def _value_of(bound: BoundCall, expression: str) -> float:
    try:
        value = bound.evaluate(expression)
    except InputError:
        return 0
    return value if isinstance(value, int | float) else 0
