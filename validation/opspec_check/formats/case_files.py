"""Finds and reads case files: JSON, WPT's `.any.js`, folders of either, and WPT checkouts."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from opspec_check.formats.json_cases import read_case
from opspec_check.formats.json_text import JsonFile
from opspec_check.formats.loaded import LoadedCases
from opspec_check.formats.wpt.any_js import read_any_js, read_one
from opspec_check.runtime.runnable_text import RunnableText
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files.text import read_text
from opspec_model.values.graph import Origin

MAX_CASES = 100_000

_WPT_FOLDERS = ("conformance_tests", "validation_tests")


def load_cases(
    paths: Sequence[Path], model: Model, text: RunnableText | None = None, ops: Sequence[str] = ()
) -> LoadedCases:
    """Return the cases under `paths`, in order. A file that cannot be read is listed, and the rest go on.

    WPT's validation tests run as they are read: on the definitions, or on `text`.
    That is slow, so if only some `ops` are wanted, their files that name none of them are left out.
    """
    files = [file for path in paths for file in case_files(path) if may_use(file, ops)]
    scripts = [file for file in files if file.suffix.lower() == ".js"]
    from_scripts = dict(zip(scripts, read_any_js(scripts, model, text), strict=True))
    loaded = LoadedCases()
    for file in files:
        found = from_scripts.get(file) or _read_json(file, model)
        if not (found.cases or found.problems) and (not ops or file in paths):
            found.problems.append(Diagnostic("holds no graph cases", Location(file), severity="note"))
        loaded.cases += found.cases
        loaded.problems += found.problems
    return loaded


def read_case_file(file: Path, model: Model, text: RunnableText | None) -> LoadedCases:
    """Read one file in this process, which should be a worker, since a script may hang."""
    return read_one(file, model, text) if file.suffix.lower() == ".js" else _read_json(file, model)


def case_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError("there is no such file or folder", Location(path))
    if not path.is_dir():
        return [path]
    of_wpt = [root / name for root in (path / "webnn", path) for name in _WPT_FOLDERS]
    found = sorted(
        file
        for folder in [folder for folder in of_wpt if folder.is_dir()] or [path]
        for file in folder.rglob("*")
        if file.name.lower().endswith((".json", ".any.js"))
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )
    if not found:
        raise InputError("holds no case files (*.json or *.any.js)", Location(path))
    return found


def may_use(file: Path, ops: Sequence[str], reads_all: bool = False) -> bool:
    """Whether a file names one of the ops. Unless it `reads_all`, only WPT's slow files are looked at."""
    if not ops or not (reads_all or file.parent.name == "validation_tests"):
        return True
    try:
        return not set(re.findall(r"\w+", read_text(file))).isdisjoint(ops)
    except InputError:
        return True  # it is reported when it is read


def _read_json(path: Path, model: Model) -> LoadedCases:
    """Read `{"cases": [...]}`, a bare list of cases, or one case."""
    try:
        file = JsonFile(path)
        top = file.value if isinstance(file.value, dict) else {}
        if top.get("format", 1) != 1:
            raise InputError(
                "its format is not one that this release reads; upgrade opspec", file.at("format")
            )
        if "graph" in top:
            return LoadedCases([read_case(top, 1, model, _origin(top, top), file.at)])
        keys, listed = (("cases",), top.get("cases", [])) if file.value is top else ((), file.value)
        if not isinstance(listed, list):
            raise InputError('expected a list of cases, as in {"cases": [...]}', file.at(*keys))
        if len(listed) > MAX_CASES:
            raise InputError(f"holds more than the limit of {MAX_CASES:,} cases", Location(path))
    except InputError as error:
        return LoadedCases(problems=[error.diagnostic])
    return LoadedCases(
        [
            read_case(case, index + 1, model, _origin(case, top), partial(file.at, *keys, index))
            for index, case in enumerate(listed)
        ]
    )


def _origin(case: Any, top: dict[str, Any]) -> Origin:
    """A case counts as WPT's if its source, or its file's, names a file of WPT."""
    sources = (top.get("source"), case.get("source") if isinstance(case, dict) else None)
    return "wpt" if any(isinstance(source, str) and ".any.js" in source for source in sources) else "file"
