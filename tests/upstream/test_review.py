"""`opspec review`, and the audit's use of proposals, on hand edits of the real specification."""

import json
import shutil
from pathlib import Path

import pytest
from real_spec import NO_SHARED

from opspec.project import BUNDLED

FAULTS = BUNDLED.parent / "shared" / "faults"
ENTRIES = json.loads((FAULTS / "spec-edits.json").read_text("utf-8")) if FAULTS.is_dir() else []


@pytest.fixture
def edited(upstream, tmp_path, monkeypatch):
    """`edited(name)` writes the specification with that entry's edits."""
    if not ENTRIES:
        pytest.skip(NO_SHARED)
    monkeypatch.chdir(tmp_path)

    def write(name, source=upstream / "index.bs"):
        lines = source.read_text("utf-8").split("\n")
        for edit in reversed(next(entry for entry in ENTRIES if entry["name"] == name)["edits"]):
            lines[edit["line"] - 1 : edit["line"] - 1 + edit["delete"]] = edit["insert"]
        (path := Path(f"{name}.bs")).write_text("\n".join(lines), "utf-8")
        return path

    return write


@pytest.mark.parametrize("entry", ENTRIES or [{"name": "none"}], ids=lambda entry: entry["name"])
def test_each_edit_gets_its_result(edited, cli, upstream, entry):
    outcome = cli("review", edited(entry["name"]), "--base", upstream / "index.bs", "--json")
    result = json.loads(outcome.out)
    faults, changes = result["faults"], result["changes"]
    assert (outcome.status, result["unchecked"]) == (int(entry["right"] != "same"), [])
    # Two of the changes are slips that leave the text wrong whatever was meant.
    assert bool(faults) == (
        entry["right"] == "fault" or entry["name"] in ("reshape-modulo", "second-paragraph")
    )
    assert entry["right"] == "fault" or bool(changes) == (entry["right"] == "change")
    if len(entry["edits"]) == 1:
        (edit,) = entry["edits"]
        assert {item["line"] for item in faults + changes} <= {
            *range(edit["line"], edit["line"] + len(edit["insert"]) + 1)
        }
    if entry["name"] == "bidi-min":
        assert len(changes) == 1 and {"add", "matmul", "where"} < set(changes[0]["methods"])


def with_proposal(cli, name):
    cli("init")
    Path("spec", name).mkdir(parents=True)
    shutil.copyfile(FAULTS / f"{name}.yaml", Path("spec", name, "changes.yaml"))


def test_a_wrong_check_of_a_new_option_fails_the_audit_at_once(edited, cli, upstream):
    with_proposal(cli, "start")
    wrong = edited("opt-offbyone")
    outcome = cli("audit", wrong, "--against", upstream / "index.bs")
    assert outcome.status == 1 and "0 fixed, 1 newly broken" in outcome.out
    step = "{{MLCumulativeSumOptions/start}} is greater than"
    wrong.write_text(wrong.read_text("utf-8").replace(step, f"{step} or equal to"), "utf-8")
    assert cli("audit", wrong, "--against", upstream / "index.bs").status == 0


def test_a_proposal_that_the_base_has_adopted_stays_binding(edited, cli, upstream):
    with_proposal(cli, "cap")
    assert cli("audit", edited("cap"), "--against", upstream / "index.bs").status == 0
    assert cli("audit", upstream / "index.bs", "--against", "cap.bs").status == 1
    assert cli("review", upstream / "index.bs", "--base", "cap.bs").status == 1


def test_a_stub_from_import_does_not_say_which_calls_are_valid(edited, cli, upstream):
    cli("init")
    assert cli("import", edited("opt-offbyone"), "--proposal", "first").status == 0
    assert cli("audit", "opt-offbyone.bs", "--against", upstream / "index.bs").status == 0
    assert cli("import", edited("topk-ok"), "--proposal", "second").status == 0
    assert "rejects" not in cli("audit", "topk-ok.bs", "--against", upstream / "index.bs").out


def test_a_second_import_does_not_repeat_the_first(edited, cli):
    cli("init")
    first = edited("good-matmul-int32")
    assert cli("import", first, "--proposal", "first").status == 0
    assert cli("import", both := edited("good-enforcerange", first), "--proposal", "second").status == 0
    assert set(Path("spec/second/changes.yaml").read_text("utf-8").split()) & {"matmul:", "tile:"} == {
        "tile:"
    }
    assert cli("drift", both, "--proposal", "second").status == 0


def test_the_published_number_of_proved_ops_holds(cli, upstream):
    assert cli("experiment", "proofs", "--upstream", upstream, "--check").status == 0
