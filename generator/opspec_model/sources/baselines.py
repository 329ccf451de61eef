"""Reads and rewrites a baseline: a file that lists what a specification's editors have set aside, and why."""

import json
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text, write_text
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import needs_quotes, parse_yaml, read_yaml

UNREVIEWED = "not reviewed yet"

type Entry = Mapping[str, Any]


@dataclass(frozen=True)
class BaselineFormat[File: Record]:
    schema: type[File]
    key: str
    """The key of the list of entries. Each entry has a `reason`."""
    header: str
    """The comment that a new file starts with."""
    subject_of: Callable[[Entry], str]

    def read(self, path: Path | None, may_be_new: bool) -> tuple[File | None, list[Location]]:
        """Return the file, if there is one yet, and the place of each entry."""
        if may_be_new and not path:
            raise InputError("--write-baseline needs --baseline FILE")
        if path is None or (may_be_new and not path.exists()):
            return None, []
        if not path.exists():
            raise InputError("there is no such file; --write-baseline makes one", Location(path))
        node = read_yaml(path)
        file = validate(self.schema, node)
        return file, [node.at(self.key, index) for index in range(len(node.value.get(self.key, ())))]

    def write(self, path: Path, document: dict[str, Any]) -> None:
        """Replace the file, and keep all that people wrote in it.

        A comment stays above its entry. The reason of an entry that is gone becomes a comment at the end.
        """
        text = read_text(path) if path.exists() else f"{self.header}{self.key}: []"
        old = parse_yaml(text, path)
        entries = {old.at(self.key, n).line: entry for n, entry in enumerate(old.value.get(self.key, ()))}
        kept = set(map(self._identity, document[self.key]))
        gone = {
            line: entry
            for line, entry in entries.items()
            if self._identity(entry) not in kept and entry["reason"] != UNREVIEWED
        }
        if path.suffix != ".json":
            new = self._as_yaml(document, text, entries, list(gone.values()))
        elif gone:
            message = "this entry sets nothing aside now, and JSON has no comment to keep its reason in"
            raise InputError(f"{message}; remove it, and run again", Location(path, next(iter(gone))))
        else:
            new = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        write_text(path.resolve(), new)

    def _identity(self, entry: Entry) -> Hashable:
        return self.subject_of(entry), entry["reason"]

    def _as_yaml(
        self, document: dict[str, Any], old_text: str, old: dict[Any, Entry], gone: list[Entry]
    ) -> str:
        head, tail, above = list[str](), list[str](), dict[Hashable, list[str]]()
        end = _end_of_list(old_text, self.key)
        for about, comment in _comments(old_text):
            owner = max((start for start in old if start <= about < end), default=None)
            if owner is not None:
                above.setdefault(self._identity(old[owner]), []).append(comment)
            else:
                (head if about < end else tail).append(comment)
        lines = head
        for key, value in document.items():
            if key != self.key or not value:
                lines.append(_dumped({key: value}))
                continue
            lines.append(f"{key}:")
            for entry in value:
                lines += [*above.pop(self._identity(entry), ()), _dumped([entry])]
        for entry in gone:
            retired = f"No longer found: {self.subject_of(entry)}: {entry['reason']}"
            tail += [*above.pop(self._identity(entry), ()), *(f"# {line}" for line in retired.splitlines())]
        return "\n".join([*lines, *tail, *(line for rest in above.values() for line in rest), ""])


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Yield each comment, after the line that it is about. One that stands alone is about the next."""
    lines, content = text.split("\n"), sorted(_content_lines(text))
    characters = list(text)
    for token in yaml.scan(text):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            # The first line of a block of text may end with a comment.
            if token.style in ("|", ">"):
                start += len(text[start:end].partition("\n")[0])
            characters[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    for number, bare in enumerate("".join(characters).split("\n"), 1):
        if "#" in bare:
            about = next((line for line in content if line >= number), len(lines) + 1)
            yield about, lines[number - 1][bare.index("#") :].rstrip()


def _content_lines(text: str) -> Iterator[int]:
    kinds = yaml.ScalarToken | yaml.BlockEntryToken | yaml.FlowMappingStartToken
    return (token.start_mark.line + 1 for token in yaml.scan(text) if isinstance(token, kinds))


def _end_of_list(text: str, key: str) -> int:
    """Return the line of the first key after the list, or else one past the last line with content."""
    document: Any = yaml.compose(text)
    starts = [(name.start_mark.line + 1, name.value) for name, _ in document.value]
    own = next((line for line, name in starts if name == key), 0)
    return int(next((line for line, _ in starts if line > own), max(_content_lines(text)) + 1))


def _dumped(value: object) -> str:
    return (
        yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=400)
        .removesuffix("...\n")
        .removesuffix("\n")
    )


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        """Code is written as a block. A digest such as 1e5 is quoted, or it would be read as a number."""
        is_quoted = tag.endswith(":str") and needs_quotes(value)
        return super().represent_scalar(tag, value, "|" if "\n" in value else "'" if is_quoted else style)
