"""The bundled proposals, against a spec that has every op, written from the definitions."""

import json
import re

import pytest
import quickjs
from stand_in_browser import StandInBrowser, run_validation_file

from opspec.cli import main
from opspec_check.formats.case_files import load_cases
from opspec_check.numerics.profile import Profile
from opspec_evidence import conformance
from opspec_gen.drift import find_drift
from opspec_gen.render.sections import Sections

WITH_CASTS = "cast(matmul(cast(a, float32), cast(b, float32)), float16)"


@pytest.fixture(scope="module")
def whole(model, small, tmp_path_factory):
    today, folder = model.with_proposals([]), tmp_path_factory.mktemp("whole")
    head = small.text.split("### cast ###")[0] + "### Reductions ### {#api-mlgraphbuilder-reduce}\n\n"
    sections, parts = Sections(today), [head]
    new = sections.surface.names - set(re.findall(r"(?:enum|dictionary) (\w+)", head))
    for op in today.ops.values():
        parts.append(sections.op_section(op, new, snippet="") + "\n\n")
        new -= set(sections.surface.names_used_by(op))
    parts.append(small.text[small.text.index("Algorithms {#algorithms}") :])
    parts += [
        f"<pre>\n    function {name}() {{}}\n</pre>\n" for name in today.emulations if name != "squeeze"
    ]
    parts.append("\n## Fingerprinting ## {#fingerprinting}\n\nThe overall design ensures that.\n")
    (folder / "index.bs").write_text("".join(parts), encoding="utf-8")
    for name in ("accumulation-precision", "stable-decompositions"):
        flags = ["--upstream", str(folder), "--out", str(folder / name), "--no-check", "--overwrite"]
        assert main(["propose", name, *flags]) == 0
    return folder


def statuses(outcome):
    return [case["status"] for case in json.loads(outcome.out)["cases"]]


def numbers_in(graph):
    return graph.layout(lambda tensor: tensor.array.astype(tensor.data_type).tobytes())


def test_the_patched_spec_is_the_proposed_model(whole, model, git_apply, tmp_path):
    patch = (whole / "accumulation-precision/spec.patch").read_text(encoding="utf-8")
    patched = git_apply((whole / "index.bs").read_text(encoding="utf-8"), patch)
    (tmp_path / "index.bs").write_text(patched, encoding="utf-8")
    proposed = model.with_proposals(["accumulation-precision"])
    assert find_drift(proposed, whole / "index.bs").differences
    assert find_drift(proposed, tmp_path / "index.bs").differences == []


def test_the_option_is_declared_once_for_the_ops_with_options_of_their_own(whole):
    patch = (whole / "accumulation-precision/spec.patch").read_text(encoding="utf-8")
    declaring = re.findall(r"\+dictionary (\w+) : \w+ \{\n\+  MLOperandDataType accumulatorType;", patch)
    assert sorted(declaring) == ["MLSummingOptions", "MLSummingPool2dOptions", "MLSummingReduceOptions"]
    assert patch.count("MLOperandDataType accumulatorType;") == 3
    assert "+dictionary MLGemmOptions : MLSummingOptions {" in patch


def test_the_wpt_files_hold_the_conformance_cases(whole, model):
    loaded = load_cases([whole / "accumulation-precision/wpt"], model)
    expected = {case.name: case for case in conformance.generate(model)}
    assert loaded.problems == [] and sorted(case.name for case in loaded.cases) == sorted(expected)
    for case in loaded.cases:
        original = expected[case.name]
        assert (case.tolerance, numbers_in(case.graph)) == (original.tolerance, numbers_in(original.graph))


def test_each_test_names_a_sentence_that_the_patch_adds(whole, model):
    kit = whole / "accumulation-precision"
    ids = set(re.findall(r'(?m)^\+.* id="(accumulation-[\w-]+)"', (kit / "spec.patch").read_text("utf-8")))
    files = "".join(file.read_text("utf-8") for file in (kit / "wpt").iterdir())
    named = re.findall(r"requirement: 'https://webmachinelearning.github.io/webnn/#([\w-]+)'", files)
    assert len(named) == len(conformance.generate(model)) and set(named) <= ids
    [validation] = (kit / "wpt-validation").iterdir()
    named = re.findall(r"#(accumulation-[\w-]+)", validation.read_text("utf-8"))
    assert named and set(named) <= ids


def test_each_op_that_sums_has_one_rule_and_its_cases_name_that(whole, model):
    patch = (whole / "accumulation-precision/spec.patch").read_text(encoding="utf-8")
    rules = re.findall(r'<dt id="([\w-]+)">(.*)</dt>', patch)
    stated = [(op, id) for id, links in rules for op in re.findall(r"/(\w+)\(\)", links)]
    assert sorted(stated) == sorted({(case.ops[0], case.requirement) for case in conformance.generate(model)})


def test_the_explainer_has_the_tags_sections_and_no_template_code(whole):
    text = (whole / "accumulation-precision/explainer.md").read_text(encoding="utf-8")
    headings = " ".join(re.findall(r"(?m)^## (.*)", text)).lower()
    for topic in ("user-facing problem", "goals", "alternatives", "accessibility", "privacy", "stakeholder"):
        assert topic in headings
    assert not re.search(r"<<[<%#]|\{\{|\[=|\[\[", text)


def test_they_pass_with_the_option_honoured_and_fail_with_it_ignored(whole, cli, tmp_path):
    folder = whole / "accumulation-precision/wpt"
    assert set(statuses(cli("run", folder, "--accumulator", "float16", "--json"))) == {"pass"}
    for file in folder.iterdir():
        ignored = file.read_text(encoding="utf-8").replace("accumulatorType: 'float32'", "label: ''")
        (tmp_path / file.name).write_text(ignored, encoding="utf-8")
    assert set(statuses(cli("run", tmp_path, "--accumulator", "float16", "--json"))) == {"fail"}


def test_the_stable_decompositions_pass_their_wpt_files(whole, cli):
    outcome = cli("run", whole / "stable-decompositions/wpt", "--via", "decomposition", "--json")
    assert set(statuses(outcome)) == {"pass"}


def test_each_validation_test_passes_with_the_option_and_fails_without_it(whole, model):
    [file] = (whole / "accumulation-precision/wpt-validation").iterdir()
    results = run_validation_file(file, StandInBrowser(model))
    assert len(results) > 100 and set(results.values()) == {True}
    without = run_validation_file(file, StandInBrowser(model.with_proposals([])))
    assert without == dict.fromkeys(results, False)


def test_the_validation_tests_catch_a_browser_that_falls_back(whole, model):
    class FallingBack(StandInBrowser):
        def build(self, outputs):
            self.unsupported.clear()
            return super().build(outputs)

    [file] = (whole / "accumulation-precision/wpt-validation").iterdir()
    results = run_validation_file(file, FallingBack(model, Profile(accumulator_types=("float16",))))
    failed = [name for name, passes in results.items() if not passes]
    assert failed and all("agrees with the limits on float32 for float16 input" in name for name in failed)


@pytest.mark.parametrize(
    ("limits", "graph"),
    [
        ({"accumulatorTypes": {"float16": ["float16", "float32"]}}, "matmul(a, b, float32)"),
        ({"accumulatorTypes": {"float16": ["float16"]}}, "matmul(a, b)"),
        ({}, WITH_CASTS),
    ],
)
def test_the_example_of_feature_detection(whole, limits, graph):
    patch = (whole / "accumulation-precision/spec.patch").read_text(encoding="utf-8")
    [example] = re.findall(r'<pre highlight="js">\n(.*?)\+</pre>', patch, re.S)
    stand_ins = f"""
        const context = {{opSupportLimits: () => ({{matmul: {json.dumps(limits)}}})}};
        const [a, b] = ['a', 'b'].map((name) => ({{dataType: 'float16', toString: () => name}}));
        const builder = {{
          cast: (x, type) => `cast(${{x}}, ${{type}})`,
          matmul: (x, y, options) => `matmul(${{[x, y, ...Object.values(options ?? {{}})].join(', ')}})`,
        }};
    """
    assert quickjs.Context().eval(stand_ins + re.sub(r"(?m)^\+", "", example) + "product") == graph
