"""Gives a browser generated graphs, and keeps the smallest graph for each way in which it disagrees."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from opspec_check.backends.browser import Browser
from opspec_check.backends.interface import Refused
from opspec_check.real_runtimes.graphs.generation import GraphMaker
from opspec_check.real_runtimes.graphs.judge import GraphMismatch, mismatch_of
from opspec_check.real_runtimes.graphs.shrink import graph_cost, simpler_graphs
from opspec_model import Model, Op
from opspec_model.values.graph import Graph
from opspec_model.workers.pool import isolated_map
from opspec_model.workers.progress import Progress, silent

_GROUP = 100
_TRIES = 3
"""Of the mismatches that are alike from the start, only so many are shrunk."""


@dataclass(frozen=True)
class GraphFinding:
    graph: Graph
    mismatch: GraphMismatch

    @property
    def ops(self) -> list[str]:
        """The ops to blame. An `identity` among others only stands for any op."""
        return [op for op in self.graph.ops if op != "identity"] or ["identity"]

    @property
    def key(self) -> tuple[str, ...]:
        """Findings are alike if the browser throws the same words, or is wrong about the same ops."""
        return (self.mismatch.symptom, *(() if self.mismatch.kind == "throws" else sorted(self.ops)))


@dataclass(frozen=True)
class GraphSearch:
    answered: int
    """How many graphs the browser computed or refused. It is not asked about an op that it lacks."""
    mismatches: int
    findings: list[GraphFinding]


def search_graphs(
    model: Model, browser: Browser, ops: Sequence[Op], count: int, seed: int = 0, progress: Progress = silent
) -> GraphSearch:
    if not (ops := [op for op in ops if op.name in browser.support_limits]):
        return GraphSearch(0, 0, [])
    maker = GraphMaker(model, ops)
    groups = [range(start, min(start + _GROUP, count)) for start in range(0, count, _GROUP)]
    with progress("making graphs", count) as advance:
        made = isolated_map(lambda index: maker.graph(f"{seed} {index}"), groups, advance)
    graphs = [graph for group in made for graph in group if isinstance(graph, Graph)]
    answers = browser.answer(graphs)
    mismatches = [
        GraphFinding(graph, mismatch)
        for graph, answer in zip(graphs, answers, strict=True)
        if (mismatch := mismatch_of(model, graph, answer))
    ]
    smallest: dict[tuple[str, ...], GraphFinding] = {}
    tried = Counter[tuple[str, ...]]()
    with progress("shrinking graphs", len(mismatches)) as advance:
        for found in sorted(mismatches, key=lambda finding: graph_cost(finding.graph)):
            tried[found.key] += 1
            if tried[found.key] <= _TRIES:
                shrunk = _shrunk(model, browser, found)
                alike = shrunk, smallest.get(shrunk.key, shrunk)
                smallest[shrunk.key] = min(alike, key=lambda finding: graph_cost(finding.graph))
            advance()
    answered = sum(type(answer) is not Refused for answer in answers)
    return GraphSearch(answered, len(mismatches), [smallest[key] for key in sorted(smallest)])


def _shrunk(model: Model, browser: Browser, found: GraphFinding) -> GraphFinding:
    """A simpler graph must go wrong in the same way, or a common fault would hide a rare one."""
    while True:
        for graph in simpler_graphs(model, found.graph):
            [answer] = browser.answer([graph])
            if (mismatch := mismatch_of(model, graph, answer)) and mismatch.symptom == found.mismatch.symptom:
                found = GraphFinding(graph, mismatch)
                break
        else:
            return found
