"""Writes what a command generates, and replaces only what opspec wrote and nobody has edited since."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text, require_ordinary, staged_directory, write_text

_SEAL = '{{"x-digest": "{}", '


@contextmanager
def generated_folder(target: Path, command: str, removes_stale: bool = False) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `target` if the block succeeds.

    A hidden inventory in `target` has the digest of each file that `command` wrote. With `removes_stale`,
    unedited files of an earlier run that this one lacks are removed. Any others stay.
    """
    inventory = f".opspec-{command}.json"
    earlier = _read_inventory(target / inventory)
    with staged_directory(target) as stage:
        yield stage
        files = (path for path in sorted(stage.rglob("*")) if path.is_file())
        digests = {path.relative_to(stage).as_posix(): _digest(path) for path in files}
        existing = {name: _digest(target / name) for name in digests if _holds_something(target / name)}
        if foreign := [
            name for name, found in existing.items() if found not in (digests[name], earlier.get(name))
        ]:
            _refuse(target / foreign[0], was_ours=foreign[0] in earlier, others=len(foreign) - 1)
        listed = digests if removes_stale else earlier | digests
        write_text(
            stage / inventory, json.dumps({"format": 1, "digests": listed}, indent=1, sort_keys=True) + "\n"
        )
    for name in earlier.keys() - listed.keys():
        stale = target / name
        if (
            stale.resolve().is_relative_to(target.resolve())
            and stale.is_file()
            and _digest(stale) == earlier[name]
        ):
            stale.unlink()


def write_generated_json(path: Path, text: str) -> None:
    """Write a JSON object that stands alone, with its own digest as its first key."""
    require_replaceable_json(path)
    write_text(path, _sealed(text.removeprefix("{")))


def require_replaceable_json(path: Path) -> None:
    """Raise InputError unless `path` is absent, empty, or as `write_generated_json` left it."""
    require_ordinary(path)
    if _holds_something(path):
        text = ""
        with suppress(InputError):
            text = read_text(path)
        if text != _sealed(text.partition(", ")[2]):
            _refuse(path, was_ours=text.startswith(_SEAL.format("")[:13]))


def _sealed(members: str) -> str:
    return _SEAL.format(hashlib.sha256(members.encode()).hexdigest()[:16]) + members


def _holds_something(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _read_inventory(path: Path) -> dict[str, str]:
    """A missing or damaged inventory vouches for no file."""
    try:
        return dict(json.loads(path.read_bytes())["digests"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _refuse(path: Path, was_ours: bool, others: int = 0) -> NoReturn:
    cause = (
        "has been edited since opspec wrote it"
        if was_ours
        else "is not a file that opspec is known to have written"
    )
    more = f", and so would {others} more" if others else ""
    advice = (
        "move your text to the file that this one is made from, and delete this; or choose another output"
    )
    raise InputError(f"{cause}, and would be replaced{more}; nothing was written", Location(path), (advice,))
