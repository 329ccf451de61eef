"""Makes a shallow, sparse clone of WPT's WebNN tests."""

import os
import tempfile
from pathlib import Path

from opspec_model.errors import InputError, Location
from opspec_model.files.git import CommandFailed, Repository

REPOSITORY = "https://github.com/web-platform-tests/wpt.git"

_FOLDERS = ("/webnn/conformance_tests/", "/webnn/validation_tests/", "/webnn/resources/")
_MARK = Path(".git", "opspec-cache")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opspec" / "wpt"


def fetch(target: Path, repository: str = REPOSITORY, ref: str = "HEAD") -> str:
    """Put one commit's WebNN tests in `target`, and return its id. A failure keeps the old clone."""
    for word in (repository, ref):
        if not word or word.startswith("-"):
            raise InputError(f"'{word}' is not a repository or a ref")
    if Path(repository).exists():
        repository = Path(repository).resolve().as_uri()  # git ignores the depth for a plain path
    target = target.resolve()
    _require_replaceable(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".opspec-", dir=target.parent) as scratch:
        clone = Path(scratch, "new")
        clone.mkdir()
        _git(clone, "init", "--quiet")
        _git(clone, "remote", "add", "origin", repository)
        _git(clone, "sparse-checkout", "set", "--no-cone", *_FOLDERS)
        _git(clone, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "origin", ref)
        _git(clone, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        if not (clone / "webnn" / "conformance_tests").is_dir():
            raise InputError(f"{repository} has no folder webnn/conformance_tests at {ref}")
        commit = _git(clone, "rev-parse", "HEAD")
        (clone / _MARK).write_text(commit, encoding="utf-8")
        if target.exists():
            target.rename(Path(scratch, "old"))
        clone.rename(target)
    return commit


def _require_replaceable(target: Path) -> None:
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    if not (target / _MARK).is_file():
        raise InputError("exists, and is not a clone that opspec made; name another folder", Location(target))
    moved_on = _git(target, "rev-parse", "HEAD") != (target / _MARK).read_text(encoding="utf-8")
    if moved_on or _git(target, "status", "--porcelain", "--ignored"):
        raise InputError("has changes that a new clone would lose; move them, or delete it", Location(target))


def _git(folder: Path, *words: str) -> str:
    try:
        return Repository(folder, "fetching WPT").git(*words, GIT_TERMINAL_PROMPT="0")
    except CommandFailed as failure:
        what, *lines = failure.args
        cause = next((line for line in lines if line.startswith("fatal: ")), "".join(lines[-1:]))
        raise InputError(f"{what}: {cause.removeprefix('fatal: ')}") from None
