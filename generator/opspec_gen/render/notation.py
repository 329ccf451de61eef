"""A definition's JavaScript expression, as the steps of an algorithm spell it."""

import re
from collections.abc import Mapping

from opspec_gen.render import markup

_NAME = r"(?:options\.)?[A-Za-z]\w*"
_PIECE = re.compile(
    rf"(?P<operand>{_NAME})\.shape(?:(?P<rank>\.length)|\.at\(-(?P<from_end>\d+)\)"
    rf"|\[(?P<layout>options\.\w+)\.indexOf\('(?P<letter>\w)'\)\])?"
    rf"|(?P<name>{_NAME})|(?P<sign>\d+|[-+*/(), «»\[\]])|."
)
# What Bikeshed reads as markup even between backticks.
_UNSAFE_IN_CODE = re.compile(r"[`<&\\|]|\[[A-Z\[=]|\{\{")


def in_notation(javascript: str, variables: Mapping[str, str]) -> str | None:
    """Shapes, lists and arithmetic in the spec's own notation. None if there is more to it than those."""
    parts = []
    for piece in _PIECE.finditer(_with_lists(javascript)):
        names = [name for name in piece.group("operand", "layout", "name") if name]
        if not (piece["sign"] or (names and all(name in variables for name in names))):
            return None
        parts.append(
            piece["sign"] or (_of_shape(piece, variables) if piece["operand"] else variables[names[0]])
        )
    return "".join(parts)


def as_code(javascript: str) -> str:
    """With lists in « » and logic in words, since the spec keeps [ ] and | for other things in steps."""
    line = _with_lists(javascript).replace("||", "or").replace("&&", "and")
    return markup.code(line) if _UNSAFE_IN_CODE.search(line) else f"`{line}`"


def _of_shape(piece: re.Match[str], variables: Mapping[str, str]) -> str:
    operand = variables[piece["operand"]]
    shape, rank = f"{operand}'s [=MLOperand/shape=]", f"{operand}'s [=MLOperand/rank=]"
    if piece["layout"]:
        return f'the size of {operand}\'s "{piece["letter"]}" dimension in {variables[piece["layout"]]}'
    if piece["from_end"]:
        return f"{shape}[{rank} - {piece['from_end']}]"
    return rank if piece["rank"] else shape


def _with_lists(javascript: str) -> str:
    line, closers = markup.one_line(javascript).replace("( ", "("), list[str]()

    def bracket(match: re.Match[str]) -> str:
        if match[0] == "]":
            return closers.pop() if closers else "]"
        is_index = re.search(r"[\w)\]]$", line[: match.start()])
        closers.append("]" if is_index else " »")
        return "[" if is_index else "« "

    return re.sub(r"[\[\]]", bracket, line)
