"""Runs Bikeshed offline, and points its messages at the lines that people wrote."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic, Location

_COMMAND = [
    "-P",
    "-m",
    "bikeshed",
    "--no-update",
    "--print=json",
    "--die-on=warning",
    "--die-when=late",
    "spec",
]
# A page's own metadata could ask for either, and both use the network.
_OFFLINE = ["--md-inline-github-issues=no", "--md-complain-about=broken-links no"]
MAX_BIKESHED_SECONDS = 600
_PROBLEMS = ("fatal", "link", "warning", "lint")
_running: set[subprocess.Popen[str]] = set()


def stop_bikeshed() -> None:
    """Ends the runs that other threads are waiting for."""
    for process in list(_running):
        process.kill()


def run_bikeshed(path: Path, source: Source | None = None) -> tuple[str | None, list[Diagnostic]]:
    """The HTML, or None if there was as much as a warning. `source` says where the file's lines came from."""
    with tempfile.TemporaryDirectory(prefix="opspec-") as scratch:
        output = Path(scratch, "index.html")
        # Its own process: Bikeshed keeps global state, exits on errors, and iterates over sets.
        # With no repository to find, it cannot print the address of the user's own.
        with subprocess.Popen(
            [sys.executable, *_COMMAND, f"./{path.name}", output, *_OFFLINE],
            cwd=path.parent,
            env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "GIT_DIR": scratch},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as done:
            _running.add(done)
            try:
                said, complained = done.communicate(timeout=MAX_BIKESHED_SECONDS)
            except subprocess.TimeoutExpired:
                said, complained = "", f"it ran for more than {MAX_BIKESHED_SECONDS} s"
            finally:
                _running.discard(done)
                done.kill()
        html = output.read_text(encoding="utf-8") if done.returncode == 0 and output.exists() else None
    messages = [json.loads(line.strip(" ,")) for line in said.split("\n") if line.startswith('  {"lineNum"')]
    diagnostics = [_diagnostic(m, path, source) for m in messages if m["messageType"] in _PROBLEMS]
    if html is None and not any(diagnostic.severity == "error" for diagnostic in diagnostics):
        notes = tuple(complained.strip().split("\n")[-5:])
        location = Location(source.origins[-1].path if source else path)
        diagnostics.append(Diagnostic(f"Bikeshed stopped with status {done.returncode}", location, notes))
    return html, list(dict.fromkeys(diagnostics))


def _diagnostic(message: dict[str, str], path: Path, source: Source | None) -> Diagnostic:
    def origin(line: str) -> Location:
        return source.origin(int(line)) if source else Location(path, int(line))

    text = re.sub(
        r"\b(on|at|line) (\d+):\d+\b", lambda match: f"{match[1]} {origin(match[2])}", message["text"]
    )
    first, *notes = text.strip().split("\n")
    line = re.fullmatch(r"~?(\d+)(:\d+)?", message["lineNum"] or "")
    location = origin(line[1]) if line else Location(source.origins[-1].path if source else path)
    severity: Literal["error", "warning"] = "warning" if message["messageType"] == "lint" else "error"
    return Diagnostic(f"Bikeshed: {first}", location, tuple(note.strip() for note in notes), severity)
