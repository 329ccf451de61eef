"""A text, with the line of each offset in it."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from opspec_model.errors import Location


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Edit(NamedTuple):
    span: Span
    text: str


class TextFile:
    """Offsets count in `text`, which has Unix line ends and no BOM."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]

    def line_index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def at(self, offset: int) -> Location:
        return Location(self.path, self.line_index(offset) + 1)

    def line_start(self, offset: int) -> int:
        return self._starts[self.line_index(offset)]

    def line_end(self, offset: int) -> int:
        """Return where the next line starts."""
        return self.text.find("\n", offset) + 1 or len(self.text)

    def indent_at(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]
