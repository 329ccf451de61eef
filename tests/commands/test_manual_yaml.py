"""Pastes each YAML block of the manual into a new project. test_guides.py does so for the guides."""

import re
import textwrap
from pathlib import Path

import pytest

from opspec.building import load_documents
from opspec.project import BUNDLED, Project

PAGES = {path.name: path.read_text("utf-8") for path in (BUNDLED / "README.md", *BUNDLED.glob("site/*.md"))}
BLOCKS = {
    f"{name}-{number}": textwrap.dedent(block)
    for name, text in sorted(PAGES.items())
    if "```console" not in text
    for number, block in enumerate(re.findall(r"^ *```ya?ml\n(.*?)^ *```", text, re.S | re.M), 1)
}


def as_file(block):
    """A block that is no whole file is a list of cases, or keys of an op. softmax takes either."""
    if re.search(r"^format:", block, re.M):
        return "edits.yaml" if re.search(r"^edits:", block, re.M) else "changes.yaml", block
    keys = f"cases:\n  add:\n{textwrap.indent(block, '    ')}" if block.startswith("-") else block
    return "changes.yaml", f"format: 1\nops:\n  softmax:\n{textwrap.indent(keys, '    ')}"


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_works_beside_the_bundled_proposals(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (cli("init").status, cli("new", "proposal", "pasted").status) == (0, 0)
    file, text = as_file(BLOCKS[name])
    Path("spec/pasted", file).write_text(text, "utf-8")
    [document] = load_documents(Project.find(), ["pasted"])
    assert document.page()[1] == []
    outcome = cli("check", *[op.name for op in document.changes.ops] or ["softmax"], "--no-search")
    assert outcome.status == 0, outcome.out + outcome.err


def test_the_blocks_are_found():
    assert {"changes.md-1", "changes.md-2", "edits.md-1"} <= BLOCKS.keys()
