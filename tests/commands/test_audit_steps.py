"""The audit of steps, on our own printed text with one fault put in."""

import json

import pytest
import yaml

from opspec_gen.render.executable import executable_text

AXIS = "If |axis| is greater than or equal to |input|'s [=MLOperand/rank=]"
DESCRIPTOR = "|input|'s [=MLOperand/dataType=] and |input|'s [=MLOperand/shape=]."
LAX = (AXIS, AXIS.replace(" or equal to", ""))
STRICT = (AXIS, f"If |axis| is 2, then [=exception/throw=] a {{{{TypeError}}}}.\n    1. {AXIS}")


pytestmark = pytest.mark.usefixtures("one_project")


@pytest.fixture(scope="module")
def source(model):
    today = model.with_proposals([])
    return executable_text(today, [today.op("softmax"), today.op("relu")]).text


@pytest.fixture
def spec(source, tmp_path):
    """`spec((old, new), …)` edits the steps of softmax."""

    def write(*edits, name="index.bs"):
        text = source
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def algorithms(outcome):
    return {it["name"]: it for it in json.loads(outcome.out)["algorithms"]}


def test_correct_steps_pass(cli, spec):
    outcome = cli("audit", spec(), "--json")
    found = [(it["name"], it["status"], it["findings"]) for it in algorithms(outcome).values()]
    assert (outcome.status, found) == (0, [("softmax", "executed", []), ("relu", "executed", [])])
    assert json.loads(outcome.out)["warnings"] == []


@pytest.mark.parametrize(
    ("edit", "kind", "call"),
    [
        (LAX, "accepts", "softmax(float32 [1], 1)"),
        (STRICT, "rejects", "softmax(float32 [1, 1, 1], 2)"),
        ((AXIS, AXIS.replace("|axis|", "|axes|")), "crashes", "softmax(float32 [1], 0)"),
        ((DESCRIPTOR, "|input|'s [=MLOperand/dataType=] and « 1 »."), "shape", "softmax(float32 [2], 0)"),
        ((DESCRIPTOR, '"float32" and |input|\'s [=MLOperand/shape=].'), "type", "softmax(float16 [1], 0)"),
    ],
)
def test_a_finding_has_its_kind_its_line_and_a_case_that_shows_it(cli, spec, tmp_path, edit, kind, call):
    path, cases = spec(edit), tmp_path / "cases.json"
    outcome = cli("audit", path, "--json", "--save-cases", cases)
    (finding,) = algorithms(outcome)["softmax"]["findings"]
    assert (outcome.status, finding["kind"], finding["call"]) == (1, kind, call)
    assert edit[1].partition("\n")[0] in path.read_text("utf-8").split("\n")[finding["line"] - 1]
    assert json.loads(cases.read_text("utf-8"))["cases"] == [finding["case"]]
    assert cli("run", cases, "--via", "steps", "--spec", path).status == 1
    assert cli("run", cases, "--via", "steps", "--spec", spec(name="right.bs")).status == 0


def test_an_endless_loop_has_a_small_call_too(cli, spec, monkeypatch):
    monkeypatch.setattr("opspec_check.step_trials.verdicts._MOST_ENDLESS_RUNS", 1)
    loop = "While |input|'s [=MLOperand/rank=] is greater than 3, set |axis| to |axis| * 2 + 1.\n    1. "
    (finding,) = algorithms(cli("audit", spec((AXIS, loop + AXIS)), "--json"))["softmax"]["findings"]
    assert finding["call"].startswith("softmax(float32 [1, 1, 1, 1], ")


def test_one_fault_does_not_hide_another(cli, spec):
    slip = ("given [=this=] and |desc|.\n        1. Set |output|", "given |desc|.\n        1. Set |output|")
    found = algorithms(cli("audit", spec(LAX, slip), "--json"))["softmax"]["findings"]
    assert [(it["kind"], it["behind"]) for it in found] == [("accepts", found[1]["line"]), ("crashes", None)]


def test_a_link_to_another_ops_table_needs_no_run(cli, spec):
    outcome = cli("audit", spec(("(#tensor-limits-softmax)", "(#tensor-limits-relu)")), "--json")
    unrun = [it for it in algorithms(outcome)["softmax"]["findings"] if it["case"] is None]
    assert outcome.status == 1 and "relu" in unrun[0]["message"]


@pytest.mark.parametrize(
    ("words", "message"), [("validating operand", "input from another builder"), ("can not build",) * 2]
)
def test_a_missing_guard_of_the_builder_is_found(cli, spec, source, words, message):
    step = next(it for it in source.split("\n") if words in it and "[=exception/throw=]" in it)
    (finding,) = algorithms(cli("audit", spec((step + "\n", "")), "--json"))["softmax"]["findings"]
    assert finding["kind"] == "accepts" and message in finding["message"]


def test_an_unread_step_is_never_a_pass(cli, spec):
    path = spec((AXIS, "If the axis looks odd"))
    outcome = cli("audit", path, "--json")
    softmax = algorithms(outcome)["softmax"]
    assert (outcome.status, softmax["status"], algorithms(outcome)["relu"]["status"]) == (
        1,
        "unread",
        "executed",
    )
    assert "looks odd" in path.read_text("utf-8").split("\n")[softmax["unread"]["line"] - 1]
    assert cli("audit", path, "--against", spec(name="old.bs")).status == 1


def test_against_shows_the_calls_that_behave_otherwise(cli, spec, either_start):
    outcome = cli("audit", spec(STRICT), "--against", spec(LAX, name="old.bs"), "--json")
    document = json.loads(outcome.out)
    assert outcome.status == 1
    assert [[(it["function"], it["kind"]) for it in document[key]] for key in ("fixed", "broken")] == [
        [("softmax", "accepts")],
        [("softmax", "rejects")],
    ]
    changed = {it["call"]: (it["before"], it["after"]) for it in document["changed"]}
    assert changed["softmax(float32 [1, 1, 1], 2)"] == ("gives float32 [1, 1, 1]", "throws TypeError")


def test_against_passes_an_old_fault_and_skips_what_did_not_change(cli, spec):
    reworded = spec(LAX, ("Let |desc| be the result", "Let |spare| be 1.\n    1. Let |desc| be the result"))
    outcome = cli("audit", reworded, "--against", spec(LAX, name="old.bs"))
    assert outcome.status == 0 and "1 unchanged and not run" in outcome.out
    assert "0 fixed, 0 newly broken" in outcome.out


def test_a_baseline_covers_the_reviewed_fault_only(cli, spec, tmp_path):
    path = tmp_path / "baseline.yaml"
    assert cli("audit", spec(LAX), "--baseline", path, "--write-baseline").status == 0
    path.write_text(path.read_text("utf-8").replace("not reviewed yet", "known"), "utf-8")
    reworded = ("If |axis| is greater than ", "Let |x| be |axis|.\n    1. If |x| is greater than ")
    assert cli("audit", spec(LAX, reworded), "--baseline", path).status == 0
    in_part = STRICT[1].replace("is 2,", "is 1 and |input|'s [=MLOperand/rank=] is 1,").replace(*LAX)
    assert cli("audit", spec((AXIS, in_part)), "--baseline", path).status == 0
    laxer = spec((AXIS, "If |axis| - 1 is greater than |input|'s [=MLOperand/rank=]"))
    assert cli("audit", laxer, "--baseline", path).status == 1
    assert cli("audit", spec(STRICT, LAX), "--baseline", path, "--write-baseline").status == 0
    entries = yaml.safe_load(path.read_text("utf-8"))["findings"]
    assert "not reviewed yet" in [it["reason"] for it in entries]
    assert "softmax no longer has this" in cli("audit", spec(), "--baseline", path).out


def test_steps_are_held_to_the_proposal_that_they_adopt(cli, model, tmp_path):
    path = tmp_path / "index.bs"
    path.write_text(executable_text(model, [model.op("softmax")]).text, encoding="utf-8")
    outcome = cli("audit", path, "--json")
    assert (outcome.status, algorithms(outcome)["softmax"]["proposals"]) == (0, ["accumulation-precision"])


def test_a_deep_audit_proves_right_steps_and_finds_a_call_that_no_search_would(cli, spec):
    assert {it["proof"] for it in algorithms(cli("audit", spec(), "--deep", "--json")).values()} == {"same"}
    rare = "If |input|'s [=MLOperand/shape=][0] is 123456789, then [=exception/throw=] a {{TypeError}}."
    path = spec((AXIS, f"{rare}\n    1. {AXIS}"))
    (finding,) = algorithms(cli("audit", path, "--deep", "--json"))["softmax"]["findings"]
    assert (finding["kind"], finding["call"]) == ("rejects", "softmax(float32 [123456789], 0)")
