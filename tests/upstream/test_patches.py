import json
import subprocess

import pytest

ACCUMULATION, STABLE = "accumulation-precision", "stable-decompositions"


@pytest.fixture
def patched(cli, spec_at, tmp_path):
    def apply(*names):
        path = spec_at()
        for name in names:
            outcome = cli("propose", name, "--upstream", path, "--out", tmp_path / name, "--no-check")
            assert outcome.status == 0, outcome.err
            assert "replaced by printed ones" not in outcome.err and "not verified" not in outcome.err
            subprocess.run(["git", "apply", tmp_path / name / "spec.patch"], cwd=path.parent, check=True)
        return path

    return apply


def test_the_definitions_are_the_specs(cli, spec_at):
    document = json.loads(cli("drift", spec_at(), "--json").out)
    assert document == {"compared": {"members": 403, "rows": 263}, "differences": []}


@pytest.mark.parametrize("names", [[ACCUMULATION], [STABLE], [ACCUMULATION, STABLE]], ids=" and ".join)
def test_the_patched_spec_builds_and_is_the_proposed_model(cli, patched, complaints, names):
    path = patched(*names)
    assert complaints(path) == ""
    assert cli("drift", path, *(f"--proposal={name}" for name in names)).status == 0


def test_the_lint_can_fail(spec_at, complaints):
    path = spec_at()
    path.write_text(path.read_text("utf-8").replace("1. Otherwise", "1. Else", 1), "utf-8")
    assert 'Prefer "otherwise"' in complaints(path)


def test_the_order_of_patches_does_not_matter(patched):
    assert patched(ACCUMULATION, STABLE).read_bytes() == patched(STABLE, ACCUMULATION).read_bytes()


def test_the_new_snippets_fix_findings_and_break_nothing(cli, patched, spec_at):
    document = json.loads(cli("audit", patched(STABLE), "--against", spec_at(), "--json").out)
    assert document["fixed"] and document["broken"] == []
    faulty = {function["name"] for function in document["functions"] if function["findings"]}
    assert "sigmoid" in faulty and not faulty & {"reduceLogSumExp", "softplus", "tanh"}


def test_the_stored_audit_is_current(cli, spec_at):
    outcome = cli("experiment", "audit", "--upstream", spec_at(), "--check")
    assert outcome.status == 0, outcome.out
