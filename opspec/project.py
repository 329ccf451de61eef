"""Where the definitions and proposals are: those bundled with opspec, under the user's own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from opspec_model import Model
from opspec_model.errors import InputError
from opspec_model.files.links import refuse_links_out, require_inside
from opspec_model.project.backends import load_backends
from opspec_model.project.catalog import Catalog
from opspec_model.project.loader import load_catalog
from opspec_model.project.proposal import Proposal
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import read_yaml

PROJECT_FILES = ("opspec.yaml", "opspec.yml")

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries opdefs/, spec/ and site/ in the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


class ProjectFile(Record):
    """`opspec.yaml`, which marks the folder whose `opdefs/` and `spec/` lie over the bundled ones."""

    format: Literal[1]
    """The version of this format."""


@dataclass(frozen=True)
class Project:
    root: Path | None = None
    """The user's own project, if there is one."""
    base_opdefs: Path = BUNDLED / "opdefs"
    chosen: tuple[str, ...] = ()
    """If any are named, the changes of the project's other proposals are left out of `model`."""

    @classmethod
    def find(cls, opdefs: Path | None = None) -> "Project":
        """Find the project that holds the current folder. `opdefs` replaces the bundled definitions."""
        here = Path.cwd()
        candidates = (folder / name for folder in (here, *here.parents) for name in PROJECT_FILES)
        marker = next((path for path in candidates if path.is_file()), None)
        if marker:
            require_inside(marker, marker.parent)
            validate(ProjectFile, read_yaml(marker))
        return cls(marker and marker.parent, opdefs.resolve() if opdefs else cls.base_opdefs)

    @property
    def sources(self) -> list[Path]:
        """The files and folders that a command may read unasked."""
        own = [self.root / name for name in (*PROJECT_FILES, "opdefs", "spec")] if self.root else []
        return [*own, self.base_opdefs, BUNDLED / "opdefs", BUNDLED / "spec", BUNDLED / "site"]

    @cached_property
    def opdefs_folders(self) -> list[Path]:
        """A later folder overrides an earlier."""
        return self._layers(self.base_opdefs, "opdefs")

    @cached_property
    def spec_folders(self) -> list[Path]:
        """The folders that hold one folder for each proposal. A later one overrides an earlier."""
        return self._layers(BUNDLED / "spec", "spec")

    @cached_property
    def catalog(self) -> Catalog:
        return load_catalog(self.opdefs_folders, self.spec_folders, BUNDLED / "spec")

    @cached_property
    def model(self) -> Model:
        """The model with every proposal applied. Two that conflict are an error."""
        return self.catalog.everything(self.chosen)

    @property
    def today(self) -> Model:
        """The model with no proposal applied."""
        return self.catalog.model(frozenset())

    @property
    def widest_model(self) -> Model:
        """The model for a text that may have adopted any proposal. If two conflict, it has none of them."""
        today = self.today
        try:
            return self.model
        except InputError:
            return today

    def only(self, proposals: Iterable[str]) -> "Project":
        """Return the project with only some proposals chosen, or as it is if none is named."""
        return replace(self, chosen=chosen) if (chosen := tuple(proposals)) else self

    @property
    def data_types(self) -> tuple[str, ...]:
        """The data types for an editor's schema, which is needed most while the definitions do not load."""
        try:
            return self.model.data_types
        except InputError:
            return Project().model.data_types

    @cached_property
    def backends(self) -> list[dict[str, Any]]:
        return load_backends(*self.opdefs_folders)

    def backends_for(self, proposal: Proposal) -> list[dict[str, Any]]:
        """A bundled proposal cites the records that came with it, whichever definitions are in use."""
        return (self._as_shipped if proposal.folder.parent == BUNDLED / "spec" else self).backends

    @cached_property
    def _as_shipped(self) -> "Project":
        return Project()

    def own_root(self) -> Path:
        """Return the folder for new files: the user's project, or the checkout of opspec that we are in."""
        if self.root is None and not Path.cwd().is_relative_to(BUNDLED):
            raise InputError(
                "no opspec.yaml is in this folder or above it; start a project with: opspec init"
            )
        return self.root or BUNDLED

    def _layers(self, base: Path, name: str) -> list[Path]:
        own = self.root / name if self.root else None
        layers = [base, own] if own and own != base and own.is_dir() else [base]
        for folder in layers:
            roots = (root for root in (self.root, BUNDLED) if root and folder.is_relative_to(root))
            refuse_links_out(folder, next(roots, folder))
        return layers
