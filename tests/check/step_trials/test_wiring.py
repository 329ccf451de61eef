"""The audit checks the operator that steps record, and the size of an output."""

from pathlib import Path

import pytest

from opspec_check.calls.oracle import Oracle
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.text import StepsText
from opspec_gen.render.executable import executable_text
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile

MAKING = "    1. *Make graph connections:*"


def findings(model, op, old="", new=""):
    text = executable_text(model, [model.op(op)]).text
    assert old in text
    spec = Spec(TextFile(Path("index.bs"), new.join(text.rsplit(old, 1)) if old else text))
    return Trial.of(StepsText(spec), Oracle(model, model.op(op))).report().findings


@pytest.mark.parametrize(
    ("op", "old", "new", "cause"),
    [
        ("tile", "given |repetitions| and", "given", "the operator is not given repetitions"),
        ("sub", "to |a| and |b|", "to |a| and |a|", "b is not among the operator's inputs"),
        (
            "sub",
            "to |a| and |b|",
            "to |b| and |a|",
            "the operator's inputs are not in the order of the arguments",
        ),
        ("sub", '"sub" operation', '"add" operation', "the operator is named 'add'"),
        ("gelu", "Return |output|", "Return |input|", "it returns input itself, and no new operand"),
        (
            "gelu",
            "[=operator/output=] to |output|",
            "[=operator/output=] to |input|",
            "the operator's outputs are not the operands that it returns",
        ),
        (
            "gelu",
            "Set |output|.{{MLOperand/[[operator]]}} to |operator|",
            "Do nothing",
            "an output's [[operator]] is not set to the operator",
        ),
        (
            "gemm",
            "add it to |operator|'s [=operator/inputs=]",
            "do nothing",
            "c is not among the operator's inputs",
        ),
        ("softmax", "given |axis| and |options|", "given |options|", "the operator is not given axis"),
        ("elu", "operation, given |options|", "operation", "the operator is not given the options"),
        ("elu", "alpha = 1", "alpha = 2", "the operator's alpha is not what the call means"),
        (
            "pad",
            "given |beginningPadding|, |endingPadding|",
            "given |endingPadding|, |beginningPadding|",
            "the operator's beginningPadding is not what the call means",
        ),
    ],
)
def test_a_slip_in_the_wiring_is_found(model, op, old, new, cause):
    assert [(finding.kind, finding.cause) for finding in findings(model, op, old, new)] == [("wiring", cause)]


@pytest.mark.parametrize("op", ["add", "matmul", "concat", "expand", "where"])
def test_an_output_of_too_many_elements_is_found(model, op):
    assert findings(model, op) == ()
    found = findings(
        model, op, "[=MLOperandDescriptor/checking dimensions=] given |desc| returns false", "false"
    )
    (finding,) = (finding for finding in found if finding.cause == "the output's number of elements")
    assert all(tensor.size < 2**31 for _, tensor in finding.call.tensors)
