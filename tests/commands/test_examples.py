"""The worked projects under examples/. tests/upstream tries their patches on the real specification."""

import lxml.html
import pytest

from opspec.building import build_proposals, load_documents
from opspec.checking import run_check
from opspec.manual.op_pages import OpPages
from opspec.project import BUNDLED, Project

# The ops to check, and words that the page must have.
EXAMPLES = {
    "attention": (
        ["scaledDotProductAttention"],
        ["function scaledDotProductAttention(", "queryHeads % keyHeads"],
    ),
    "bfloat16": (["matmul", "conv2d", "cast", "add", "isNaN"], ['"bfloat16"', "convTranspose2d()"]),
    "top-k": (["topK"], ["MLTopKSupportLimits topK;", "outputs[1] has the shape [2, 2]"]),
}


def test_every_project_is_tried():
    assert {path.parent.name for path in BUNDLED.glob("examples/*/opspec.yaml")} == EXAMPLES.keys()


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_checks_and_builds_without_a_warning(name, cli, monkeypatch, tmp_path):
    ops, words = EXAMPLES[name]
    monkeypatch.chdir(BUNDLED / "examples" / name)
    outcome = cli("check", *ops)
    assert outcome.status == 0 and "warning" not in outcome.out + outcome.err, outcome.out
    built = build_proposals(Project.find(), [name], tmp_path)
    assert (built.ok, built.diagnostics) == (True, [])
    text = lxml.html.fromstring(built.pages[name].read_text("utf-8")).text_content()
    assert [word for word in words if word not in text] == []


def test_the_site_has_a_page_for_an_op_that_a_changes_file_adds():
    project = Project(BUNDLED / "examples" / "top-k")
    documents = load_documents(project, ["top-k"])
    page = OpPages(project, run_check(project.model, ["topK"]), documents).pages()["ops/topK.md"]
    assert (
        "spec/top-k/changes.yaml:11" in page and "proposes it" in page and "return [values, indices];" in page
    )
