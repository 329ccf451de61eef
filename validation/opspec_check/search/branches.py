"""Measures which parts of a snippet have run, on a marked copy of it. The copy's results are never judged."""

import contextlib
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from opspec_check.runtime.builder import Builder, Result
from opspec_check.runtime.errors import SnippetError, TooLarge
from opspec_check.runtime.sandbox import Script
from opspec_check.search.lab import Lab
from opspec_model import Model
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location
from opspec_model.sources import javascript
from opspec_model.sources.javascript import Syntax, part, parts, text_of
from opspec_model.values.graph import Call
from opspec_model.values.invalid_call import InvalidCall

_RUNS_FOR_SHARED_CODE = 12
_LOOPS = ("for_statement", "for_in_statement", "while_statement")
_SHORT_CIRCUITS = ("&&", "||", "??", "&&=", "||=", "??=")
_ARITHMETIC: dict[str, Callable[[float, float], object]] = {
    "**": operator.pow,
    "*": operator.mul,
    "+": operator.add,
    "-": operator.sub,
}
_ARITHMETIC |= {"/": operator.truediv, "<<": lambda number, places: number * 2**places}
# It follows the snippet, so each line keeps its number. The marks leave by way of the builder.
_EPILOGUE = """
var $marks = new Set();
function $ran(mark) { $marks.add(mark); }
NAME = ((run) => (builder, ...values) => {
  try { return run(builder, ...values); } finally { builder.$report([...$marks]); }
})(NAME);"""


@dataclass(frozen=True)
class Branch:
    """Code that runs only for some calls."""

    function: str
    """The op's own, or a helper."""
    location: Location
    offset: int
    code: str


class Coverage:
    def __init__(self, lab: Lab, seeks_shared_code: bool = False) -> None:
        self.lab, self._source, self._seeks_shared_code = lab, lab.subject.source, seeks_shared_code
        found = [] if lab.subject.is_foreign else _optional_parts(javascript.parse(self._source.text))
        # The lines that fill in an op's defaults are opspec's, not the author's.
        self._parts = [node for node in found if self._place(node) != lab.subject.location]
        self._open = set(range(len(self._parts)))
        self._seen: set[str] = set()
        text = _marked(self._source.text, self._parts) + _EPILOGUE.replace("NAME", lab.op.name)
        self._script = Script(Source(text, self._source.origins), strict=True)

    @property
    def is_settled(self) -> bool:
        """A helper that other ops share may well have a branch for them alone, so it gets few runs."""
        is_spent = len(self._seen) >= _RUNS_FOR_SHARED_CODE and not (self._seeks_shared_code or self.hints)
        return not self._open or (is_spent and self.misses_only_shared_code)

    @property
    def misses_only_shared_code(self) -> bool:
        return all(self._is_shared(branch.function) for branch in self.missed)

    def _is_shared(self, function: str) -> bool:
        return function != self.lab.op.name and len(users_of(self.lab.model, function)) > 1

    def measure(self, trial: Call) -> bool:
        """Whether the trial reaches something new. JavaScript sees no element, so values do not count."""
        if self.is_settled:
            return False
        signature = repr(trial.mapped(lambda _, tensor: (tensor.data_type, tensor.shape)).values)
        if signature in self._seen:
            return False
        self._seen.add(signature)
        builder, before = _Listener(self.lab.model), len(self._open)
        with contextlib.suppress(InvalidCall, SnippetError, TooLarge):
            builder.decompose(builder.bind_written(trial), self._script)
        self._open -= builder.marks
        return len(self._open) < before

    @property
    def missed(self) -> list[Branch]:
        return list(map(self._branch, self._outermost()))

    @property
    def hints(self) -> list[float]:
        """Numbers at and beside those that decide whether a missed branch runs."""
        numbers = [n for node in self._outermost() for n in numbers_in(_guard_of(node))]
        # A condition may have its number under a name.
        for node in self._outermost():
            names = {
                text_of(inner) for inner in javascript.walk(_guard_of(node)) if inner.type == "identifier"
            }
            for other in javascript.walk(_function_of(node)):
                if other.type == "variable_declarator" and text_of(part(other, "name")) in names:
                    numbers += numbers_in(other)
        return list(dict.fromkeys(n + step for n in numbers for step in (0, 1, -1)))

    def _outermost(self) -> list[Syntax]:
        nodes = [self._parts[index] for index in sorted(self._open)]
        return [
            node
            for index, node in enumerate(nodes)
            if not any(o.start_byte <= node.start_byte and node.end_byte <= o.end_byte for o in nodes[:index])
        ]

    def _place(self, node: Syntax) -> Location:
        return self._source.origin(node.start_point.row + 1)

    def _branch(self, node: Syntax) -> Branch:
        function = _function_of(node)
        shown = (parts(node) or [node])[0] if node.type == "statement_block" else node
        code = " ".join(text_of(shown).split())
        name = text_of(part(function, "name"))
        return Branch(name, self._place(shown), node.start_byte - function.start_byte, code)


def users_of(model: Model, helper: str) -> list[str]:
    ops = (op for op in (model.ops | model.emulations).values() if op.definition.decomposition)
    return [op.name for op in ops if helper in model.helpers_of(op)]


class _Listener(Builder):
    marks: frozenset[int] = frozenset()

    def call(self, name: str, *values: Any) -> Result:
        if name != "$report":
            return super().call(name, *values)
        self.marks = frozenset(map(int, values[0]))
        return []


def _optional_parts(root: Syntax) -> list[Syntax]:
    """Return them in the text's order. One that only throws is an assertion, and is left out."""
    found = [
        branch for node in javascript.walk(root) for branch in _optional_in(node) if not _only_throws(branch)
    ]
    return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))


def _optional_in(node: Syntax) -> Iterator[Syntax]:
    kind = node.type
    if kind == "ternary_expression":
        yield from (part(node, "consequence"), part(node, "alternative"))
    elif kind == "if_statement":
        yield part(node, "consequence")
    elif kind == "else_clause":
        yield from parts(node)
    elif kind in (*_LOOPS, "catch_clause") or (kind in javascript.FUNCTIONS and _function_of(node) != node):
        yield part(node, "body")
    elif kind in ("switch_case", "switch_default"):
        yield from node.children_by_field_name("body")[:1] and [node]
    elif kind in ("assignment_pattern", "object_assignment_pattern") or (
        kind in ("binary_expression", "augmented_assignment_expression")
        and text_of(part(node, "operator")) in _SHORT_CIRCUITS
    ):
        yield part(node, "right")


def _only_throws(node: Syntax) -> bool:
    is_list = node.type in ("statement_block", "switch_case", "switch_default")
    statements = (node.children_by_field_name("body") or parts(node)) if is_list else [node]
    return all(statement.type == "throw_statement" for statement in statements)


def _marked(code: str, nodes: list[Syntax]) -> str:
    """Text is only put in, and none of it breaks a line."""
    inserts: list[tuple[int, int, str]] = []
    for index, node in enumerate(nodes):
        (start, end), mark = javascript.span_of(node, code), f"$ran({index})"
        if node.type == "statement_block":
            inserts.append((start + 1, index, f"{mark};"))
        elif node.type in ("switch_case", "switch_default"):
            inserts.append(
                (javascript.span_of(node.children_by_field_name("body")[0], code)[0], index, f"{mark};")
            )
        elif node.type.endswith(("_statement", "_declaration")):
            inserts += [(start, index, f"{{{mark};"), (end, -index - 1, "}")]
        else:
            inserts += [(start, index, f"({mark}, "), (end, -index - 1, ")")]
    for offset, _, text in sorted(inserts, reverse=True):
        code = code[:offset] + text + code[offset:]
    return code


def _function_of(node: Syntax) -> Syntax:
    """Return the declaration at the top level that holds it."""
    while node.parent and node.parent.parent:
        node = node.parent
    return node


def _guard_of(node: Syntax) -> Syntax:
    owner = node.parent or node
    owner = (owner.parent or owner) if owner.type == "else_clause" else owner
    if node.type == "switch_case":
        return part(node, "value")
    return owner.child_by_field_name("condition") or owner.child_by_field_name("left") or node


def numbers_in(root: Syntax) -> list[float]:
    found = (_constant(node) for node in javascript.walk(root))
    return [number for number in found if number is not None and abs(number) < 2**128]


def _constant(node: Syntax) -> float | None:
    node = javascript.unwrapped(node)
    sign = text_of(part(node, "operator"))
    with contextlib.suppress(ValueError, ArithmeticError):
        if node.type == "number":
            digits = text_of(node).removesuffix("n")
            return float(int(digits, 0) if digits[1:2] in tuple("xXbBoO") else digits)
        if node.type == "unary_expression" and sign == "-":
            return (number := _constant(part(node, "argument"))) and -number
        if node.type == "binary_expression" and sign in _ARITHMETIC:
            left, right = _constant(part(node, "left")), _constant(part(node, "right"))
            result = None if left is None or right is None else _ARITHMETIC[sign](left, right)
            return result if isinstance(result, float) else None
    return None
