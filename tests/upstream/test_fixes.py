"""The edits of step-fixes and snippet-fixes, on the real specification."""

import json
import re
import shutil
import textwrap

import pytest
from real_harness import results_in_chromium
from wpt_lint import lint

from opspec_evidence.mending import Mending
from opspec_model.sources.bikeshed.spec import Mismatch, Spec
from opspec_steps.read.placing import place

both = pytest.mark.parametrize("name", ["step-fixes", "snippet-fixes"])


def reflowed(text):
    """Steps wrapped at 60 columns, and no line break after an opening bracket of code."""

    def wrapped(step):
        lines = textwrap.wrap(step[2], 60, break_long_words=False, break_on_hyphens=False)
        is_safe = not any(re.match(r"[-*+:]|\d+\.", line) for line in lines[1:])
        return f"{step[1]}1. " + f"\n{step[1]}    ".join(lines) if is_safe else step[0]

    return re.sub(r"\(\n +", "( ", re.sub(r"^( *)1\. (.*)$", wrapped, text, flags=re.M))


@both
def test_no_edit_is_made_where_it_has_been_made(model, spec_copy, name):
    mending = Mending(model, name, spec_copy())
    for anchor in (anchor for edit in mending.edits for anchor in edit.anchors):
        with pytest.raises(Mismatch):
            place(mending.after, anchor)


@both
def test_the_edits_survive_reflowed_lines(model, spec_copy, name):
    plain, moved = spec_copy(), spec_copy()
    moved.write_text(reflowed(plain.read_text("utf-8")), "utf-8")
    assert Spec.read(moved).text.count("\n") > Spec.read(plain).text.count("\n") + 500
    one, other = ("".join(Mending(model, name, path).after.text.split()) for path in (plain, moved))
    assert one == other


@pytest.fixture
def kit_of(cli, spec_copy, wpt, tmp_path):
    def propose(name):
        outcome = cli("propose", name, "--upstream", spec_copy(), "--wpt", wpt, "--out", tmp_path / "kit")
        assert outcome.status == 0 and "warning" not in outcome.err, outcome.err
        return tmp_path / "kit"

    return propose


def test_the_patch_of_the_snippets_is_small_and_passes_its_audit(kit_of):
    assert (kit_of("snippet-fixes") / "spec.patch").read_text("utf-8").count("\n+") <= 300


def test_an_edit_that_breaks_a_step_is_refused(cli, spec_copy, tmp_path, monkeypatch):
    folder = tmp_path / "spec/slip"
    folder.mkdir(parents=True)
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    (folder / "proposal.yaml").write_text("format: 1\ntitle: Slip\nsummary: It is off by one.\n")
    edit = {"algorithm": "softmax()", "why": "None.", "find": "than or equal to", "replace": "than"}
    (folder / "edits.yaml").write_text(json.dumps({"format": 1, "edits": [edit]}))
    monkeypatch.chdir(tmp_path)
    outcome = cli("propose", "slip", "--upstream", spec_copy(), "--out", "kit")
    assert outcome.status == 1 and not (tmp_path / "kit").exists()
    assert "broken by the patch: softmax: accepts" in outcome.err


def statuses(cli, tests, spec):
    cases = json.loads(cli("run", tests, "--json", "--via", "steps", "--spec", spec).out)["cases"]
    return [(case["name"], case["status"]) for case in cases]


@pytest.fixture
def mended(model, spec_copy):
    path = spec_copy()
    path.write_text(Mending(model, "step-fixes", path).after.file.text, "utf-8")
    return path


def test_the_kits_tests_fail_on_the_old_steps_and_in_chromium_only_where_it_differs(
    cli, kit_of, spec_copy, mended, wpt, webnn_browser, tmp_path
):
    kit = kit_of("step-fixes")
    shutil.copytree(wpt / "webnn/resources", kit / "resources")
    before, after = (statuses(cli, kit / "wpt-validation", it) for it in (spec_copy(), mended))
    assert len(after) > 20 and {status for _, status in after} == {"pass"}
    assert {status for _, status in before} <= {"fail", "error"}
    missing = statuses(cli, kit / "wpt-missing", mended)
    assert len(missing) > 500 and {status for _, status in missing} == {"pass"}
    assert [rule for file in kit.glob("wpt-*/*.js") for rule in lint(file)] == []

    results = results_in_chromium(sorted(kit.glob("wpt-validation/*.js")), wpt, tmp_path / "wpt")
    assert [name for name, status in results.items() if status == "failed"] == [
        "[convTranspose2d] Throw if inputChannels % options.groups is not 0: groups is 2",
        "[scatterND] Build with updates of rank 0",
    ]


def test_the_published_validation_tests_pass_on_the_new_steps(cli, wpt, spec_copy, mended):
    before, after = (statuses(cli, wpt / "webnn/validation_tests", it) for it in (spec_copy(), mended))
    assert any(status not in ("pass", "skipped") for _, status in before)
    # site/webnn-differences.md explains the tests that differ from the text.
    explained = ("Uint16Array", "deviceType", "context can not read", "context can not write")
    failed = [name for name, status in after if status not in ("pass", "skipped")]
    assert sorted(words for name in failed for words in explained if words in name) == sorted(explained)
    assert len(failed) == len(explained)


@both
def test_the_stored_evidence_is_current(cli, spec_copy, name):
    outcome = cli("experiment", name, "--upstream", spec_copy(), "--check")
    assert outcome.status == 0, outcome.out
