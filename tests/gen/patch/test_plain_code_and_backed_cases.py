"""The manifest's `besidePlain` and `backedCases`."""

import shutil

import pytest

from opspec_check.formats.case_files import load_cases

BOTH = (
    "replaces: [softplus, reduceSumSquare]\n"
    "besidePlain: {softplus: 'Better in `\"float16\"`:', reduceSumSquare: 'Better too:'}"
)


@pytest.fixture
def propose_own(propose, small, tmp_path, monkeypatch):
    project = shutil.copytree(small.root, tmp_path / "project")
    monkeypatch.chdir(project)
    (project / "spec/own").mkdir()

    def run(manifest, text=small.text):
        (project / "spec/own/proposal.yaml").write_text(f"format: 1\ntitle: T\nsummary: S\n{manifest}\n")
        (project / "index.bs").write_text(text, encoding="utf-8")
        return propose("own", "--upstream", project / "index.bs", "--out", tmp_path / "kit")

    return run


def test_the_plain_function_keeps_its_text_and_its_helpers(propose_own, small, git_apply, tmp_path):
    assert propose_own(BOTH).status == 0
    patch = (tmp_path / "kit/spec.patch").read_text("utf-8")
    assert [line.strip("- ") for line in patch.split("\n")[3:] if line.startswith("-")] == [
        "function reduceSumSquare(builder, input) {",
        "function softplus(builder, input) {",
    ]
    text = git_apply(small.text, patch)
    plain, stable = text[text.index("function plainSoftplus(") :].split("</div>")[:2]
    assert "squeeze(builder, input)" in plain and "function square(" in text
    assert 'Better in {{MLOperandDataType/"float16"}}:' in stable and "function softplus(" in stable
    assert "near 0 comes out too low" in stable and "[EMULATED]" not in stable
    again = propose_own(BOTH, text)
    assert again.status == 2 and "softplus() is already the proposal's decomposition" in again.err


def test_only_backed_cases_become_tests_and_each_names_its_sentence(propose_own, small, tmp_path):
    assert propose_own("replaces: [softplus]\nbackedCases: {softplus: {usual tolerance: rule}}").status == 0
    [case] = load_cases([tmp_path / "kit/wpt"], small.model).cases
    assert case.name == "softplus: usual tolerance" and "#rule'" in case.locate().path.read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("besidePlain: {relu: Better}", "relu is not in 'replaces'"),
        ("backedCases: {softpls: {}}", "there is no op 'softpls'; did you mean 'softplus'?"),
        ("backedCases: {softplus: {usual tolerence: rule}}", "did you mean 'usual tolerance'?"),
    ],
)
def test_a_wrong_name_is_an_error_at_its_line(propose_own, tmp_path, line, message):
    outcome = propose_own(f"replaces: [softplus]\n{line}")
    assert outcome.status == 2 and "proposal.yaml:5: error" in outcome.err and message in outcome.err
    assert not (tmp_path / "kit").exists()
