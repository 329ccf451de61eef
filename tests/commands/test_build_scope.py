"""Which ops a build checks, in a project that lies over the bundled definitions."""

from pathlib import Path

import pytest

from opspec.building import load_documents, ops_to_check
from opspec.project import Project
from opspec_evidence.bench._made_up import PROPOSAL, write_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_project(tmp_path, 1)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def checked():
    project = Project.find().only([PROPOSAL])
    return set(ops_to_check(project, load_documents(project, [PROPOSAL])))


def test_a_new_op_is_checked_alone_and_its_fault_stops_the_build(project, cli):
    assert checked() == {"madeUp0"}
    path = Path("opdefs/madeUp0.yaml")
    path.write_text(path.read_text().replace("builder.abs(input)", "input"))
    outcome = cli("build", PROPOSAL)
    assert outcome.status == 1 and "\n1 op, " in outcome.out and not Path("build").exists()


def test_a_changed_op_is_checked_with_the_snippets_that_call_it(project):
    changes = "format: 1\nops:\n  erf:\n    operands: {input: {types: {remove: [float16]}}}\n"
    Path(f"spec/{PROPOSAL}/changes.yaml").write_text(changes)
    assert checked() == {"madeUp0", "erf", "gelu"}


def test_a_helper_of_the_projects_own_brings_in_the_bundled_ops_that_use_it(project):
    helper = "format: 1\nhelpers:\n  widen: |\n    function widen(builder, x) { return x; }\n"
    Path("opdefs/helpers.yaml").write_text(helper)
    assert "layerNormalization" in checked() and "relu" not in checked()
