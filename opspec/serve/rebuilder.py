"""Watches a project's files, and builds its proposals again when one changes."""

import os
import time
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opspec.building import build_proposals, load_documents, ops_to_check
from opspec.checking import run_check
from opspec.project import BUNDLED, Project
from opspec_model.changes.overlay.file import CHANGES_FILES
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.project.proposal import find_proposals

type Stamps = dict[Path, tuple[int, int, int]]

_POLL_SECONDS = 0.25


class Rebuilder:
    """Builds the named proposals, or else the project's own, or else all."""

    def __init__(self, project: Project, names: Sequence[str], out: Path) -> None:
        self._project, self._wanted, self._out = project, list(names), out
        # The project's own folders are watched even before they exist.
        self._own = project.root or BUNDLED
        self._definitions = {project.base_opdefs, self._own / "opdefs"}
        self._watched = self._definitions | {BUNDLED / "spec", self._own / "spec"}
        self._seen: Stamps = {}
        self._passed: tuple[Stamps, list[str]] | None = None
        self.names = list(names)

    def wait_for_change(self) -> None:
        """Returns once the files differ from those last built, and have stopped changing."""
        previous = self._seen
        while (now := _stamps(self._watched)) == self._seen or now != previous:
            previous = now
            time.sleep(_POLL_SECONDS)

    def build(self) -> tuple[bool, list[Diagnostic]]:
        """Whether it succeeded. If not, the output is as it was."""
        self._seen = _stamps(self._watched)
        try:
            # A copy, since a project keeps the model that it has loaded.
            return self._build(replace(self._project))
        except InputError as error:
            return False, [error.diagnostic]
        except OSError as error:
            location = Location(Path(error.filename)) if error.filename else None
            return False, [Diagnostic(error.strerror or str(error), location)]
        except Exception:
            notes = tuple(traceback.format_exc().splitlines())
            return False, [Diagnostic("opspec itself failed; please report this", notes=notes)]

    def _build(self, project: Project) -> tuple[bool, list[Diagnostic]]:
        own = find_proposals([self._own / "spec"])
        self.names = self._wanted or list(own or find_proposals(project.spec_folders))
        documents = load_documents(project, self.names)
        diagnostics: list[Diagnostic] = []
        ops = ops_to_check(project, documents)
        changes = {path: stamp for path, stamp in self._seen.items() if path.name.lower() in CHANGES_FILES}
        subject = (_stamps(self._definitions) | changes, ops)
        # Files that changed after the model was loaded must not pass for checked.
        is_current = subject[0].items() <= self._seen.items()
        if ops and subject != self._passed:
            report = run_check(project.model, ops)
            diagnostics += report.diagnostics
            if report.status:
                return False, diagnostics
            self._passed = subject if is_current else None
        # A page links to those that it builds on. They are not being edited, so once is enough.
        bases = [name for document in documents for name in document.proposal.builds_on]
        missing = [name for name in bases if not (self._out / name).is_dir()]
        built = build_proposals(project, [*self.names, *missing], self._out)
        return built.ok, diagnostics + built.diagnostics


def _stamps(folders: set[Path]) -> Stamps:
    """Stamp each file, but for the hidden files and backups that editors leave."""
    stamps = {}
    for folder in folders:
        for parent, children, files in os.walk(folder):
            children[:] = [name for name in children if not name.startswith(".")]
            for path in (Path(parent, name) for name in files if name[0] not in ".#" and name[-1] != "~"):
                try:
                    status = path.stat()
                except OSError:
                    continue
                stamps[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return stamps
