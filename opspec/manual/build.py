"""Puts the site together in a scratch folder, and moves it into place only if all of it succeeds."""

import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from opspec.manual import (
    backend_pages,
    command_reference,
    figure_index,
    findings_page,
    matrix_page,
    proposal_pages,
    runtime_pages,
    yaml_reference,
)
from opspec.manual.myst import Pages
from opspec.manual.op_pages import OpPages
from opspec.manual.sphinx_runner import run_sphinx
from opspec.manual.written_pages import WRITTEN, table_pages
from opspec.project import Project
from opspec_check.check.report import CheckReport
from opspec_evidence.probe import suite
from opspec_evidence.probe.page import export_page
from opspec_gen.render import output, regions
from opspec_gen.render.document import DECISION, Document
from opspec_model import Model
from opspec_model.errors import Diagnostic
from opspec_model.files.links import refuse_links_out, visible_entries
from opspec_model.files.outputs import generated_folder
from opspec_model.files.text import read_text, write_text
from opspec_model.project.backends import load_backends

# conf.py has Sphinx copy this folder of the source as it is.
_EXTRA = "_extra"
# These name figures, and explain none.
_OVERVIEWS = ("index.md", "tutorial.md", "architecture.md", "compatibility.md")


def build_site(
    project: Project,
    documents: Sequence[Document],
    report: CheckReport,
    commands: ArgumentParser,
    out: Path,
    today: Model | None,
    spec_lines: list[str] | None,
) -> tuple[bool, list[Diagnostic]]:
    """Return whether it was written, and what Bikeshed and Sphinx had to say.

    `report` is of a check of every op. `today` is the model of the operator chapter, if there is to be one.
    `spec_lines` are those of the audited specification, for the findings to quote.
    """
    with tempfile.TemporaryDirectory(prefix="opspec-") as scratch:
        source, html = Path(scratch).resolve() / "source", Path(scratch) / "html"
        refuse_links_out(WRITTEN, WRITTEN.parent)
        origins = {path.relative_to(WRITTEN).as_posix(): path for path in _files(WRITTEN)}
        for name, path in origins.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, source / name)
            if path.suffix == ".md":
                # The search would index the markers' words.
                write_text(source / name, regions.without_markers(read_text(path)))

        proposals = source / _EXTRA / proposal_pages.FOLDER
        built = output.build(project.model, documents, proposals, today, manual="../../index.html")
        if not built.ok:
            return False, built.diagnostics
        for document in documents:
            name, folder = document.proposal.name, document.proposal.folder
            origins[f"{proposal_pages.FOLDER}/{name}/{DECISION}"] = folder / DECISION
            for file in (f"evidence/{stem}.json" for stem in document.proposal.evidence):
                write_text(proposals / name / file, read_text(folder / file))
        probes = suite.build_suite(project.model, suite.chosen_ops(project.model, []))
        export_page(
            project.model, probes, source / _EXTRA / backend_pages.PROBE_FOLDER, manual="../backends.html"
        )

        pages = _generated(project, documents, report, commands, proposals, today is not None, spec_lines)
        for name, text in pages.items():
            write_text(source / name, text)
        problems = run_sphinx(source, html, origins)
        if not problems:
            publish(html, out)
    return not problems, [*built.diagnostics, *problems]


def _generated(
    project: Project,
    documents: Sequence[Document],
    report: CheckReport,
    commands: ArgumentParser,
    proposals: Path,
    has_chapter: bool,
    spec_lines: list[str] | None,
) -> Pages:
    guides = {
        path.name: read_text(path) for path in sorted(WRITTEN.glob("*.md")) if path.name not in _OVERVIEWS
    }
    ops = OpPages(project, report, documents, has_chapter)
    findings, runs = findings_page.pages(ops.faults, report.ops, spec_lines), runtime_pages.stored_runs()
    results = {"findings.md": findings["findings.md"]} | matrix_page.pages(report.ops) | table_pages(project)
    return {
        **yaml_reference.pages(),
        **command_reference.pages(commands),
        **ops.pages(),
        **proposal_pages.pages(documents, proposals, WRITTEN, report.ops),
        **backend_pages.pages(load_backends(*project.opdefs_folders), report.ops, runs),
        **runtime_pages.pages(runs, report.ops),
        **findings,
        **results,
        **figure_index.pages(guides | results),
    }


def publish(html: Path, out: Path) -> None:
    """Files of an earlier site that this one lacks are removed. Any others in `out` stay."""
    with generated_folder(out, "site", removes_stale=True) as stage:
        inventories = shutil.ignore_patterns(".opspec-*")
        shutil.copytree(html, stage, ignore=inventories, copy_function=shutil.copyfile, dirs_exist_ok=True)


def _files(folder: Path) -> list[Path]:
    found = (path for path in visible_entries(folder) if path.is_file())
    return sorted(path for path in found if "__pycache__" not in path.parts)
