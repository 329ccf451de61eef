"""The JavaScript of a decomposition. This one text is both printed and executed."""

import json
import re
from dataclasses import dataclass

from opspec_gen.errors import Location
from opspec_gen.model import Model, Op
from opspec_gen.model.model import without_comments

_WIDTH = 80


@dataclass(frozen=True)
class Source:
    """JavaScript, and for each of its lines the place where it was written."""

    text: str
    origins: tuple[Location, ...]

    @classmethod
    def written_at(cls, text: str, start: Location) -> "Source":
        return cls(text, tuple(start.below(offset) for offset in range(text.count("\n") + 1)))

    @classmethod
    def generated(cls, text: str, origin: Location) -> "Source":
        return cls(text, (origin,) * (text.count("\n") + 1))

    @classmethod
    def join(cls, parts: list["Source"]) -> "Source":
        origins = tuple(origin for part in parts for origin in part.origins)
        return cls("\n".join(part.text for part in parts), origins)

    def origin(self, line: int | None) -> Location:
        return self.origins[min(line or 1, len(self.origins)) - 1]


@dataclass(frozen=True)
class Snippet:
    function: Source
    helpers: dict[str, Source]

    @property
    def source(self) -> Source:
        """The function and then its helpers: complete as it stands."""
        parts = [self.function]
        for helper in self.helpers.values():
            parts += [Source.generated("", helper.origins[0]), helper]
        return Source.join(parts)

    @property
    def text(self) -> str:
        return self.source.text


def snippet_of(model: Model, op: Op) -> Snippet:
    body = op.definition.decomposition
    if body is None:
        raise ValueError(f"{op.name} has no decomposition")
    helpers = {
        name: Source.written_at(model.helpers[name].value.rstrip(), model.helpers[name].node.text_at())
        for name in model.helpers_called_by(body)
    }
    code = without_comments("\n".join([body, *(helper.text for helper in helpers.values())]))
    parameters = ["builder", *op.definition.arguments]
    head = []
    if re.search(r"\boptions\b", without_comments(body)):
        parameters.append("options = {}")
        head = _defaults(op, code)
    indented = "\n".join(f"  {line}" if line else "" for line in body.rstrip().split("\n"))
    key = op.node.at("decomposition")
    parts = [
        Source.generated("\n".join([_signature(op.name, parameters), *head]), key),
        Source.written_at(indented, op.node.text_at("decomposition")),
        Source.generated("}", key),
    ]
    return Snippet(Source.join(parts), helpers)


def same_code(one: str, other: str) -> bool:
    """Upstream runs clang-format over its snippets, which moves spaces and wraps comments."""
    return "".join(without_comments(one).split()) == "".join(without_comments(other).split())


def js_literal(value: bool | float | str) -> str:
    if isinstance(value, str):
        return "'" + json.dumps(value)[1:-1].replace("'", "\\'") + "'"
    return re.sub(r"e([-+])0", r"e\1", json.dumps(value)).removesuffix(".0")


def _signature(name: str, parameters: list[str]) -> str:
    listed = ", ".join(parameters)
    for layout in (f"function {name}({listed}) {{", f"function {name}(\n  {listed}) {{"):
        if all(len(line) <= _WIDTH for line in layout.split("\n")):
            return layout
    return f"function {name}(\n  " + ",\n  ".join(parameters) + ") {"


def _defaults(op: Op, code: str) -> list[str]:
    """Fill in the IDL defaults that the code reads. `??` also covers an explicit undefined, as IDL does."""
    destructured = " ".join(re.findall(r"\{([^{}]*)\}\s*(?:=\s*options\b|\)\s*\{)", code))
    entries = [
        f"{name}: options.{name} ?? {js_literal(member.default)}"
        for name, member in op.options.items()
        if member.default is not None
        and (re.search(rf"\.{name}\b", code) or re.search(rf"\b{name}\b", destructured))
    ]
    if not entries:
        return []
    one_line = f"  options = {{...options, {', '.join(entries)}}};"
    if len(one_line) <= _WIDTH:
        return [one_line]
    return ["  options = {", "    ...options,", *(f"    {entry}," for entry in entries), "  };"]
