"""Reads which changes the description of a pull request says are meant."""

import re

from markdown_it import MarkdownIt

DESCRIPTION_VARIABLE = "OPSPEC_DESCRIPTION"


def names_in(listed: str) -> list[str]:
    """Read names with commas between them. A method may have its parentheses, and the last name an "and"."""
    names = (name.strip(" \t.`\"'").removesuffix("()") for name in re.split(r"[,;]|\s+and\s+", listed))
    return [" ".join(name.split()) for name in names if name]


def accepted_in(description: str) -> set[str]:
    """Only a line of visible text counts, so a template's comment or block of code accepts nothing."""
    inline = (token for token in MarkdownIt().parse(description) if token.type == "inline")
    pieces = (piece for token in inline for piece in (*(token.children or ()), None))
    text = "".join(
        "\n"
        if x is None or x.type.endswith("break")
        else x.content
        if x.type in ("text", "code_inline")
        else ""
        for x in pieces
    )
    return {name for listed in re.findall(r"(?im)^\s*changes\s*:(.*)$", text) for name in names_in(listed)}
