import json

import pytest

from opspec_check.search import plan
from opspec_evidence.experiments import audit as experiment
from opspec_model.definitions.snippets import snippet_of

RELU = "function relu(builder, input) {\n  return builder.max(input, of(builder, input, 0));\n}"
BAD_RELU = RELU.replace("max", "min")
OF = "function of(builder, x, n) {\n  return builder.constant(x.dataType, n);\n}"
PLAIN = """function reduceLogSumExp(builder, x, options) {
  return builder.log(builder.reduceSum(builder.exp(x), options));
}"""
SHIFTED = """function reduceLogSumExp(builder, x, options) {
  const top = builder.reduceMax(x, {...options, keepDimensions: true});
  const total = builder.reduceSum(builder.exp(builder.sub(x, top)), options);
  return builder.add(builder.log(total), builder.reduceMax(x, options));
}"""


def scaled_relu(factor):
    """Right, until factor × x overflows."""
    by = f"builder.constant(x.dataType, x.dataType === 'float16' ? {factor} : 1)"
    return f"function relu(builder, x) {{ return builder.div(builder.mul(builder.relu(x), {by}), {by}); }}"


def relu_but_for(data_type):
    return (
        f"function relu(builder, x) {{ return builder[x.dataType === '{data_type}' ? 'neg' : 'relu'](x); }}"
    )


pytestmark = pytest.mark.usefixtures("one_project")


SHORT = plan.Depth(work=0, shrinking=1_500)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr("opspec.commands.audit.USUAL_DEPTH", SHORT)


@pytest.fixture
def spec(tmp_path):
    def write(*blocks, name="the spec.bs", before=""):
        text = before + "".join(f'<pre highlight="js">\n{block}\n</pre>\n' for block in blocks)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def findings_of(outcome):
    return {
        f["name"]: [(x["kind"], x["line"]) for x in f["findings"]]
        for f in json.loads(outcome.out)["functions"]
    }


def test_a_correct_spec_passes_with_a_helper_from_another_block(cli, spec):
    outcome = cli("audit", spec(RELU, OF), "--json")
    assert (outcome.status, findings_of(outcome)) == (0, {"relu": [], "of": []})


def test_a_finding_has_its_line_and_a_case(cli, spec, tmp_path):
    outcome = cli("audit", spec(OF, BAD_RELU), "--json", "--save-cases", tmp_path / "cases.json")
    relu = json.loads(outcome.out)["functions"][1]
    (finding,) = relu["findings"]
    assert (outcome.status, relu["line"], finding["line"], finding["kind"]) == (1, 7, 8, "wrong")
    assert json.loads((tmp_path / "cases.json").read_text())["cases"] == [finding["case"]]
    assert cli("run", tmp_path / "cases.json").status == 0


def test_annotations(cli, spec):
    out = cli("audit", spec(BAD_RELU, OF), "--format", "github").out
    assert ",line=3::" in out and "relu: wrong" in out


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\n"), ("utf-8", "  \r\n"), ("utf-16", "\r\n")])
def test_files_as_people_save_them(cli, spec, encoding, end):
    path = spec(BAD_RELU, OF, before="Größe ≤ 1\n")
    path.write_bytes(path.read_text("utf-8").replace("\n", end).encode(encoding))
    assert findings_of(cli("audit", path, "--json"))["relu"] == [("wrong", 4)]


def test_sloppy_mode_defaults_entities_and_constants(cli, spec):
    leaky = """const ZERO = 0;
    function leakyRelu(builder, input, options) {
      undeclared = options.alpha &lt; 0 &amp;&amp; 0<1;
      const zero = builder.constant(input.dataType, ZERO), {alpha} = options;
      return alpha === undefined ? zero : builder.leakyRelu(input, {alpha});
    }"""
    assert cli("audit", spec(leaky)).status == 0


def test_a_function_may_use_a_class_and_names_from_a_pattern(cli, spec):
    shared = "const [ONE, ZERO] = [1, 0], TWO = 2;\nclass Make { static zero() { return ZERO * TWO; } }"
    relu = "const relu = (builder, x) => builder.max(x, builder.constant(x.dataType, Make.zero()));"
    outcome = cli("audit", spec(shared, relu), "--json")
    assert (outcome.status, findings_of(outcome)) == (0, {"relu": []})


def test_example_code_raises_no_alarm(cli, spec):
    examples = (
        "const context = await navigator.ml.createContext();\nconst builder = new MLGraphBuilder(context);",
        "const input = builder.input('x', ...);\nwhile (true) {}",
        "function add(a, b) { return a + b; }\nconst x = missing();",
    )
    own_layer = "<div class=example><pre>function conv2d(builder, input, layer) {}</pre></div>\n"
    outcome = cli("audit", spec(*examples, RELU, OF, before=own_layer), "--json")
    assert (outcome.status, list(findings_of(outcome)), json.loads(outcome.out)["warnings"]) == (
        0,
        ["relu", "of"],
        [],
    )


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ("function sign(builder, x) {\n  return builder.sign(x;\n}", 3),
        ("function sign(builder, x) {\n  if (x) {\n  return x;\n}", 5),
        ("function sign(builder, x) {\n  }\n  return x;\n}", 5),
        ("functoin sign(builder, x) {\n  return x;\n}", 2),
        ("function sign(builder, x) { return help(x); }\nfunction help(x) {\n  return x +;\n}", 4),
        ("function sign(builder, x) {\n  for (;;);\n}", 2),
    ],
)
def test_a_function_that_cannot_run_is_a_finding_and_the_rest_go_on(cli, spec, monkeypatch, block, line):
    monkeypatch.setattr("opspec_model.workers.deadline.MAX_SNIPPET_SECONDS", 0.2)
    found = findings_of(cli("audit", spec(block, "function relu(builder, x) {}"), "--json"))
    assert found["sign"] == [("invalid", line)]
    assert len(found["relu"]) == 1


@pytest.mark.parametrize("name", ["baseline.yaml", "baseline.json"])
def test_a_baseline_sets_aside_old_findings_only(cli, spec, tmp_path, name):
    baseline = ("--baseline", tmp_path / name)
    assert cli("audit", spec(BAD_RELU, OF), *baseline).status == 2
    assert cli("audit", spec(BAD_RELU, OF), *baseline, "--write-baseline").status == 0
    baseline[1].write_text(
        baseline[1].read_text("utf-8").replace("not reviewed yet", "out of scope"), "utf-8"
    )

    moved = cli("audit", spec(OF, BAD_RELU, before="\n" * 9), *baseline, "--seed", 5, "--json")
    assert moved.status == 0 and '"reason": "out of scope"' in moved.out

    worse = spec(BAD_RELU, OF, "function sign(builder, x) {}")
    outcome = cli("audit", worse, *baseline)
    assert outcome.status == 1 and "sign: invalid" in outcome.out and "relu" not in outcome.out
    assert cli("audit", worse, *baseline, "--write-baseline").status == 0
    assert "out of scope" in baseline[1].read_text("utf-8")

    mended = cli("audit", spec(RELU, OF), *baseline)
    assert mended.status == 0 and "relu no longer has this wrong finding" in mended.out


def test_an_overflow_that_is_set_aside_hides_neither_a_worse_one_nor_another(cli, spec, tmp_path):
    baseline = ("--baseline", tmp_path / "baseline.yaml")
    assert cli("audit", spec(scaled_relu(4)), *baseline, "--write-baseline").status == 0
    assert cli("audit", spec(scaled_relu(2)), *baseline).status == 0
    assert "worse than the code in the baseline" in cli("audit", spec(scaled_relu(1024)), *baseline).out
    by_division = scaled_relu(0.5).replace("div(builder.mul", "mul(builder.div")
    assert "overflow in float16: div(" in cli("audit", spec(by_division), *baseline).out


def test_an_overflow_is_not_newly_broken_where_the_old_function_was_right_by_luck(cli, spec, tmp_path):
    old = tmp_path / "old.bs"
    # It is right for a large input, which is where the new one overflows, and wrong for a small one.
    only_large = "builder.cast(builder.greater(x, builder.constant(x.dataType, 2)), x.dataType)"
    spec(f"function relu(builder, x) {{ return builder.mul(builder.relu(x), {only_large}); }}").rename(old)
    assert json.loads(cli("audit", spec(scaled_relu(4)), "--against", old, "--json").out)["broken"] == []
    spec(RELU, OF).rename(old)
    assert json.loads(cli("audit", spec(scaled_relu(4)), "--against", old, "--json").out)["broken"]


def test_an_entry_covers_a_function_but_only_as_it_was_reviewed(cli, spec, tmp_path):
    path, wrong_below = (
        tmp_path / "baseline.yaml",
        "function sign(builder, x) { return builder.sign(builder.abs(x)); }",
    )
    assert cli("audit", spec(wrong_below), "--baseline", path, "--write-baseline").status == 0
    assert path.read_text("utf-8").count("not reviewed yet") == 1
    assert cli("audit", spec(wrong_below.replace("x", "input")), "--baseline", path).status == 0
    assert (
        cli("audit", spec(wrong_below.replace("sign(builder.", "neg(builder.")), "--baseline", path).status
        == 1
    )


def test_an_entry_in_the_first_format_covers_no_regression(cli, spec, tmp_path):
    path = tmp_path / "baseline.yaml"
    path.write_text("format: 1\nfindings:\n- {function: relu, kind: overflow, reason: Known.}\n")
    assert cli("audit", spec(scaled_relu(1024)), "--baseline", path).status == 0
    old = spec(scaled_relu(2), name="old.bs")
    assert cli("audit", spec(scaled_relu(1024)), "--baseline", path, "--against", old).status == 1


def test_bad_calls_change_no_file(cli, spec, tmp_path):
    path, baseline = spec(RELU, OF), tmp_path / "baseline.yaml"
    baseline.write_text("format: 1\nfindings:\n  - {function: relu, kind: wrong}\n")
    before = path.read_bytes(), baseline.read_bytes()
    outcome = cli("audit", path, "--baseline", baseline, "--write-baseline")
    assert outcome.status == 2 and "baseline.yaml:3" in outcome.err and "reason" in outcome.err
    for words in (["--write-baseline"], ["--save-cases", path], ["--against", tmp_path / "none.bs"]):
        assert cli("audit", path, *words).status == 2
    assert (path.read_bytes(), baseline.read_bytes()) == before


def test_the_max_shift_fixes_the_overflow_and_breaks_a_masked_row(cli, spec, either_start):
    outcome = cli("audit", spec(SHIFTED), "--against", spec(PLAIN, name="old.bs"), "--json")
    document = json.loads(outcome.out)
    assert outcome.status == 1
    assert ("overflow", "float32", "exp") in {
        (f["kind"], f["dataType"], f["operation"]) for f in document["fixed"]
    }
    broken = {f["call"]: (f["actual"], f["expected"]) for f in document["broken"] if f["kind"] == "wrong"}
    assert broken["reduceLogSumExp([-Infinity])"] == ("NaN", "-Infinity")


@pytest.mark.parametrize(
    ("old", "new", "status", "shown"),
    [
        (scaled_relu(2), scaled_relu(1024), 1, "newly broken: relu: overflow"),
        (scaled_relu(1024), scaled_relu(2), 0, "still faulty: relu: overflow"),
        (scaled_relu(1024), scaled_relu(2), 0, "1 fixed (1 in part), 0 newly broken"),
        (RELU + OF, relu_but_for("int64"), 0, "no backend has to support the call: relu"),
        (RELU + OF, relu_but_for("float16"), 1, "newly broken: relu"),
        (scaled_relu(2), scaled_relu(2), 0, "0 functions changed"),
        (scaled_relu(2), scaled_relu(1), 0, "fixed: relu: overflow"),
        ("function relu(builder, x) {}", scaled_relu(2), 0, "fixed: relu: invalid"),
        (scaled_relu(2), "function relu(builder, x) { ( }", 1, "newly broken: relu: invalid"),
        ("", scaled_relu(2), 1, "newly broken"),
        (scaled_relu(2) + "function tanh(builder, x) {}", scaled_relu(2), 0, "removed: tanh"),
        (RELU + OF, RELU + OF.replace(", n);", ", n + 1);"), 1, "newly broken: relu: wrong"),
    ],
)
def test_only_a_regression_fails(cli, spec, old, new, status, shown):
    outcome = cli("audit", spec(new), "--against", spec(old, name="old.bs"))
    assert outcome.status == status and shown in outcome.out


def test_a_caveat_speaks_only_for_the_ops_own_snippet(cli, spec, model):
    ours = snippet_of(model, model.op("reduceLogSum")).text
    outcome = cli("audit", spec(ours.replace("  ", "    ")), "--json")
    limits = [(limit["kind"], limit["dataType"]) for limit in json.loads(outcome.out)["limits"]]
    assert (outcome.status, findings_of(outcome)["reduceLogSum"], limits) == (
        0,
        [],
        [("overflow", "float32")],
    )
    assert cli("audit", spec(ours.replace("widen", "wide"))).status == 1


def test_the_evidence_has_values_but_no_code(model, spec, monkeypatch):
    monkeypatch.setattr(experiment, "USUAL_DEPTH", SHORT)
    evidence = experiment.run(model, spec(scaled_relu(2), name="index.bs").parent)
    (finding,) = evidence["functions"][0]["findings"]
    x = finding["input"].removeprefix("relu([").removesuffix("])")
    assert 65504 / 2 < float(x) <= 65504
    assert [finding[key] for key in ("gives", "right", "ours")] == ["Infinity", x, x]
    # The script is opspec's own, and only calls the snippet.
    assert "relu(builder, " in finding["script"] and "builder.mul" not in json.dumps(evidence)
    proposed = {f["name"]: {x["kind"] for x in f["findings"]} for f in evidence["proposed"]["functions"]}
    assert (
        proposed["softplus"] == proposed["tanh"] == {"inaccurate"} and "wrong" in proposed["reduceLogSumExp"]
    )
