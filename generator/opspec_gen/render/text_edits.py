"""Prints a proposal's edits of the specification's text. It needs no copy of that text."""

import re
from typing import Any

from opspec_gen.render.dialects import Dialect
from opspec_model.changes.text_edits import AnchoredEdit, Spot
from opspec_model.sources.bikeshed.markup import Markup, listed


def sentence(edit: AnchoredEdit, dialect: Dialect) -> Markup:
    """Return where the edit is, and why."""
    return Markup(f"{listed(map(dialect.code, edit.parts))}: {_reason(edit, dialect)}")


def described(edit: AnchoredEdit, dialect: Dialect) -> dict[str, Any]:
    differences = dict.fromkeys(_difference(anchor.spot) for anchor in edit.anchors)
    return {
        "parts": edit.parts,
        "why": _reason(edit, dialect),
        "fix": dialect.code_block("\n\n".join(differences), "diff"),
    }


def _reason(edit: AnchoredEdit, dialect: Dialect) -> Markup:
    def printed(piece: re.Match[str]) -> str:
        return dialect.code(piece[1]) if piece[1] else dialect.text(piece[0])

    return Markup(re.sub(r"`([^`]+)`|[^`\s](?:[^`]*[^`\s])?|`", printed, edit.why))


def _difference(spot: Spot) -> str:
    def marked(mark: str, text: str | None) -> list[str]:
        return [f"{mark} {line}".rstrip() for line in (text or "").strip("\n").splitlines()]

    if spot.replace is None:
        return "\n".join([*marked("+", spot.above), *marked(" ", spot.find), *marked("+", spot.below)])
    new = _joined(spot.follows, spot.replace, spot.precedes)
    return "\n".join([*marked("-", anchored_words(spot)), *marked("+", new)])


def anchored_words(spot: Spot) -> str:
    """Return the words of the specification that an anchor names."""
    return _joined(spot.follows, spot.find, spot.precedes)


def _joined(*pieces: str | None) -> str:
    """An anchor does not say where the source has spaces, so they are put where code usually has them."""
    text = ""
    for piece in filter(None, (piece.strip() for piece in pieces if piece)):
        is_tight = not text or text[-1] in "([" or piece[0] in "()],."
        text += piece if is_tight else f" {piece}"
    return text
