"""A Bikeshed source, whose parts are found by their markup and never by line number or wording."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.files.text import read_text
from opspec_model.sources.bikeshed.blocks import Block, blank, find_blocks
from opspec_model.sources.bikeshed.functions import Declaration, find_declarations
from opspec_model.sources.bikeshed.idl import IdlDefinition, IdlMember, parse_idl
from opspec_model.sources.bikeshed.tables import LimitsTable, find_tables
from opspec_model.sources.bikeshed.text import Span, TextFile

BUILDER = "MLGraphBuilder"

_HEADING = re.compile(
    r"^(?P<hashes>#{1,6}) +(?P<atx>.+?)(?: +#+)?(?: +\{#(?P<atx_id>[^}]+)\})? *$"
    r"|^(?P<setext>\S.*?) +\{#(?P<setext_id>[^}]+)\} *\n(?P<rule>[=-]){3,} *$"
    r"|^<h(?P<digit>[2-6])\b(?P<attributes>[^>]*)>(?P<html>.*)$",
    re.M,
)


class Mismatch(InputError):
    """A spec lacks a part that was asked for, or is otherwise not as expected."""


@dataclass(frozen=True)
class Section:
    title: str
    id: str
    level: int
    span: Span
    """It runs from the heading to the next one of its level or above."""


@dataclass(frozen=True)
class Element:
    span: Span
    content: Span
    attributes: str


def source_in(upstream: Path) -> Path:
    """Return the index.bs of a checkout. A file stands for itself."""
    return upstream / "index.bs" if upstream.is_dir() else upstream


def source_digest(text: str) -> str:
    """Return the digest by which evidence says which text it is of."""
    return hashlib.sha256(text.encode()).hexdigest()


class Spec:
    """A file that ends in .idl or .webidl is one block of Web IDL."""

    def __init__(self, file: TextFile) -> None:
        self.file, self.is_idl = file, file.path.suffix.lower() in (".idl", ".webidl")
        whole = Span(0, len(file.text))
        self.blocks = [Block("idl", file.text, whole)] if self.is_idl else list(find_blocks(file.text))
        self.text = _without(file.text, (block for block in self.blocks if block.kind == "comment"))
        """The file's text with comments blanked out, so that offsets agree."""

    @classmethod
    def read(cls, path: Path) -> "Spec":
        return cls.of_text(path, read_text(path))

    @classmethod
    def of_text(cls, path: Path, text: str) -> "Spec":
        """Raises InputError for a text that is blank, has a conflict, or has a block that is never closed."""
        spec = cls(TextFile(path, text))
        if spec.blocks and not spec.blocks[-1].is_closed:
            kind = "comment" if spec.blocks[-1].kind == "comment" else "block of code"
            raise InputError(f"this {kind} is never closed", spec.file.at(spec.blocks[-1].span.start))
        if marker := re.search(r"^(<{7}|>{7}) ", text, re.M):
            raise InputError("has a conflict of a merge; resolve it first", spec.file.at(marker.start()))
        if not spec.text.strip():
            raise InputError("is empty", Location(path, 1))
        return spec

    @cached_property
    def idl(self) -> dict[str, IdlDefinition]:
        return parse_idl((block for block in self.blocks if block.kind == "idl"), self.file)

    @cached_property
    def dictionaries(self) -> dict[str, IdlDefinition]:
        return {
            name: definition
            for name, definition in self.idl.items()
            if definition.kind == "dictionary" and not definition.is_partial
        }

    @cached_property
    def enums(self) -> dict[str, list[str]]:
        enums = {name: definition for name, definition in self.idl.items() if definition.kind == "enum"}
        return {name: [value.strip('"') for value in enum.members] for name, enum in enums.items()}

    @cached_property
    def methods(self) -> dict[str, IdlMember]:
        members = self.own_members(BUILDER).items()
        return {
            name: member for name, member in members if member.arguments is not None and name != "constructor"
        }

    @cached_property
    def scripts(self) -> list[Block]:
        """The blocks that may hold JavaScript."""
        return [block for block in self.blocks if block.kind == "javascript"]

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [found for block in self.scripts for found in find_declarations(block, self.file)]

    @cached_property
    def tables(self) -> list[LimitsTable]:
        """Every table of tensor limits, readable or not."""
        return find_tables(self.text, self.file)

    @cached_property
    def limits_tables(self) -> dict[str, list[LimitsTable]]:
        """Each op's tables. Raises InputError if any table cannot be read."""
        by_op: dict[str, list[LimitsTable]] = {}
        for table in self.tables:
            if table.fault:
                raise table.fault
            for op in table.ops:
                by_op.setdefault(op, []).append(table)
        return by_op

    @cached_property
    def prose(self) -> str:
        """The text with its comments and code blanked out."""
        return _without(self.text, self.blocks)

    def mismatch(self, message: str, offset: int | None = None) -> Mismatch:
        return Mismatch(message, Location(self.file.path) if offset is None else self.file.at(offset))

    def search(self, pattern: str, within: Span) -> re.Match[str] | None:
        return re.compile(pattern, re.M).search(self.text, *within)

    def search_all(self, pattern: str, within: Span) -> list[re.Match[str]]:
        return list(re.compile(pattern, re.M).finditer(self.text, *within))

    @property
    def whole(self) -> Span:
        return Span(0, len(self.text))

    @cached_property
    def sections(self) -> list[Section]:
        prose = self.prose
        headings = [(match.start(), *_heading(match)) for match in _HEADING.finditer(prose)]
        sections = []
        for index, (start, title, identifier, level) in enumerate(headings):
            ends = (later[0] for later in headings[index + 1 :] if later[3] <= level)
            sections.append(Section(title, identifier, level, Span(start, next(ends, len(prose)))))
        return sections

    def section(self, identifier: str) -> Section:
        by_id = {section.id: section for section in self.sections}
        if identifier not in by_id:
            raise self.mismatch(f"no section has the id '{identifier}'{did_you_mean(identifier, by_id)}")
        return by_id[identifier]

    def section_at(self, offset: int) -> Section:
        around = [section for section in self.sections if section.span.holds(offset)]
        if not around:
            raise self.mismatch("this is not under any heading", offset)
        return around[-1]

    def method(self, op: str) -> IdlMember:
        if op not in self.methods:
            raise self.mismatch(f"MLGraphBuilder has no method {op}(){did_you_mean(op, self.methods)}")
        return self.methods[op]

    def dictionary(self, name: str, near: int | None = None) -> IdlDefinition:
        if name not in self.dictionaries:
            raise self.mismatch(f"the IDL has no dictionary {name}", near)
        return self.dictionaries[name]

    def ancestry(self, name: str | None) -> list[str]:
        """Return a dictionary and those that it inherits from."""
        names: list[str] = []
        while name in self.dictionaries and name not in names:
            names.append(name)
            name = self.dictionaries[name].inherits
        return names

    def own_members(self, name: str) -> dict[str, IdlMember]:
        members = self.idl[name].members if name in self.idl else {}
        return {key: overloads[-1] for key, overloads in members.items()}

    def limits_member(self, op: str) -> IdlMember:
        if member := self.own_members("MLOpSupportLimits").get(op):
            return member
        raise self.mismatch(f"MLOpSupportLimits has no member {op}", self.method(op).span.start)

    def member_list(self, dictionary: str, within: Span | None = None) -> Element:
        """Return the `<dl>` that defines a dictionary's members."""
        for element in self._definition_lists:
            if (within or self.whole).holds(element.span.start) and dictionary in _defined_for(element):
                return element
        near = within.start if within else self.dictionary(dictionary).span.start
        raise self.mismatch(f"found no <dl dfn-type=dict-member dfn-for={dictionary}>", near)

    def arguments(self, op: str) -> Element:
        """Return the `<div>` that defines a method's arguments, and perhaps those of its siblings."""
        for element in self._argument_lists:
            if op in methods_of(element):
                return element
        message = f'found no <div dfn-for="MLGraphBuilder/{op}(…)" dfn-type=argument>'
        raise self.mismatch(message, self.method(op).span.start)

    def steps(self, method: str) -> Span:
        """Return the span from a method's `<dfn>` to the end of its algorithm."""
        for dfn in self.search_all(rf"<dfn\b([^>]*)>\s*{method}\(", self.whole):
            if re.search(r"\bmethod\b", dfn[1]) and "MLGraphBuilder" in dfn[1]:
                opened = self.search_all(r"<(details|div)\b[^>]*\balgorithm\b", Span(0, dfn.start()))
                element = self._element(opened[-1][1], opened[-1].start()) if opened else None
                if element and element.content.holds(dfn.start()):
                    return Span(dfn.start(), element.content.end)
        message = f"found no algorithm with <dfn method for=MLGraphBuilder>{method}(…)</dfn>"
        raise self.mismatch(message, self.method(method).span.start)

    def elements(self, tag: str, attribute: str = "") -> list[Element]:
        opened = self.search_all(rf"<{tag}\b[^>]*?{attribute}", self.whole)
        return [self._element(tag, match.start()) for match in opened]

    @cached_property
    def _definition_lists(self) -> list[Element]:
        return self.elements("dl", r"""dfn-type=["']?dict-member""")

    @cached_property
    def _argument_lists(self) -> list[Element]:
        return self.elements("div", r"""dfn-type=["']?argument""")

    def _element(self, tag: str, start: int) -> Element:
        depth, content = 0, start
        for match in re.compile(rf"<(/?){tag}\b[^>]*>").finditer(self.text, start):
            content = content if depth else match.end()
            depth += -1 if match[1] else 1
            if depth == 0:
                return Element(
                    Span(start, match.end()), Span(content, match.start()), self.text[start:content]
                )
        raise self.mismatch(f"this <{tag}> is never closed", start)


def _heading(match: re.Match[str]) -> tuple[str, str, int]:
    """Return the title, id and level of a heading. As in Bikeshed, `#` is an `<h2>`."""
    if match["hashes"]:
        return match["atx"], match["atx_id"] or "", len(match["hashes"])
    if match["rule"]:
        return match["setext"], match["setext_id"], 1 if match["rule"] == "=" else 2
    identifier = re.search(r"""\bid=["']?([\w-]+)""", match["attributes"])
    return match["html"], identifier[1] if identifier else "", int(match["digit"]) - 1


def methods_of(arguments: Element) -> list[str]:
    return re.findall(r"MLGraphBuilder/(\w+)\(", arguments.attributes)


def _defined_for(element: Element) -> list[str]:
    match = re.search(r"""dfn-for=(?:"([^"]*)"|'([^']*)'|(\w+))""", element.attributes)
    return re.findall(r"\w+", match[match.lastindex or 0]) if match else []


def _without(text: str, blocks: Iterable[Block]) -> str:
    pieces, done = [], 0
    for block in blocks:
        pieces += [text[done : block.span.start], blank(text[slice(*block.span)])]
        done = block.span.end
    return "".join([*pieces, text[done:]])
