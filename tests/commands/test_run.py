import json
import subprocess
import sys

import pytest

ONES = {"data": 1, "descriptor": {"shape": [4096], "dataType": "float16"}}


@pytest.fixture
def run(cli, case_file):
    def run_cases(*cases, flags=()):
        outcome = cli("run", case_file(*cases), "--json", *flags)
        return outcome.status, json.loads(outcome.out)["cases"]

    return run_cases


def test_each_status_in_the_order_given(run, make_case):
    status, cases = run(
        make_case("relu", [1, -2], expect=[1, 0], name="right"),
        make_case("add", [1, 2], [1, 2, 3], name="invalid"),
        make_case("relu", [1, -2], expect=[1, 5], name="wrong"),
        make_case("noSuchOp", [1], obsolete="it is gone", name="old"),
        make_case("div", [1, 0, -0.0], [0, 0, 1], name="open"),
        flags=["--via", "decomposition"],
    )
    assert status == 1
    assert [(case["name"], case["status"]) for case in cases] == [
        ("right", "pass"),
        ("invalid", "error"),
        ("wrong", "fail"),
        ("old", "skipped"),
        ("open", "ran"),
    ]
    assert all(list(case) == ["name", "status", "message", "outputs"] for case in cases)
    assert cases[1]["message"].startswith("TypeError: add")
    assert "got 0 for 5" in cases[2]["message"]
    assert cases[2]["outputs"]["y"]["data"] == [1, 0]
    assert cases[4]["outputs"] == {
        "y": {"data": ["Infinity", "NaN", "-0"], "descriptor": {"shape": [3], "dataType": "float32"}}
    }


@pytest.mark.parametrize("via", ["kernel", "decomposition"])
def test_arguments_are_converted_as_web_idl_says_either_way(run, make_case, via):
    clamp = make_case("clamp", [-1, 2], expect=[-1, 0], options={"maxValue": None})
    split = make_case("split", [1, 2])
    split["graph"]["operators"][0]["arguments"] += [{"splits": 2.5}, {"options": {"axis": 0.5}}]
    split["graph"]["operators"][0]["outputs"] = ["a", "b"]
    status, cases = run(clamp, split, flags=["--via", via])
    assert (status, [output["data"] for output in cases[1]["outputs"].values()]) == (0, [[1], [2]])
    split["graph"]["operators"][0]["outputs"] = ["a", "a"]
    assert "repeats a name" in run(split)[1][0]["message"]


def test_a_malformed_case_is_reported_and_the_rest_run(cli, make_case, case_file):
    short = {"data": [1], "descriptor": {"shape": [2], "dataType": "float32"}}
    path = case_file(make_case("abs", [1]), make_case("abs", short), make_case("abs", [1]))
    outcome = cli("run", path, "--json")
    assert [case["status"] for case in json.loads(outcome.out)["cases"]] == ["ran", "error", "ran"]
    assert outcome.status == 2
    assert f"{path}:3: error" in outcome.err


def test_a_run_that_executes_nothing_is_an_error(run, make_case):
    assert run(make_case("abs", [1], obsolete="old"))[0] == 2
    assert run() == (2, [])


def test_a_case_is_held_to_its_own_tolerance_or_else_the_definitions(run, make_case):
    def off_by(steps, **keys):
        return make_case("add", [1], [0], expect=[1 + steps * 2**-23], **keys)

    exact, loose = {"metric": "ULP", "value": 0}, {"metric": "ATOL", "value": 0.001}
    _, cases = run(off_by(1), off_by(2), off_by(1, tolerance=exact), off_by(99, tolerance=loose))
    assert [case["status"] for case in cases] == ["pass", "fail", "fail", "pass"]


@pytest.mark.parametrize(
    ("flags", "options", "total"),
    [
        ([], None, 4096),
        (["--accumulator", "float16"], None, 2048),
        (["--accumulator", "float16,pairwise"], None, 4096),
        (["--accumulator", "float16"], {"accumulatorType": "float32"}, 4096),
    ],
)
def test_the_accumulator(run, make_case, flags, options, total):
    status, (case,) = run(make_case("reduceSum", ONES, options=options), flags=flags)
    assert (status, case["outputs"]["y"]["data"]) == (0, [total])


def test_a_backend_may_refuse_an_accumulator_type(run, make_case):
    asking = make_case("reduceSum", ONES, options={"accumulatorType": "float32"})
    status, (case,) = run(asking, flags=["--accumulator", "float16", "--supports", "float16"])
    assert (status, case["status"]) == (1, "error")
    assert case["message"].startswith("NotSupportedError")


@pytest.mark.parametrize("flag", ["--accumulator", "--supports"])
def test_an_unknown_name_is_refused(cli, make_case, case_file, flag):
    outcome = cli("run", case_file(make_case("abs", [1])), flag, "half")
    assert (outcome.status, outcome.out) == (2, "")
    assert "'half'" in outcome.err


def test_via_chooses_the_text_that_runs(run, make_case, opdefs):
    relu = opdefs / "activation" / "relu.yaml"
    relu.write_text(relu.read_text().replace("builder.max(", "builder.min("))
    for via, data in (("kernel", [1, 0]), ("decomposition", [0, -2])):
        _, (case,) = run(make_case("relu", [1, -2]), flags=["--via", via, "--opdefs", opdefs])
        assert case["outputs"]["y"]["data"] == data


def test_text_shows_outputs_and_slips(cli, make_case, case_file):
    case = make_case("elu", [0.1, 3], options={"alpah": 2}, name="two\nlines")
    assert cli("run", case_file(case)).out.splitlines() == [
        "ran     two\\nlines",
        "          elu has no option 'alpah', and ignores it; did you mean 'alpha'?",
        "          y: float32 [2] = [0.1, 3]",
        "1 case: 0 passed, 0 failed, 1 ran, 0 errors, 0 skipped",
    ]


def test_reported_bugs_are_absent_both_ways(cli, shared):
    for via in ("kernel", "decomposition"):
        cases = json.loads(cli("run", shared / "reported.json", "--via", via, "--json").out)["cases"]
        assert [case["status"] for case in cases] == ["pass"] * 14


def test_36_million_elements_fit_in_little_memory(make_case, case_file):
    """The cap is on address space, of which the fill as a list, or as float64 copies, would need more."""
    fill = {"data": 1.5, "descriptor": {"shape": [6000, 6000], "dataType": "float32"}}
    path = case_file(make_case("add", fill, fill, expect={**fill, "data": 3}))
    capped = 'ulimit -v 600000; OPENBLAS_NUM_THREADS=1 exec "$@"'
    words = ["sh", "-c", capped, "sh", sys.executable, "-m", "opspec", "run", path, "--json"]
    (case,) = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["cases"]
    assert (case["status"], case["outputs"]["y"]) == ("pass", {**fill, "data": 3})
