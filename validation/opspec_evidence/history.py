"""Earlier revisions of the specification, from a clone that has them."""

from pathlib import Path

from opspec_model.errors import InputError, Location
from opspec_model.files.git import Repository
from opspec_model.sources.bikeshed.spec import Spec

_SOURCE = "index.bs"


class History(Repository):
    def __init__(self, clone: Path) -> None:
        super().__init__(clone, "the history of the specification")

    def spec_at(self, revision: str) -> Spec:
        return Spec.of_text(Path(_SOURCE), self.text_at(self._known(revision), _SOURCE))

    def date_of(self, revision: str) -> str:
        return self.git("show", "--no-patch", "--format=%cs", self._known(revision))

    def commits(self, last: str, count: int) -> list[str]:
        """Return the commits up to `last` that touch the source, the newest first."""
        listed = self.git("log", f"--max-count={count}", "--format=%H", self._known(last), "--", _SOURCE)
        return [commit[:7] for commit in listed.split()]

    def _known(self, revision: str) -> str:
        if not (self.folder.is_dir() and (commit := self.commit_of(revision))):
            message = (
                f"git cannot show {revision}; this must be a clone of the specification, with its history"
            )
            raise InputError(message, Location(self.folder))
        return commit
