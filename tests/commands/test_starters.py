"""`init`, `new` and `schema`. That the starting points pass the search and Bikeshed is in test_serve.py."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from opspec.building import load_documents
from opspec.cli import make_parser
from opspec.project import Project
from opspec_gen import starters


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def project(tmp_path, cli, monkeypatch):
    root = tmp_path / "my prøject"
    assert cli("init", root).status == 0
    monkeypatch.chdir(root)
    return root


@pytest.mark.parametrize("order", [1, -1], ids=["op first", "proposal first"])
def test_the_starting_points_pass_in_either_order(project, cli, order):
    for words in [("op", "leakyAbs"), ("proposal", "leaky-abs")][::order]:
        assert cli("new", *words).status == 0
        assert cli("refresh").status == 0
    checked = cli("check", "leakyAbs", "--strict", "--no-search")
    assert (checked.status, "1 op, 2 cases" in checked.out) == (0, True)
    source, warnings = load_documents(Project.find(), ["leaky-abs"])[0].page()
    assert ("MLOperand leakyAbs(MLOperand input," in source.text, warnings) == (True, [])
    assert "MLLeakyAbsOptions" in (project / "spec/leaky-abs/decision.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("op", "dictionary"),
    [("tile", "MLTileOptions"), ("elu", "MLEluOptions"), ("reduceSum", "MLReduceSumOptions")],
)
def test_a_new_option_works_as_it_stands_and_reaches_no_other_op(project, cli, op, dictionary):
    assert cli("new", "option", "fast", "--op", op).status == 0
    model = Project.find().model
    assert [name for name, other in model.ops.items() if "fast" in other.options] == [op]
    assert "fast" in model.dictionaries[dictionary].members
    assert "\n    formula: " in next(project.glob("spec/*/changes.yaml")).read_text("utf-8")
    assert cli("check", op, "--no-search").status == 0


def test_the_commented_keys_of_the_op_work_too(project, cli):
    cli("new", "op", "leakyAbs", "--proposal", "1")
    path = project / "opdefs/leakyAbs.yaml"
    text = re.sub(r"# (checks:|  - require|    otherwise|accumulates:)", r"\1", path.read_text("utf-8"))
    path.write_text(text, "utf-8")
    cli("new", "proposal", "1")
    op = load_documents(Project.find(), ["1"])[0].changes.new_ops[0]
    assert (len(op.definition.checks), "accumulatorType" in op.options) == (2, True)
    assert cli("check", "leakyAbs", "--no-search").status == 0


def test_an_op_that_comes_to_sum_gets_a_note_on_the_manifest(project, cli):
    cli("new", "proposal", "leaky-abs")
    cli("new", "op", "leakyAbs")
    path = project / "opdefs/leakyAbs.yaml"
    path.write_text(path.read_text("utf-8").replace("# accumulates:", "accumulates:"), "utf-8")
    [note] = load_documents(Project.find(), ["leaky-abs"])[0].page()[1]
    assert note.notes == ("to have it, add: buildsOn: [accumulation-precision]",)


def test_each_starter_points_to_its_schema(project, cli, monkeypatch):
    (project / "schemas/proposal.json").unlink()
    monkeypatch.chdir(project / "schemas")
    cli("new", "op", "leakyAbs")
    cli("new", "proposal", "leaky-abs")
    kinds = {"spec/leaky-abs/proposal.yaml": "proposal", "spec/leaky-abs/changes.yaml": "changes"}
    for file, kind in {"opdefs/leakyAbs.yaml": "definitions", **kinds}.items():
        link = re.match(r"# yaml-language-server: \$schema=(\S+)\n", (project / file).read_text("utf-8"))[1]
        stored = ((project / file).parent / link).read_text("utf-8")
        assert json.loads(stored) == json.loads(cli("schema", kind).out)


def test_only_schema_write_replaces_a_stale_schema(project, cli):
    stale = project / "schemas/definitions.json"
    stale.write_text("{}")
    cli("new", "op", "leakyAbs")
    assert stale.read_text() == "{}"
    cli("schema", "--write")
    assert stale.read_text() == cli("schema").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["init"], "a project already"),
        (["init", "opspec.yaml"], "needs a folder"),
        (["new", "op", "../up"], "camel case"),
        (["new", "op", "rms-norm"], "camel case"),
        (["new", "op", "line\n"], "camel case"),
        (["new", "op", "a" * 300], "at most 64"),
        (["new", "op", "fine", "--proposal", "x\nformat: 2"], "lower case"),
        (["new", "op", "delete"], "JavaScript"),
        (["new", "op", "leakyrelu"], "already defined"),
        (["new", "op", "widen"], "widen is already defined"),
        (["new", "op", "reduce"], "MLReduceOptions is already defined"),
        (["new", "op", "taken"], "exists already"),
        (["new", "op", "fine", "--op", "relu"], "only for a new option"),
        (["new", "option", "fast"], "say which op"),
        (["new", "option", "fast", "--op", "rellu"], "did you mean 'relu'?"),
        (["new", "option", "alpha", "--op", "elu"], "has 'alpha' already"),
        (["new", "option", "max-value", "--op", "relu"], "did you mean 'maxValue'?"),
        (["new", "option", "fast", "--op", "squeeze"], "no method"),
        (["new", "proposal", "../up"], "lower case"),
        (["new", "proposal", "accumulation-precision"], "exists already"),
        (["new", "proposal", "begun"], "exists already"),
    ],
)
def test_a_refusal_changes_nothing(project, cli, model, monkeypatch, words, cause):
    monkeypatch.setattr(Project, "model", model)
    for file, text in {"opdefs/taken.yaml": "format: 1", "spec/begun/pr.md": "mine"}.items():
        (project / file).parent.mkdir(parents=True)
        (project / file).write_text(text)
    before = contents(project.parent)
    refused = cli(*words)
    assert (refused.status, contents(project.parent)) == (2, before)
    assert cause in refused.err


def test_a_write_that_fails_is_undone(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        starters.create({tmp_path / "a/b/first": "1", tmp_path / "file/second": "2"}, if_absent={})
    assert list(tmp_path.iterdir()) == [tmp_path / "file"]


def test_init_keeps_the_files_that_a_folder_has(tmp_path, cli):
    (tmp_path / ".gitignore").write_text("mine")
    assert "kept" in cli("init", tmp_path).out
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_new_needs_a_project(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "opspec init" in cli("new", "op", "leakyAbs").err
    assert contents(tmp_path) == {}


def test_init_names_the_next_step_of_each_use(cli, tmp_path):
    plain, for_ci = cli("init", tmp_path / "a").out, cli("init", tmp_path / "b", "--workflow").out
    assert "opspec new op NAME" in plain and "opspec new proposal NAME" in plain
    assert "at the top of opspec.yml" in for_ci and "opspec new" not in for_ci


def test_the_workflow_runs_commands_that_exist(project, cli):
    assert [cli("init", "--workflow").status for _ in range(2)] == [0, 2]
    steps = yaml.safe_load(Path(".github/workflows/opspec.yml").read_text())["jobs"]["opspec"]["steps"]
    calls = [shlex.split(step["run"])[1:] for step in steps if step.get("run", "").startswith("opspec ")]
    assert [call[0] for call in calls] == ["review", "review"]
    assert all(make_parser(call[:1]).parse_args(call).format == "github" for call in calls)
    install = shlex.split(next(step["run"] for step in steps if step.get("run", "").startswith("pip ")))
    assert "z3-solver==" in Path(install[install.index("--constraint") + 1]).read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "name", "meant"),
    [("op", "Mish", "mish"), ("op", "group_norm", "groupNorm"), ("proposal", "groupNorm", "group-norm")],
)
def test_a_name_in_the_wrong_case_gets_the_right_one(cli, tmp_path, monkeypatch, kind, name, meant):
    monkeypatch.chdir(tmp_path)
    cli("init")
    assert f"did you mean '{meant}'?" in cli("new", kind, name).err


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("type: double", "type: int", "unsigned long"),
        ("shape: input.shape", "shape: [N]", "put quotes around it"),
        ("return builder", "builder", "must return its result"),
    ],
)
def test_a_newcomers_slip_is_met_with_advice(cli, tmp_path, monkeypatch, old, new, advice):
    monkeypatch.chdir(tmp_path)
    cli("init")
    cli("new", "op", "mish")
    path = tmp_path / "opdefs" / "mish.yaml"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    outcome = cli("check", "mish", "--no-search")
    assert advice in outcome.out + outcome.err
