"""The edits of step-fixes and snippet-fixes, on the real specification."""

import json
import re
import textwrap

import pytest

from opspec_evidence.mending import Mending
from opspec_model.bikeshed.placing import place
from opspec_model.bikeshed.spec import Mismatch, Spec

both = pytest.mark.parametrize("name", ["step-fixes", "snippet-fixes"])


def reflowed(text):
    """Steps wrapped at 60 columns, and no line break after an opening bracket of code."""

    def wrapped(step):
        lines = textwrap.wrap(step[2], 60, break_long_words=False, break_on_hyphens=False)
        is_safe = not any(re.match(r"[-*+:]|\d+\.", line) for line in lines[1:])
        return f"{step[1]}1. " + f"\n{step[1]}    ".join(lines) if is_safe else step[0]

    return re.sub(r"\(\n +", "( ", re.sub(r"^( *)1\. (.*)$", wrapped, text, flags=re.M))


@both
def test_no_edit_is_made_where_it_has_been_made(model, spec_at, name):
    mending = Mending(model, name, spec_at())
    for anchor in (anchor for edit in mending.edits for anchor in edit.anchors):
        with pytest.raises(Mismatch):
            place(mending.after, anchor)


@both
def test_the_edits_survive_reflowed_lines(model, spec_at, name):
    plain, moved = spec_at(), spec_at()
    moved.write_text(reflowed(plain.read_text("utf-8")), "utf-8")
    assert Spec.read(moved).text.count("\n") > Spec.read(plain).text.count("\n") + 500
    one, other = ("".join(Mending(model, name, path).after.text.split()) for path in (plain, moved))
    assert one == other


@both
def test_the_patch_is_small_and_passes_its_audit(cli, spec_at, tmp_path, name):
    outcome = cli("propose", name, "--upstream", spec_at(), "--out", tmp_path)
    assert outcome.status == 0 and "warning" not in outcome.err, outcome.err
    assert (tmp_path / "spec.patch").read_text("utf-8").count("\n+") <= 300


def statuses(cli, tests, spec):
    cases = json.loads(cli("run", tests, "--json", "--via", "steps", "--spec", spec).out)["cases"]
    return [(case["name"], case["status"]) for case in cases]


@pytest.fixture
def mended(model, spec_at):
    path = spec_at()
    path.write_text(Mending(model, "step-fixes", path).after.file.text, "utf-8")
    return path


def test_each_new_validation_test_fails_on_the_old_steps_and_passes_on_the_new(
    cli, spec_at, mended, tmp_path
):
    assert cli("propose", "step-fixes", "--upstream", spec_at(), "--out", tmp_path).status == 0
    before, after = (statuses(cli, tmp_path / "wpt-validation", it) for it in (spec_at(), mended))
    assert len(after) > 20 and {status for _, status in after} == {"pass"}
    assert {status for _, status in before} <= {"fail", "error"}


def test_the_published_validation_tests_pass_on_the_new_steps(cli, wpt, spec_at, mended):
    before, after = (statuses(cli, wpt / "webnn/validation_tests", it) for it in (spec_at(), mended))
    assert any(status not in ("pass", "skipped") for _, status in before)
    assert [it for it in after if it[1] not in ("pass", "skipped")] == []


@both
def test_the_stored_evidence_is_current(cli, spec_at, name):
    outcome = cli("experiment", name, "--upstream", spec_at(), "--check")
    assert outcome.status == 0, outcome.out
