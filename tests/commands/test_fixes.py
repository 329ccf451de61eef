"""The pages of step-fixes and snippet-fixes pair each edit with its stored example."""

import pytest

from opspec.project import BUNDLED
from opspec_model.project.proposal import load_proposal


@pytest.mark.parametrize(("name", "left"), [("step-fixes", []), ("snippet-fixes", ["tanh"])])
def test_every_edit_is_needed_and_together_they_are_enough(name, left):
    proposal = load_proposal(name, [BUNDLED / "spec"])
    evidence = proposal.evidence[name]
    assert [it["parts"] for it in evidence["edits"]] == [edit.parts for edit in proposal.edits]
    assert all(it["examples"] for it in evidence["edits"])
    shown = {example["op"] for it in evidence["edits"] for example in it["examples"]}
    assert evidence["after"]["faulty"] == left
    before = evidence["before"]
    assert shown == {*before["faulty"], *before.get("otherFaulty", ())} - set(left)


def test_the_recurrent_cells_fail_only_outside_their_stated_restrictions():
    edits = load_proposal("snippet-fixes", [BUNDLED / "spec"]).evidence["snippet-fixes"]["edits"]
    calls = [it["call"] for edit in edits for it in edit["examples"] if it["op"] in ("gruCell", "lstmCell")]
    assert calls and all("{layout: " in call or "{activations: " in call for call in calls)
