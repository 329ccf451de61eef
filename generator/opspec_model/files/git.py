"""Asks git about a repository."""

import os
import shutil
import subprocess
from pathlib import Path

from opspec_model.errors import InputError, Location
from opspec_model.files.text import decoded

# A git hook sets these, and they would point our commands at its repository.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
_DEFAULT_BRANCHES = (
    *(
        f"refs/remotes/{remote}/{name}"
        for remote in ("upstream", "origin")
        for name in ("main", "HEAD", "master")
    ),
    "refs/heads/main",
    "refs/heads/master",
)
"""In a fork, `upstream` is the repository that pull requests go to."""


class CommandFailed(Exception):
    """git or gh failed. The arguments are lines for the user: what happened, then details."""


class Repository:
    def __init__(self, folder: Path, purpose: str) -> None:
        if shutil.which("git") is None:
            raise InputError(f"{purpose} needs git on the PATH")
        self.folder = folder

    def run(self, command: list[str], stdin: bytes = b"", **variables: str) -> bytes:
        environment = {key: value for key, value in os.environ.items() if key not in _OF_ANOTHER_REPOSITORY}
        done = subprocess.run(
            command, cwd=self.folder, input=stdin, capture_output=True, env=environment | variables
        )
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().splitlines()
            raise CommandFailed(f"{' '.join(command[:2])} failed", *said)
        return done.stdout

    def git(self, *words: str, stdin: bytes = b"", **variables: str) -> str:
        return self.run(["git", *words], stdin, **variables).decode(errors="replace").strip()

    def answer(self, *words: str) -> str | None:
        """Return what git prints, or None if it fails."""
        try:
            return self.git(*words)
        except CommandFailed:
            return None

    def succeeds(self, *words: str) -> bool:
        return self.answer(*words) is not None

    def commit_of(self, revision: str) -> str | None:
        return self.answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def default_branch(self) -> str | None:
        found = next(filter(self.commit_of, _DEFAULT_BRANCHES), None)
        return found and self.git("rev-parse", "--abbrev-ref", found)

    def text_at(self, revision: str, name: str) -> str:
        """Return a file of the folder as a revision has it."""
        try:
            content = self.run(["git", "cat-file", "blob", f"{revision}:./{name}"])
        except CommandFailed as failure:
            message = f"git cannot show this file as it was at {revision}"
            raise InputError(message, Location(self.folder / name), failure.args[1:]) from None
        return decoded(content, Path(f"{revision}:{name}"))
