"""The audit of the real specification's steps."""

import pytest
from step_mutants import cut_down, is_noticed, read, rewordings

from opspec_check.audit.algorithms import audit_steps
from opspec_check.calls.generation import USUAL, generate
from opspec_check.calls.oracle import Oracle
from opspec_check.step_trials.comparison import Trial
from opspec_evidence.mending import Mending
from opspec_model.workers.progress import silent

# Each was confirmed by reading the text; spec/step-fixes/edits.yaml gives the cause.
FAULTS = {
    "accepts": """add sub mul div max min pow equal notEqual greater greaterOrEqual lesser lesserOrEqual
        logicalAnd logicalOr logicalXor averagePool2d l2Pool2d maxPool2d clamp concat conv2d convTranspose2d
        expand gather gatherND gemm gru lstm matmul pad prelu resample2d tile where createTensor""",
    "crashes": """argMin argMax convTranspose2d gather gatherND gru lstm matmul reduceL1 reduceL2 reduceLogSum
        reduceLogSumExp reduceMax reduceMean reduceMin reduceProduct reduceSum reduceSumSquare resample2d
        reverse scatterND slice split tile MLGraphBuilder build context-lost""",
    "rejects": "averagePool2d l2Pool2d maxPool2d clamp createTensor",
    "shape": "gather gatherElements split transpose",
    "type": "cast",
    "wiring": "argMin argMax cumulativeSum dequantizeLinear quantizeLinear pad tile",
}


REWORDED = """argMax batchNormalization concat conv2d dequantizeLinear gruCell layerNormalization matmul pad
reduceSum reshape where"""


@pytest.fixture(scope="module")
def source(model, upstream):
    """With the known faults mended, so that any finding is a mutant's."""
    return Mending(model, "step-fixes", upstream).after.file.text


def test_every_op_executes_and_just_the_known_faults_are_found(model, upstream):
    audit = audit_steps(model, read((upstream / "index.bs").read_text("utf-8")), None, USUAL, 0, silent)
    assert len(audit.of_ops) == 95 and all(report.is_executed for report in audit.reports)
    assert (len(audit.algorithms), audit.not_run) == (149, [])
    found = {(finding.kind, finding.op.replace(" ", "-")) for _, finding in audit.found}
    assert found == {(kind, name) for kind, names in FAULTS.items() for name in names.split()}
    assert 2195 in [warning.location.line for warning in audit.unreached]


@pytest.fixture(scope="module", params=REWORDED.split())
def subject(request, model, source):
    today, text = model.with_proposals([]), cut_down(source, request.param)
    oracle = Oracle(today, today.op(request.param))
    trial = Trial(read(text), oracle, [call.values for call in generate(oracle)])
    assert trial.report().passed
    return text, trial


def test_a_rewording_raises_nothing(subject):
    text, trial = subject
    for mutant in rewordings(text, trial.text.steps.algorithms(trial.name)):
        assert not is_noticed(trial, mutant.text), mutant
