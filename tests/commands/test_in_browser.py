"""`audit` and `review` hold the pinned Chromium to hand edits of our own printed text."""

import json
from pathlib import Path

import pytest

from opspec.commands import audit
from opspec_gen.render.executable import executable_text

THROW = "then [=exception/throw=] a {{TypeError}}."
AXIS = f"If |axis| is greater than or equal to |input|'s [=MLOperand/rank=], {THROW}"
LAX, STRICT = AXIS.replace(" or equal to", ""), f"{AXIS}\n    1. If |axis| is 2, {THROW}"

pytestmark = pytest.mark.usefixtures("one_project", "webnn_browser")


@pytest.fixture
def write_spec(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    today = model.with_proposals([])

    def write(name, step, ops=("softmax",)):
        text = executable_text(today, [today.op(op) for op in ops]).text
        assert AXIS in text
        Path(name).write_text(text.replace(AXIS, step), "utf-8")
        return text[: text.index(AXIS)].count("\n") + 1

    return write


@pytest.mark.parametrize(
    ("before", "after", "follows"),
    [(AXIS, STRICT, "old"), (LAX, AXIS, "new"), (LAX, AXIS.replace("TypeError", "RangeError"), "neither")],
)
def test_a_review_says_which_text_the_browser_follows(cli, write_spec, before, after, follows):
    write_spec("base.bs", before)
    write_spec("index.bs", after)
    result = json.loads(cli("review", "--base", "base.bs", "--backend", "chromium", "--json").out)
    found = {x["text"] for item in result["changes"] + result["faults"] for x in item["browserFollows"]}
    assert follows in found and found <= {follows, "old"}


@pytest.mark.parametrize(
    ("before", "after", "follows"),
    [("", "exclusive", "new"), ("exclusive", "", "old"), ("", "start", "old"), ("start", "", "new")],
)
def test_a_review_says_whether_the_browser_reads_an_option(cli, model, tmp_path, before, after, follows):
    """Chromium's cumulativeSum() has the option `exclusive`, and no `start`."""
    today = model.with_proposals([])
    text = executable_text(today, [today.op("cumulativeSum")]).text
    for name, option in (("base.bs", before), ("index.bs", after)):
        member = f"  boolean {option} = false;\n" if option else ""
        (tmp_path / name).write_text(text.replace("  boolean exclusive = false;\n", member), "utf-8")
    files = tmp_path / "index.bs", "--base", tmp_path / "base.bs"
    changes = json.loads(cli("review", *files, "--backend", "chromium", "--json").out)["changes"]
    assert {x["text"] for item in changes for x in item["browserFollows"]} == {follows}


def test_an_audit_says_which_side_stands_alone(cli, write_spec, monkeypatch):
    monkeypatch.setattr(audit, "USUAL_GRAPHS", 1)
    line = write_spec("index.bs", STRICT, ("softmax", "slice"))
    result = json.loads(cli("audit", "index.bs", "--backend", "chromium", "--out", "out", "--json").out)
    calls, listed = result["calls"], [x for x in result["disagreements"] if x["kind"] == "call"]
    assert all({"op", "line", "message", "case"} <= x.keys() for x in result["disagreements"])
    found = {x["alone"]: x for x in listed}
    assert len(found) == len(listed) and set(found) == {"text", "browser"}
    assert (found["text"]["line"], found["text"]["call"]) == (line + 1, "softmax(float32 [1, 1, 1], 2)")
    assert found["browser"]["call"] == "slice(float32 [1], [0], [1], {strides: [2]})"
    assert (
        found["browser"]["confirmed"] and "must not be greater than the size" in found["browser"]["browser"]
    )
    assert calls["excused"] and all("opSupportLimits" in reason for reason in calls["excused"])
    assert cli("run", "out/cases.json").status == 0
    assert cli("run", "out/cases.json", "--backend", "chromium").status == 1


def test_each_report_is_written_once_and_its_case_runs(cli, write_spec, monkeypatch):
    """Chromium refuses slice's long strides, and ignores resample2d's `scales` beside `sizes`."""
    monkeypatch.setattr(audit, "USUAL_GRAPHS", 30)
    write_spec("index.bs", AXIS, ("softmax", "slice", "resample2d"))
    result = json.loads(cli("audit", "index.bs", "--backend", "chromium", "--out", "out", "--json").out)
    assert {x["kind"] for x in result["disagreements"] if x["ops"] == ["slice"]} == {"call", "throws"}
    reports = [path.read_text("utf-8") for path in Path("out").glob("*.md")]
    [refused] = (text for text in reports if "must not be greater than the size" in text)
    assert "On this call, the text gives float32 [1]." in refused
    assert any("accepts an invalid call" in text for text in reports)
    assert any("A wrong element" in text for text in reports)
    assert cli("run", "out/cases.json").status == 0
