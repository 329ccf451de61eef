"""JSON that knows its lines. They are worked out only when something has to be reported."""

import json
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text

MAX_DEPTH = 64

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_KEY_OR_BRACKET = re.compile(rf"({_STRING})(\s*:)?|[\[\]{{}}]")
_BARE_NEGATIVE_ZERO = re.compile(r"-0[\s,\]}]")


class _RepeatedKey(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKey
    return members


def _signed_integer(text: str) -> float:
    return -0.0 if text == "-0" else int(text)


class JsonFile:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path)
        self._offsets: dict[int, dict[str | int, int]] = {}
        self.value = self._parse()

    def at(self, *keys: str | int) -> Location:
        """Return the line of the deepest value that exists along `keys`."""
        offset = len(self.text) - len(self.text.lstrip())
        for key in keys:
            if offset not in self._offsets:
                self._offsets[offset] = dict(self._children(offset))
            if key not in self._offsets[offset]:
                break
            offset = self._offsets[offset][key]
        return self._location(offset)

    def _parse(self) -> Any:
        parse_int = _signed_integer if _BARE_NEGATIVE_ZERO.search(self.text) else None
        try:
            return json.loads(self.text, object_pairs_hook=_without_repeats, parse_int=parse_int)
        except json.JSONDecodeError as error:
            raise InputError(self._syntax_fault(error), Location(self.path, error.lineno)) from None
        except (_RepeatedKey, RecursionError):
            raise self._structural_fault() from None
        except ValueError:
            digits = re.search(rf"(?<!\d)\d{{{sys.get_int_max_str_digits()}}}", self.text)
            raise InputError(
                "a number has too many digits", self._location(digits.start() if digits else 0)
            ) from None

    def _syntax_fault(self, error: json.JSONDecodeError) -> str:
        before, after = self.text[: error.pos].rstrip(), self.text[error.pos :].lstrip()
        cause = f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}"
        if not after:
            cause = "it ends too early" if before else "it is empty"
        elif after.startswith(("//", "/*", "#")):
            cause = "JSON has no comments"
        elif before.endswith(",") and after[0] in "]}":
            cause = f"a comma stands before the closing '{after[0]}'"
        return f"is not JSON: {cause}"

    def _structural_fault(self) -> InputError:
        open_values: list[dict[str, int]] = []
        for token in _KEY_OR_BRACKET.finditer(self.text):
            if token[2]:
                key = json.loads(token[1])
                first = open_values[-1].setdefault(key, token.start())
                if first != token.start():
                    message = (
                        f"the key '{key}' is repeated; it first stands on line {self._location(first).line}"
                    )
                    return InputError(message, self._location(token.start()))
            elif token[0] in "]}":
                open_values.pop()
            elif not token[1]:
                open_values.append({})
                if len(open_values) > MAX_DEPTH:
                    break
        return InputError(
            f"is nested deeper than the limit of {MAX_DEPTH} levels", self._location(token.start())
        )

    def _children(self, offset: int) -> Iterator[tuple[str | int, int]]:
        text, decode = self.text, json.JSONDecoder().raw_decode
        if text[offset] not in "[{":
            return
        index, position = 0, self._next_value(offset + 1)
        while text[position] not in "]}":
            key: str | int = index
            if text[offset] == "{":
                key, end = decode(text, position)
                position = self._next_value(end)
            yield key, position
            index, position = index + 1, self._next_value(decode(text, position)[1])

    def _next_value(self, position: int) -> int:
        gap = _BETWEEN_VALUES.match(self.text, position)
        return gap.end() if gap else position

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def _location(self, offset: int) -> Location:
        return Location(self.path, bisect_right(self._line_starts, offset))
