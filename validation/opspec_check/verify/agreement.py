"""Holds an op's `reference` to its kernel, on the calls that both can compute."""

from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import KernelError, TooLarge
from opspec_check.runtime.execution import Execution, execute
from opspec_check.runtime.references import FAIR_ELEMENTS
from opspec_check.verify import failures
from opspec_check.verify.gaps import largest_gap
from opspec_check.verify.verdicts import Verdict
from opspec_model.graph import Case, Tolerance


def disagreement(case: Case, run: Execution, tolerance: Tolerance) -> Verdict | None:
    """Of a case that has run by kernel. A large one is left out, since a reference is slow."""
    model, kernels = run.builder.model, run.builder.kernels
    ops = [call.op for call in run.calls if call.op.definition.reference and kernels.find(call, model)]
    size = sum(operand.data.size for operand in run.operands.values())
    if not ops or not case.graph.needs_values or size > 8 * FAIR_ELEMENTS:
        return None
    try:
        outputs = execute(Builder(model, prefers_references=True), case.graph).tensors
    except TooLarge:
        return None
    except KernelError as error:
        return failures.beyond_kernel(case, "kernel", error)
    gap = largest_gap(outputs, run.tensors, tolerance)
    return None if gap.passes else failures.Failure(model, case, gap).of_reference(ops[0])
