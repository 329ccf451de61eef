"""`opspec coverage` and `review --wpt`, on the real specification and WPT."""

import json
from pathlib import Path

import pytest
from real_harness import run_file
from stand_in_browser import StandInBrowser
from wpt_lint import lint

OPS = ("conv2d", "concat", "split", "quantizeLinear")
# Pull request 932 added this rule, and 933 the count.
GROUPS = "If |outputChannels| % |options|.{{MLConv2dOptions/groups}} is not 0"
COUNT = "If |inputs| [=list/size=] is not a [=valid tensor count=]"
AXIS = "If |axis| is greater than or equal to |input|'s [=MLOperand/rank=]"


@pytest.fixture
def lines(upstream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return (upstream / "index.bs").read_text("utf-8").split("\n")


def line_of(lines, words):
    (line,) = [at for at, text in enumerate(lines, 1) if words in text]
    return line


def statuses(cli, folder, spec):
    outcome = cli("run", folder, "--via", "text", "--spec", spec, "--json")
    return {case["name"]: case["status"] for case in json.loads(outcome.out)["cases"]}


def test_the_missing_tests_close_the_gaps_and_pass_under_the_real_harness(
    cli, upstream, wpt, lines, browser, model
):
    flags = ["--wpt", wpt, "--out", "wpt-validation", "--json", *(f"--op={op}" for op in OPS)]
    result = json.loads(cli("coverage", upstream / "index.bs", *flags).out)
    assert result["totals"]["withWrittenTests"]["notReached"] == 0
    sides = result["algorithms"][[x["algorithm"] for x in result["algorithms"]].index("conv2d")]["sides"]
    (side,) = [x for x in sides if x["line"] == line_of(lines, GROUPS) and x["holds"]]
    assert (side["status"], side["tests"], side["writtenTests"] > 0) == ("not reached", 0, True)
    assert set(statuses(cli, "wpt-validation", upstream / "index.bs").values()) == {"pass"}
    files = list(Path("wpt-validation").glob("*.js"))
    assert len(files) == len(OPS)
    for path in files:
        results = run_file(browser, wpt, path, StandInBrowser(model.with_proposals([])))
        assert results and [test for test in results if not test[1]] == lint(path) == []


@pytest.mark.parametrize(
    ("rule", "before"), [(GROUPS, None), (COUNT, "If |inputs| [=list/is empty=]")], ids=["932", "933"]
)
def test_a_rule_that_wpt_does_not_notice_gets_a_test(cli, upstream, wpt, lines, rule, before):
    at = line_of(lines, rule) - 1
    lines[at : at + 1] = [lines[at].replace(rule, before)] if before else []
    Path("base.bs").write_text("\n".join(lines), "utf-8")
    outcome = cli(
        "review", upstream / "index.bs", "--base", "base.bs", "--wpt", wpt, "--out", "new", "--json"
    )
    changes = json.loads(outcome.out)["changes"]
    assert changes and not any(change["noticed"] for change in changes)
    assert set(statuses(cli, "new", upstream / "index.bs").values()) == {"pass"}
    assert set(statuses(cli, "new", "base.bs").values()) == {"fail"}


def test_the_tests_that_an_edit_breaks_are_named(cli, upstream, wpt, lines):
    heading = line_of(lines, "<dfn method for=MLGraphBuilder>softmax(")
    at = next(at for at in range(heading, len(lines)) if AXIS in lines[at])
    lines[at] += "\n    1. If |axis| is 1, then [=exception/throw=] a {{TypeError}}."
    Path("index.bs").write_text("\n".join(lines), "utf-8")
    (change,) = json.loads(cli("review", "--base", upstream / "index.bs", "--wpt", wpt, "--json").out)[
        "changes"
    ]
    assert change["noticed"] and change["mendedTests"] == []
    assert any("softmax float32 4D tensor" in name for name in change["brokenTests"])


def test_an_error_of_the_language_is_no_dom_exception(cli, upstream, lines):
    heading = line_of(lines, "<dfn method for=MLGraphBuilder>softmax(")
    at = next(at for at in range(heading, len(lines)) if AXIS in lines[at])
    lines[at] = lines[at].replace("TypeError", "RangeError")
    Path("index.bs").write_text("\n".join(lines), "utf-8")
    cli("review", "--base", upstream / "index.bs", "--out", "new")
    assert "assert_throws_js(RangeError" in Path("new/softmax-changes.https.any.js").read_text("utf-8")
    assert set(statuses(cli, "new", "index.bs").values()) == {"pass"}


def test_a_method_that_is_no_op_can_be_covered_alone(cli, upstream, lines):
    result = json.loads(cli("coverage", upstream / "index.bs", "--op", "input", "--out", "new", "--json").out)
    assert [method["algorithm"] for method in result["algorithms"]] == ["input"]
    assert set(statuses(cli, "new", upstream / "index.bs").values()) == {"pass"}
