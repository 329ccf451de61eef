"""Everything that commands print: diagnostics, progress and JSON."""

import argparse
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from opspec import github
from opspec_model.errors import Diagnostic

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "success": "1;32", "strong": "1"}
_QUIET_SECONDS = 0.5
_LOG_SECONDS = 15

job_summary = github.JobSummary()


def paint(text: str, style: str, stream: TextIO | None = None) -> str:
    """Return the text in colour, if the stream is a terminal that wants it."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if wanted and (stream or sys.stdout).isatty() else text


def printable(text: str) -> str:
    """Put a file's text on one line, so that it can neither drive a terminal nor start a workflow command."""
    escaped = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda match: ascii(match[0])[1:-1], text)
    return re.sub(r"^(\s*):(?=:)|#(?=#\[)", lambda match: match[0] + " ", escaped)


def add_format_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=["text", "github"], default="text", help="github: annotate a pull request"
    )


def show(diagnostic: Diagnostic, format: str = "text", stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if format == "github":
        place = f"{diagnostic.location}: " if diagnostic.location else ""
        place += f"{diagnostic.label}: " if diagnostic.label else ""
        lines = [printable(line) for line in (place + diagnostic.message, *diagnostic.notes)]
        job_summary.add(diagnostic, lines)
        print(github.annotation(diagnostic, lines), file=stream)
        return
    place = paint(printable(f"{diagnostic.location}: "), "strong", stream) if diagnostic.location else ""
    severity = paint(f"{diagnostic.label or diagnostic.severity}:", diagnostic.severity, stream)
    print(f"{place}{severity} {printable(diagnostic.message)}", file=stream)
    for note in diagnostic.notes:
        print(f"    {printable(note)}", file=stream)


def report(
    args: argparse.Namespace,
    document: Callable[[], object],
    found: Iterable[Diagnostic],
    summary: Iterable[str],
    has_failed: bool,
) -> int:
    """Show a job's results as its flags ask, and return its exit status."""
    stream = sys.stderr if args.json else sys.stdout
    if args.json:
        print_json(document())
    for diagnostic in found if not args.json or args.format == "github" else ():
        show(diagnostic, args.format, stream)
    for line in summary:
        print(paint(printable(line), "error" if has_failed else "success", stream), file=stream)
    return int(has_failed)


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each unit of work. A terminal gets a live line; a log, a rare one."""
    live = sys.stderr.isatty()
    done, shown = 0, False
    due = time.monotonic() + (_QUIET_SECONDS if live else _LOG_SECONDS)

    def advance() -> None:
        nonlocal done, due, shown
        done += 1
        if time.monotonic() >= due:
            due, shown = time.monotonic() + (0.1 if live else _LOG_SECONDS), True
            line = f"{printable(label)}: {done:,} of {total:,}"
            print(f"\r{line}\x1b[K" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if live and shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
