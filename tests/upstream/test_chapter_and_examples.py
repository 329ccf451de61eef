"""The operator chapter and the worked projects, against the real specification."""

import json
import re
import subprocess

import pytest

from opspec.project import BUNDLED, Project
from opspec_check.step_trials.comparison import compare_steps
from opspec_gen.render.chapter import chapter
from opspec_model.sources.bikeshed.spec import Spec

NO_OPERATORS = re.compile("api-mlgraphbuilder-(build|constant.*|constructor|input)")


def heading_ids(text):
    return set(re.findall(r"\{#((?:api-mlgraphbuilder|emulation)-[^}]+)\}", text))


def test_the_chapter_has_the_specs_heading_ids(spec_copy):
    theirs = {id for id in heading_ids(spec_copy().read_text("utf-8")) if not NO_OPERATORS.fullmatch(id)}
    assert heading_ids(chapter(Project().today).text) == theirs


def test_the_audit_finds_nothing_in_the_chapters_steps(tmp_path):
    today = Project().today
    (tmp_path / "index.bs").write_text(chapter(today).text, "utf-8")
    reports = compare_steps(today, Spec.read(tmp_path / "index.bs"))
    assert {report.name for report in reports if report.passed} == today.ops.keys()


@pytest.mark.parametrize("name", ["attention", "bfloat16", "top-k"])
def test_the_patch_of_a_worked_project_needs_no_edit(name, cli, spec_copy, complaints, monkeypatch, tmp_path):
    path = spec_copy()
    monkeypatch.chdir(BUNDLED / "examples" / name)
    outcome = cli("propose", name, "--upstream", path, "--out", tmp_path)
    assert outcome.status == 0 and "warning" not in outcome.out + outcome.err, outcome.out + outcome.err
    # Upstream's pooling steps have faults of their own, which a new type must not set the patcher on.
    assert "maxPool2d" not in (tmp_path / "spec.patch").read_text("utf-8")
    subprocess.run(["git", "apply", tmp_path / "spec.patch"], cwd=path.parent, check=True)
    assert complaints(path) == ""
    assert json.loads(cli("drift", path, f"--proposal={name}", "--json").out)["differences"] == []
