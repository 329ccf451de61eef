"""A Bikeshed source, edits to it, and the unified diff that they make."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from opspec_model.errors import InputError
from opspec_model.files.text import read_text
from opspec_model.sources.bikeshed.text import Edit, TextFile

_CONTEXT_LINES = 3
_BOM = "\ufeff"


@dataclass
class LineChange:
    """Lines `start` to `stop` of the file give way to `lines`."""

    start: int
    stop: int
    lines: list[str]


class SpecFile(TextFile):
    """A file to patch. The diff keeps its own line ends and BOM."""

    def __init__(self, path: Path, saved: str, is_utf16: bool = False) -> None:
        super().__init__(path, saved.removeprefix(_BOM).replace("\r\n", "\n"))
        self.is_utf16 = is_utf16
        self._saved_lines = split_lines(saved)
        self._bom = _BOM if saved.startswith(_BOM) else ""
        self._newline = "\r\n" if 2 * saved.count("\r\n") > saved.count("\n") else "\n"

    @classmethod
    def read(cls, path: Path) -> "SpecFile":
        decoded = read_text(path)
        raw = path.read_bytes()
        if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return cls(path, decoded, is_utf16=True)
        return cls(path, raw.decode())

    def patched(self, edits: list[Edit]) -> str:
        """Return the file as it would be saved after the edits."""
        lines = list(self._saved_lines)
        for change in reversed(self.line_changes(edits)):
            lines[change.start : change.stop] = change.lines
        return "".join(lines)

    def diff(self, edits: list[Edit], name: str) -> str:
        """Return a patch for `git apply`, which calls the file `name`."""
        hunks: list[list[LineChange]] = []
        for change in self.line_changes(edits):
            if not hunks or change.start - hunks[-1][-1].stop > 2 * _CONTEXT_LINES:
                hunks.append([])
            hunks[-1].append(change)
        parts = [f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n"]
        growth = 0
        for hunk in hunks:
            start = done = max(hunk[0].start - _CONTEXT_LINES, 0)
            stop = min(hunk[-1].stop + _CONTEXT_LINES, len(self._saved_lines))
            added = sum(len(change.lines) - (change.stop - change.start) for change in hunk)
            parts.append(f"@@ -{start + 1},{stop - start} +{start + growth + 1},{stop - start + added} @@\n")
            for change in hunk:
                parts += _marked(" ", self._saved_lines[done : change.start])
                parts += _marked("-", self._saved_lines[change.start : change.stop])
                parts += _marked("+", change.lines)
                done = change.stop
            parts += _marked(" ", self._saved_lines[done:stop])
            growth += added
        return "".join(parts)

    def line_changes(self, edits: list[Edit]) -> list[LineChange]:
        """Insertions at one place keep the order in which they were made."""
        groups: list[list[Edit]] = []
        for edit in sorted(edits, key=lambda edit: edit.span):
            previous = groups[-1][-1].span.end if groups else None
            if previous is not None and edit.span.start < previous:
                raise InputError("two edits overlap here; is an element left open?", self.at(edit.span.start))
            if previous is None or self.line_index(edit.span.start) > self.line_index(previous):
                groups.append([])
            groups[-1].append(edit)
        changes = [self._change(group) for group in groups]
        return [change for change in changes if change.lines or change.stop > change.start]

    def _change(self, edits: list[Edit]) -> LineChange:
        """Return what some edits do to the lines that they touch, less the lines that stay as they were."""
        first, last = self.line_start(edits[0].span.start), self.line_end(edits[-1].span.end)
        text, done = "", first
        for edit in edits:
            text += self.text[done : edit.span.start] + edit.text
            done = edit.span.end
        old, new = split_lines(self.text[first:last]), split_lines(text + self.text[done:last])
        start = self.line_index(first)
        # The first line carries the BOM, so nothing can go in front of it unchanged.
        keep = 1 if start == 0 and self._bom else 0
        while len(old) > keep and len(new) > keep and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        while old and new and old[0] == new[0]:
            old, new, start = old[1:], new[1:], start + 1
        lines = [line.replace("\n", self._newline) for line in new]
        if start == 0 and lines:
            lines[0] = self._bom + lines[0]
        return LineChange(start, start + len(old), lines)


def split_lines(text: str) -> list[str]:
    """Return lines as git counts them: unlike `str.splitlines`, only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [
        mark + (line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n") for line in lines
    ]
