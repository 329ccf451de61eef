"""Holds an op's `reference` to its kernel, on the calls that both can compute."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opspec_check.analysis.gaps import largest_gap
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.cases import failures
from opspec_check.cases.verdicts import Verdict
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import KernelError, SnippetError, TooLarge
from opspec_check.runtime.execution import Execution, execute
from opspec_check.runtime.references import FAIR_ELEMENTS
from opspec_model import Model
from opspec_model.definitions.schema import Parameter
from opspec_model.values.data_types import is_float
from opspec_model.values.graph import Call, Case, Graph, Tensor
from opspec_model.values.invalid_call import InvalidCall


def disagreement(case: Case, run: Execution) -> Verdict | None:
    """Compare reference and kernel on a case and, if it is the op's own, on the calls near it.

    A large one is left out, since a reference is slow.
    """
    model = run.builder.model
    size = sum(operand.data.size for operand in run.operands.values())
    has_both = (call.op.definition.reference and run.builder.kernels.of(call.op) for call in run.calls)
    if not any(has_both) or not case.graph.needs_values or size > 8 * FAIR_ELEMENTS:
        return None
    if found := _compare(case, run):
        return found
    for call in _variations(model, case.graph.call) if case.origin == "definition" else ():
        varied = replace(case, name=f"{case.name}, varied", graph=Graph.of(call), tolerance=None)
        try:
            found = _compare(varied, execute(Builder(model), varied.graph))
        except (InvalidCall, KernelError, SnippetError, TooLarge):
            continue
        if found:
            return found
    return None


def _compare(case: Case, run: Execution) -> Verdict | None:
    model, kernels = run.builder.model, run.builder.kernels
    ops = [call.op for call in run.calls if call.op.definition.reference and kernels.find(call, model)]
    if not ops:
        return None
    try:
        outputs = execute(Builder(model, prefers_references=True), case.graph).tensors
    except TooLarge:
        return None
    except KernelError as error:
        return failures.beyond_kernel(case, "kernel", error)
    tolerance = tolerance_of(run.calls, next(iter(outputs.values())).data_type)
    gap = largest_gap(outputs, run.tensors, tolerance)
    return None if gap.passes else failures.Failure(model, case, gap).of_reference(ops[0])


def _variations(model: Model, call: Call) -> Iterator[Call]:
    """Yield the call with other floats of the same signs, then with each option dropped or changed."""
    random = np.random.default_rng(0)

    def scaled(_: str, tensor: Tensor) -> Tensor:
        if not is_float(tensor.data_type):
            return tensor
        return replace(tensor, data=np.asarray(tensor.array * random.uniform(0.5, 1, tensor.shape)))

    call = replace(call.mapped(scaled), outputs=())
    yield call
    yield from map(call.without, call.options)
    for name, parameter in model.op(call.op).options.items():
        yield from (call.with_values({name: value}) for value in _choices(model, parameter))


def _choices(model: Model, parameter: Parameter) -> list[Any]:
    kind = parameter.idl_type
    if kind.is_real:
        return [0, 3]
    if kind.is_integer:
        return [0, 1, 2]
    return [False, True] if kind.name == "boolean" else list(model.enums.get(kind.name, ()))
