"""Renames in JavaScript. Each function takes an expression or a function's body, and keeps its lines."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import count

from opspec_model.sources.javascript import (
    Syntax,
    outer_references,
    parse,
    part,
    parts,
    string_value,
    text_of,
    unwrapped,
    walk,
)

type _Edit = tuple[int, int, str]

_HEAD, _TAIL = "(function () {", "\n})"
_SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern")
_NAMES = ("identifier", *_SHORTHANDS)
_KEYWORDS = re.compile(
    "arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|"
    "extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|"
    "private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|"
    "with|yield"
)


def _tree(code: str) -> Syntax:
    return parse(_HEAD + code + _TAIL)


def _edited(code: str, edits: Iterable[_Edit]) -> str:
    text, pieces, done = (_HEAD + code).encode(errors="replace"), [], len(_HEAD)
    for start, end, new in sorted(set(edits)):
        if start >= done:
            pieces += [text[done:start], new.encode()]
            done = end
    return b"".join([*pieces, text[done:]]).decode(errors="replace") if pieces else code


def _replaced(node: Syntax, text: str) -> _Edit:
    return node.start_byte, node.end_byte, text


def _respelled(string: Syntax, text: str) -> _Edit:
    return string.start_byte + 1, string.end_byte - 1, text


def _variable(node: Syntax, name: str) -> _Edit:
    return _replaced(node, f"{text_of(node)}: {name}" if node.type in _SHORTHANDS else name)


def is_keyword(name: str) -> bool:
    return _KEYWORDS.fullmatch(name) is not None


@lru_cache(maxsize=2048)
def free_names(code: str) -> frozenset[str]:
    return frozenset(map(text_of, outer_references(_tree(code))))


def with_variable_renamed(code: str, old: str, new: str) -> str:
    """Rename a variable. A local variable that has the new name gives way."""
    if old not in code:
        return code
    root = _tree(code)
    outer = list(outer_references(root))
    edits = [_variable(node, new) for node in outer if text_of(node) == old]
    if edits:
        names, free = [node for node in walk(root) if node.type in _NAMES], {node.id for node in outer}
        taken = set(map(text_of, names))
        spare = next(name for number in count(1) if (name := f"{new}{number}") not in taken)
        edits += [_variable(node, spare) for node in names if text_of(node) == new and node.id not in free]
    return _edited(code, edits)


def _keys(node: Syntax, name: str, new: str) -> Iterator[_Edit]:
    """Yield the edits that rename a key of an object or a pattern."""
    for entry in parts(node):
        key = entry.child_by_field_name("key") or part(entry, "left")
        if string_value(key) == name:
            yield _respelled(key, new.strip("'"))
        elif text_of(key) == name:
            yield _replaced(key, f"{new}: {name}" if key.type in _SHORTHANDS else new)


def _properties(root: Syntax, owner: str, old: str, new: str) -> Iterator[_Edit]:
    for node in walk(root):
        if node.type == "member_expression" and text_of(part(node, "object")) == owner:
            if text_of(part(node, "property")) == old:
                yield _replaced(part(node, "property"), new)
        elif node.type == "subscript_expression" and text_of(part(node, "object")) == owner:
            if string_value(part(node, "index")) == old:
                yield _respelled(part(node, "index"), new)
        elif node.type == "object_pattern" and text_of(part(node.parent or node, "value")) == owner:
            yield from _keys(node, old, new)


def _calls(root: Syntax) -> Iterator[tuple[str, list[Syntax]]]:
    """Yield each call of `builder.NAME` or of a plain function, with its arguments."""
    for node in walk(root):
        if node.type == "call_expression":
            yield "".join(text_of(part(node, "function")).split()), parts(part(node, "arguments"))


def _computed_methods(root: Syntax) -> Iterator[Syntax]:
    """Yield the `f` of each `builder[f]`."""
    for node in walk(root):
        is_method = node.type == "subscript_expression" and text_of(part(node, "object")) == "builder"
        if is_method and part(node, "index").type != "string":
            yield from _outcomes(part(node, "index"))


def _outcomes(node: Syntax) -> Iterator[Syntax]:
    """Yield the arms of a chain of conditionals, which an earlier rename may have left."""
    while (node := unwrapped(node)).type == "ternary_expression":
        yield part(node, "consequence")
        node = part(node, "alternative")
    yield node


def _translated(node: Syntax, given: str, wanted: str) -> _Edit:
    text = text_of(node) if node.type in ("identifier", "member_expression") else f"({text_of(node)})"
    choice = f"{text} === '{given}' ? '{wanted}' : {text}"
    parent = node.parent or node
    is_free = parent.type == "arguments" or node in map(parent.child_by_field_name, ("index", "alternative"))
    return _replaced(node, choice if is_free else f"({choice})")


def with_method_renamed(code: str, old: str, new: str, is_enum_value: bool) -> str:
    """With `is_enum_value`, the code may choose the method by a value that keeps the old name."""
    if old not in code and not (is_enum_value and "builder[" in code):
        return code
    root = _tree(code)
    names = list(_computed_methods(root))
    chosen = [_translated(node, old, new) for node in names if is_enum_value and node.type != "string"]
    chosen += [_respelled(node, new) for node in names if string_value(node) == old]
    return _edited(code, [*_properties(root, "builder", old, new), *chosen])


def _objects(root: Syntax) -> dict[str, Syntax]:
    """Return the variables that start as an object literal."""
    declared = (node for node in walk(root) if node.type == "variable_declarator")
    return {
        text_of(part(declarator, "name")): part(declarator, "value")
        for declarator in declared
        if part(declarator, "value").type == "object"
    }


def with_option_renamed(
    code: str, old: str, new: str, has_new: bool, takes_new: Callable[[str, int], bool | None]
) -> str:
    """`has_new` says whether the code's own `options` have the new name.

    `takes_new(callee, position)` says which name an argument must have; None if it holds no such option.
    """
    if old not in code and "options" not in code:
        return code
    root = _tree(code)
    edits = list(_properties(root, "options", old, new)) if has_new else []
    objects = _objects(root)
    for callee, arguments in _calls(root):
        for position, argument in enumerate(map(unwrapped, arguments)):
            if (wants_new := takes_new(callee, position)) is None:
                continue
            passed = objects.get(text_of(argument), argument)
            given, wanted = (new, old) if has_new else (old, new)
            adapted = f"...options, {wanted}: options.{given}"
            if passed.type == "object":
                edits += _keys(passed, old, new) if wants_new else ()
                spreads = (entry for entry in parts(passed) if text_of(entry) == "...options")
                edits += [_replaced(spread, adapted) for spread in spreads if wants_new != has_new]
            elif text_of(passed) == "options" and wants_new != has_new:
                edits.append(_replaced(passed, f"{{{adapted}}}"))
    return _edited(code, edits)


def with_value_renamed(
    code: str,
    old: str,
    new: str,
    *,
    parameters: Collection[str],
    lists: Collection[str],
    is_method: bool,
    holders: Callable[[str, int], Collection[str] | None],
) -> str:
    """`parameters` are those of the code that hold the enum, and `lists` those that hold a list of it.
    `is_method` says whether `old` also names an op.

    `holders(callee, position)` gives the options of that argument that hold the enum, or "" if the
    argument itself does; it is None for a function that is not a method of the builder.
    """
    if not parameters and old not in code:
        return code
    root = _tree(code)
    objects = _objects(root)
    passed: dict[int, bool] = {}
    for callee, arguments in _calls(root):
        for position, argument in enumerate(arguments):
            if (names := holders(callee, position)) is not None:
                given = objects.get(text_of(argument), argument)
                pairs = [entry for entry in parts(given) if given.type == "object" and entry.type == "pair"]
                values = [(text_of(part(pair, "key")), part(pair, "value")) for pair in pairs] or [
                    ("", given)
                ]
                for name, value in values:
                    if name in names or value.type == "string":
                        passed |= {node.id: name in names for node in walk(value)}
    strings = (node for node in walk(root) if string_value(node) == old)
    edits = [_respelled(node, new) for node in strings if passed.get(node.id, bool(parameters))]
    tables = (
        unwrapped(part(inner, "object")) for inner in walk(root) if inner.type == "subscript_expression"
    )
    for table in tables if parameters else ():
        edits += _keys(table, old, f"'{new}'" if "-" in new else new) if table.type == "object" else ()
    single = {*parameters} - {*lists}
    spelled = [node for node in walk(root) if _is_spelled_out(node, single)]
    spelled += (
        method for method in _computed_methods(root) if parameters and is_method and method.type != "string"
    )
    return _edited(code, [*edits, *(_translated(node, new, old) for node in spelled)])


def _is_spelled_out(node: Syntax, parameters: Collection[str]) -> bool:
    """Whether the code may use the value's letters, as in `options.layout.indexOf('h')`."""
    if node.type not in ("identifier", "member_expression") or not (user := node.parent):
        return False
    if text_of(node).removeprefix("options.") not in parameters:
        return False
    while user.parent and (
        user.type == "parenthesized_expression" or user.child_by_field_name("alternative") == node
    ):
        node, user = user, user.parent
    if user.type == "arguments":
        return part(user.parent or user, "function").type == "identifier"
    if user.type == "subscript_expression" and unwrapped(part(user, "object")).type == "object":
        return False
    return user.type in ("member_expression", "subscript_expression", "spread_element")
