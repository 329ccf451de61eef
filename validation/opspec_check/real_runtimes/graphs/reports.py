"""Writes a finding as a report that someone could file, and as a page that reproduces it."""

import html
from dataclasses import dataclass
from importlib.resources import files
from string import Template

from opspec_check.backends.interface import Identity
from opspec_check.backends.page_scripts import page_script
from opspec_check.formats.graph_script import graph_statements
from opspec_check.real_runtimes.graphs.search import GraphFinding
from opspec_model.values.graph import Tensor
from opspec_model.values.js_values import BigInt, js_literal
from opspec_model.values.wording import show_number, show_tensor

_SHOWN_ELEMENTS = 24
_HEADLINES = {
    "value": "gives a wrong value",
    "shape": "gives a wrong shape or type",
    "throws": "throws on a valid graph",
    "accepts": "accepts an invalid call",
    "crashes": "crashes or hangs on a valid graph",
}


@dataclass(frozen=True)
class FindingReport:
    finding: GraphFinding
    identity: Identity
    device: str
    steps: str
    """Where the specification has the steps of the op that is to blame."""

    @property
    def title(self) -> str:
        return f"{' + '.join(self.finding.ops)}: {self.finding.mismatch.what}"

    @property
    def facts(self) -> dict[str, str]:
        mismatch = self.finding.mismatch

        def shown(tensors: list[Tensor]) -> str:
            return "\n".join(show_tensor(tensor, _SHOWN_ELEMENTS) for tensor in tensors)

        return {
            "Expected, by opspec's definitions and kernels": shown(list(mismatch.expected.values()))
            or "TypeError",
            "Got": shown(mismatch.answer) if isinstance(mismatch.answer, list) else mismatch.what,
            **self._wrong_element(),
            "Browser": f"Chromium or one built on it, {self.identity}",
            **({"Device": self.identity.note} if self.identity.note else {}),
            "Steps": self.steps,
        }

    def _wrong_element(self) -> dict[str, str]:
        """It may lie past the elements that are shown."""
        mismatch = self.finding.mismatch
        if not (element := mismatch.element):
            return {}
        place = f"element {element.index} of output {element.output}, both counted from 0"
        return {"A wrong element": f"{place}: {mismatch.what}"}

    def markdown(self, page_name: str) -> str:
        def block(text: str) -> str:
            return "\n".join(f"    {line}" for line in text.splitlines())

        facts = [f"## {name}\n\n{block(text)}" for name, text in self.facts.items()]
        steps = f"## To reproduce\n\nTurn on WebNN and open `{page_name}`, which builds this graph:"
        heading = f"# WebNN: {' + '.join(self.finding.ops)} {_HEADLINES[self.finding.mismatch.kind]}"
        return "\n\n".join([heading, steps, block(self._code()), *facts]) + "\n"

    def page(self) -> str:
        mismatch = self.finding.mismatch
        expected = ",\n  ".join(
            f"{js_literal(it.js_descriptor)[:-1]}, data: {'null' if it.data is None else _typed_array(it)}}}"
            for it in mismatch.expected.values()
        )
        element = mismatch.element
        watched = element and {
            "output": element.output,
            "index": element.index,
            "allowedError": element.allowed_error,
        }
        code = [
            self._code(),
            f"const expected = [\n  {expected}\n];",
            f"const watched = {js_literal(watched)};",
            f"const deviceType = {js_literal(self.device)};",
        ]
        facts = (f"<dt>{html.escape(name)}<dd>{html.escape(text)}" for name, text in self.facts.items())
        return Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8")).substitute(
            title=html.escape(self.title),
            facts="\n".join(facts),
            # Only a string in this code can hold a <, which must not end the script.
            code="\n".join(code).replace("<", "\\x3c"),
            runner=page_script("webnn.js"),
        )

    def _code(self) -> str:
        graph = self.finding.graph
        body = graph_statements(graph, lambda name: _typed_array(graph.inputs[name]))
        fed = [
            f"  {name}: {{descriptor: {js_literal(tensor.js_descriptor)}, data: {_typed_array(tensor)}}},"
            for name, tensor in graph.inputs.items()
            if not tensor.constant and tensor.data is not None
        ]
        inputs = ["const inputs = {", *fed, "};"] if fed else ["const inputs = {};"]
        return "\n".join(["function build(builder) {", *(f"  {line}" for line in body), "}", *inputs])


def _typed_array(tensor: Tensor) -> str:
    is_big = tensor.data_type.endswith("int64")
    numbers = (
        js_literal(BigInt(it)) if is_big else show_number(it, tensor.data_type) for it in tensor.array.flat
    )
    return f"{'Big' if is_big else ''}{tensor.data_type.capitalize()}Array.of({', '.join(numbers)})"
