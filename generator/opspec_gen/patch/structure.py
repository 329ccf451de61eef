"""Finds the parts of the WebNN specification by their markup, never by line number or wording."""

import re
from dataclasses import dataclass
from functools import cached_property

from opspec_gen.errors import InputError, Location, did_you_mean
from opspec_gen.patch.source import Span, SpecFile

_HEADING = re.compile(
    r"^(?P<hashes>#{1,6}) +(?P<atx>.+?)(?: +#+)?(?: +\{#(?P<atx_id>[^}]+)\})? *$"
    r"|^(?P<setext>\S.*?) +\{#(?P<setext_id>[^}]+)\} *\n(?P<rule>[=-]){3,} *$"
    r"|^<h(?P<digit>[2-6])\b(?P<attributes>[^>]*)>(?P<html>.*)$",
    re.M,
)
_IDL_BLOCK = re.compile(r"""<(script|pre|xmp)\s+(?:type|class)=["']?idl\b[^>]*>(.*?)</\1>""", re.S)
_IDL_DEFINITION = re.compile(
    r"\b(partial\s+)?(dictionary|interface|enum)\s+(\w+)\s*(?::\s*(\w+)\s*)?\{((?:[^{}]|\{\s*\})*)\}\s*;"
)
_IDL_MEMBER = re.compile(r"(?P<type>[^;\s][^;=]*?)\s+(?P<name>\w+)\s*(?:=[^;]*)?;")
_IDL_METHOD = re.compile(r"[^;\s][^;(]*?\s(?P<name>\w+)\((?P<parameters>[^;]*)\)\s*;")
_OPTIONS = re.compile(r"optional\s+(\w+)\s+options\b")


class Mismatch(InputError):
    """Upstream is not as the proposal expects: it has moved, or has the change already."""


@dataclass(frozen=True)
class Section:
    title: str
    id: str
    level: int
    span: Span
    """From its heading to the next one of its level or above."""


@dataclass(frozen=True)
class IdlMember:
    type: str
    type_span: Span
    span: Span


@dataclass(frozen=True)
class IdlDictionary:
    name: str
    inherits: str | None
    members: dict[str, IdlMember]
    span: Span
    close: int
    """The offset of its closing brace."""


@dataclass(frozen=True)
class IdlMethod:
    span: Span
    parameters: Span
    options: str | None
    """The type of its `options`."""
    interface: int
    """The offset of the partial interface that declares it."""


@dataclass(frozen=True)
class Element:
    span: Span
    content: Span
    attributes: str


class Structure:
    def __init__(self, file: SpecFile) -> None:
        self.file = file
        self.text = _blanked(r"<!--.*?-->", file.text)
        """The file's text with comments blanked out, so that offsets agree."""
        self.dictionaries: dict[str, IdlDictionary] = {}
        self.enums: dict[str, Span] = {}
        self.methods: dict[str, IdlMethod] = {}
        """Those of MLGraphBuilder."""
        self.partial_members: dict[str, dict[str, IdlMember]] = {}
        for block in _IDL_BLOCK.finditer(self.text):
            self._read_idl(_blanked(r"//[^\n]*|/\*.*?\*/", block[2]), block.start(2))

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
        prose = _blanked(r"<(pre|script|style|xmp)\b.*?</\1>", self.text)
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

    def method(self, op: str) -> IdlMethod:
        if op not in self.methods:
            raise self.mismatch(f"MLGraphBuilder has no method {op}(){did_you_mean(op, self.methods)}")
        return self.methods[op]

    def dictionary(self, name: str, near: int | None = None) -> IdlDictionary:
        if name not in self.dictionaries:
            raise self.mismatch(f"the IDL has no dictionary {name}", near)
        return self.dictionaries[name]

    def ancestry(self, name: str | None) -> list[str]:
        """A dictionary and those that it inherits from."""
        names: list[str] = []
        while name in self.dictionaries and name not in names:
            names.append(name)
            name = self.dictionaries[name].inherits
        return names

    def own_members(self, name: str) -> dict[str, IdlMember]:
        whole = self.dictionaries.get(name)
        return (whole.members if whole else {}) | self.partial_members.get(name, {})

    def limits_member(self, op: str) -> IdlMember:
        if member := self.own_members("MLOpSupportLimits").get(op):
            return member
        raise self.mismatch(f"MLOpSupportLimits has no member {op}", self.method(op).span.start)

    def member_list(self, dictionary: str, within: Span | None = None) -> Element:
        """The `<dl>` that defines a dictionary's members."""
        for element in self._definition_lists:
            if (within or self.whole).holds(element.span.start) and dictionary in _defined_for(element):
                return element
        near = within.start if within else self.dictionary(dictionary).span.start
        raise self.mismatch(f"found no <dl dfn-type=dict-member dfn-for={dictionary}>", near)

    def arguments(self, op: str) -> Element:
        """The `<div>` that defines a method's arguments, and perhaps those of its siblings."""
        for element in self._argument_lists:
            if op in methods_of(element):
                return element
        message = f'found no <div dfn-for="MLGraphBuilder/{op}(…)" dfn-type=argument>'
        raise self.mismatch(message, self.method(op).span.start)

    def steps(self, method: str) -> Span:
        """From a method's `<dfn>` to the end of its algorithm."""
        for dfn in self.search_all(rf"<dfn\b([^>]*)>\s*{method}\(", self.whole):
            if re.search(r"\bmethod\b", dfn[1]) and "MLGraphBuilder" in dfn[1]:
                opened = self.search_all(r"<(details|div)\b[^>]*\balgorithm\b", Span(0, dfn.start()))
                element = self._element(opened[-1][1], opened[-1].start()) if opened else None
                if element and element.content.holds(dfn.start()):
                    return Span(dfn.start(), element.content.end)
        message = f"found no algorithm with <dfn method for=MLGraphBuilder>{method}(…)</dfn>"
        raise self.mismatch(message, self.method(method).span.start)

    def elements(self, tag: str, attribute: str = "") -> list[Element]:
        """Those whose attributes match a pattern."""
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

    def _read_idl(self, idl: str, offset: int) -> None:
        def span(match: re.Match[str], group: str | int = 0) -> Span:
            return Span(offset + match.start(group), offset + match.end(group))

        for definition in _IDL_DEFINITION.finditer(idl):
            partial, kind, name, inherits, _ = definition.groups()
            if kind == "enum":
                self.enums[name] = span(definition)
            elif kind == "dictionary":
                members = {
                    match["name"]: IdlMember(match["type"], span(match, "type"), span(match))
                    for match in _IDL_MEMBER.finditer(idl, *definition.span(5))
                }
                if partial:
                    self.partial_members.setdefault(name, {}).update(members)
                else:
                    close = span(definition, 5).end
                    self.dictionaries[name] = IdlDictionary(name, inherits, members, span(definition), close)
            elif name == "MLGraphBuilder":
                for match in _IDL_METHOD.finditer(idl, *definition.span(5)):
                    options = _OPTIONS.search(match["parameters"])
                    self.methods[match["name"]] = IdlMethod(
                        span(match), span(match, "parameters"), options and options[1], span(definition).start
                    )


def _heading(match: re.Match[str]) -> tuple[str, str, int]:
    """The title, id and level of a heading. As in Bikeshed, `#` is an `<h2>`."""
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


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda match: re.sub(r"[^\n]", " ", match[0]), text, flags=re.S)
