"""The audit of the real specification's steps."""

import re

import pytest
from step_mutants import is_noticed, mutants, read, rewordings

from opspec_check.audit.algorithms import audit_steps
from opspec_check.step_trials.calls import THOROUGH, USUAL, generate
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.oracle import Oracle
from opspec_check.step_trials.verdicts import Examiner, essence
from opspec_evidence.mending import Mending
from opspec_model.workers.progress import silent

# Each was confirmed by reading the text; spec/step-fixes/edits.yaml gives the cause.
FAULTS = {
    "averagePool2d": "accepts rejects",
    "cast": "type",
    "clamp": "accepts rejects",
    "convTranspose2d": "accepts crashes",
    "expand": "accepts",
    "gather": "crashes shape",
    "gatherElements": "shape",
    "gatherND": "crashes",
    "gemm": "accepts",
    "l2Pool2d": "accepts rejects",
    "maxPool2d": "accepts rejects",
    "resample2d": "accepts crashes",
    "reverse": "crashes",
    "scatterND": "crashes",
    "slice": "crashes",
    "split": "crashes shape",
    "tile": "accepts crashes",
    "transpose": "shape",
    # These only contradict Infra.
    **dict.fromkeys(["argMax", "argMin", "gru", "lstm", "matmul"], "crashes"),
    **{
        f"reduce{name}": "crashes"
        for name in ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Product", "Sum", "SumSquare"]
    },
}
MUTATED = """argMax batchNormalization concat conv2d dequantizeLinear gruCell layerNormalization matmul pad
reduceSum reshape where"""


@pytest.fixture(scope="module")
def source(model, upstream):
    """With the known faults mended, so that any finding is a mutant's."""
    return Mending(model, "step-fixes", upstream).after.file.text


def test_every_op_executes_and_just_the_known_faults_are_found(model, upstream):
    reports = audit_steps(
        model, read((upstream / "index.bs").read_text("utf-8")), None, USUAL, 0, silent
    ).reports
    assert len(reports) == 95 and all(report.is_executed for report in reports)
    kinds = {it.name: " ".join(sorted({finding.kind for finding in it.findings})) for it in reports}
    assert {name: found for name, found in kinds.items() if found} == FAULTS


def cut_down(source, op):
    """The IDL and the sections that an op reaches, which are read far sooner than the whole."""
    text = read(source)
    spans = {text.spec.section_at(it.span.start).span for it in text.steps.algorithms(op)}
    spans = sorted(span for span in spans if not any(it != span and it.holds(span.start) for it in spans))
    outside = [
        it for it in text.spec.blocks if it.kind == "idl" and not any(s.holds(it.span.start) for s in spans)
    ]
    shared = [it.code for it in outside if not re.search(r"partial interface MLGraphBuilder", it.code)]
    idl = "".join(f"<script type=idl>\n{code}\n</script>\n" for code in shared)
    return idl + "".join(source[slice(*span)] for span in spans)


@pytest.fixture(scope="module", params=MUTATED.split())
def subject(request, model, source):
    today, text = model.with_proposals([]), cut_down(source, request.param)
    oracle = Oracle(today, today.op(request.param))
    trial = Trial(read(text), oracle, [call.values for call in generate(oracle)])
    assert trial.report().passed
    return text, trial


def test_each_change_of_meaning_is_found(subject):
    """A mutant that survives must agree with the original on a far larger set of other calls."""
    text, trial = subject
    made = list(mutants(text, trial.text.steps.algorithms(trial.name)[:2]))
    survivors = [mutant for mutant in made if not is_noticed(trial, mutant.text)]
    calls = [call.values for call in generate(trial.oracle, THOROUGH, seed=1)] if survivors else []

    def differs(mutant):
        mutated = Examiner(trial.oracle, read(mutant.text).steps)
        judged = (values for values in calls if mutated.judge(values))
        return any(essence(mutated.conduct(it)) != essence(trial.examiner.conduct(it)) for it in judged)

    assert len(survivors) < len(made) / 2
    assert list(filter(differs, survivors)) == []


def test_a_rewording_raises_nothing(subject):
    text, trial = subject
    for mutant in rewordings(text, trial.text.steps.algorithms(trial.name)):
        assert not is_noticed(trial, mutant.text), mutant
