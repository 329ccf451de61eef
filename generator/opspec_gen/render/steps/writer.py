"""The steps written so far, and the variables and facts that hold at each depth."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from opspec_gen.render.steps.facts import Facts
from opspec_gen.render.steps.outline import Step
from opspec_gen.render.steps.terms import TRUE, Term
from opspec_gen.render.steps.variables import Variables
from opspec_model.errors import Location


@dataclass
class Scope:
    """A list of steps, and what is known at its end."""

    steps: list[Step]
    names: ChainMap[Term, str]
    facts: Facts
    outer: "Scope | None" = None
    before: tuple[Step, Facts] | None = None
    """The step of `outer` that it is part of, and what is known before that step."""
    guard: Term = TRUE
    last_branch: "Scope | None" = field(default=None, repr=False)


class StepWriter:
    """Blocks, variables and sentences. `StepCompiler` says which."""

    def __init__(self, scope: Scope, variables: Variables) -> None:
        self.scope, self.variables = scope, variables
        self.origin: Location | None = None

    def say(self, text: str) -> Step:
        self.scope.steps.append(Step(text, self.origin))
        return self.scope.steps[-1]

    def assume(self, condition: Term) -> None:
        self.scope.facts = self.scope.facts.assuming(condition)

    @contextmanager
    def at(self, origin: Location) -> Iterator[None]:
        outer, self.origin = self.origin, origin
        yield
        self.origin = outer

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        yield
        self.scope = outer

    @contextmanager
    def for_each(self, wanted: str, items: str) -> Iterator[str]:
        """The steps of a loop over a list that has no term. Gives its variable."""
        with self.variables.of_loop(wanted) as name:
            step = self.say(f"[=list/For each=] {name} of {items}:")
            with self.within(self.block(step)):
                yield name

    def block(self, step: Step, guard: Term = TRUE, first: Step | None = None) -> Scope:
        """For the sub-steps of a step. `first` starts the statement, if the step only continues it."""
        scope = self.scope
        facts, before = scope.facts.assuming(guard), (first or step, scope.facts)
        return Scope(step.children, scope.names.new_child(), facts, scope, before, guard)
