"""Reads what a text says of its interfaces outside any algorithm: getters, states, slots and views."""

import re
from collections.abc import Iterator

from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import Span
from opspec_steps.read.algorithms import Algorithm, AlgorithmParameter, SourceStep, StepRole

_REST = r"(?P<body>[^\n]*(?:\n[ \t]*[^\s<][^\n]*)*)"
_DFN = r"<dfn\b[^<>]*\bfor=[\"']?(?P<scope>\w+)[^<>]*>(?P<name>%s)</dfn>\s+"
_GETTER = re.compile(_DFN % r"\w+" + r"(?:\[=)?getter steps(?:=\])?\s+are\s+to\s+" + _REST)
_STATE = re.compile(_DFN % r"(?:is|can) [\w ]+" + r"if\s+" + _REST)
_SLOT = re.compile(r"<dfn>\\?(\[\[\w+\]\])</dfn>([^\n]*)")
_VIEW_ROW = re.compile(r"\{\{MLOperandDataType/\"?(\w+)\"?\}\}\s*(?:</td>)?\s*<td>\s*\{\{(\w+)\}\}")


def getters_in(spec: Spec) -> Iterator[Algorithm]:
    """Yield an algorithm for each sentence such as "The shape getter steps are to return …"."""
    return (_sentence(spec, match, "step", ()) for match in _GETTER.finditer(spec.prose))


def states_in(spec: Spec) -> Iterator[Algorithm]:
    """Yield an algorithm for each sentence such as "An MLContext is lost if …"."""
    subject = (AlgorithmParameter("value"),)
    return (_sentence(spec, match, "state", subject) for match in _STATE.finditer(spec.prose))


def _sentence(
    spec: Spec, match: re.Match[str], role: StepRole, parameters: tuple[AlgorithmParameter, ...]
) -> Algorithm:
    line, body = spec.file.line_index(match.start()) + 1, re.sub(r"</\w+>\s*$", "", match["body"])
    step = SourceStep(" ".join(body.split()), line, Span(*match.span("body")), role)
    return Algorithm((match["name"],), match["scope"], None, parameters, line, Span(*match.span()), [step])


def slots_in(spec: Spec) -> dict[str, dict[str, str]]:
    """Return the internal slots of each interface, each with the words that state its type."""
    slots: dict[str, dict[str, str]] = {}
    for element in spec.elements("dl", r"""dfn-type=["']?attribute"""):
        text = spec.text[slice(*element.span)]
        if owner := re.match(r"""<dl[^<>]*\bdfn-for=["']?(\w+)""", text):
            slots.setdefault(owner[1], {}).update(_SLOT.findall(text))
    return slots


def views_in(spec: Spec, section: str) -> dict[str, str] | None:
    """Return the typed array that a section's table gives each data type, or None if there is no section."""
    found = next((found for found in spec.sections if found.id == section), None)
    return dict(_VIEW_ROW.findall(spec.text[slice(*found.span)])) if found else None


def all_views(spec: Spec) -> list[tuple[str, str]]:
    """Return each row of every table that gives a data type its typed array."""
    return _VIEW_ROW.findall(spec.text)
