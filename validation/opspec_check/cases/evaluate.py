"""Evaluates cases one way, and keeps their outputs: the work of `opspec run`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from opspec_check.cases.case import Case
from opspec_check.cases.execute import Via, execute
from opspec_check.cases.judge import expected_of, ignored_options, largest_gap
from opspec_check.cases.tolerance import tolerance_of
from opspec_check.graph.builder import Builder
from opspec_check.graph.data_types import Array, compact
from opspec_check.graph.errors import InvalidCall
from opspec_check.js.isolation import Stopped, isolated_map
from opspec_check.js.sandbox import SnippetError
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_gen.model import Model

type Status = Literal["pass", "fail", "ran", "error", "skipped"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    message: str = ""
    compact_outputs: dict[str, tuple[Array, tuple[int, ...]]] = field(default_factory=dict)
    """Values and full shape, so that a scalar fill leaves its worker as one number."""

    @property
    def outputs(self) -> dict[str, Array]:
        return {name: np.broadcast_to(array, shape) for name, (array, shape) in self.compact_outputs.items()}


def evaluate_cases(
    model: Model,
    cases: Sequence[Case],
    via: Via = "kernel",
    profile: Profile | None = None,
    on_result: Callable[[], object] | None = None,
) -> list[Outcome]:
    """One outcome a case, in order. A case is judged at its own tolerance, or else at the definitions'."""
    # Cases that share a snippet go together, so that one that hangs is waited for once.
    groups: dict[object, list[int]] = {}
    for index, case in enumerate(cases):
        groups.setdefault((via == "decomposition" and case.decomposed_ops(model)) or index, []).append(index)
    indices = list(groups.values())
    results = isolated_map(lambda index: _evaluate(model, cases[index], via, profile), indices, on_result)
    outcomes = {
        index: _stopped(result) if isinstance(result, Stopped) else result
        for group, group_results in zip(indices, results, strict=True)
        for index, result in zip(group, group_results, strict=True)
    }
    return [outcomes[index] for index in range(len(cases))]


def _stopped(stop: Stopped) -> Outcome:
    if stop.skipped:
        return Outcome("skipped", f"on an earlier case of this op, {stop.reason}")
    return Outcome("error", stop.reason)


def _evaluate(model: Model, case: Case, via: Via, profile: Profile | None) -> Outcome:
    if case.skip_reason:
        return Outcome("skipped", case.skip_reason)
    if case.fault:
        return Outcome("error", f"{case.fault.location}: {case.fault.message}")
    try:
        execution = execute(Builder(model, profile), case.graph, via)
    except InvalidCall as error:
        return Outcome("error", f"TypeError: {error}")
    except UnsupportedAccumulator as error:
        return Outcome("error", f"NotSupportedError: {error}")
    except SnippetError as error:
        return Outcome("error", f"{error.location}: {error}")
    outputs = {name: (compact(array), array.shape) for name, array in execution.outputs.items()}
    remarks = list(ignored_options(case.graph, model))
    if not (expected := expected_of(case.graph)):
        return Outcome("ran", "; ".join(remarks), outputs)
    tolerance = case.tolerance or tolerance_of(execution.calls, next(iter(expected.values()))[1])
    gap = largest_gap(execution.outputs, expected, tolerance)
    if gap.passes:
        return Outcome("pass", "; ".join(remarks), outputs)
    for call in execution.calls:
        known = (f for f in call.op.definition.expected_failures if f.case == case.name)
        remarks += [f"a known failure: {f.reason.strip()}" for f in known if f.via in (via, "both")]
    return Outcome("fail", "; ".join([f"{gap.headline}: {gap.detail}", *dict.fromkeys(remarks)]), outputs)
