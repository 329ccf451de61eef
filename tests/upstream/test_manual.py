"""What the manual and the proposals show of the real specification."""

import re
import shutil
from pathlib import Path

import pytest

from opspec.manual import findings_page
from opspec.manual.finding_causes import audited_lines
from opspec.manual.spec_faults import SpecFaults
from opspec.manual.written_pages import bundled_proposals
from opspec.project import BUNDLED
from opspec_check.audit.snippets import find_snippets
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.sandbox import Script
from opspec_model.definitions.snippets import Source
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Location
from opspec_model.sources.bikeshed.spec import Spec


def blocks_of(page, *languages):
    text = (BUNDLED / page).read_text("utf-8")
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text, re.S | re.M)


def test_the_front_pages_example_is_what_the_review_says(upstream, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    diff, of_the_slip, once_mended = blocks_of("README.md", "diff", "text")
    assert blocks_of("site/index.md", "diff", "text") == [diff, of_the_slip, once_mended]
    old, new = (
        "".join(" " * 8 + line[1:] for line in diff.splitlines(True) if line[0] == sign) for sign in "-+"
    )
    source = (upstream / "index.bs").read_text("utf-8")
    assert source.count(old) == 1
    mended = new.replace("|outputHeight|).", "|outputWidth|).")
    for step, shown, status in ((new, of_the_slip, 1), (mended, once_mended, 0)):
        Path("index.bs").write_text(source.replace(old, step), "utf-8")
        outcome = cli("review", "--base", upstream / "index.bs")
        assert outcome.status == status
        assert re.search(".*".join(map(re.escape, shown.split("    …\n"))), outcome.out, re.S), outcome.out


def test_the_example_of_an_edit_makes_a_patch(upstream, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (cli("init").status, cli("new", "proposal", "pasted").status) == (0, 0)
    Path("spec/pasted/edits.yaml").write_text(*blocks_of("site/edits.md", "yaml"), "utf-8")
    outcome = cli("propose", "pasted", "--upstream", upstream, "--out", "kit")
    assert (outcome.status, "(+1 -1)" in outcome.out) == (0, True), outcome.err


@pytest.fixture(scope="module")
def findings(upstream):
    return findings_page.pages(SpecFaults(bundled_proposals()), (), audited_lines(upstream))


def test_a_finding_quotes_its_whole_line(findings):
    section = findings["findings.md"].partition("### transpose\n")[2].partition("###")[0]
    assert "Let `output` be the result of copying an MLOperand given `input`." in section
    # This statement takes several lines.
    assert "`const desc = { dataType: 'float32', shape: [" in findings["findings.md"]


def test_each_case_beside_a_finding_goes_wrong_on_the_text(findings, upstream, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(upstream / "index.bs", tmp_path)
    files = {Path(name).name: text for name, text in findings.items() if name.endswith(".json")}
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")
    commands = re.findall(r"^opspec run (\S+) (.*)", findings["findings.md"], re.M)
    [flags] = {flags for _, flags in commands}
    assert {name for name, _ in commands} == files.keys()
    summary = cli("run", *files, *flags.split()).out.splitlines()[-1]
    assert re.search(r": 0 passed, .* 0 ran, .* 0 skipped", summary), summary


@pytest.mark.parametrize("name", ["reduceLogSumExp", "softplus", "tanh"])
def test_the_restated_code_gives_the_bits_of_todays(name, upstream, model):
    today, path = model.with_proposals([]), BUNDLED / f"spec/stable-decompositions/plain/{name}.js"
    functions = find_snippets(today, Spec.read(upstream / "index.bs")).decompositions
    [real] = (function.subject.source for function in functions if function.name == name)
    restated = Source.written_at(path.read_text("utf-8"), Location(path, 1))

    def bits(source, case):
        builder = Builder(today)
        [output] = as_list(builder.decompose(builder.bind_written(case.graph.call), Script(source)))
        return output.data.tobytes()

    cases = [case for case in own_cases(today.op(name)) if case.graph.needs_values]
    assert cases and [bits(restated, case) for case in cases] == [bits(real, case) for case in cases]
