"""The JavaScript of a decomposition. This one text is both printed and executed."""

from dataclasses import dataclass

from opspec_model.definitions.model import Model, Op
from opspec_model.definitions.optional_arguments import stand_in
from opspec_model.errors import Location
from opspec_model.sources import javascript
from opspec_model.values.js_values import js_literal

_WIDTH = 80


@dataclass(frozen=True)
class Source:
    """A source is JavaScript, with the place where each of its lines was written."""

    text: str
    origins: tuple[Location, ...]
    generated_lines: frozenset[int] = frozenset()
    """The indices of the lines that opspec added. One may have the same origin as a line that was written."""

    @classmethod
    def written_at(cls, text: str, start: Location) -> "Source":
        return cls(text, tuple(start.below(offset) for offset in range(text.count("\n") + 1)))

    @classmethod
    def generated(cls, text: str, origin: Location) -> "Source":
        count = text.count("\n") + 1
        return cls(text, (origin,) * count, frozenset(range(count)))

    @classmethod
    def join(cls, parts: list["Source"]) -> "Source":
        origins, generated = list[Location](), set[int]()
        for part in parts:
            generated |= {len(origins) + index for index in part.generated_lines}
            origins += part.origins
        return cls("\n".join(part.text for part in parts), tuple(origins), frozenset(generated))

    def line_at(self, location: Location | None) -> str:
        """Return the line that was written at a place, without its indent. Empty if there is none."""
        lines = [line.strip() for line in self.text.split("\n")]
        found = [index for index, origin in enumerate(self.origins) if origin == location and lines[index]]
        return lines[min(found, key=self.generated_lines.__contains__)] if found else ""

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
        for name in model.helpers_of(op)
    }
    parameters = ["builder", *op.definition.arguments]
    head = stand_in_lines(op)
    code = "\n".join([*head, body])
    if "options" in javascript.outer_names(javascript.as_function(code, parameters)):
        parameters.append("options = {}")
        head = [*_defaults(op, [code, *(helper.text for helper in helpers.values())]), *head]
    lines = [f"  {line}" if line else "" for line in body.rstrip().split("\n")]
    floats = op.definition.with_floats
    added = floats.decomposition.rstrip().count("\n") + 1 if floats and floats.decomposition else 0
    written = {("withFloats", "decomposition"): lines[:added], ("decomposition",): lines[added:]}
    key = op.node.at("decomposition")
    parts = [
        Source.generated("\n".join([_signature(op.name, parameters), *head]), key),
        *(Source.written_at("\n".join(own), op.node.text_at(*path)) for path, own in written.items() if own),
        Source.generated("}", key),
    ]
    return Snippet(Source.join(parts), helpers)


def _signature(name: str, parameters: list[str]) -> str:
    listed = ", ".join(parameters)
    for layout in (f"function {name}({listed}) {{", f"function {name}(\n  {listed}) {{"):
        if all(len(line) <= _WIDTH for line in layout.split("\n")):
            return layout
    return f"function {name}(\n  " + ",\n  ".join(parameters) + ") {"


def stand_in_lines(op: Op) -> list[str]:
    """Give each optional argument the value that it stands for, unless the code sees to its absence."""
    lines, code = list[str](), javascript.as_function(op.definition.decomposition or "", ())
    for name in op.optional_arguments:
        number = op.definition.arguments[name].when_absent
        data_type, shape = stand_in(op, name)
        is_in_scope = {*op.definition.arguments, "options"} >= set(javascript.outer_names(f"({shape})"))
        if number is not None and is_in_scope and not javascript.asks_for(code, name):
            # A type that few ops allow may be one that expand() refuses.
            filled = f"builder.expand(builder.constant('float32', {js_literal(number)}), {shape})"
            lines += [f"  {name} ??= builder.cast(", f"    {filled},", f"    {data_type});"]
    return lines


def _defaults(op: Op, texts: list[str]) -> list[str]:
    """Fill in the IDL defaults that the code reads. `??` also covers an explicit undefined, as IDL does."""
    read = {name for text in texts for name in javascript.properties_read(text)}
    entries = [
        f"{name}: options.{name} ?? {js_literal(member.default)}"
        for name, member in op.options.items()
        if member.default is not None and name in read
    ]
    if not entries:
        return []
    one_line = f"  options = {{...options, {', '.join(entries)}}};"
    if len(one_line) <= _WIDTH:
        return [one_line]
    return ["  options = {", "    ...options,", *(f"    {entry}," for entry in entries), "  };"]
