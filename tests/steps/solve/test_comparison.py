"""The solver's verdicts on mutants of printed steps, against runs of generated calls."""

import random

import pytest
from step_mutants import mutants, read, rewordings

from opspec_check.calls.generation import generate
from opspec_check.calls.oracle import Oracle
from opspec_check.step_trials.verdicts import Examiner, essence
from opspec_gen.render.executable import executable_text
from opspec_steps.solve import exploration, solver
from opspec_steps.solve.comparison import Pairing

OPS = ["softmax", "expand", "slice", "gatherElements", "resample2d", "matmul", "conv2d"]


def compared(op, old, new):
    pairing = Pairing(op, old, new, lambda aspect: isinstance(aspect, str))
    pairing.compare()
    return pairing


@pytest.fixture(scope="module")
def today(model):
    return model.with_proposals([])


@pytest.mark.parametrize("op", OPS)
def test_no_mutant_that_a_generated_call_shows_is_called_the_same(today, op):
    text = executable_text(today, [today.op(op)]).text
    old, oracle = read(text).steps, Oracle(today, today.op(op))
    calls, before = [call.values for call in generate(oracle)], Examiner(oracle, old)
    shown = 0
    for mutant in random.Random(op).sample(list(mutants(text, old.algorithms(op)[:1])), 6):
        if not (new := read(mutant.text).steps).unread(op):
            after = Examiner(oracle, new)
            if any(essence(before.conduct(call)) != essence(after.conduct(call)) for call in calls):
                shown += 1
                assert compared(op, old, new).agreement == "differs", mutant
    assert shown >= 2


@pytest.mark.parametrize("op", OPS)
def test_renamed_variables_and_swapped_checks_are_proved_the_same(today, op):
    text = executable_text(today, [today.op(op)]).text
    old = read(text).steps
    for mutant in list(rewordings(text, old.algorithms(op)[:1]))[:3]:
        assert compared(op, old, read(mutant.text).steps).agreement == "same", mutant


def with_check(today, op, condition, earlier=""):
    text = executable_text(today, [today.op(op)]).text
    last = text.rindex("    1. *Make graph connections:*")
    step = f"{earlier}    1. If {condition}, then [=exception/throw=] a {{{{TypeError}}}}.\n"
    return read(text).steps, read(text[:last] + step + text[last:]).steps


def test_a_question_that_the_solver_gives_up_on_is_never_a_proof(today, monkeypatch):
    a, b, c = (f"|input|'s [=MLOperand/shape=][{axis}]" for axis in range(3))
    cubes = (
        f"|input|'s [=MLOperand/rank=] is 3 and {a} * {a} * {a} + {b} * {b} * {b} is equal to {c} * {c} * {c}"
    )
    monkeypatch.setattr(solver, "HARD_WORK", 20_000)
    monkeypatch.setattr(solver, "QUICK_WORK", 20_000)
    assert compared("relu", *with_check(today, "relu", cubes)).agreement == "searched"


@pytest.mark.parametrize("op", ["softmax", "lstmCell"])
def test_a_loop_as_long_as_a_dimension_is_never_a_proof(today, op):
    earlier = """\
    1. Let |sum| be 0.
    1. [=list/For each=] |index| in [=the range=] 0 to |input|'s [=MLOperand/shape=][0], exclusive:
        1. Set |sum| to |sum| + |index|.
"""
    old, new = with_check(today, op, "|sum| is 499500", earlier)
    assert not new.unread(op)
    assert compared(op, old, new).agreement == "searched"


def test_ways_that_are_left_unexplored_are_never_a_proof(today, monkeypatch):
    texts = with_check(today, "add", "|a|'s [=MLOperand/rank=] is 9")
    assert compared("add", *texts).agreement == "same"
    monkeypatch.setattr(exploration, "MOST_RUNS", 20)
    assert compared("add", *texts).agreement == "searched"
