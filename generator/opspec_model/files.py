"""Reading text as people save it, and writing so that nothing is left half-written."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opspec_model.errors import InputError, Location

MAX_FILE_BYTES = 64 * 2**20
MAX_BIKESHED_BYTES = 8 * 2**20


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The text of a UTF-8 or (with a BOM) UTF-16 file, with Unix line ends."""
    if path.suffix.lower() == ".bs":
        max_bytes = min(max_bytes, MAX_BIKESHED_BYTES)
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(path)) from None
    if len(raw) > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes // 2**20} MiB", Location(path))
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8 or UTF-16 text; save it as UTF-8", Location(path, line)) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged_directory(target: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `target` only if the block succeeds.

    Other files in `target` stay: it may be a folder that the user keeps things in.
    """
    if target.exists() and not target.is_dir():
        raise InputError("is a file, but the output needs a folder", Location(target))
    target = target.resolve()
    # On the target's own file system, so that the moves are renames.
    nearest = next(folder for folder in (target, *target.parents) if folder.exists())
    stage = Path(tempfile.mkdtemp(prefix=".opspec-", dir=nearest))
    try:
        yield stage
        for file in sorted(path for path in stage.rglob("*") if path.is_file()):
            destination = target / file.relative_to(stage)
            destination.parent.mkdir(parents=True, exist_ok=True)
            file.replace(destination)
    finally:
        shutil.rmtree(stage)
