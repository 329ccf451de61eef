"""Reading text as people save it, and writing so that nothing is left half-written."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from opspec_model.errors import InputError, Location

MAX_FILE_BYTES = 64 * 2**20
MAX_BIKESHED_BYTES = 8 * 2**20


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Return the text of a UTF-8 or (with a BOM) UTF-16 file, with Unix line ends."""
    if path.suffix.lower() == ".bs":
        max_bytes = min(max_bytes, MAX_BIKESHED_BYTES)
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(path)) from None
    if len(raw) > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes // 2**20} MiB", Location(path))
    return decoded(raw, path)


def decoded(raw: bytes, path: Path) -> str:
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8 or UTF-16 text; save it as UTF-8", Location(path, line)) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (nul := text.find("\0")) >= 0:
        raise InputError(
            "has a NUL character, which text cannot hold; remove it",
            Location(path, text.count("\n", 0, nul) + 1),
        )
    return text


@contextmanager
def _naming(stand_in: Path, path: Path) -> Iterator[None]:
    """An error about a scratch file or folder, or about no file at all, is about the user's."""
    try:
        yield
    except OSError as error:
        named = Path(os.fsdecode(error.filename)) if error.filename else stand_in
        if named.is_relative_to(stand_in):
            error.filename = str(path / named.relative_to(stand_in))
        raise


def require_ordinary(path: Path) -> None:
    """Raise InputError unless an output may take this place. A rename would destroy a device or a pipe."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device, a pipe or a socket"
        raise InputError(f"is {kind}, but the output needs a file", Location(path))


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step."""
    require_ordinary(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with _naming(partial, path):
            partial.write_text(text, encoding="utf-8", newline="\n")
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def staged_directory(target: Path) -> Iterator[Path]:
    """Give a scratch folder whose files move into `target`, all or none, if the block succeeds.

    Other files in `target` stay: it may be a folder that the user keeps things in.
    """
    # On the target's own file system, so that the moves are renames.
    nearest = next(folder for folder in (target, *target.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError("is a file, but the output needs a folder", Location(nearest))
    try:
        scratch = Path(tempfile.mkdtemp(prefix=".opspec-", dir=nearest.resolve()))
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(target)) from None
    try:
        with _naming(stage := scratch / "new", target):
            stage.mkdir()
            yield stage
            _move_all(stage, target, scratch)
    finally:
        shutil.rmtree(scratch)


def _move_all(stage: Path, target: Path, scratch: Path) -> None:
    with ExitStack() as undo:
        for number, file in enumerate(sorted(path for path in stage.rglob("*") if path.is_file())):
            destination = target / file.relative_to(stage)
            for folder in reversed(destination.parents):
                if not folder.exists():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
                elif not folder.is_dir():
                    raise InputError("is a file, but the output needs a folder", Location(folder))
            require_ordinary(destination)
            # Each undoing is noted first, so that an interrupt cannot fall between the two.
            if os.path.lexists(destination):
                undo.callback(_move_back, old := scratch / str(number), destination)
                destination.replace(old)
            else:
                undo.callback(destination.unlink, missing_ok=True)
            file.replace(destination)
        undo.pop_all()


def _move_back(old: Path, destination: Path) -> None:
    if os.path.lexists(old):
        old.replace(destination)
