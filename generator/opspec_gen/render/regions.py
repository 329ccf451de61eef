"""Generated regions in Markdown that is committed whole: `<!-- splice: CALL -->…<!-- /splice -->`."""

import re
from collections.abc import Callable
from pathlib import Path

from opspec_model.errors import InputError, Location

_OPEN, _CLOSE = r"<!--\s*splice:", "<!-- /splice -->"
_MARKER = re.compile(rf"{_OPEN}(?P<call>.*?)-->|<!--\s*/splice\s*-->", re.S)
# A marker inside a block of code is an example, which the reader sees.
_EXAMPLE = re.compile(r"(?P<example>^(?P<fence>```+)[^`\n]*$.*?^(?P=fence))", re.S | re.M)
_EXAMPLE_OR_MARKER = re.compile(f"{_EXAMPLE.pattern}|{_MARKER.pattern}", re.S | re.M)


def has_regions(text: str) -> bool:
    return re.search(_OPEN, _EXAMPLE.sub("", text)) is not None


def without_markers(text: str) -> str:
    return _EXAMPLE_OR_MARKER.sub(lambda match: match["example"] or "", text)


def refreshed(text: str, path: Path, render: Callable[[str, Location], str]) -> str:
    """Return each region's content, made anew from the expression or the template in its opening comment."""

    def place(marker: re.Match[str]) -> Location:
        return Location(path, text.count("\n", 0, marker.start()) + 1)

    parts, done = [], 0
    markers = (match for match in _EXAMPLE_OR_MARKER.finditer(text) if not match["example"])
    for opening in markers:
        if opening["call"] is None:
            raise InputError("this closes no region; one starts with <!-- splice: CALL -->", place(opening))
        closing = next(markers, None)
        if closing is None or closing["call"] is not None:
            raise InputError(f"this region is not closed with {_CLOSE}", place(opening))
        call = opening["call"]
        content = render(call if re.search("<<[<%]", call) else f"<<<{call} >>>", place(opening)).strip()
        if _MARKER.search(content):
            raise InputError("this region's text holds a region's marker", place(opening))
        # Markdown reads a line that starts with a comment as raw HTML, so the text gets lines of its own.
        if not text[: opening.start()].rpartition("\n")[2].strip():
            content = f"\n\n{content}\n\n"
        parts += [text[done : opening.end()], content, _CLOSE]
        done = closing.end()
    return "".join([*parts, text[done:]])
