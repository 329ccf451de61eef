"""A definition's JavaScript expression, as the steps of an algorithm spell it."""

import re
from collections.abc import Mapping

from opspec_gen.render import markup
from opspec_model.javascript import Syntax, parse_expression, part, parts, string_value, text_of, tokens

# What Bikeshed reads as markup even between backticks.
_UNSAFE_IN_CODE = re.compile(r"[`<&\\|]|\[[A-Z\[=]|\{\{")
_WORDS = {"||": "or", "&&": "and"}


class _NoNotation(Exception):
    pass


def in_notation(expression: str, variables: Mapping[str, str]) -> str | None:
    """Shapes, lists and arithmetic in the spec's own notation. None if there is more to it than those."""
    try:
        return _spelled(parse_expression(expression), variables)
    except _NoNotation:
        return None


def _spelled(node: Syntax, variables: Mapping[str, str]) -> str:
    def of(name: str) -> str:
        return _spelled(part(node, name), variables)

    def owner_of_shape(shape: Syntax) -> str:
        if shape.type != "member_expression" or text_of(part(shape, "property")) != "shape":
            raise _NoNotation
        return _spelled(part(shape, "object"), variables)

    text, operator = text_of(node), part(node, "operator").type
    if text in variables or text.isdecimal():
        return variables.get(text, text)
    match node.type:
        case "parenthesized_expression":
            return f"({_spelled(parts(node)[0], variables)})"
        case "array":
            return f"« {', '.join(_spelled(item, variables) for item in parts(node))} »"
        case "binary_expression" if operator in ("+", "-", "*", "/"):
            return f"{of('left')} {operator} {of('right')}"
        case "unary_expression" if operator == "-":
            return f"-{of('argument')}"
        case "member_expression" if text_of(part(node, "property")) == "length":
            return f"{owner_of_shape(part(node, 'object'))}'s [=MLOperand/rank=]"
        case "member_expression":
            return f"{owner_of_shape(node)}'s [=MLOperand/shape=]"
        case "subscript_expression" if (call := _method_call(part(node, "index"), "indexOf")) is not None:
            operand, layout = owner_of_shape(part(node, "object")), _spelled(call[0], variables)
            if letter := string_value(call[1]):
                return f'the size of {operand}\'s "{letter}" dimension in {layout}'
        case "subscript_expression":
            return f"{of('object')}[{of('index')}]"
        case "call_expression" if (call := _method_call(node, "at")) and text_of(call[1]).startswith("-"):
            operand, from_end = owner_of_shape(call[0]), _spelled(part(call[1], "argument"), variables)
            return f"{operand}'s [=MLOperand/shape=][{operand}'s [=MLOperand/rank=] - {from_end}]"
    raise _NoNotation


def _method_call(node: Syntax, name: str) -> tuple[Syntax, Syntax] | None:
    """The object and the one argument."""
    function, arguments = part(node, "function"), parts(part(node, "arguments"))
    is_match = node.type == "call_expression" and text_of(part(function, "property")) == name
    return (part(function, "object"), arguments[0]) if is_match and len(arguments) == 1 else None


def as_code(expression: str) -> str:
    """With lists in « » and logic in words, since the spec keeps [ ] and | for other things in steps."""
    line, end = "", None
    for token in tokens(parse_expression(expression)):
        text = _WORDS.get(token.type) or text_of(token)
        if token.parent and token.parent.type in ("array", "array_pattern"):
            text = {"[": "« ", "]": " »"}.get(token.type, text)
        is_apart = end is not None and token.start_byte > end and not line.endswith("(")
        line, end = line + " " * is_apart + text, token.end_byte
    line = markup.one_line(line)
    return markup.code(line) if _UNSAFE_IN_CODE.search(line) else f"`{line}`"
