"""Every operation against WPT's cases."""

import json

import pytest

from opspec_check.check.jobs import check
from opspec_check.formats.case_files import load_cases

WRONG_EXPECTATION = "batchNormalization options.axis=0 + gelu"
NEWER_THAN_OUR_COPY = "cast fractional float to integer"


@pytest.fixture(scope="module")
def report(model, shared):
    return check(model, files=load_cases([shared / "wpt"], model), search=None)


def verdicts(report, via):
    return [
        (case, verdict) for case, verdict in report.verdicts if case.origin == "wpt" and verdict.via == via
    ]


def test_nothing_fails_and_nothing_is_warned_of(report):
    assert report.diagnostics == []
    assert report.status == 0


def test_by_kernel_only_the_obsolete_and_the_wrong_case_do_not_pass(report, shared):
    written = [
        case for path in (shared / "wpt").glob("*.json") for case in json.loads(path.read_text())["cases"]
    ]
    others = {case.name: v.status for case, v in verdicts(report, "kernel") if v.status != "passed"}
    obsolete = {case["name"]: "skipped" for case in written if "obsolete" in case}
    assert others == obsolete | {WRONG_EXPECTATION: "expectedToFail"}
    assert len(verdicts(report, "kernel")) == len(written) == 2082


def test_by_decomposition_at_most_ten_more_are_expected_to_fail(report, model):
    found = verdicts(report, "decomposition")
    assert (
        len(found)
        == sum(
            bool(case.is_runnable and model.decomposed(case.ops)) for case, _ in verdicts(report, "kernel")
        )
        > 600
    )
    others = [v.status for case, v in found if v.status != "passed" and case.name != WRONG_EXPECTATION]
    assert others == ["expectedToFail"] * len(others)
    assert len(others) <= 10


def test_every_listed_failure_names_a_case_of_wpt(report, model):
    listed = {entry.case for op in model.ops.values() for entry in op.definition.expected_failures}
    met = {case.name for case, verdict in report.verdicts if verdict.status == "expectedToFail"}
    assert listed == met | {NEWER_THAN_OUR_COPY}


def test_a_bound_that_wpt_truncates_is_expected_to_fail(model, make_case, case_file):
    x, y = ({"data": data, "descriptor": {"shape": [2], "dataType": "int64"}} for data in ([0, 5], [3, 5]))
    case = make_case("clamp", x, expect=y, options={"minValue": 3.9}, name=NEWER_THAN_OUR_COPY)
    found = check(model, ["clamp"], load_cases([case_file(case)], model), search=None)
    assert [v.status for c, v in found.verdicts if c.name == NEWER_THAN_OUR_COPY] == ["expectedToFail"] * 2


def test_the_definitions_tolerances_equal_wpts(report):
    judged = [
        (case, judgement) for case, judgement in report.results if case.origin == "wpt" and case.is_runnable
    ]
    assert len(judged) == 2082 - 34
    assert all(case.tolerance for case, _ in judged)
    assert [(case.name, judgement.difference) for case, judgement in judged if judgement.difference] == []


def test_each_of_todays_ops_passes_a_case(report, model):
    passed = {name for case, v in verdicts(report, "kernel") if v.status == "passed" for name in case.ops}
    assert passed == model.with_proposals([]).ops.keys()
    assert len(passed) == 95
