"""Runs Sphinx, and points its warnings at the files that people wrote."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from opspec_model.errors import Diagnostic, Location

_WARNING = re.compile(r"(?:(?P<file>.+?):(?P<line>\d*):? )?(?:WARNING|ERROR|CRITICAL): (?P<message>.*)")


def run_sphinx(source: Path, out: Path, origins: Mapping[str, Path]) -> list[Diagnostic]:
    """Any diagnostic means failure. `origins` gives the file that a page was copied from."""
    options = ["--quiet", "--no-color", "--fail-on-warning", "--jobs", "auto"]
    # Its own process: Sphinx and docutils keep global state.
    done = subprocess.run(
        [sys.executable, "-P", "-m", "sphinx", *options, "--doctree-dir", source / "_doctrees", source, out],
        env={**os.environ, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode == 0:
        return []
    lines = done.stderr.replace(f"{source}{os.sep}", "").strip().split("\n")
    warnings = [_diagnostic(match, origins) for line in lines if (match := _WARNING.fullmatch(line))]
    return warnings or [Diagnostic(f"Sphinx stopped with status {done.returncode}", None, tuple(lines[-30:]))]


def _diagnostic(match: re.Match[str], origins: Mapping[str, Path]) -> Diagnostic:
    page, message = match["file"], f"Sphinx: {match['message']}"
    if page in origins:
        return Diagnostic(message, Location(origins[page], int(match["line"] or 0) or None))
    return Diagnostic(message, None, (f"in the generated page {page}",) if page else ())
