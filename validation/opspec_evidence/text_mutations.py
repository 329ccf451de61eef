"""Edits of a Bikeshed text that an editor might make by mistake.

They share no code with the mutations that guide the writing of tests, so they can judge those tests.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from opspec_steps.run.interpreter import Interpreter

type _Rule = tuple[str, str, Callable[[re.Match[str]], str]]

_MOST_USERS = 16
_TYPE = r'\{\{MLOperandDataType/"\w+"\}\}'
_THROW = "then [=exception/throw=] a {{TypeError}}."
_IN_STEPS: list[_Rule] = [
    ("number", r"(?<![\w\[-])\d+\b", lambda x: str(int(x[0]) + 1)),
    ("index", r"(?<=\[)\d(?=\])", lambda x: str(int(x[0]) ^ 1)),
    ("arithmetic", r" [-+*/] ", lambda x: {"-": " + ", "+": " - ", "*": " + ", "/": " * "}[x[0][1]]),
    ("arithmetic", r"floor|ceil(?:ing)?", lambda x: "ceiling" if x[0] == "floor" else "floor"),
    ("arithmetic", r"maximum", lambda _: "minimum"),
    ("logic", r",? or(?: if)? (?=\|)", lambda _: " and "),
    ("logic", r",? and (?=\|\S*.* is )", lambda _: " or "),
    ("comparison", r"is not (?:\[=list/equal=\]|equal) to", lambda _: "is less than"),
    (
        "comparison",
        r"(greater|less) than( or equal to)?",
        lambda x: f"{x[1]} than{'' if x[2] else ' or equal to'}",
    ),
    ("comparison", r"is not (?=\d)", lambda _: "is greater than "),
    ("lost check", r"then \[=exception/throw=\] a \{\{TypeError\}\}", lambda _: "then let |unused| be 0"),
    ("error", r"\{\{TypeError\}\}", lambda _: '"{{DataError}}" {{DOMException}}'),
]
_IN_CELLS: list[_Rule] = [
    ("table", rf"{_TYPE}, ", lambda _: ""),
    ("table", rf"{_TYPE}$", lambda x: x[0] + ', {{MLOperandDataType/"uint8"}}'),
    ("table", r"^\d+$", lambda x: f"{x[0]} to {int(x[0]) + 1}"),
    ("table", r"^\d+(?= to )", lambda x: str(int(x[0]) + 1)),
]
_IN_IDL: list[_Rule] = [
    ("default", r"(?<== )\d+(?=;)", lambda x: str(int(x[0]) + 1)),
    ("default", r"(?<== )(?:true|false)(?=;)", lambda x: "false" if x[0] == "true" else "true"),
]


class TextMutation(NamedTuple):
    kind: str
    start: int
    end: int
    words: str

    def made_in(self, text: str) -> str:
        return text[: self.start] + self.words + text[self.end :]


def text_mutations(steps: Interpreter) -> dict[TextMutation, list[str]]:
    """Return each with the ops that it may change. One that most ops share would take too long to try."""
    found: dict[TextMutation, list[str]] = {}
    for op in (op for op in steps.ops if not steps.unread(op)):
        for mutation in dict.fromkeys(_of_op(steps, op)):
            found.setdefault(mutation, []).append(op)
    return {mutation: ops for mutation, ops in sorted(found.items()) if len(ops) <= _MOST_USERS}


def _of_op(steps: Interpreter, op: str) -> Iterator[TextMutation]:
    file, algorithms = steps.spec.file, steps.algorithms(op)
    for algorithm in algorithms:
        for step in algorithm.walk():
            yield from _replaced(_IN_STEPS, file.text, *step.span)
            yield from _with_other_variables(file.text, algorithm.span.start, *step.span)
    for table in steps.tables(op):
        rows = re.compile(r"<tr>\s*<td>.*\s*<td>(.*)</td>\s*<td>.*\s*<td>(.*)</td>")
        for row in rows.finditer(file.text, *table.span):
            for cell in (1, 2):
                yield from _replaced(_IN_CELLS, file.text, *row.span(cell))
    for name in (name for name in steps.idl_definitions(op) if name.endswith("Options")):
        if dictionary := re.search(rf"dictionary {name}\b[^}}]*", file.text):
            yield from _replaced(_IN_IDL, file.text, *dictionary.span())
    if "input" in steps.signature(op).parameters and len(algorithms[0].steps) > 2:
        start = file.line_start(algorithms[0].steps[2].span.start)
        for rank in range(1, 5):
            check = f"{file.indent_at(start)}1. If |input|'s [=MLOperand/rank=] is {rank}, {_THROW}\n"
            yield TextMutation("new check", start, start, check)


def _replaced(rules: list[_Rule], text: str, start: int, end: int) -> Iterator[TextMutation]:
    for kind, pattern, other in rules:
        for match in re.finditer(pattern, text[start:end]):
            yield TextMutation(kind, start + match.start(), start + match.end(), other(match))


def _with_other_variables(text: str, top: int, start: int, end: int) -> Iterator[TextMutation]:
    """Use the variable that was declared just before the right one."""
    declared = re.findall(r"Let (\|\w+\|)", text[top:start])
    for match in re.compile(r"(?<!Let )\|\w+\|").finditer(text, start, end):
        if match[0] in declared[1:]:
            yield TextMutation("variable", *match.span(), declared[declared.index(match[0], 1) - 1])
