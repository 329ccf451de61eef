"""Finds the algorithms of a Bikeshed source and their numbered steps. `grammar.py` reads the sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from opspec_model.errors import InputError, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import Span, TextFile
from opspec_steps.tree import Body, Statement, statements_in

MAX_NESTING = 40
"""A step that is nested more deeply is left unread."""

type StepRole = Literal["step", "case", "bullet", "paragraph", "condition", "description", "state", "stray"]

_ITEM = re.compile(
    r"(?P<step>\d+\.)(?:\s+|$)|(?P<body>::|<dd>)\s*|(?P<case>:\s|<dt>)\s*|(?P<bullet>[-*+])\s+"
)
_BOUNDARY = re.compile(r"</?(?:details|div|summary|p|dl|table|section|h[1-6])\b[^<>]*>|#{1,6} ")
_ASIDE = re.compile(r"(?:note|issue(?:\([^()]*\))?|example):", re.I)
_ASIDE_ELEMENT = re.compile(
    r"""<(details|div|p|aside)\b[^<>]*\bclass=(?:["'](?:[^"'<>]*\s)?)?(?:note|issue|example)(?![\w-])[^<>]*>"""
)
_DFN = re.compile(r"<dfn\b([^<>]*)>([^<]*)</dfn>")
_VARIABLE = re.compile(r"(?<![\w\]])\|(\w[\w ]*)\||<var\b[^<>]*>(\w[\w ]*)</var>")
_HEADER_END = re.compile(r"\b(?:run|perform)s? (?:the following|these) steps|, return\b|\.\s")
_AFTER_HEADER = re.compile(r"\bsteps(?: are)?:\s+([^\s<].*)")
_ONE_SENTENCE: tuple[tuple[StepRole, str, str], ...] = (
    ("step", r"To ", r", (?=return\b)"),
    ("condition", r".*\bis (?:an? )?<dfn", r" (?:if and only if|if|when) "),
    ("description", r"An? <dfn", r"\s*is (?=an? )"),
)
"""The forms of a definition that has no list: how it starts, and what follows its <dfn> before its body."""


@dataclass(eq=False)
class SourceStep:
    text: str
    """Its own sentences, on one line."""
    line: int
    span: Span
    """`text` stands here in the source: after the number, and before any substep."""
    role: StepRole = "step"
    """A `case` labels a branch of a switch. A `condition`, `description` or `state` is a whole definition.

    A `paragraph` is a further paragraph of a step. A `stray` stands among steps, but cannot be read as one.
    """
    children: list["SourceStep"] = field(default_factory=list)
    cases: list["SourceStep"] = field(default_factory=list)
    """A switch has cases. A case without children shares those of the next."""
    statements: Body = ()
    """Its tree, once `parse_algorithm` has read it. It stays empty for a step that is unread."""

    @property
    def own(self) -> list[Statement]:
        """The statements of its own sentences, at any depth, without those of its substeps."""
        return [statement for statement in statements_in(self.statements) if statement.line == self.line]

    @property
    def whole(self) -> Span:
        return Span(self.span.start, max(step.span.end for step in self.walk()))

    def walk(self) -> Iterator["SourceStep"]:
        yield self
        for step in (*self.cases, *self.children):
            yield from step.walk()


class AlgorithmParameter(NamedTuple):
    name: str
    is_optional: bool = False


@dataclass(eq=False)
class Algorithm:
    names: tuple[str, ...]
    """The text of its <dfn>, then each `lt`."""
    scope: str
    """The `for` of its <dfn>."""
    method: str | None
    parameters: tuple[AlgorithmParameter, ...]
    line: int
    span: Span
    steps: list[SourceStep]

    def walk(self) -> Iterator[SourceStep]:
        for step in self.steps:
            yield from step.walk()


class _Line(NamedTuple):
    text: str
    indent: int
    start: int
    """The offset in the file at which `text` starts."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


_found = WeakKeyDictionary[Spec, list[Algorithm]]()


def algorithms_in(spec: Spec) -> list[Algorithm]:
    """Raises InputError if one is defined twice, since only one of the two could be run."""
    if spec not in _found:
        algorithms, first_lines = _find(spec.prose, spec.file), dict[object, int]()
        for algorithm in algorithms:
            name, key = algorithm.names[0], (algorithm.scope, algorithm.names[0], algorithm.parameters)
            if first_lines.setdefault(key, algorithm.line) != algorithm.line:
                message = f"the algorithm '{name}' is defined already, on line {first_lines[key]}"
                raise InputError(message, Location(spec.file.path, algorithm.line))
        _found[spec] = algorithms
    return _found[spec]


def algorithm_of_lines(lines: Iterable[str]) -> Algorithm:
    """Return a numbered list that stands alone, such as a printed one."""
    file = TextFile(Path("printed steps"), "\n".join(lines))
    steps = _ListReader(list(_lines(file.text)), 0, file).read()
    return Algorithm(("",), "", None, (), 1, Span(0, len(file.text)), steps)


def _find(prose: str, file: TextFile) -> list[Algorithm]:
    lines, algorithms, index = list(_lines(prose)), [], 0
    while index < len(lines):
        first, index = index, index + 1
        if not _is_prose(lines[first].text):
            continue
        while index < len(lines) and _is_prose(lines[index].text):
            index += 1
        span = Span(lines[first].start, lines[index - 1].end)
        header = prose[slice(*span)].replace("\n", " ")
        if not (dfn := _DFN.search(header)):
            continue
        reader = _ListReader(lines, index, file)
        steps, index = reader.read(), reader.index
        if steps:
            if extra := _AFTER_HEADER.search(header, dfn.end()):
                place = Span(span.start + extra.start(1), span.end)
                steps.insert(0, SourceStep(extra[1], _line(file, place.start), place, "stray"))
                header = header[: extra.start(1)]
            span = Span(span.start, steps[-1].whole.end)
        elif body := _one_sentence(header, dfn, span.start, file):
            steps, header = [body], header[: body.span.start - span.start]
        else:
            continue
        algorithms.append(_algorithm(header, dfn, span, steps, file))
    return algorithms


def _lines(prose: str) -> Iterator[_Line]:
    """A tag that opens or closes a block counts as a line of its own."""
    offset = 0
    for line in prose.split("\n"):
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        pieces = re.split(r"(</?(?:details|div|summary|p|dl)\b[^<>]*>)", line) if "<" in line else [line]
        for piece in pieces:
            if piece.strip() or len(pieces) == 1:
                yield _Line(piece.strip(), indent, offset + len(piece) - len(piece.lstrip()))
            offset += len(piece)
        offset += 1


def _is_prose(text: str) -> bool:
    return bool(text) and not _BOUNDARY.match(text) and not _ITEM.match(text)


def _one_sentence(header: str, dfn: re.Match[str], start: int, file: TextFile) -> SourceStep | None:
    for role, opening, joint in _ONE_SENTENCE:
        find = re.compile(joint).match if role == "description" else re.compile(joint).search
        if re.match(opening, header[: dfn.end()]) and (found := find(header, dfn.end())):
            span = Span(start + found.end(), start + len(header))
            return SourceStep(" ".join(header[found.end() :].split()), _line(file, span.start), span, role)
    return None


def _algorithm(
    header: str, dfn: re.Match[str], span: Span, steps: list[SourceStep], file: TextFile
) -> Algorithm:
    name = " ".join(re.sub(r"[{}]|\(.*", "", dfn[2]).split())
    names = (name, *filter(None, _attribute("lt", dfn[1]).split("|")))
    end = _HEADER_END.search(header, dfn.end())
    declared, parameters, position = header[: end.start() if end else None], {}, 0
    for variable in _VARIABLE.finditer(declared):
        is_optional = bool(re.search(r"\boptional(ly)?\b", declared[position : variable.start()]))
        parameters[variable[1] or variable[2]], position = is_optional, variable.end()
    if steps[0].role == "description":
        parameters = {"value": False}
    method = name if re.search(r"\bmethod\b(?!-)", dfn[1]) else None
    listed = tuple(AlgorithmParameter(*parameter) for parameter in parameters.items())
    line = _line(file, span.start + dfn.start())
    return Algorithm(names, _attribute("for", dfn[1]), method, listed, line, span, steps)


def _attribute(name: str, attributes: str) -> str:
    found = re.search(rf"""\b{name}=(?:"([^"]*)"|'([^']*)'|(\S+))""", attributes)
    return found[found.lastindex or 0] if found else ""


def _line(file: TextFile, offset: int) -> int:
    return file.line_index(offset) + 1


class _ListReader:
    """Reads the numbered list that starts at a line, if one does. Indentation gives the nesting."""

    def __init__(self, lines: list[_Line], index: int, file: TextFile) -> None:
        self.lines, self.index, self.file = lines, index, file
        self.root = SourceStep("", 0, Span(0, 0))
        self.open: list[tuple[float, SourceStep]] = [(-1, self.root)]
        self.switches: list[int] = []
        """It holds, for each open <dl>, how many steps were open at its start."""

    def read(self) -> list[SourceStep]:
        while self.index < len(self.lines) and self._text() in ("", "</summary>", "</p>"):
            self.index += 1
        if not re.match(r"\d+\.", self._text()):
            return []
        margin = self.lines[self.index].indent
        while self.index < len(self.lines):
            line = self.lines[self.index]
            if item := _ITEM.match(line.text):
                self._add_item(line, item)
            elif not line.text or line.text.startswith(("</dd>", "</dt>")):
                self.index += 1
            elif _ASIDE.match(line.text):
                self._paragraph(line, 0)
            elif aside := _ASIDE_ELEMENT.match(line.text):
                self._skip_element(aside[1], line.indent)
            elif line.text.startswith("<dl"):
                self.switches.append(len(self.open))
                self.index += 1
            elif line.text == "</dl>" and self.switches:
                del self.open[self.switches.pop() :]
                self.index += 1
            elif re.fullmatch(r"</?p>", line.text):
                self.index += 1
            elif _BOUNDARY.match(line.text):
                if line.indent <= margin or line.text.startswith(("</details", "</div", "#")):
                    break
                self._add(line.indent, replace(self._paragraph(line, 0), role="stray"))
            elif line.indent > margin or self._belongs_to_list():
                self._add_paragraph(line)
            else:
                break
        return self.root.children

    def _add_paragraph(self, line: _Line) -> None:
        """A step's further paragraph goes on where its first ends, unless the first announces substeps."""
        paragraph = replace(self._paragraph(line, 0), role="paragraph")
        indent, owner = next(entry for entry in reversed(self.open) if entry[0] < line.indent)
        is_sequel = owner.role in ("step", "paragraph") and owner.text.endswith(".")
        self._add(indent if is_sequel else line.indent, paragraph)

    def _text(self) -> str:
        return self.lines[self.index].text if self.index < len(self.lines) else ""

    def _belongs_to_list(self) -> bool:
        """Whether the paragraph here stands between two steps, or ends the algorithm."""
        start = self.index
        text = self._paragraph(self.lines[start], 0).text
        while self.index < len(self.lines) and self._text() in ("", "</p>"):
            self.index += 1
        is_followed = bool(re.match(r"\d+\.|</details>", self._text()))
        self.index = start
        return is_followed and "<dfn" not in text and not text.endswith(":")

    def _paragraph(self, line: _Line, skipped: int) -> SourceStep:
        texts, end = [line.text[skipped:]], line.end
        self.index += 1
        while _is_prose(self._text()) and not _ASIDE.match(self._text()):
            texts.append(self._text())
            end = self.lines[self.index].end
            self.index += 1
        text = " ".join(re.sub(r"</d[dt]>", "", " ".join(texts)).split())
        return SourceStep(text, _line(self.file, line.start), Span(line.start + skipped, end))

    def _skip_element(self, tag: str, indent: int) -> None:
        depth = 0
        while self.index < len(self.lines):
            line = self.lines[self.index]
            if tag == "p" and depth and (not line.text or (line.indent <= indent and _ITEM.match(line.text))):
                return  # HTML lets a paragraph go unclosed
            depth += len(re.findall(rf"<{tag}\b", line.text)) - line.text.count(f"</{tag}>")
            self.index += 1
            if depth <= 0:
                return

    def _add_item(self, line: _Line, item: re.Match[str]) -> None:
        step = self._paragraph(line, item.end())
        if item["case"] or item["bullet"]:
            step.role = "case" if item["case"] else "bullet"
        if not item["body"]:
            self._add(line.indent, step)
        elif step.text:
            self._add(line.indent + 0.5, step)

    def _add(self, indent: float, step: SourceStep) -> None:
        floor = self.switches[-1] if self.switches else 1
        while len(self.open) > floor and self.open[-1][0] >= indent:
            self.open.pop()
        parent = self.open[-1][1]
        is_case = step.role == "case" and parent is not self.root
        (parent.cases if is_case else parent.children).append(step)
        if len(self.open) > MAX_NESTING:
            step.role = "stray"
        else:
            self.open.append((indent, step))
