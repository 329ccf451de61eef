"""Keeps symbolic links from bringing files from outside a project into what opspec reads and publishes."""

import os
from collections.abc import Iterator
from pathlib import Path

from opspec_model.errors import InputError, Location


def visible_entries(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files and folders under `folder`, through links. Hidden ones are left out."""
    if not folder.is_dir() or (real := folder.resolve()) in above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith("."):
            yield (path := Path(entry.path))
            if entry.is_symlink() or entry.is_dir():
                yield from visible_entries(path, (*above, real))


def refuse_links_out(path: Path, project: Path) -> None:
    """Raise InputError if `path`, or anything under it, is a link that leads out of the folder `project`."""
    require_inside(path, project)
    for entry in visible_entries(path):
        if entry.is_symlink():
            require_inside(entry, project)


def require_inside(path: Path, project: Path) -> None:
    """A hidden file counts as outside, since `.git/config` and `.env` may hold credentials."""
    target, root = Path(os.path.realpath(path)), project.resolve()
    if not target.is_relative_to(root):
        where = "outside the project"
    elif path.is_symlink() and any(part.startswith(".") for part in target.relative_to(root).parts):
        where = "which is hidden"
    else:
        return
    advice = "copy what it should hold into the project, in place of the link"
    raise InputError(f"is a link to {target}, {where}", Location(path), (advice,))
