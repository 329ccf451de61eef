"""The files of tests that `coverage`, `review` and `propose` read and write."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from opspec_check.formats.case_files import case_files, may_use
from opspec_gen.patch.validation import WrittenTest, validation_files
from opspec_model.errors import InputError, Location
from opspec_model.files.outputs import generated_folder
from opspec_model.files.text import read_text, staged_directory, write_text
from opspec_model.values.wording import plural

_UTILITIES = "resources/utils_validation.js"
_TOPICS = {"coverage": "steps", "review": "changes"}


def published_tests(wpt: Path, ops: Sequence[str] = ()) -> list[Path]:
    return [file for file in case_files(wpt) if may_use(file, ops, reads_all=True)]


def takes_one_test(wpt: Path) -> bool:
    """Whether a checkout's `webnn_conformance_test` takes one test, and not a list of them."""
    paths = (root / "resources" / "utils.js" for root in (wpt / "webnn", wpt, wpt.parent))
    if not (path := next(filter(Path.is_file, paths), None)):
        raise InputError("has no webnn/resources/utils.js; name a checkout of WPT", Location(wpt))
    if not (found := re.search(r"webnn_conformance_test\s*(?:=\s*)?\(\s*(\w+)", read_text(path))):
        raise InputError("does not define webnn_conformance_test", Location(path))
    return found[1].startswith("build")


def save_tests(
    out: Path,
    command: str,
    tests: Mapping[str, Sequence[WrittenTest]],
    wpt: Path | None,
    removes_stale: bool = True,
) -> str:
    """Write a file for each method that has tests, and return a sentence that says so."""
    is_in_wpt = (out.parent / _UTILITIES).is_file() or bool(
        wpt and out.resolve().is_relative_to(wpt.resolve())
    )
    published = [*(case_files(wpt) if wpt else ()), *(out.glob("*.js") if is_in_wpt else ())]
    files = validation_files(tests, _TOPICS[command], published)
    # A checkout's files may have been merged long ago, so they are no earlier output to replace.
    with staged_directory(out) if is_in_wpt else generated_folder(out, command, removes_stale) as stage:
        for name, text in files.items():
            write_text(stage / name, text)
    count = plural(sum(map(len, tests.values())), "test")
    return (
        f"{Location(out)}: {count} in {plural(len(files), 'file')}, for WPT's folder webnn/validation_tests"
    )
