"""A proposal: a folder under `spec/` with a manifest, prose and evidence."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from opspec_model.changes.difference import Changes
from opspec_model.changes.text_edits import AnchoredEdit, Digest, read_edits
from opspec_model.definitions.model import Model
from opspec_model.definitions.schema import Name, ProposalName
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.files.text import read_text
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import Node, read_yaml

MANIFEST_FILES = ("proposal.yaml", "proposal.yml")
MAX_BASES = 64


class Placement(Record):
    """Where the patch puts `normative.bs` in the spec. Each value is the id of one of its headings."""

    within: str = "algorithms"
    """It becomes the last subsection of this section."""
    after: str | None = None
    """The section that it follows, at the same level. It stands in place of `within`."""


class Manifest(Record):
    """`spec/NAME/proposal.yaml`. What it changes is in `changes.yaml` and `edits.yaml` beside it."""

    format: Literal[1]
    """The version of this format."""
    title: Annotated[str, Field(min_length=1)]
    """Plain text."""
    summary: Annotated[str, Field(min_length=1)]
    """Plain text: the abstract, in a few sentences."""
    issue: Annotated[str, Field(pattern=r"^https://[^\s<>\"()\[\]]+$")] | None = None
    """The address of the upstream issue that it answers."""
    editors: list[str] = Field(default_factory=list)
    """Who wrote it. Plain text; left out, the page names nobody."""
    builds_on: list[ProposalName] = Field(default_factory=list)
    """Proposals that it takes as adopted. Its ops gain the shared options of those."""
    replaces: list[Name] = Field(default_factory=list)
    """Ops whose decompositions in the spec it replaces with those of the definitions."""
    digests: dict[Name, Digest] = Field(default_factory=dict)
    """The digests of upstream's functions in `replaces`. `opspec propose` prints them, and checks them."""
    beside_plain: dict[Name, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    """Ops in `replaces` whose old function stays, as `plainOp()`, and the prose that introduces the new."""
    normative: Placement = Field(default_factory=Placement)
    """Where the patch puts `normative.bs`."""
    categories: dict[Name, str] = Field(default_factory=dict)
    """Each new op's row in the spec's table of operators. Left out, the patch guesses from the name."""
    tests: list[Name] = Field(default_factory=list)
    """Further ops whose own cases become WPT files, because `normative.bs` binds them."""
    missing_tests: bool = False
    """Whether the kit also gets the validation tests that WPT lacks, as `opspec coverage` writes them."""
    backed_cases: dict[Name, dict[str, str]] | None = None
    """If given, the only own cases that become WPT files: by op and name, the id of the text each tests."""


@dataclass(frozen=True)
class Proposal:
    name: str
    folder: Path
    manifest: Manifest
    node: Node
    builds_on: tuple[str, ...]
    """The proposals that it builds on, directly or not, the most basic first."""

    def changes(self, model: Model) -> Changes:
        after = model.with_proposals([*self.builds_on, self.name])
        known = after.ops | after.emulations
        for index, name in enumerate(self.manifest.replaces):
            location = self.node.at("replaces", index)
            if name not in known:
                raise InputError(f"there is no op '{name}'{did_you_mean(name, known)}", location)
            if known[name].definition.decomposition is None:
                raise InputError(f"{name} has no decomposition in its definition", location)
        for key, names in (("digests", self.manifest.digests), ("besidePlain", self.manifest.beside_plain)):
            for name in names:
                if name not in self.manifest.replaces:
                    raise InputError(f"{name} is not in 'replaces'", self.node.at(key, name))
        return Changes(model.with_proposals(self.builds_on), after, dict.fromkeys(self.manifest.replaces))

    @cached_property
    def edits(self) -> list[AnchoredEdit]:
        return read_edits(self.folder)

    @cached_property
    def evidence(self) -> dict[str, Any]:
        """Each `evidence/NAME.json`, by name."""
        paths = sorted((self.folder / "evidence").glob("[!.]*.json"))
        return {path.stem: _read_json(path) for path in paths}


def find_proposals(folders: Sequence[Path]) -> dict[str, Path]:
    """Return the folder of each proposal, by name. A later spec folder overrides an earlier."""
    found = {child.name: child for folder in folders for child in folder.glob("[!.]*") if _manifests(child)}
    return dict(sorted(found.items()))


def check_folder_name(folder: Path) -> None:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", folder.name):
        raise InputError("a proposal's folder needs a name like integer-matmul", Location(folder))


def _manifests(folder: Path) -> list[Path]:
    return [file for name in MANIFEST_FILES for file in folder.glob(name, case_sensitive=False)]


def load_proposal(name: str, folders: Sequence[Path]) -> Proposal:
    return _load(name, find_proposals(folders), (), None, {})


def _load(
    name: str,
    known: dict[str, Path],
    waiting: tuple[str, ...],
    named_at: Location | None,
    loaded: dict[str, Proposal],
) -> Proposal:
    if name in loaded:
        return loaded[name]
    if len(waiting) > MAX_BASES:
        raise InputError(f"proposals build on one another more than {MAX_BASES} deep", named_at)
    if name not in known:
        hint = did_you_mean(name, known) or f"; those with a proposal.yaml are {', '.join(known) or 'none'}"
        raise InputError(f"there is no proposal '{name}'{hint}", named_at)
    if name in waiting:
        raise InputError(f"a cycle of proposals: {' → '.join((*waiting, name))}", named_at)
    folder = known[name]
    check_folder_name(folder)
    node = read_yaml(_manifests(folder)[0])
    manifest = validate(Manifest, node)
    bases: list[str] = []
    for index, base in enumerate(manifest.builds_on):
        bases += [*_load(base, known, (*waiting, name), node.at("buildsOn", index), loaded).builds_on, base]
    return loaded.setdefault(name, Proposal(name, folder, manifest, node, tuple(dict.fromkeys(bases))))


def _read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", Location(path, error.lineno)) from None
    except (RecursionError, ValueError):
        raise InputError("is nested too deeply, or holds too long a number", Location(path)) from None


def plain_name(op: str) -> str:
    """Name the function that `besidePlain` keeps, to illustrate an op beside its decomposition."""
    return f"plain{op[0].upper()}{op[1:]}"
