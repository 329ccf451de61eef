"""A slip in any algorithm of the specification is found, unless another witness cannot see it either.

Each run tries a seeded sample. OPSPEC_MUTANTS sets how many mutants of each algorithm it has.
"""

import os
import random
from functools import cache

import pytest
from step_mutants import cut_down, is_noticed, mutants, read

from opspec_check.calls.generation import THOROUGH, generate
from opspec_check.calls.oracle import Oracle
from opspec_check.cases.runner import Runner
from opspec_check.core_trials.trial import CoreTrial
from opspec_check.formats.case_files import load_cases
from opspec_check.runtime.runnable_text import RunnableText
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.verdicts import Examiner, essence
from opspec_evidence.mending import Mending
from opspec_model.definitions.yaml_cases import own_cases
from opspec_steps.read.algorithms import algorithms_in

EACH, SEED = int(os.environ.get("OPSPEC_MUTANTS", 1)), int(os.environ.get("OPSPEC_MUTANTS_SEED", 0))
PARTS = 8
WPT_OF_THE_CORE = ["conformance_tests/tensor", "conformance_tests/scalars"] + [
    f"validation_tests/{name}"
    for name in (
        "build-more-than-once",
        "constant",
        "createContext",
        "destroyContext",
        "destroyGraph",
        "input",
    )
]


@pytest.fixture(scope="module")
def source(model, upstream):
    """With the known faults mended, so that any finding is a mutant's."""
    return Mending(model, "step-fixes", upstream).after.file.text


@pytest.fixture(scope="module")
def today(model):
    return model.with_proposals([])


def statuses(model, text, paths=(), cases=()):
    runnable = RunnableText(model, read(text).spec)
    cases = [*load_cases(paths, model, runnable).cases, *cases]
    return [Runner(model, text=runnable).run(case, ("text",)).verdicts[0].status for case in cases]


def is_missed_in_ops(model, source, ops, mutant, trial_of):
    """Whether the audit passes a mutant that a far larger set of calls, or an op's own cases, tell apart."""
    first = trial_of(ops[0])[0].replace(mutant.before, mutant.after)
    assert first != trial_of(ops[0])[0]
    if any(is_noticed(trial_of(op)[1], trial_of(op)[0].replace(mutant.before, mutant.after)) for op in ops):
        return False
    trial, cases = trial_of(ops[0])[1], list(own_cases(model.op(ops[0])))
    mutated = Examiner(trial.oracle, read(first).steps)
    judged = (call.values for call in generate(trial.oracle, THOROUGH, seed=1) if mutated.judge(call.values))
    if any(essence(mutated.conduct(it)) != essence(trial.examiner.conduct(it)) for it in judged):
        return True
    return statuses(model, mutant.text, cases=cases) != statuses(model, source, cases=cases)


def is_missed_in_core(model, source, wpt, mutant):
    """Whether the audit passes a mutant that WPT tells apart."""
    if any(report.findings or report.unread for report in CoreTrial(read(mutant.text), model).reports()):
        return False
    paths = [wpt / "webnn" / f"{name}.https.any.js" for name in WPT_OF_THE_CORE]
    return statuses(model, mutant.text, paths) != statuses(model, source, paths)


@pytest.mark.parametrize("part", range(PARTS))
def test_each_change_of_meaning_is_found(today, source, wpt, part):
    whole = read(source)

    @cache
    def trial_of(op):
        text = cut_down(source, op)
        return text, Trial.of(read(text), Oracle(today, today.op(op)))

    missed, tried = [], 0
    for algorithm in algorithms_in(whole.spec)[part::PARTS]:
        users = [op for op in whole.steps.ops if algorithm in whole.steps.algorithms(op)]
        made = list(mutants(source, [algorithm]))
        for mutant in random.Random(f"{SEED} {algorithm.names}").sample(made, min(EACH, len(made))):
            tried += 1
            if (
                is_missed_in_ops(today, source, users[:4], mutant, trial_of)
                if users
                else is_missed_in_core(today, source, wpt, mutant)
            ):
                missed.append(mutant)
    assert tried >= 15 and missed == []
