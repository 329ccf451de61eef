"""Conformance cases that a float32 accumulator passes and a float16 one fails."""

from opspec_evidence.conformance.recipes import RECIPES, AccumulatorCase, CaseMaker
from opspec_model import Model


def generate(model: Model) -> list[AccumulatorCase]:
    """Return the cases of the model's ops that take `accumulatorType`."""
    if model.accumulation is None:
        return []
    return [
        case
        for op in model.ops.values()
        if op.definition.accumulates and op.name in RECIPES
        for case in RECIPES[op.name](make=CaseMaker(op, model.accumulation.option))
    ]
