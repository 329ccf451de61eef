import shutil
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from opspec.project import BUNDLED, Project
from opspec_gen.patch.edits import SpecFile
from opspec_gen.patch.plan import plan_patch
from opspec_model import Model
from opspec_model.project.proposal import load_proposal

DATA = Path(__file__).with_name("data")


@dataclass
class Small:
    """A small spec with WebNN's markup, its definitions, and proposals of each kind."""

    root: Path
    model: Model
    text: str

    def plan(self, name, text=None):
        file = SpecFile(Path("index.bs"), self.text if text is None else text)
        return plan_patch(file, self.model, name, partial(load_proposal, folders=[self.root / "spec"]))

    def patched(self, *names, text=None):
        for name in names:
            draft = self.plan(name, text)
            assert draft.mismatches == []
            text = draft.file.patched(draft.edits)
        return text

    def edited(self, old, new):
        assert old in self.text
        return self.text.replace(old, new, 1)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    root = Path(shutil.copytree(DATA, tmp_path_factory.mktemp("small") / "project"))
    (root / "opspec.yaml").write_text("format: 1\n")
    shutil.copy(BUNDLED / "opdefs/shared/webnn.yaml", root / "opdefs")
    accumulation = root / "spec/accumulation-precision"
    accumulation.mkdir()
    for name in ("proposal.yaml", "normative.bs"):
        shutil.copy(BUNDLED / "spec/accumulation-precision" / name, accumulation)
    return Small(root, Project(root, root / "opdefs").model, (root / "index.bs").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def git_apply(tmp_path_factory):
    """What git makes of a text and some patches."""
    folder = tmp_path_factory.mktemp("apply")

    def apply(text, *patches):
        (folder / "index.bs").write_bytes(text.encode())
        for patch in patches:
            command = ["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
            subprocess.run(command, input=patch.encode(), cwd=folder, check=True)
        return (folder / "index.bs").read_bytes().decode()

    return apply


@pytest.fixture
def propose(small, cli, monkeypatch):
    """`opspec propose` in the small project."""
    monkeypatch.chdir(small.root)
    return partial(cli, "propose", "--opdefs", small.root / "opdefs", "--no-check")
