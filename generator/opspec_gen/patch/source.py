"""A Bikeshed source, edits to it, and the unified diff that they make."""

import codecs
import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from opspec_gen.errors import InputError, Location
from opspec_gen.files import read_text

_CONTEXT_LINES = 3
_BOM = "\ufeff"


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


@dataclass(frozen=True)
class Edit:
    span: Span
    text: str


@dataclass
class _Change:
    """Lines `start` to `stop` of the file give way to `lines`."""

    start: int
    stop: int
    lines: list[str]


class SpecFile:
    """Offsets count in `text`, which has Unix line ends and no BOM. The diff keeps the file's own."""

    def __init__(self, path: Path, saved: str, is_utf16: bool = False) -> None:
        self.path, self.is_utf16 = path, is_utf16
        self.text = saved.removeprefix(_BOM).replace("\r\n", "\n")
        self._saved_lines = _split(saved)
        self._bom = _BOM if saved.startswith(_BOM) else ""
        self._newline = "\r\n" if 2 * saved.count("\r\n") > saved.count("\n") else "\n"
        self._starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    @classmethod
    def read(cls, path: Path) -> "SpecFile":
        decoded = read_text(path)
        raw = path.read_bytes()
        if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return cls(path, decoded, is_utf16=True)
        return cls(path, raw.decode())

    def at(self, offset: int) -> Location:
        return Location(self.path, self._line_of(offset) + 1)

    def line_start(self, offset: int) -> int:
        return self._starts[self._line_of(offset)]

    def line_end(self, offset: int) -> int:
        """Where the next line starts."""
        return self.text.find("\n", offset) + 1 or len(self.text)

    def indent_at(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def patched(self, edits: list[Edit]) -> str:
        """The file as it would be saved after the edits."""
        lines = list(self._saved_lines)
        for change in reversed(self._changes(edits)):
            lines[change.start : change.stop] = change.lines
        return "".join(lines)

    def diff(self, edits: list[Edit], name: str) -> str:
        """A patch for `git apply`, which calls the file `name`."""
        hunks: list[list[_Change]] = []
        for change in self._changes(edits):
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

    def _line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _changes(self, edits: list[Edit]) -> list[_Change]:
        """Insertions at one place keep the order in which they were made."""
        groups: list[list[Edit]] = []
        for edit in sorted(edits, key=lambda edit: edit.span):
            previous = groups[-1][-1].span.end if groups else None
            if previous is not None and edit.span.start < previous:
                raise InputError("two edits overlap here; is an element left open?", self.at(edit.span.start))
            if previous is None or self._line_of(edit.span.start) > self._line_of(previous):
                groups.append([])
            groups[-1].append(edit)
        changes = [self._change(group) for group in groups]
        return [change for change in changes if change.lines or change.stop > change.start]

    def _change(self, edits: list[Edit]) -> _Change:
        """What some edits do to the lines that they touch, less the lines that stay as they were."""
        first, last = self.line_start(edits[0].span.start), self.line_end(edits[-1].span.end)
        text, done = "", first
        for edit in edits:
            text += self.text[done : edit.span.start] + edit.text
            done = edit.span.end
        old, new = _split(self.text[first:last]), _split(text + self.text[done:last])
        start = self._line_of(first)
        # The first line carries the BOM, so nothing can go in front of it unchanged.
        keep = 1 if start == 0 and self._bom else 0
        while len(old) > keep and len(new) > keep and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        while old and new and old[0] == new[0]:
            old, new, start = old[1:], new[1:], start + 1
        lines = [line.replace("\n", self._newline) for line in new]
        if start == 0 and lines:
            lines[0] = self._bom + lines[0]
        return _Change(start, start + len(old), lines)


def _split(text: str) -> list[str]:
    """Lines as git counts them: unlike `str.splitlines`, only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [
        mark + (line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n") for line in lines
    ]
