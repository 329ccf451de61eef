"""The generated regions of the manual's written pages."""

import json
import shutil

import pytest

from opspec.commands import refresh
from opspec.manual.written_pages import WRITTEN, refreshed_pages
from opspec.project import BUNDLED, Project
from opspec_evidence.bench._commands import Cost, Timed, compared
from opspec_model.errors import InputError

PROJECT = Project()
EXAMPLE = "```\n<!-- splice: nothing() -->\n```\n"


def region(call, content=""):
    return f"<!-- splice: {call} -->{content}<!-- /splice -->"


def store(folder, name, result):
    (folder / "evidence").mkdir(exist_ok=True)
    (folder / "evidence" / f"{name}.json").write_text(json.dumps(result))


def test_refresh_finds_and_mends_a_stale_figure_and_leaves_examples_alone(cli, monkeypatch, tmp_path):
    def page(own, bundled):
        figures = region("code(evidence.own.count)", own), region("evidence.layernorm.row | length", bundled)
        return f"# Title\n\n{EXAMPLE}\nIt is {figures[0]} or `x`, of {figures[1]}.\n"

    monkeypatch.chdir(BUNDLED)
    monkeypatch.setattr(refresh, "find_proposals", lambda _: {})
    monkeypatch.setattr(refresh, "refreshed_pages", lambda _: refreshed_pages(PROJECT, tmp_path))
    store(tmp_path, "own", {"count": 12})
    (tmp_path / "page.md").write_text(page("`11`", "3"))
    stale = cli("refresh", "--check")
    assert stale.status == 1 and "page.md:7: error: a generated part is stale" in stale.out
    assert "to mend it: opspec refresh\n" in stale.out
    assert cli("refresh").status == 0
    assert (tmp_path / "page.md").read_text() == page("`12`", "3")


def test_missing_or_ambiguous_evidence_is_an_error_with_its_place(tmp_path):
    (tmp_path / "page.md").write_text(f"# Title\n\n{region('evidence.layernrom.row')}\n")
    with pytest.raises(InputError, match=r"page\.md:3.*layernorm"):
        refreshed_pages(PROJECT, tmp_path)
    store(tmp_path, "layernorm", {})
    with pytest.raises(InputError, match=r"layernorm\.json.*other evidence has this name"):
        refreshed_pages(PROJECT, tmp_path)


def test_every_template_gives_a_table_of_the_stored_evidence(tmp_path):
    for name in ("_results", "evidence"):
        shutil.copytree(WRITTEN / name, tmp_path / name)
    names = [path.name for path in (WRITTEN / "_results").glob("*.jinja") if path.stem != "bench"]
    for name in names:
        (tmp_path / f"{name}.md").write_text(region(f'<<% include "_results/{name}" %>>'))
    pages = refreshed_pages(PROJECT, tmp_path)
    assert len(pages) == len(names) and all("\n| --" in text for text in pages.values())


def test_the_table_of_a_benchmark_divides_by_bikesheds_time(tmp_path, monkeypatch):
    shutil.copytree(WRITTEN / "_results", tmp_path / "_results")
    monkeypatch.setattr(Timed, "measure", lambda timed: Cost(timed.words[0], 7, 55e6))
    commands = {"audit": Timed("An audit", (4,), 0.25), "unchanged": Timed("No change", (1,), 0.25)}
    machine = {"cores": 2, "processor": "A *fast* one", "python": "3.12"}
    store(tmp_path, "bench-audit", {"machine": machine, **compared(Timed("Bikeshed", (8,)), commands)})
    call = '<<% import "_results/bench.jinja" as bench %>>'
    call += "<<< bench.compared(evidence.bench_audit) >>><<< bench.machine(evidence.bench_audit) >>>"
    (tmp_path / "page.md").write_text(region(call))
    [text] = refreshed_pages(PROJECT, tmp_path).values()
    assert "| An audit | 0.50 | 0.25, missed |" in text and "| No change | 0.12 | 0.25 |" in text
    assert r"A \*fast\* one" in text and "55 MB" in text
