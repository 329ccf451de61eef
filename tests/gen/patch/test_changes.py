"""Proposals with a changes.yaml, against a few sections whose steps can be run."""

import json
import re

import pytest
from stand_in_browser import StandInBrowser, run_validation_file

from opspec.project import BUNDLED
from opspec.proposing.contrast import Contrast
from opspec_gen.patch import method_steps, tables
from opspec_gen.render.sections import Sections
from opspec_gen.render.shared_algorithms import base_idl, shared_algorithms
from opspec_model import load_model
from opspec_model.changes.difference import Changes
from opspec_model.sources.bikeshed.markup import code_block

NARROWER = "ops: {softmax: {operands: {input: {types: [float32]}}}}"
NEW_CHECK = "ops: {softmax: {checks: {add: [{require: 'input.shape[axis] <= 7'}]}}}"


@pytest.fixture(scope="module")
def text(model):
    today = model.with_proposals([])
    sections, parts = Sections(today), ["# API # {#api}", code_block(base_idl(today), "idl")]
    new = sections.surface.names - set(re.findall(r"(?:enum|dictionary) (\w+)", parts[1]))
    for op in map(today.op, ("softmax", "triangular", "argMax")):
        parts.append(sections.op_section(op, new))
        new -= set(sections.surface.names_used_by(op))
    return "\n\n".join([*parts, "# Algorithms # {#algorithms}", shared_algorithms(today), ""])


@pytest.fixture
def kit(text, cli, tmp_path, monkeypatch):
    """The outcome of proposing some changes, with the lines that its patch removes and adds."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec/own").mkdir(parents=True)
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    (tmp_path / "spec/own/proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")

    def propose(changes, upstream=text):
        (tmp_path / "spec/own/changes.yaml").write_text(f"format: 1\n{changes}\n")
        (tmp_path / "index.bs").write_text(upstream, encoding="utf-8")
        outcome = cli("propose", "own", "--upstream", tmp_path, "--out", "kit", "--no-check")
        assert (tmp_path / "kit").exists() == (outcome.status == 0)
        patch = "" if outcome.status else (tmp_path / "kit/spec.patch").read_text(encoding="utf-8")
        lines = patch.split("\n")[3:]
        return outcome, *([line[1:].strip() for line in lines if line.startswith(mark)] for mark in "-+")

    return propose


def assert_tests_tell_the_models_apart(folder, count):
    model = load_model([BUNDLED / "opdefs"], [BUNDLED / "spec", folder / "spec"])
    [file] = (folder / "kit/wpt-validation").iterdir()
    for proposals in (["own"], []):
        results = run_validation_file(file, StandInBrowser(model.with_proposals(proposals)))
        assert list(results.values()) == [bool(proposals)] * count, results
    return file.read_text(encoding="utf-8")


def test_a_new_check_is_one_step_and_one_test(kit, tmp_path):
    _, removed, [added] = kit(NEW_CHECK)
    assert removed == [] and "[|axis|] is greater than 7, then [=exception/throw=]" in added
    source = assert_tests_tell_the_models_apart(tmp_path, 1)
    assert "shape: [2, 3, 7]" in source and "shape: [2, 3, 8]" in source


def test_a_narrower_type_changes_only_its_cells(kit, tmp_path):
    _, removed, added = kit(NARROWER)
    assert added == ['<td>{{MLOperandDataType/"float32"}}</td>'] * 3 and len(removed) == 3
    source = assert_tests_tell_the_models_apart(tmp_path, 3)
    note = re.search(r"minimum_datatype_set.json:\n((?://.*\n)+)", source)[1]
    required = {"dataTypes": ["float32"], "rankRange": {"min": 1, "max": 5}}
    assert json.loads(note.replace("//", ""))["softmax"]["input"] == required
    sentence = "Changes the allowed types of `input` in `softmax`: now float32; before, float32, float16."
    assert sentence in (tmp_path / "kit/pr.md").read_text()


def test_a_removed_check_takes_its_step_along(kit):
    _, [removed], added = kit("ops: {softmax: {checks: {remove: [{require: axis < input.shape.length}]}}}")
    assert added == [] and removed.startswith("1. If |axis| is greater than or equal to")


def test_a_rename_and_a_default(kit):
    members = "{above: {renames: upper}, diagonal: {default: 1}}"
    _, removed, added = kit(f"dictionaries: {{MLTriangularOptions: {{members: {members}}}}}")
    assert added[:2] == ["boolean above = true;", "[EnforceRange] long diagonal = 1;"]
    assert added[2:] == [line.replace("upper", "above") for line in removed[2:]]


@pytest.mark.parametrize(
    ("changes", "module", "edit", "complaint"),
    [
        (NARROWER, tables, "update_tables", "softmax.input: allowed data types differ"),
        (NEW_CHECK, method_steps, "repair_steps", "softmax: accepts"),
    ],
)
def test_an_edit_that_is_left_out_is_noticed(kit, monkeypatch, changes, module, edit, complaint):
    monkeypatch.setattr(module, edit, lambda *_: None)
    outcome, *_ = kit(changes)
    assert outcome.status == 1 and f"after the patch, {complaint}" in outcome.err


def test_an_old_fault_of_upstream_does_not_count(kit, text):
    faulty = text.replace("If |axis| is greater than or equal to", "If |axis| is greater than")
    outcome, removed, _ = kit(NARROWER, faulty)
    assert faulty != text and outcome.status == 0 and len(removed) == 3


def test_a_change_that_cannot_be_placed_names_its_line(kit):
    outcome, *_ = kit("ops:\n  softmax:\n    section: unary")
    assert outcome.status == 2 and "changes.yaml:4: error: cannot place this change" in outcome.err


def test_a_formula_follows_a_rename(kit, text):
    worded = text.replace("A matrix or a batch of matrices.", "See `2 * diagonal`, `diagonal size`.")
    _, _, added = kit("dictionaries: {MLTriangularOptions: {members: {offset: {renames: diagonal}}}}", worded)
    assert any("`2 * offset`, `diagonal size`" in line for line in added)


def test_an_op_with_no_shape_is_proposed_with_a_warning(kit):
    row = "{input: {types: [float32]}, output: {types: same as input}}"
    keys = (
        "declaredOnly: true, description: D, formula: x, tolerance: 0, arguments: {input: {description: D}}"
    )
    outcome, *_ = kit(f"ops: {{rsqrt: {{{keys}, operands: {row}}}}}")
    assert outcome.status == 0 and "not verified, since it states no shape" in outcome.err


def test_an_old_crash_does_not_hide_a_missing_step(kit, text):
    crashing = text.replace("given [=this=] and |desc|", "given |desc|")
    outcome, _, added = kit("ops: {argMax: {operands: {input: {ranks: 1 to 3}}}}", _unranked(crashing))
    assert crashing != text and outcome.status == 0
    assert any("[=MLOperand/rank=] is not its [=/allowed rank=]" in line for line in added)


def _unranked(text):
    return re.sub(r".*is not its \[=/allowed rank=\].*\n", "", text)


def test_a_new_step_stays_out_of_the_group_below_it(kit, text, tmp_path):
    label = r"\g<1>1. *Check the axis:*\n\g<1>    1. Let |rank| be |input|'s [=MLOperand/rank=].\n\g<0>"
    grouped = re.sub(r"( *)1\. If \|axis\| is greater.*\n", label, _unranked(text))
    grouped = re.sub(r"( *1\. If \|axis\| is greater than or equal to ).*?,", r"    \1|rank|,", grouped)
    kit("ops: {softmax: {operands: {input: {ranks: 1 to 3}}}}", grouped)
    patch = (tmp_path / "kit/spec.patch").read_text(encoding="utf-8")
    assert re.search(r"\n\+( *)1\. If .*allowed rank.*\n \1[1]\. \*Check the axis", patch), patch


def test_the_types_that_a_caller_may_choose_for_an_output(kit, text):
    unchecked = re.sub(r".*outputDataType\}\} is n.*\n", "", text)
    outcome, _, added = kit("ops: {argMax: {operands: {output: {types: [int32]}}}}", unchecked)
    assert unchecked != text and outcome.status == 0
    assert any('outputDataType}} is not {{MLOperandDataType/"int32"}}, then' in line for line in added)


def test_no_step_need_refuse_a_type_that_is_gone(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
    (tmp_path / "own/changes.yaml").write_text("format: 1\nenums: {MLOperandDataType: {remove: [uint64]}}\n")
    model = load_model([BUNDLED / "opdefs"], [BUNDLED / "spec", tmp_path])
    changes = Changes(model.with_proposals([]), model.with_proposals(["own"]))
    contrast = Contrast(changes, changes.after.op("triangular"))
    old, new = ({it["input"].data_type for it in calls} for calls in (contrast.old_calls, contrast.calls))
    assert old - new == {"uint64"}


def test_a_list_of_arguments_may_name_the_parent_of_the_options(kit, text):
    loose = re.sub(r"(<dfn>options</dfn>[^{]*)\{\{MLTriangularOptions", r"\1{{MLOperatorOptions", text)
    band = "dictionaries: {MLBandOptions: {inherits: MLTriangularOptions}}"
    outcome, _, added = kit(band + "\nops: {triangular: {options: MLBandOptions}}", loose)
    assert loose != text and outcome.status == 0, outcome.err
    assert any("<dfn>options</dfn>" in line and "{{MLBandOptions}}" in line for line in added)


def test_a_rename_leaves_history_as_it_was(kit, text):
    history = '<h2 id="changes">Changes</h2>\n\nAdded MLTriangularOptions.\n\nSee {{MLTriangularOptions}}.\n'
    _, removed, added = kit("dictionaries: {MLBandOptions: {renames: MLTriangularOptions}}", text + history)
    assert "See {{MLBandOptions}}." in added and "Added MLTriangularOptions." not in removed


@pytest.mark.parametrize(
    ("changes", "lines", "complaint"),
    [
        (
            "dictionaries: {MLTriangularOptions: {members: {upper: {default: false}}}}",
            [1, 2],
            "old default of upper",
        ),
        ("dictionaries: {MLTriangularOptions: {members: {diagonal: null}}}", [2], "still passes diagonal"),
        ("ops: {triangular: {arguments: {k: {type: long, description: D}}}}", [1, 2, 3, 4], "old arguments"),
    ],
)
def test_calls_that_a_change_leaves_behind_are_named(kit, text, changes, lines, complaint):
    calls = ["x", "x, {diagonal: 1}", "x, {upper}", "x, {...options}"]
    code = "\n".join(f"builder.triangular({it});" for it in calls)
    outcome, *_ = kit(changes, f'{text}<pre highlight="js">\n{code}\n</pre>\n')
    first = text.count("\n") + 1
    found = [
        int(line) - first
        for line in re.findall(rf"index.bs:(\d+): warning: this call .*{complaint}", outcome.err)
    ]
    assert [line for line in found if line > 0] == lines, outcome.err


def test_steps_that_need_no_edit_for_a_new_rule_are_pointed_out(kit):
    outcome, *_ = kit(
        "ops: {softmax: {operands: {output: {shape: '[...input.shape]'}}, description: Normalizes.}}"
    )
    assert "warning: the steps of softmax() are not edited" in outcome.err
