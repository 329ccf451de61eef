"""`opspec site` around a small manual, and its generated pages as text. test_site_pages.py builds it all."""

import importlib.util
import json
import re
import shutil

import pytest

from opspec.building import load_documents
from opspec.checking import run_check
from opspec.commands import site
from opspec.project import BUNDLED, Project
from opspec_model.definitions.schema import CaseDefinition, Member, OpDefinition, OperandLimits
from opspec_model.project.backends import OpResult


@pytest.fixture(autouse=True)
def extra(needs):
    needs("sphinx", "myst_parser", "furo", "matplotlib")


@pytest.fixture
def manual(monkeypatch, tmp_path):
    """A front page under the real configuration, with a check of one op and nothing generated."""
    from opspec.manual import build

    folder = tmp_path / "my manual"
    shutil.copytree(BUNDLED / "site", folder, ignore=shutil.ignore_patterns("*.md"))
    (folder / "index.md").write_text("# Good\n")
    monkeypatch.setattr(build, "WRITTEN", folder)
    monkeypatch.setattr(build, "_generated", lambda *_: {})
    monkeypatch.setattr(build.suite, "chosen_ops", lambda *_: ["reduceSum"])
    monkeypatch.setattr(site, "chapters_model", lambda *_: (None, []))
    monkeypatch.setattr(site, "load_documents", lambda _: [])
    monkeypatch.setattr(site, "run_check", lambda model, wpt: run_check(model, ["relu"], wpt, None))
    return folder


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "index.html").write_text("the last good site")
    return tmp_path / "out"


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


def test_a_warning_points_at_the_page_and_writes_nothing(cli, manual, out):
    (manual / "index.md").write_text("# Bad\n\nSee [this](nowhere.md).\n")
    outcome = cli("site", "--out", out)
    assert outcome.status == 1
    assert f"{manual / 'index.md'}:3: error: Sphinx:" in outcome.out and "nowhere" in outcome.out
    assert contents(out) == {"index.html": "the last good site"}


def test_a_failed_check_writes_nothing(cli, manual, out, opdefs):
    path = opdefs / "activation" / "relu.yaml"
    path.write_text(path.read_text().replace("builder.max", "builder.min"))
    outcome = cli("site", "--out", out, "--opdefs", opdefs)
    assert outcome.status == 1 and "Nothing was written" in outcome.out
    assert contents(out) == {"index.html": "the last good site"}


def test_a_missing_extra_gives_the_install_command(cli, monkeypatch, out):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "furo" else find_spec(name))
    outcome = cli("site", "--out", out)
    assert outcome.status == 2 and "furo" in outcome.err and 'pip install ".[site]"' in outcome.err


def test_the_output_may_be_neither_a_file_nor_a_project(cli, out):
    (out / "spec" / "mine").mkdir(parents=True)
    (out / "spec" / "mine" / "proposal.yaml").write_text("format: 1\n")
    assert "would overwrite" in cli("site", "--out", out).err
    assert "is a file" in cli("site", "--out", out / "index.html").err


def test_publishing_removes_only_its_own_stale_pages(tmp_path, out):
    from opspec.manual.build import publish

    (out / "CNAME").write_text("mine")
    for name in ("old", "new"):
        (tmp_path / name / "ops").mkdir(parents=True)
        (tmp_path / name / "ops" / f"{name}.html").write_text(name)
        publish(tmp_path / name, out)
    assert set(contents(out)) == {".opspec-site.json", "CNAME", "index.html", "ops/new.html"}

    (out / ".opspec-site.json").write_text('{"format": 1, "files": ["../old/ops/old.html"]}')
    publish(tmp_path / "new", out)
    assert (tmp_path / "old" / "ops" / "old.html").exists()


def test_an_ops_page_counts_wpts_cases_apart(model, make_case, case_file):
    from opspec.manual.op_pages import OpPages

    source = "webnn/conformance_tests/add.https.any.js"
    cases = [make_case("add", [1], [2], expect=[expected], source=source) for expected in (3, 3, 4)]
    report = run_check(model, ["add"], [case_file(*cases)])
    page = OpPages(Project(), report, ()).pages()["ops/add.md"]
    assert "| WPT's | kernel | 2 | 1 | 0 | 0 |" in page
    assert f"| Own | kernel | {len(model.op('add').definition.cases)} | 0 | 0 | 0 |" in page


def test_an_ops_page_shows_todays_signature_and_marks_what_is_proposed(model):
    from opspec.manual.op_pages import OpPages

    project, report = Project(), run_check(model, ["reduceSum"], (), None)
    documents = load_documents(project, ["accumulation-precision"])
    today, proposed = (
        OpPages(project, report, documents).pages()["ops/reduceSum.md"].split("## Proposed changes")
    )
    assert "optional MLReduceOptions options" in today and not re.search("Summing|accumulatorType", today)
    assert "\n+dictionary MLSummingReduceOptions : MLReduceOptions {" in proposed


def test_a_finding_has_the_line_and_the_reason_of_its_own_fix():
    from opspec.manual import findings_page
    from opspec.manual.spec_faults import SpecFaults
    from opspec.manual.written_pages import bundled_proposals

    pages = findings_page.pages(SpecFaults(bundled_proposals()), ())
    sections = dict(re.findall(r"^### (\w+)\n(.*?)(?=^##)", pages["findings.md"], re.S | re.M))
    [row] = re.findall(r"^\| <span.*", sections["transpose"], re.M)
    for words in (
        "line 10652",
        "its shape is never permuted",
        "copying an MLOperand given `input`",
        "Run it",
    ):
        assert words in row
    [case] = json.loads(pages["findings/transpose.json"])["cases"]
    assert case["graph"]["expectedOutputs"]["output"]["descriptor"]["shape"] == [2, 1]
    rows = re.findall(r"^\| <span.*invalid.*", sections["gru"], re.M)
    for line, reason in ((5953, "always float32"), (5972, "dimension of size 1"), (5982, "An absent bias")):
        assert any(f"line {line}" in row and reason in row for row in rows)


def test_the_yaml_reference_has_every_key_and_function():
    from opspec.manual import yaml_reference

    page = yaml_reference.pages()["yaml.md"]
    for record in (OpDefinition, OperandLimits, Member, CaseDefinition, OpResult):
        # opspec sets those two itself.
        keys = {field.alias for field in record.model_fields.values()} - {"mayBeValid", "hasLostCases"}
        assert all(f"| `{key}` |" in page for key in keys), record
    assert "| `description` | text <small>(required)</small> | Prose" in page
    assert re.findall(r"^\| (`\w+`) .*\| +\|$", page, re.M) == [], "these keys need a docstring"
    assert "```yaml\nformat: 1\n\nops:\n  relu:" in page
    functions = dict(yaml_reference.expression_functions())
    assert {"product(list)", "castTo(dataType, number)"} <= functions.keys() and all(functions.values())


def test_figures_are_found_by_their_commands():
    from opspec.manual import figure_index

    page = "# Sums\n## The ones test\n## The `ones` test\n```sh\n# A\nopspec experiment ones\n```\n## Other"
    rows = figure_index.pages({"sums.md": page})["figures.md"].split("\n")
    (row,) = (row for row in rows if "sums.md" in row)
    assert row.startswith("| `opspec experiment ones`") and "(<sums.md#the-ones-test-1>)" in row
    assert "Other" not in row
