"""Diagnostics in GitHub Actions: as annotations, and in the job's summary."""

import os
import re
from pathlib import Path

from opspec_model.errors import Diagnostic

# GitHub drops a step's summary that is larger than 1 MiB.
_MOST_CHARACTERS = 200_000
_MOST_ROWS = 100


def annotation(diagnostic: Diagnostic, lines: list[str]) -> str:
    """The log shows only the message of an annotation, so `lines` start with the file and the line."""

    def escape(text: str, special: str) -> str:
        return "".join(f"%{ord(character):02X}" if character in special else character for character in text)

    location = diagnostic.location
    properties = {"file": location.file, "line": location.line} if location else {}
    listed = ",".join(f"{key}={escape(str(value), '%\r\n:,')}" for key, value in properties.items() if value)
    command = "notice" if diagnostic.severity == "note" else diagnostic.severity
    return f"::{command} {listed}".rstrip() + "::" + escape("\n".join(lines), "%\r\n")


def _as_text(text: str) -> str:
    """Keep text from a file from being read as Markdown, as HTML or as a mention."""
    return re.sub(
        r"[\\`*_\[\]<>|&~@#$!]|(?<=\w):(?=/)|(?<=www)\.",
        lambda match: f"&#{ord(match[0])};",
        " ".join(text.split()),
    )


class JobSummary:
    """GitHub shows only ten annotations of a kind for each step. The summary lists them all."""

    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {"error": [], "warning": [], "note": []}
        self._table: list[str] = []

    def tabulate(self, sentences: list[str], columns: list[str], rows: list[list[str]]) -> None:
        """Put a table first. The diagnostics then stand in a fold beneath it."""
        lines = ["| " + " | ".join(map(_as_text, row)) + " |" for row in (columns, *rows[:_MOST_ROWS])]
        lines.insert(1, "|" + " --- |" * len(columns))
        cut = [f"The log has {len(rows) - _MOST_ROWS} more."] if rows[_MOST_ROWS:] else []
        self._table = [*map(_as_text, sentences), *(["\n".join(lines)] if rows else []), *cut]

    def add(self, diagnostic: Diagnostic, lines: list[str]) -> None:
        self._texts[diagnostic.severity].append("\n    ".join(lines))

    def write(self, command: str, status: int) -> None:
        """Appends to the file that GitHub names, if it names one, and starts afresh."""
        parts, room = (
            [f"### {command}: {f'failed with status {status}' if status else 'passed'}"],
            _MOST_CHARACTERS,
        )
        is_folded = bool(self._table) and any(self._texts.values())
        parts += [*self._table, *(["<details><summary>Details</summary>"] if is_folded else [])]
        for severity, texts in self._texts.items():
            shown = [text for text in texts if (room := room - len(text)) > 0]
            if texts:
                cut = (
                    f", of which {len(shown)} fit here; the log has the rest"
                    if len(shown) < len(texts)
                    else ""
                )
                # In a code block, text from a file is no markup.
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", "".join(shown)))])
                parts += [f"{severity.capitalize()}s: {len(texts)}{cut}", "\n".join([fence, *shown, fence])]
            texts.clear()
        parts, self._table = [*parts, *(["</details>"] if is_folded else [])], []
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(path).open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write("\n\n".join(parts) + "\n\n")
