import json
import re
import textwrap

import pytest

from opspec.project import BUNDLED
from opspec_model.workers import deadline

TOY = """\
format: 1
dictionaries:
  MLTwiceOptions:
    members:
      axes: {type: sequence<unsigned long>, description: Unused.}
ops:
  twice:
    description: Doubles.
    formula: 2x
    arguments:
      input: {description: The input.}
    options: MLTwiceOptions
    operands:
      input: {types: [float32]}
      output: {types: same as input, shape: input.shape}
    tolerance: 1
    decomposition: |
      const x = input;
      return builder.add(x, x);
    cases:
      - {name: doubles, arguments: {input: [3]}, options: {axes: [0]}, expect: [6]}
"""
WPT = "wpt@0:webnn/conformance_tests/made-up.https.any.js"


def line_of(path, text):
    content = path.read_text()
    return f"{path}:{content[: content.index(text)].count(chr(10)) + 1}:"


def ulp(value):
    return {"metric": "ULP", "value": value}


@pytest.fixture
def few(tmp_path):
    """A few of the bundled definitions, which load faster than all of them."""
    folder = tmp_path / "few"
    folder.mkdir()
    for name in ("shared/webnn", "shared/helpers", "elementwise/arithmetic", "activation/relu"):
        (folder / f"{name.split('/')[1]}.yaml").write_text((BUNDLED / "opdefs" / f"{name}.yaml").read_text())
    (folder / "twice.yaml").write_text(TOY)
    return folder


@pytest.fixture
def check(cli, few):
    return lambda *words: cli("check", *words, "--opdefs", few)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return path


def test_the_naive_log_sum_exp_is_explained(cli, opdefs, model):
    assert cli("check", "reduceLogSumExp").status == 0
    body = textwrap.indent(model.op("reduceLogSumExp").definition.decomposition, " " * 6)
    naive = "      const e = builder.exp(input);\n      return builder.log(builder.reduceSum(e, options));\n"
    path = edit(opdefs / "reduction" / "reduce.yaml", body, naive)
    outcome = cli("check", "reduceLogSumExp", "--opdefs", opdefs)
    assert outcome.status == 1
    headline = (
        f"{line_of(path, 'const e =')} error: reduceLogSumExp: the decomposition got Infinity for 100\n"
    )
    assert outcome.out.startswith(headline)
    first = outcome.out.split(" error: ")[1]
    assert 'in the case "an input whose exponential overflows"' in first
    assert "input: float32 [1] = [100]" in first
    assert "`exp` overflowed first: exp(100), which is 2.68812e+43, overflows float32" in first
    assert "fix: " in first
    assert "more failures:" in outcome.out


@pytest.mark.parametrize(
    ("body", "x", "expect", "cause"),
    [
        (
            "div(mul(x, x), x)",
            1e-30,
            1e-30,
            "`mul` underflowed first: mul(1e-30, 1e-30), which is 1e-60, underflows to 0",
        ),
        ("div(mul(x, x), x)", 1e-22, 1e-22, "`mul` underflowed first, to a subnormal"),
        ("div(mul(x, x), x)", 0, 0, "`div` gave the first NaN"),
        ("sub(add(x, big), big)", 0.1, 0.1, "the formula is right, but rounding spoils it"),
        ("big", 1, 1, "got float32 [] for float32 [1]"),
    ],
)
def test_the_cause_is_named(check, few, make_case, case_file, body, x, expect, cause):
    calls = re.sub(r"(\w+)\(", r"builder.\1(", body)
    text = f"const x = input, big = builder.constant('float32', 4096); return {calls};"
    edit(few / "relu.yaml", "return builder.max(input, builder.constant(input.dataType, 0));", text)
    relu = (few / "relu.yaml").read_text()
    (few / "relu.yaml").write_text(relu[: relu.index("    cases:")])
    assert (
        cause in check("relu", "--no-search", "--wpt", case_file(make_case("relu", [x], expect=[expect]))).out
    )


def test_the_summary_and_the_counts_of_each_op(check, make_case, case_file):
    chain = make_case("add", [1], [-3], expect=[0])
    chain["graph"]["operators"][0]["outputs"] = "sum"
    chain["graph"]["operators"].append({"name": "relu", "arguments": [{"input": "sum"}], "outputs": "y"})
    files = ["--wpt", case_file(chain, name="a.json"), "--wpt", case_file(make_case("add", obsolete="gone"))]
    without = json.loads(check("add", "relu", "--json").out)["ops"]
    outcome = check("add", "relu", "--json", *files)
    counts = json.loads(outcome.out)["ops"]
    for op, via in (("add", "kernel"), ("relu", "kernel"), ("relu", "decomposition")):
        assert counts[op][via]["passed"] == without[op][via]["passed"] + 1
    assert (outcome.status, list(counts), counts["add"]["kernel"]["skipped"]) == (0, ["add", "relu"], 1)
    assert "skipped (1): obsolete: gone" in outcome.err
    assert outcome.err.endswith("passed, 0 failed, 0 expected to fail, 1 skipped\n")


def test_an_unknown_op(check):
    outcome = check("rellu")
    assert (outcome.status, outcome.err) == (2, "error: there is no op 'rellu'; did you mean 'relu'?\n")


def test_executing_nothing_is_an_error(check, few, make_case, case_file):
    assert check("add", "--wpt", case_file(make_case("add", obsolete="gone"))).status == 2
    (few / "twice.yaml").write_text(TOY[: TOY.index("    cases:")])
    outcome = check("twice", "--no-search")
    assert outcome.status == 2
    assert "nothing was executed" in outcome.out


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("add(x, x)", "add(x,, x)"),
        ("tolerance: 1", "tolerance: {default: 1, float16: 2 *}"),
        ("    tolerance: 1", "    sizes: {K: 'input.shape['}\n    tolerance: 1"),
        ("ops:", "helpers:\n  idle: |\n    function idle() { return 1 +* 2; }\nops:"),
    ],
)
def test_javascript_that_does_not_parse_is_a_bad_definition(check, few, old, new):
    path = edit(few / "twice.yaml", old, new)
    outcome = check("twice")
    faulty = next(line for line in new.split("\n") if any(mark in line for mark in "*[,"))
    assert outcome.status == 2
    assert outcome.err.startswith(f"{line_of(path, faulty)} error: ")
    assert "SyntaxError" in outcome.err


def test_a_throw_with_options_omitted_is_noticed(check, few):
    path = edit(few / "twice.yaml", "x = input", "x = options.axes.length && input")
    outcome = check("twice", "--no-search")
    assert outcome.status == 1
    assert outcome.out.startswith(f"{line_of(path, 'options.axes')} error: twice: the decomposition throws")
    assert "doubles, with options omitted" in outcome.out


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("for (;;);", "it ran for more than"), ("new Uint8Array(2 ** 30);", "256 MiB of memory")],
)
def test_a_runaway_snippet_is_stopped_once(check, few, monkeypatch, statement, cause, either_start):
    monkeypatch.setattr(deadline, "MAX_SNIPPET_SECONDS", 0.2)
    edit(few / "twice.yaml", "const x", f"{statement} const x")
    outcome = check("twice", "relu", "--json")
    report = json.loads(outcome.out)
    (diagnostic,) = report["diagnostics"]
    assert (outcome.status, diagnostic["file"]) == (1, str(few / "twice.yaml"))
    assert cause in diagnostic["message"]
    assert report["ops"]["twice"]["decomposition"]["skipped"] > 0
    assert report["ops"]["relu"]["decomposition"]["passed"] > 0


def test_a_hang_that_only_the_steps_calls_meet_fails_its_op_alone(check, few, monkeypatch):
    """Without a declared shape, the snippet is run to find it."""
    monkeypatch.setattr(deadline, "MAX_SNIPPET_SECONDS", 0.2)
    edit(few / "twice.yaml", ", shape: input.shape}", "}")
    edit(few / "twice.yaml", "const x", "while (input.shape.length > 1); const x")
    report = json.loads(check("twice", "relu", "--json").out)
    assert report["status"] == 1
    assert {it["name"]: it["status"] for it in report["steps"]}["relu"] == "passed"


def test_a_wrong_formula_is_blamed_in_a_graph_of_several_ops(check, few, make_case, case_file):
    edit(few / "relu.yaml", "builder.max", "builder.min")
    chain = make_case("twice", [2], expect=[4], name="chain")
    chain["graph"]["operators"][0]["outputs"] = "doubled"
    chain["graph"]["operators"].append({"name": "relu", "arguments": [{"input": "doubled"}], "outputs": "y"})
    outcome = check("twice", "--wpt", case_file(chain), "--format", "github")
    assert outcome.status == 1
    assert outcome.out.startswith(f"::error file={few / 'relu.yaml'},line=")
    assert "relu: the decomposition got 0 for 4%0A" in outcome.out
    assert "the formula itself differs" in outcome.out


def test_the_decomposition_is_held_to_the_kernel_too(check, few, make_case, case_file):
    """Each is within a step of the expected value, on opposite sides."""
    edit(few / "relu.yaml", "return builder.max(input,", "return builder.max(builder.add(input, step),")
    edit(
        few / "relu.yaml", "return", "const step = builder.constant(input.dataType, 2 ** -22);\n      return"
    )
    case = make_case("relu", [1], expect=[1 + 2**-23], tolerance=ulp(1), name="between")
    verdicts = json.loads(check("relu", "--wpt", case_file(case), "--json", "--no-search").out)["cases"]
    kernel, decomposition = (verdict for verdict in verdicts if verdict["name"] == "between")
    assert (kernel["status"], decomposition["status"], decomposition["distance"]) == ("passed", "failed", 2)
    assert decomposition["reason"].endswith("the kernel's result")


def test_the_search_finds_what_the_cases_miss(check, cli, few, tmp_path):
    edit(
        few / "relu.yaml",
        "builder.max(input,",
        "builder.max(input.shape.length > 2 ? builder.sub(input, input) : input,",
    )
    assert check("relu", "--no-search").status == 0
    assert check("relu", "--save-cases", tmp_path / "found.json").status == 1
    for via, status in (("kernel", 0), ("decomposition", 1)):
        assert cli("run", tmp_path / "found.json", "--via", via, "--opdefs", few).status == status


@pytest.mark.parametrize(
    ("source", "stated", "steps", "status", "severity"),
    [
        (WPT, 5, 1, 0, "warning"),
        (WPT, 0, 1, 1, "note"),
        (WPT, 5, 3, 1, "warning"),
        ("a bug report", 0, 1, 1, "note"),
        ("a bug report", 5, 3, 0, "note"),
    ],
)
def test_whose_tolerance_holds(check, make_case, case_file, source, stated, steps, status, severity):
    case = make_case("add", [1], [0], expect=[1 + steps * 2**-23], tolerance=ulp(stated), source=source)
    outcome = check("add", "--wpt", case_file(case), "--json")
    report = json.loads(outcome.out)
    (difference,) = report["toleranceDifferences"]
    assert (difference["stated"], difference["defined"]) == (ulp(stated), ulp(1))
    assert (outcome.status, report["diagnostics"][0]["severity"]) == (status, severity)


def test_a_requested_accumulator_has_a_tolerance_of_its_own(cli, make_case, case_file):
    keys = {"options": {"accumulatorType": "float32"}, "tolerance": {"metric": "ATOL", "value": 1}}
    case = make_case("reduceSum", [1, 2], expect=3.5, source=WPT, **keys)
    assert cli("check", "reduceSum", "--wpt", case_file(case), "--strict").status == 0


def test_strict_fails_on_drift(check, make_case, case_file):
    for stated, status in ((1, 0), (2, 1)):
        path = case_file(make_case("add", [1], [1], expect=[2], tolerance=ulp(stated), source=WPT))
        assert check("add", "--wpt", path, "--strict").status == status


@pytest.mark.parametrize(
    ("steps", "via", "status", "text"),
    [
        (5, "both", 0, 'expected to fail (2): "off": WPT is wrong.'),
        (4, "both", 0, "2 expected to fail"),
        (6, "both", 1, "is expected to fail by 5 ULP, but is farther off"),
        (0, "both", 1, "is listed as an expected failure, but passes"),
        (5, "kernel", 1, "1 failed, 1 expected to fail"),
    ],
)
def test_expected_failures(check, few, make_case, case_file, steps, via, status, text):
    entry = f"    expectedFailures:\n      - {{case: off, via: {via}, distance: 5, reason: WPT is wrong.}}\n"
    (few / "twice.yaml").write_text(TOY + entry)
    path = case_file(make_case("twice", [0.5], expect=[1 + steps * 2**-23], name="off"))
    outcome = check("twice", "--wpt", path, "--no-search")
    assert outcome.status == status
    assert text in outcome.out


def test_an_undefined_op_is_a_gap_in_wpt_but_a_fault_elsewhere(check, make_case, case_file):
    for source, status in ((WPT, 0), ("mine", 2)):
        path = case_file(make_case("add", [1], [1], expect=[2]), make_case("rellu", [1], source=source))
        outcome = check("--wpt", path, "--no-search")
        assert outcome.status == status
        assert "'rellu'; did you mean 'relu'?" in outcome.out


def test_a_broken_file_does_not_stop_the_check(check, make_case, case_file, tmp_path):
    (tmp_path / "broken.json").write_text("{\n]")
    outcome = check(
        "add", "--wpt", tmp_path / "broken.json", "--wpt", case_file(make_case("add", [1], [1], expect=[3]))
    )
    assert outcome.status == 2
    assert f"{tmp_path / 'broken.json'}:2: error: is not JSON" in outcome.out
    assert "add: the kernel got 2 for 3" in outcome.out
