import math
import re
import shutil

import pytest

from opspec_check.formats.case_files import load_cases


def files_under(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def checkout(small, tmp_path):
    folder = tmp_path / "the checkout"
    folder.mkdir()
    (folder / "index.bs").write_text(small.text, encoding="utf-8")
    return folder


def test_the_kit_is_written_and_the_checkout_is_not(propose, small, checkout, tmp_path, git_apply):
    before = files_under(checkout)
    outcome = propose("stable", "--upstream", checkout, "--out", tmp_path / "kit")
    kit = files_under(tmp_path / "kit")
    assert outcome.status == 0 and files_under(checkout) == before
    assert set(kit) - {".opspec-propose.json"} == {
        "spec.patch",
        "pr.md",
        "decision.md",
        "wpt/softplus-stable.tentative.https.any.js",
    }
    assert git_apply(small.text, kit["spec.patch"].decode()) == small.patched("stable")
    assert (
        b"https://example.org/issues/1" in kit["pr.md"]
        and b"`softplus` and `reduceSumSquare`" in kit["pr.md"]
    )
    assert b"**proposed**" in kit["decision.md"]
    assert "has no pr.md" in outcome.err and "calls our helper magnitude2()" in outcome.err


def test_own_cases_come_back_from_their_wpt_file(propose, small, checkout, tmp_path):
    propose("stable", "--upstream", checkout, "--out", tmp_path / "kit")
    loaded = load_cases([tmp_path / "kit/wpt"], small.model)
    assert loaded.problems == []
    strict, usual = loaded.cases
    assert strict.name == "softplus: it's </script> ${large}"
    assert strict.graph.inputs["input"].array.tolist() == [100, -math.inf]
    # WPT's harness would read a lone number as an empty tensor here.
    assert "data: [50]" in usual.locate().path.read_text()
    # The op allows 40 ULP. A browser may use them in the case that asks for 0, too.
    assert (strict.tolerance.value, usual.tolerance.value) == (40, 40)


def test_a_new_op_gets_tests_and_the_questions_of_the_contributing_guide(propose, checkout, tmp_path):
    assert propose("mean", "--upstream", checkout / "index.bs", "--out", tmp_path / "kit").status == 0
    kit = files_under(tmp_path / "kit")
    assert b"minimum_datatype_set.json" in kit["wpt/reduce_average-mean.tentative.https.any.js"]
    assert b"name: 'reduceAverage'" in kit["wpt-validation/mean.tentative.https.any.js"]
    assert b"Sample models" in kit["pr.md"]
    (tmp_path / "kit/wpt-validation/mean.tentative.https.any.js").write_text("// Edited.")
    again = propose("stable", "--upstream", checkout, "--out", tmp_path / "kit")
    assert "mean.tentative.https.any.js: warning: is not part of this kit\n" in again.err
    assert not (tmp_path / "kit/wpt/reduce_average-mean.tentative.https.any.js").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings_give_the_same_patch(propose, small, checkout, tmp_path, encoding):
    propose("options", "--upstream", checkout, "--out", tmp_path / "plain")
    (checkout / "index.bs").write_text(small.text, encoding=encoding)
    outcome = propose("options", "--upstream", checkout, "--out", tmp_path / "other")
    assert files_under(tmp_path / "other") == files_under(tmp_path / "plain")
    assert ("save it as UTF-8" in outcome.err) == (encoding == "utf-16")


def test_every_mismatch_is_listed_and_nothing_is_written(propose, small, checkout, tmp_path):
    moved = small.edited("MLOperand matmul(", "MLOperand matMul(").replace("dfn-for=MLGemmOptions", "")
    (checkout / "index.bs").write_text(moved, encoding="utf-8")
    outcome = propose("accumulation-precision", "--upstream", checkout, "--out", tmp_path / "kit")
    line = moved[: moved.index("dictionary MLGemmOptions")].count("\n") + 1
    assert outcome.status == 2 and not (tmp_path / "kit").exists()
    assert f"index.bs:{line}: error: found no <dl" in outcome.err and "no method matmul()" in outcome.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["stabel"], "did you mean 'stable'?"),
        (["stable", "--upstream", "nowhere"], "nowhere: error: there is no such folder"),
        (["stable", "--upstream", "spec"], "has no index.bs"),
        (["stable", "--upstream", "opspec.yaml"], "is it the WebNN specification?"),
        (["stable", "--out", "index.bs"], "is a file, but the output needs a folder"),
        (["stable", "--yes"], "--yes has a meaning only with --open"),
    ],
)
def test_a_faulty_call(propose, checkout, tmp_path, words, message):
    outcome = propose("--upstream", checkout, "--out", tmp_path / "kit", *words)
    assert outcome.status == 2 and message in outcome.err and not (tmp_path / "kit").exists()


@pytest.mark.parametrize(
    ("manifest", "normative", "message"),
    [
        ("", None, "proposal.yaml:1: error: changes nothing"),
        ("replaces: [softplus]\ntests: [rlu]", None, "proposal.yaml:5: error: there is no op 'rlu'"),
        (
            "replaces: [softplus]\nbuildsOn: [mean]",
            None,
            "lacks reduceAverage(); apply the patch of mean first",
        ),
        ("", "<<< section('relu') >>>", "normative.bs: error: declares relu(), whose section the patch"),
    ],
)
def test_a_faulty_proposal(propose, small, checkout, tmp_path, monkeypatch, manifest, normative, message):
    project = shutil.copytree(small.root, tmp_path / "project")
    monkeypatch.chdir(project)
    (project / "spec/own").mkdir()
    (project / "spec/own/proposal.yaml").write_text(f"format: 1\ntitle: T\nsummary: S\n{manifest}\n")
    if normative:
        (project / "spec/own/normative.bs").write_text(normative)
    outcome = propose("own", "--upstream", checkout, "--out", tmp_path / "kit")
    assert outcome.status == 2 and message in outcome.err and not (tmp_path / "kit").exists()


def test_a_decomposition_that_fails_its_check_is_not_proposed(cli, small, checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(small.root)
    words = ["--upstream", checkout, "--out", tmp_path / "kit", "--opdefs", small.root / "opdefs"]
    outcome = cli("propose", "mean", *words)
    assert outcome.status == 1 and "reduceAverage" in outcome.err and not (tmp_path / "kit").exists()


def test_a_function_that_upstream_has_changed_is_not_overwritten(
    propose, small, checkout, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(small.root, tmp_path / "project"))

    def against(text, *flags):
        (checkout / "index.bs").write_text(text, encoding="utf-8")
        return propose("stable", "--upstream", checkout, "--out", tmp_path / "kit", *flags)

    [digests] = re.findall(r"'(digests: .*)'", against(small.text).err)
    with (tmp_path / "project/spec/stable/proposal.yaml").open("a", encoding="utf-8") as manifest:
        print(digests, file=manifest)
    reflowed = against(small.edited("function softplus(", "function softplus( // Noted.\n"))
    assert reflowed.status == 0 and "digests" not in reflowed.err

    shutil.rmtree(tmp_path / "kit")
    mended = small.edited("function softplus(", "function softplus(mended, ")
    line = mended[: mended.index("function softplus(")].count("\n") + 1
    for text, message in (
        (mended, f"index.bs:{line}: error: the function softplus() has changed"),
        (small.edited("function square(", "function square(mended, "), "reduceSumSquare() has changed"),
        (small.edited("function softplus(", "function other("), "softplus() has been removed"),
    ):
        outcome = against(text)
        assert outcome.status == 2 and message in outcome.err and not (tmp_path / "kit").exists()
    assert against(mended, "--overwrite").status == 0


def test_an_unfinished_description_gets_a_warning(propose, small, checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(small.root, tmp_path / "project"))
    (tmp_path / "project/spec/stable/pr.md").write_text("Why?\n\n(to be written)\n")
    manifest = tmp_path / "project/spec/stable/proposal.yaml"
    manifest.write_text("# (to be written)\n" + manifest.read_text())
    outcome = propose("stable", "--upstream", checkout, "--out", tmp_path / "kit")
    assert outcome.status == 0 and "pr.md:3: warning: still says '(to be written)'" in outcome.err
    assert "proposal.yaml:1: warning: still says" in outcome.err


def test_a_case_that_the_op_refuses_is_an_error_even_without_the_check(cli, checkout, tmp_path, monkeypatch):
    folder = tmp_path / "own/spec/bytes"
    folder.mkdir(parents=True)
    (tmp_path / "own/opspec.yaml").write_text("format: 1\n")
    (folder / "proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
    case = "{name: x, dataType: uint8, arguments: {input: [1]}, expect: [1]}"
    (folder / "changes.yaml").write_text(f"format: 1\nops:\n  softplus:\n    cases: {{add: [{case}]}}\n")
    monkeypatch.chdir(tmp_path / "own")
    outcome = cli("propose", "bytes", "--upstream", checkout, "--out", tmp_path / "kit", "--no-check")
    assert outcome.status == 2 and 'changes.yaml:4: error: the case "x" is no valid call' in outcome.err
    assert not (tmp_path / "kit").exists()


def test_further_markdown_files_join_the_kit(propose, small, checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(small.root, tmp_path / "project"))
    folder = tmp_path / "project/spec/stable"
    (folder / "kit").mkdir()
    (folder / "why.md").write_text("It replaces <<< ops.replaced | length >>> functions.\n")
    (folder / "kit/explainer.md").write_text('# <<< proposal.name >>>\n<<% include "why.md" %>>')
    outcome = propose("stable", "--upstream", checkout, "--out", tmp_path / "kit")
    assert "decision.md, explainer.md, WPT" in outcome.out and not (tmp_path / "kit/why.md").exists()
    assert (tmp_path / "kit/explainer.md").read_text() == "# stable\nIt replaces 2 functions.\n"

    (folder / "kit/PR.md").write_text("Another description.")
    outcome = propose("stable", "--upstream", checkout, "--out", tmp_path / "kit")
    assert outcome.status == 2 and "PR.md: error: the kit has a pr.md already" in outcome.err
