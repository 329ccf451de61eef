"""Each change of a printed step is found, unless every small call shows that it changes nothing."""

import itertools

import pytest
from step_mutants import is_noticed, mutants, read, rewordings

from opspec_check.calls.generation import generate
from opspec_check.calls.oracle import Oracle
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.verdicts import Examiner, essence
from opspec_gen.render.executable import executable_text
from opspec_model.values.graph import Tensor


def lists(items, *lengths):
    return [list(it) for length in lengths for it in itertools.product(items, repeat=length)]


def tensors(*ranks, data_type="float32", sizes=(1, 2, 3)):
    return [Tensor(data_type, tuple(shape)) for shape in lists(sizes, *ranks)]


# Written out in full, so that the generator has no say in which mutants count.
SMALL_CALLS = {
    "slice": {
        "input": tensors(0, 1),
        "starts": [*lists((0, 1, 3), 0, 1), [0, 0]],
        "sizes": [*lists((0, 1, 3), 0, 1), [1, 1]],
        "strides": [None, [], [0], [2], [1, 1]],
    },
    "gatherND": {"input": tensors(0, 1, 2, sizes=(1, 2)), "indices": tensors(0, 1, 2, data_type="int32")},
}


def small_calls(op):
    for values in itertools.product(*SMALL_CALLS[op].values()):
        yield {name: it for name, it in zip(SMALL_CALLS[op], values, strict=True) if it is not None}


@pytest.fixture(scope="module", params=SMALL_CALLS)
def subject(request, model):
    today = model.with_proposals([])
    oracle = Oracle(today, today.op(request.param))
    source = executable_text(today, [oracle.op]).text
    return source, Trial(read(source), oracle, [call.values for call in generate(oracle)])


def test_each_change_of_meaning_is_found(subject):
    source, trial = subject
    made = list(mutants(source, trial.text.steps.algorithms(trial.name)[:1]))
    survivors = [mutant for mutant in made if not is_noticed(trial, mutant.text)]
    assert {mutant.kind for mutant in made} >= {"comparison", "variables", "deletion"}
    assert len(survivors) < len(made) / 3
    for mutant in survivors:
        mutated = Examiner(trial.oracle, read(mutant.text).steps)
        for values in small_calls(trial.name):
            assert essence(mutated.conduct(values)) == essence(trial.examiner.conduct(values)), mutant


def test_a_rewording_raises_nothing(subject):
    source, trial = subject
    for mutant in rewordings(source, trial.text.steps.algorithms(trial.name)):
        assert mutant.text != source and not is_noticed(trial, mutant.text), mutant
