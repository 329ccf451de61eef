"""A graph case, wherever it was written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from opspec_check.cases.structure import Malformed, check_case
from opspec_check.cases.tolerance import Tolerance
from opspec_gen.errors import Diagnostic, Location
from opspec_gen.model import Model

type Origin = Literal["definition", "wpt", "file"]


@dataclass(frozen=True)
class Case:
    name: str
    graph: dict[str, Any]
    locate: Callable[[], Location]
    """Finding a line takes time, so it waits until one is needed."""
    origin: Origin = "file"
    tolerance: Tolerance | None = None
    """The one that it states itself."""
    skip_reason: str | None = None
    """Why it is not to be run, as when today's WebNN rejects it or leaves its result open."""
    fault: Diagnostic | None = None
    """What is malformed in it. Such a case cannot run."""

    @cached_property
    def ops(self) -> tuple[str, ...]:
        """The ops that it names, each once, as far as they can be made out."""
        operators = self.graph.get("operators")
        listed = operators if isinstance(operators, list) else []
        names = (operator.get("name") for operator in listed if isinstance(operator, dict))
        return tuple(dict.fromkeys(name for name in names if isinstance(name, str)))

    @property
    def is_runnable(self) -> bool:
        return not (self.fault or self.skip_reason)

    def decomposed_ops(self, model: Model) -> tuple[str, ...]:
        return tuple(
            name for name in self.ops if self.is_runnable and model.op(name).definition.decomposition
        )


@dataclass
class CaseFiles:
    """What some files hold. An error among `problems` is a file that could not be read."""

    cases: list[Case] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)


def read_case(written: Any, number: int, model: Model, origin: Origin, at: Callable[..., Location]) -> Case:
    """A case in the JSON format. `at(*keys)` gives the line of one of its parts."""
    members = written if isinstance(written, dict) else {}
    name = str(members["name"]) if isinstance(members.get("name"), str | int) else f"case {number}"
    graph = members["graph"] if isinstance(members.get("graph"), dict) else {}
    if reason := members.get("obsolete"):
        return Case(name, graph, at, origin, skip_reason=f"obsolete: {reason}")
    try:
        check_case(written, model)
    except Malformed as error:
        return Case(name, graph, at, origin, fault=Diagnostic(f'case "{name}": {error}', at(*error.keys)))
    stated = members.get("newerTolerance") or members.get("tolerance")
    return Case(name, graph, at, origin, stated and Tolerance(stated["metric"], stated["value"]))
