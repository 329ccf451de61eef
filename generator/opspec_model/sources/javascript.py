"""Syntax trees of JavaScript, and the questions that opspec asks of them.

The parser recovers from any error, so each question has an answer. Only the engine says what is valid.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

import tree_sitter_javascript
from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

__all__ = ["Syntax"]

FUNCTIONS = frozenset(
    {
        *("function_declaration", "generator_function_declaration", "method_definition"),
        *("function_expression", "generator_function", "arrow_function"),
    }
)
VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})
DECLARATIONS = VARIABLES | {"function_declaration", "generator_function_declaration", "class_declaration"}

_TESTS = ("unary_expression", "binary_expression", "augmented_assignment_expression")
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_SCOPES = FUNCTIONS | {"statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause"}


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


@lru_cache(maxsize=2048)
def parse(code: str) -> Syntax:
    return Parser(_language()).parse(_encoded(code)).root_node


def parse_expression(code: str) -> Syntax:
    """Return an expression, or the whole tree of a text that is none."""
    root = parse(f"({code}\n)")
    if root.has_error or len(statements := parts(root)) != 1:
        return root
    return unwrapped(parts(statements[0])[0])


def _encoded(code: str) -> bytes:
    return code.encode(errors="replace")


def text_of(node: Syntax) -> str:
    return (node.text or b"").decode(errors="replace")


def span_of(node: Syntax, code: str) -> tuple[int, int]:
    """Return a node's offsets in the text that was parsed. The parser counts bytes."""
    if code.isascii():
        return node.start_byte, node.end_byte
    start = len(_encoded(code)[: node.start_byte].decode(errors="replace"))
    return start, start + len(text_of(node))


def parts(node: Syntax) -> list[Syntax]:
    """Return a node's children, without punctuation and comments."""
    return [child for child in node.named_children if child.type != "comment"]


def part(node: Syntax, name: str) -> Syntax:
    """The child that every well-formed node of its kind has, such as `left`. Failing that, the node."""
    return node.child_by_field_name(name) or node


def unwrapped(node: Syntax) -> Syntax:
    while node.type == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node


def walk(root: Syntax) -> Iterator[Syntax]:
    """Yield each node but the comments, in the order of the text."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type != "comment":
            yield node
            pending += node.children[::-1]


def tokens(root: Syntax) -> list[Syntax]:
    return [node for node in walk(root) if not node.child_count and node.end_byte > node.start_byte]


def same_code(one: str, other: str) -> bool:
    """Whether two texts agree but for layout and comments, which upstream's formatter moves."""

    def outline(code: str) -> list[tuple[str, str]]:
        return [(node.type, "" if node.child_count else text_of(node)) for node in walk(parse(code))][1:]

    return outline(one) == outline(other)


def bound_names(pattern: Syntax) -> list[str]:
    """Return what a parameter, a destructuring pattern or a declaration gives a name to."""
    names, pending = [], [pattern]
    while pending:
        node = pending.pop()
        if node.type in _NAMES:
            names.append(text_of(node))
        elif (
            node.type in VARIABLES
            or node.type in ("formal_parameters", "rest_pattern")
            or node.type in ("array_pattern", "object_pattern")
        ):
            pending += parts(node)[::-1]
        elif inner := next(filter(None, map(node.child_by_field_name, ("name", "left", "value"))), None):
            pending.append(inner)
    return names


def parameters_of(function: Syntax) -> list[Syntax]:
    lone = function.child_by_field_name("parameter")
    return [lone] if lone else parts(part(function, "parameters"))


def _declared_in(scope: Syntax) -> list[str]:
    if scope.type in FUNCTIONS:
        declared = parameters_of(scope)
        if scope.type in ("function_expression", "generator_function"):
            declared += scope.children_by_field_name("name")
        if b"var" in (scope.text or b""):
            declared += [node for node in walk(scope) if node.type == "variable_declaration"]
    elif scope.type == "catch_clause":
        declared = scope.children_by_field_name("parameter")
    elif scope.type == "for_in_statement":
        declared = scope.children_by_field_name("left") if scope.child_by_field_name("kind") else []
    else:
        cases = parts(scope) if scope.type == "switch_body" else [scope]
        declared = [node for case in cases for node in parts(case) if node.type in DECLARATIONS]
    return [name for node in declared for name in bound_names(node)]


def outer_references(root: Syntax) -> Iterator[Syntax]:
    """Yield each name that no function or block around it declares, in the order of the text."""
    pending = [(root, frozenset[str]())]
    while pending:
        node, bound = pending.pop()
        kind = node.type
        if kind in _NAMES:
            if text_of(node) not in bound:
                yield node
            continue
        if kind in _SCOPES:
            bound = bound.union(_declared_in(node))
        pending += [(child, bound) for child in node.named_children[::-1]]


@lru_cache(maxsize=2048)
def outer_names(code: str) -> tuple[str, ...]:
    """Return the names in it that belong to the outermost scope, in order of first use."""
    return tuple(dict.fromkeys(map(text_of, outer_references(parse(code)))))


def asks_for(code: str, name: str) -> bool:
    """Whether the code tests if a variable that holds an object has a value, as `x ? …` and `x?.y` do."""
    for node in outer_references(parse(code)):
        user = node.parent
        while user and user.type == "parenthesized_expression":
            node, user = user, user.parent
        if user and text_of(unwrapped(node)) == name:
            is_chain = any(child.type == "optional_chain" for child in user.children)
            if is_chain or user.type in _TESTS or user.child_by_field_name("condition") == node:
                return True
    return False


def as_function(body: str, parameters: Iterable[str]) -> str:
    return f"(function ({', '.join(parameters)}) {{{body}\n}})"


def renamed(code: str, names: Mapping[str, str]) -> str:
    """Give other names to some functions or variables of the outermost scope."""
    for node in reversed(list(outer_references(parse(code)))):
        old = text_of(node)
        if names.get(old, old) != old:
            start, end = span_of(node, code)
            code = code[:start] + (f"{old}: " if node.type != "identifier" else "") + names[old] + code[end:]
    return code


def string_value(node: Syntax) -> str | None:
    """Return the value of a string literal that has no escapes."""
    is_plain = node.type == "string" and all(piece.type == "string_fragment" for piece in parts(node))
    return text_of(node)[1:-1] if is_plain else None


@lru_cache(maxsize=2048)
def properties_read(code: str, of: str | None = None) -> tuple[str, ...]:
    """Return the properties that it takes by name or by a pattern: of anything, or of the variable `of`."""
    found = []
    for node in walk(parse(code)):
        kind = node.type
        if kind in ("member_expression", "subscript_expression"):
            owner = part(node, "object")
            keys = [part(node, "property")] if kind == "member_expression" else [part(node, "index")]
            keys = [key for key in keys if key.type != "identifier"]
        elif kind == "object_pattern":
            owner = part(node.parent or node, "value")
            keys = [entry.child_by_field_name("key") or part(entry, "left") for entry in parts(node)]
        else:
            continue
        if of is None or text_of(owner) == of:
            found += [string_value(key) or text_of(key) for key in keys]
    return tuple(dict.fromkeys(found))
