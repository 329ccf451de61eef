"""A changes file in the making, with comments."""

import json
from dataclasses import dataclass, field
from typing import Any

import yaml

from opspec_model.sources.yaml_reader import needs_quotes

type SheetPath = tuple[str, ...]

TO_BE_WRITTEN = "To be written."
_SECTIONS = ("enums", "dataTypes", "dictionaries", "ops")
_WIDTH = 110


@dataclass
class ChangeSheet:
    document: dict[str, Any] = field(default_factory=lambda: {section: {} for section in _SECTIONS})
    comments: dict[SheetPath, list[str]] = field(default_factory=dict)
    dropped: dict[SheetPath, str] = field(default_factory=dict)
    """The entries that the definitions refused, with the cause. They are not written."""

    def set(self, path: SheetPath, value: Any, comment: str = "") -> None:
        """A map is merged into one that is there."""
        if isinstance(value, dict) and value:
            for key, inner in value.items():
                self.set((*path, key), inner)
        else:
            parent = self.document
            for key in path[:-1]:
                parent = parent.setdefault(key, {})
            parent[path[-1]] = value
        if comment and comment not in self.comments.setdefault(path, []):
            self.comments[path].append(comment)

    def declare_only(self, op: str, why: str) -> None:
        self.set(("ops", op, "declaredOnly"), True, f"TODO: {why}")

    def lines(self) -> list[tuple[SheetPath, str]]:
        lines: list[tuple[SheetPath, str]] = [((), "format: 1")]
        for section, entries in self.document.items():
            kept = [(section, name) for name in sorted(entries) if (section, name) not in self.dropped]
            lines += [((), ""), ((), f"{section}:")] if kept else []
            lines += [(path, line) for path in kept for line in self._block(path, entries[path[1]])]
        return lines

    def _block(self, path: SheetPath, value: Any) -> list[str]:
        indent = "  " * (len(path) - 1)
        lines = [f"{indent}# {comment}" for comment in self.comments.get(path, ())]
        key, is_map = f"{indent}{_flow(path[-1])}:", isinstance(value, dict) and value
        has_more = is_map and any(
            isinstance(inner, dict) or (*path, name) in self.comments for name, inner in value.items()
        )
        if not is_map or not (has_more or len(f"{key} {_flow(value)}") > _WIDTH):
            return [*lines, f"{key} {_flow(value)}"]
        return [
            *lines,
            key,
            *(line for name, inner in value.items() for line in self._block((*path, name), inner)),
        ]


def _flow(value: Any) -> str:
    if isinstance(value, str) and needs_quotes(value):
        return json.dumps(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6).strip()[1:-1]
