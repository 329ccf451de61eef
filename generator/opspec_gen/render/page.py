"""What stands above a proposal's prose: metadata, style, and where WebNN's terms are defined."""

import re
from collections.abc import Iterator

from opspec_gen.render.engine import TEMPLATES, render
from opspec_gen.render.markup import Markup
from opspec_gen.render.prose import signature
from opspec_model import Model
from opspec_model.changes import Changes
from opspec_model.proposal import Proposal
from opspec_model.surface import surface_of

FOOT = "</main>\n</body>\n</html>\n"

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


def head(proposal: Proposal, changes: Changes, body: str) -> str:
    """Links come from the definitions, not from Bikeshed's copy of WebNN, which may be older or newer."""
    words = set(re.findall(r"\w+", body))
    known = dict.fromkeys(_anchors(changes.before.with_proposals([]), words))
    webnn, bases = [*_terms(), *known], {}
    for count, name in enumerate(proposal.builds_on, 1):
        model = changes.before.with_proposals(proposal.builds_on[:count])
        bases[name] = [Markup(anchor) for anchor in _anchors(model, words) if anchor not in known]
        known |= dict.fromkeys(bases[name])
    return render(
        "page.bs",
        name=proposal.name,
        manifest=proposal.manifest,
        issue=re.sub(r"^https://github.com/(.+)/(?:issues|pull)/", r"\1#", proposal.manifest.issue or ""),
        webnn=list(map(Markup, webnn)),
        bases={name: anchors for name, anchors in bases.items() if anchors},
        style=Markup((TEMPLATES / "page.css").read_text(encoding="utf-8").strip()),
    )


def _terms() -> Iterator[str]:
    for term in _TERMS.split(";"):
        owner, _, text = " ".join(term.split()).rpartition("/")
        yield _anchor("dfn", text, "-".join([*owner.split(), *text.split()]), owner)
    yield _anchor("dfn", "can not build", "mlgraphbuilder-can-build", "MLGraphBuilder")


def _anchors(model: Model, words: set[str]) -> Iterator[str]:
    """Those of the model's names that the text may link to."""
    surface = surface_of(model)
    for name in (name for name in surface.enums if name in words):
        yield _anchor("enum", name, f"enumdef-{name}")
        yield from (
            _anchor("enum-value", f'"{value}"', f"dom-{name}-{value}", name) for value in surface.enums[name]
        )
    for name, dictionary in surface.dictionaries.items():
        if name in words:
            yield _anchor("dictionary", name, f"dictdef-{name}")
            yield from (
                _anchor("dict-member", key, f"dom-{name}-{key}", name)
                for key in dictionary.members
                if key in words
            )
    for op in (op for name, op in model.ops.items() if name in words):
        parameters = [*op.definition.arguments, "options"]
        address = f"dom-mlgraphbuilder-{op.name}"
        yield _anchor("method", f"{op.name}({', '.join(parameters)})", address, "MLGraphBuilder")
        # To the method: where ops share a section, an argument has the address of only the first.
        yield from (_anchor("argument", name, address, signature(op)) for name in parameters)
    if model.accumulation:
        yield _anchor("dfn", "accumulated values", "accumulated-values")
        yield _anchor("dfn", "accumulator type", "operator-accumulator-type", "operator")
        yield _anchor(
            "dfn", "validate accumulator type", "mlgraphbuilder-validate-accumulator-type", "MLGraphBuilder"
        )


def _anchor(kind: str, text: str, address: str, owner: str = "") -> str:
    return f"type: {kind}; text: {text}; url: {address.lower()}" + (f"; for: {owner}" if owner else "")
