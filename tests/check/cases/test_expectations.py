"""What a case can expect, and what is said of a case that asks too much."""

import json
import shutil
from pathlib import Path

import pytest

from opspec.project import Project
from opspec_check.cases.uncomputed import uncomputed

DATA = Path(__file__).with_name("data")
REPORTED = json.loads((DATA / "reported.json").read_text())["cases"]
TOP_K = """    reference: |
      const [length, inner] = [input.shape[axis], product(input.shape.slice(axis + 1))];
      const picked = range(input.data.length / length * k).map((at) => {
        const start = Math.floor(at / (k * inner)) * length * inner + at % inner;
        const row = range(length).map((i) => [input.data[start + i * inner], i]);
        row.sort(([a], [b]) => (options.largest ? 1 : -1) * ((a < b) - (a > b)));
        return row[Math.floor(at / inner) % k];
      });
      return [picked.map(([value]) => value), picked.map(([, index]) => index)];
"""


def bare(*shape, data_type="float32"):
    return {"descriptor": {"shape": shape, "dataType": data_type}}


def throwing(case):
    return case | {"graph": case["graph"] | {"expectedError": "TypeError"}}


@pytest.fixture
def run(cli, case_file):
    def run_cases(*cases, flags=()):
        found = json.loads(cli("run", case_file(*cases), "--json", *flags).out)["cases"]
        return [case["status"] for case in found], found

    return run_cases


@pytest.fixture
def project(tmp_path, monkeypatch):
    def write(changes):
        folder = tmp_path / "spec" / "trial"
        folder.mkdir(parents=True)
        (tmp_path / "opspec.yaml").write_text("format: 1\n")
        (folder / "changes.yaml").write_text(f"format: 1\n{changes}")
        monkeypatch.chdir(tmp_path)

    return write


@pytest.mark.parametrize("via", ["kernel", "decomposition", "steps"])
def test_descriptors_and_errors_by_each_way(run, make_case, via):
    large, wide = bare(2**15, 1), bare(2**15)
    miscounted = throwing(make_case("relu", bare(2)))
    miscounted["graph"]["operators"][0]["outputs"] = ["y", "z"]
    statuses, cases = run(
        make_case("prelu", large, wide, expect=bare(2**15, 2**15)),
        make_case("prelu", large, wide, expect=bare(2**15, 1)),
        make_case("prelu", large, wide),
        throwing(make_case("prelu", bare(2), bare(3))),
        throwing(make_case("relu", bare(0))),
        throwing(make_case("prelu", large, wide)),
        miscounted,
        make_case("prelu", bare(2), bare(3)),
        flags=["--via", via],
    )
    assert statuses == ["pass", "fail", "ran", "pass", "pass", "fail", "error", "error"]
    assert cases[2]["outputs"] == {"y": {"descriptor": {"shape": [2**15, 2**15], "dataType": "float32"}}}


def test_a_case_past_a_limit_is_skipped(run, make_case):
    def fill(*shape):
        return bare(*shape) | {"data": 1}

    statuses, cases = run(*(make_case("relu", it) for it in (fill(2**28), fill(*[1] * 40), fill(*[1] * 70))))
    assert statuses == ["skipped"] * 3
    assert all("past the limit" in case["message"] for case in cases)


def test_a_files_steps_are_the_ones_that_run(run, make_case, tmp_path):
    def method(name, step):
        return f"""<script type=idl>
partial interface MLGraphBuilder {{ MLOperand {name}(MLOperand input); }};
</script>
<details open algorithm><summary>
The <dfn method for=MLGraphBuilder>{name}(|input|)</dfn> method steps are:
</summary>
    1. {step}
    1. Return |input|.
</details>
"""

    refusal = "If |input|'s [=MLOperand/rank=] is 2, then [=exception/throw=] a {{TypeError}}."
    steps = {"relu": refusal, "abs": "Ponder the matter.", "neg": "Let |x| be |nothing|."}
    (tmp_path / "a.bs").write_text("".join(method(*pair) for pair in steps.items()))
    statuses, cases = run(
        make_case("relu", [-1], expect=[5]),
        throwing(make_case("relu", bare(1, 1))),
        throwing(make_case("abs", [1])),
        throwing(make_case("neg", [1])),
        make_case("exp", [1]),
        flags=["--via", "steps", "--spec", tmp_path / "a.bs"],
    )
    assert statuses == ["pass", "pass", "skipped", "error", "skipped"]
    assert all(f"a.bs:{line}" in case["message"] for case, line in zip(cases[1:], (7, 16, 25), strict=False))


def test_the_reported_cases(run):
    statuses, cases = run(*REPORTED)
    assert statuses == ["pass", "pass", "error", "fail", "pass", "skipped", "pass", "pass", "pass"]
    assert ["ill-conditioned" in case["message"] for case in cases] == [False] * 3 + [True] * 2 + [False] * 4
    assert run(REPORTED[0], flags=["--via", "decomposition"])[0] in (["pass"], ["skipped"])


def test_a_sum_that_cancels_is_ill_conditioned_unless_it_is_exact(run, make_case):
    _, cases = run(*(make_case("reduceSum", [big, 1, -big], expect=1) for big in (1e8, 1e3)))
    assert ["each partial sum" in case["message"] for case in cases] == [True, False]


def test_four_bit_weights_pass_where_a_proposal_adds_them(run, project):
    project(
        "enums: {MLOperandDataType: {add: [uint4]}}\n"
        "ops: {dequantizeLinear: {operands: {input: {types: {add: [uint4]}}}}}"
    )
    for via in ("kernel", "decomposition"):
        assert run(REPORTED[2], flags=["--via", via])[0] == ["pass"]


def test_kernels_follow_renames(cli, project):
    project(
        "enums: {MLPaddingMode: {mirror: {renames: reflection}}}\n"
        "dictionaries: {MLGemmOptions: {members: {transposeA: {renames: aTranspose}}}}\n"
        "ops: {flip: {renames: reverse}, tile: {arguments: {counts: {renames: repetitions}}}}"
    )
    document = json.loads(cli("check", "pad", "gemm", "flip", "tile", "--no-search", "--json").out)
    assert (document["status"], document["summary"]["skipped"]) == (0, 0)


def test_what_nothing_computes_is_named(project):
    project(
        "enums: {MLPaddingMode: {add: [wrap]}}\n"
        "dictionaries: {MLTransposeOptions: {members: {twice: {type: boolean, description: Twice.}}}}"
    )
    warnings = [it for op in Project.find().model.ops.values() for it in uncomputed(op)]
    assert [it.message for it in warnings] == [
        "pad: nothing computes a call with the mode 'wrap'",
        "transpose: nothing computes a call that sets 'twice'",
    ]
    assert (warnings[0].location.path.name, warnings[0].location.line) == ("changes.yaml", 2)


def test_a_reference_serves_a_type_that_a_proposal_allows(run, project, make_case):
    project(
        "ops: {sqrt: {operands: {input: {types: {add: [int32]}}},\n"
        "  reference: 'return input.data.map((x) => Math.round(Math.sqrt(x)));'}}"
    )
    by_reference = make_case("sqrt", [8], expect=[3], data_type="int32")
    assert run(by_reference, make_case("sqrt", [2.25], expect=[1.5]))[0] == ["pass", "pass"]


def test_ops_with_several_outputs(cli, opdefs):
    shutil.copy(DATA / "several-outputs.yaml", opdefs)
    (opdefs / "top-k.yaml").write_text((DATA / "top-k.yaml").read_text() + TOP_K)
    outcome = cli("check", "--opdefs", opdefs, "topK", "dynamicQuantizeLinear", "--no-search")
    assert outcome.status == 0, outcome


def test_an_op_that_is_only_declared_validates_but_computes_nothing(cli, run, project, make_case):
    project(
        "ops: {mystery: {declaredOnly: true, description: Unknown., formula: unknown, tolerance: 0,\n"
        "  arguments: {input: {description: The input.}},\n"
        "  operands: {input: {types: [float32]}, output: {types: same as input}}}}"
    )
    statuses, cases = run(make_case("mystery", [1]), throwing(make_case("mystery", [1], data_type="int8")))
    assert (statuses, cases[0]["message"]) == (["skipped", "pass"], "mystery is declared but not executed")
    outcome = cli("check", "mystery", "relu", "--strict", "--no-search")
    assert (outcome.status, "declared but not executed (1): mystery" in outcome.out) == (0, True)


def test_an_unknown_key_is_an_error_unless_it_is_free(run, make_case):
    case = make_case("relu", [1])
    statuses, cases = run(
        case | {"expectedOutputs": {}},
        case | {"graph": case["graph"] | {"tolerance": {}}},
        case | {"wanted": [1]},
        case | {"comment": "a", "x-owner": "b"},
    )
    assert statuses == ["error", "error", "error", "ran"]
    for found, cause in zip(
        cases, ("inside 'graph'", "beside 'graph'", "unknown key 'wanted'"), strict=False
    ):
        assert cause in found["message"]


def test_a_stricter_tolerance_is_no_drift(cli, make_case, case_file):
    def status(ulp):
        keys = {"source": "a.https.any.js", "tolerance": {"metric": "ULP", "value": ulp}}
        path = case_file(make_case("add", [1], [2], expect=[3], **keys))
        return cli("check", "add", "--no-search", "--strict", "--wpt", path).status

    assert (status(0), status(2)) == (0, 1)


def test_a_tolerance_that_no_case_of_the_ops_own_file_gets_is_drift(cli, make_case, tmp_path):
    def outcome(*ulps):
        keys = [{"source": "add.https.any.js", "tolerance": {"metric": "ULP", "value": it}} for it in ulps]
        cases = [make_case("add", [1], [2], expect=[3], **it) for it in keys]
        (tmp_path / "add.json").write_text(json.dumps(cases))
        return cli("check", "add", "--no-search", "--strict", "--wpt", tmp_path / "add.json")

    loosened = outcome(0, 0)
    assert (loosened.status, outcome(0, 1).status) == (1, 0)
    assert "add: the tolerance differs from WPT's in 2 cases" in loosened.out
