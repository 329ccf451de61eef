"""The specification as it was worded and laid out in earlier years."""

import json

import pytest

from opspec.project import BUNDLED
from opspec_evidence.experiments import step_history
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Call, Tensor
from opspec_steps.run.interpreter import Interpreter


def floats(*shape):
    return Tensor("float32", shape)


def test_drift_reads_the_older_tables(cli, spec_at):
    outcome = cli("drift", spec_at("7bd2ae3"), "--json")
    subjects = {it["subject"] for it in json.loads(outcome.out)["differences"]}
    assert outcome.status == 1 and "resample2d.input: allowed data types" in subjects
    assert not [it for it in subjects if it.startswith("conv2d") or "required" in it]


def test_the_stored_replay_is_current(model, upstream):
    stored = json.loads(
        (BUNDLED / "spec/stable-decompositions/evidence/step-history.json").read_text("utf-8")
    )
    keys = ("commit", "shown", "parent", "itself")
    now, then = (
        [[row[key] for key in keys] for row in it["commits"]]
        for it in (step_history.run(model, upstream), stored)
    )
    assert now == then


@pytest.mark.parametrize(
    ("revision", "unread"),
    [
        ("7bd2ae3", set()),
        # It has a variable without its closing bar.
        ("dcc423d", {"convTranspose2d"}),
        # An activation was then an object with steps of its own, which no call can pass.
        ("91e2407", {"convTranspose2d", "gru", "gruCell", "lstm", "lstmCell"}),
    ],
)
def test_older_revisions(spec_at, revision, unread):
    old = Interpreter(Spec.read(spec_at(revision)))
    assert set(filter(old.unread, old.ops)) == unread
    assert old.run(Call("matmul", {"a": floats(2, 3), "b": floats(3, 4)})).outputs[0].shape == (2, 4)


def test_an_older_table_gives_a_rank_by_a_formula(spec_at):
    old = Interpreter(Spec.read(spec_at("33821f8")))
    arguments = {"input": floats(4, 3), "indices": Tensor("int32", (2, 1)), "updates": floats(2, 3)}
    assert old.run(Call("scatterND", arguments), mending=True).outputs[0].shape == (4, 3)
