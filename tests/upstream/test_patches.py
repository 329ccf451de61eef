import io
import json
import re
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from itertools import permutations

import pytest

from opspec.cli import main
from opspec.proposing.validation_tests import KitTests

ACCUMULATION, STABLE = "accumulation-precision", "stable-decompositions"
SNIPPETS, STEPS = "snippet-fixes", "step-fixes"
ALL = [ACCUMULATION, STABLE, SNIPPETS, STEPS]


@pytest.fixture(scope="module")
def patched(spec_copy):
    """`patched(A, B)` is index.bs with A's patch, and then with the patch that B makes for that text."""

    @cache
    def apply(*names):
        path, said = spec_copy(), io.StringIO()
        kit = path.with_name("kit")
        if names[:-1]:
            path.write_bytes(apply(*names[:-1]).read_bytes())
        with redirect_stderr(said), redirect_stdout(io.StringIO()), pytest.MonkeyPatch.context() as patch:
            # Only the patch matters here. `test_fixes.py` has the kit's tests, which take minutes to write.
            patch.setattr(KitTests, "missing", lambda *_: {})
            patch.setattr(KitTests, "of_changes", lambda _: {})
            status = main(["propose", names[-1], "--upstream", str(path), "--out", str(kit)])
        assert status == 0, said.getvalue()
        assert not re.search("replaced by printed ones|not verified|still faulty", said.getvalue())
        subprocess.run(["git", "apply", kit / "spec.patch"], cwd=path.parent, check=True)
        return path

    return apply


def test_the_definitions_are_the_specs(cli, spec_copy):
    document = json.loads(cli("drift", spec_copy(), "--json").out)
    assert document == {"compared": {"members": 403, "rows": 263}, "differences": []}


@pytest.mark.parametrize("names", [*([name] for name in ALL), ALL], ids=" and ".join)
def test_the_patched_spec_builds_and_is_the_proposed_model(cli, patched, complaints, names):
    path = patched(*names)
    assert complaints(path) == ""
    assert cli("drift", path, *(f"--proposal={name}" for name in names)).status == 0


def test_the_lint_can_fail(spec_copy, complaints):
    path = spec_copy()
    path.write_text(path.read_text("utf-8").replace("1. Otherwise", "1. Else", 1), "utf-8")
    assert 'Prefer "otherwise"' in complaints(path)


def test_the_order_of_patches_does_not_matter(patched):
    # Between them, the two orders have each proposal both before and after each other one.
    assert patched(*ALL).read_bytes() == patched(*reversed(ALL)).read_bytes()


def test_patches_made_for_one_commit_apply_in_any_order(patched, spec_copy, tmp_path):
    base, merged = spec_copy(), tmp_path / "index.bs"
    for order in permutations(ALL):
        merged.write_bytes(base.read_bytes())
        for name in order:
            patch = patched(name).with_name("kit") / "spec.patch"
            # These two change lines of cumulativeSum() that have only two lines between them.
            is_later_neighbour = name == max("accumulation-precision", "step-fixes", key=order.index)
            context = ["-C2"] if is_later_neighbour else []
            subprocess.run(["git", "apply", *context, patch], cwd=tmp_path, check=True)
        assert merged.read_bytes() == patched(*ALL).read_bytes(), order


def test_the_patches_fix_findings_and_break_nothing(cli, patched, spec_copy):
    document = json.loads(cli("audit", patched(*ALL), "--against", spec_copy(), "--json").out)
    assert document["broken"] == []
    assert {it["part"] for it in document["fixed"]} == {"decomposition", "steps"}
    assert all((part["status"], part["findings"]) == ("executed", []) for part in document["algorithms"])
    # The accumulation proposal defines that algorithm for its prose, and no step calls it.
    assert len(document["algorithms"]) > 95 and document["notRun"] == ["at least as precise"]
    findings = {(it["name"], found["kind"]) for it in document["functions"] for found in it["findings"]}
    assert {kind for _, kind in findings} <= {"overflow", "inaccurate"}
    assert not {name for name, _ in findings} & {"reduceLogSumExp", "softplus", "tanh"}


def test_the_stored_audit_is_current(cli, spec_copy):
    outcome = cli("experiment", "audit", "--upstream", spec_copy(), "--check")
    assert outcome.status == 0, outcome.out
