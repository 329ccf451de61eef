"""Where WebNN's names are defined, for a page that links to them.

Links come from the definitions, not from Bikeshed's copy of WebNN, which may be older or newer.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from opspec_gen.render.prose import signature
from opspec_model import Model
from opspec_model.changes.difference import Changes
from opspec_model.definitions.surface import surface_of
from opspec_model.definitions.written import RenameKind
from opspec_steps.print.shared_options import validated_by_algorithm

WEBNN = ""

# The spec does not export these, so Bikeshed would not link to them unasked.
_TERMS = """
allowed data types; allowed ranks; required data types; required ranks; any data type; any rank; same
type as; same rank as; bidirectionally broadcastable; bidirectionally broadcasting; blockwise
broadcastable; broadcasting; unidirectionally broadcastable; unidirectionally broadcasting; cast;
computational graph; create an MLOperand; create an MLOperandDescriptor; valid dimension; operators;
MLGraphBuilder/validate operand; MLGraphBuilder/graph; MLOperand/dataType; MLOperand/rank;
MLOperand/shape; list/equal; operator/input; operator/output; operator/label; valid tensor count;
MLOperandDescriptor/check dimensions
"""


@dataclass(frozen=True)
class PageAnchor:
    kind: str
    text: str
    address: str
    owner: str = ""
    within: tuple[RenameKind, str] | None = None
    """The kind and the name of the op, dictionary or enum that it is, or is part of."""

    def __str__(self) -> str:
        owner = f"; for: {self.owner}" if self.owner else ""
        return f"type: {self.kind}; text: {self.text}; url: {self.address.lower()}{owner}"


def anchors_by_page(changes: Changes, builds_on: list[str], body: str) -> dict[str, list[PageAnchor]]:
    """Return for WEBNN and for each proposal that it builds on: the names there that the text may link to."""
    words = {*re.findall(r"\w+", body), *(rename.old for rename in changes.renames)}
    pages = dict.fromkeys(_terms(), WEBNN)
    for count, page in enumerate([WEBNN, *builds_on]):
        found = _anchors(changes.before.with_proposals(builds_on[:count]), words)
        pages |= {anchor: page for anchor in found if anchor not in pages}
    pages |= _amended(changes, pages, words)
    # Bikeshed cannot choose between two signatures of one method, so the later one stands.
    methods = {page.within: page for page in pages if page.kind == "method"}
    grouped: dict[str, list[PageAnchor]] = {}
    for anchor, page in pages.items():
        if anchor.kind != "method" or methods[anchor.within] == anchor:
            grouped.setdefault(page, []).append(anchor)
    return grouped


def _amended(changes: Changes, known: dict[PageAnchor, str], words: set[str]) -> dict[PageAnchor, str]:
    """A new name for an existing thing, and a new value or argument of one, lead to that thing."""
    definitions = replace(changes.after.definitions, renames=changes.renames)
    homes = {anchor.within: anchor for anchor in known if anchor.kind in ("method", "dictionary", "enum")}
    gained = (anchor for anchor in _anchors(changes.after, words) if anchor.kind != "dict-member")
    found = {}
    for anchor in (*_anchors(changes.renamed, words), *gained):
        if anchor.within is None:
            continue
        kind, name = anchor.within
        home = homes.get((kind, definitions.old_name(kind, "", name)))
        if home and anchor not in known:
            found[replace(anchor, address=home.address)] = known[home]
    return found


def _terms() -> Iterator[PageAnchor]:
    for term in _TERMS.split(";"):
        owner, _, text = " ".join(term.split()).rpartition("/")
        yield _term(text, owner)
    yield PageAnchor("dfn", "can not build", "mlgraphbuilder-can-build", "MLGraphBuilder")


def _term(text: str, owner: str = "") -> PageAnchor:
    return PageAnchor("dfn", text, "-".join([*owner.split(), *text.split()]), owner)


def _anchors(model: Model, words: Collection[str]) -> Iterator[PageAnchor]:
    """Yield the anchors of the model's names that the text may link to."""
    surface = surface_of(model)
    for name in (name for name in surface.enums if name in words):
        yield PageAnchor("enum", name, f"enumdef-{name}", "", ("enum", name))
        for value in surface.enums[name]:
            yield PageAnchor("enum-value", f'"{value}"', f"dom-{name}-{value}", name, ("enum", name))
    for name in (name for name in surface.dictionaries if name in words):
        yield PageAnchor("dictionary", name, f"dictdef-{name}", "", ("dictionary", name))
        for key in (key for key in surface.dictionaries[name].members if key in words):
            yield PageAnchor("dict-member", key, f"dom-{name}-{key}", name, ("dictionary", name))
    for op in (op for name, op in model.ops.items() if name in words):
        parameters = [*op.definition.arguments, "options"]
        within: tuple[RenameKind, str] = ("op", op.name)
        address = f"dom-mlgraphbuilder-{op.name}"
        yield PageAnchor("method", f"{op.name}({', '.join(parameters)})", address, "MLGraphBuilder", within)
        # To the method: where ops share a section, an argument has the address of only the first.
        yield from (PageAnchor("argument", name, address, signature(op), within) for name in parameters)
    for name in validated_by_algorithm(model):
        yield _term(model.shared_options[name].algorithm or "", "MLGraphBuilder")
    if model.accumulation:
        yield from (_term("accumulated values"), _term("accumulator type", "operator"))
