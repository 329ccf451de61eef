"""A browser's own WebNN, as a backend of the probes."""

from dataclasses import dataclass

from opspec_check.backends.browser import Browser
from opspec_check.backends.interface import Identity, Refused
from opspec_check.runtime.traces import trace
from opspec_evidence.probe.graphs import without_proposed_option
from opspec_model import Model
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph


@dataclass(frozen=True)
class BrowserBackend:
    model: Model
    browser: Browser

    def identity(self) -> Identity:
        return self.browser.identity

    def run(self, graph: Graph) -> list[Array]:
        [answer] = self.browser.answer([trace(self.model, without_proposed_option(graph)).as_graph()])
        if not isinstance(answer, list):
            raise Refused(str(answer))
        return [output.array for output in answer]
