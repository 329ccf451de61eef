"""The steps written so far, and the variables and facts that hold at each depth."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

from opspec_model.errors import Location
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.absence import has_value
from opspec_steps.print.expressions.facts import Facts
from opspec_steps.print.expressions.terms import TRUE, JsTerm, negated
from opspec_steps.print.outline import OpenStep
from opspec_steps.print.phrases import Phrases, joined
from opspec_steps.print.term_words import CLOSED, PATH
from opspec_steps.print.variables import Variables, names_for_loop
from opspec_steps.tree import (
    AssignStep,
    EvaluateStep,
    ForEachStep,
    IfStep,
    LiteralTerm,
    OtherwiseStep,
    Statement,
    SwitchStep,
    Term,
    VariableTerm,
    operation,
)


@dataclass
class Scope:
    """A list of steps, and what is known at its end."""

    steps: list[OpenStep]
    names: ChainMap[JsTerm, Term]
    facts: Facts
    outer: "Scope | None" = None
    before: tuple[OpenStep, Facts] | None = None
    """The step of `outer` that it is part of, and what is known before that step."""
    guard: JsTerm = TRUE
    last_branch: "Scope | None" = field(default=None, repr=False)


class StepWriter(ABC):
    """Writes branches, loops and switches, and the conditions at their heads."""

    def __init__(self, scope: Scope, variables: Variables) -> None:
        self.scope, self.variables = scope, variables
        self.origin: Location | None = None
        self.defaulted: Collection[JsTerm] = ()
        """The sizes that may be stated by giving an absent option its value."""

    @abstractmethod
    def variable_for(self, term: JsTerm) -> Term:
        """Writes the steps that give a value a name, if it has none."""

    @property
    def phrases(self) -> Phrases:
        return Phrases(self.scope.names, self.variable_for)

    def say(self, statement: Statement) -> OpenStep:
        self.scope.steps.append(OpenStep(replace(statement, origin=self.origin)))
        return self.scope.steps[-1]

    def let(self, name: Term, value: Term) -> None:
        self.say(AssignStep(name, value, declares=True))

    def append(self, item: Term, to: Term) -> None:
        self.say(EvaluateStep(operation("append", to, item)))

    def say_if(self, condition: Term, consequence: Statement) -> None:
        """Write a branch on a condition about which no fact is kept."""
        self.say(IfStep(condition, (replace(consequence, origin=self.origin),)))

    def assume(self, condition: JsTerm) -> None:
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
    def for_each(self, wanted: str, items: Term) -> Iterator[Term]:
        """Write a loop over a list that has no term, and give its variable."""
        with self.variables.of_loop(wanted) as name:
            step = self.say(ForEachStep(name.name, items, ()))
            with self.within(self.block(step)):
                yield name

    def block(self, step: OpenStep, guard: JsTerm = TRUE, first: OpenStep | None = None) -> Scope:
        """Open a step's substeps. `first` starts the statement, if the step only continues it."""
        scope = self.scope
        facts, before = scope.facts.assuming(guard), (first or step, scope.facts)
        return Scope(step.children, scope.names.new_child(), facts, scope, before, guard)

    @contextmanager
    def branch(self, condition: JsTerm) -> Iterator[None]:
        """Write steps under "If …". They join those of the step before, if that has the same condition."""
        if condition == TRUE:
            yield
            return
        scope, last = self.scope, self.scope.last_branch
        if not (last and last.guard == condition and last.before and scope.steps[-1:] == [last.before[0]]):
            last = scope.last_branch = self.block(self.say(IfStep(self._test(condition), ())), condition)
        with self.within(last):
            yield

    def _either(self, test: JsTerm) -> Iterator[bool]:
        """Yield True among the steps under "If …", then False among those under "Otherwise"."""
        first = self.say(IfStep(self._test(test), ()))
        with self.within(self.block(first, test)):
            yield True
        with self.within(self.block(self.say(OtherwiseStep(())), negated(test), first)):
            yield False

    def _test(self, condition: JsTerm) -> Term:
        if self.phrases.is_clause(condition):
            return self.phrases.clause(condition)
        if condition.kind in ("and", "or") and self._joinable(condition) == len(condition.parts):
            return joined(condition.kind, [self.phrases.clause(part) for part in condition.parts])
        if condition.kind == "every":
            return operation("=", self.variable_for(negated(condition)), LiteralTerm(False))
        return operation("=", self.variable_for(condition), LiteralTerm(True))

    def _joinable(self, condition: JsTerm) -> int:
        """Count the first parts that fit in one sentence. Only the first may need unguarded steps."""
        for index, part in enumerate(condition.parts):
            if not self.phrases.is_clause(part) or (index and not self._is_safe(self._needs(part))):
                return index
        return len(condition.parts)

    def _needs(self, term: JsTerm) -> list[JsTerm]:
        """Return the values that get steps of their own before a sentence can have the term."""
        found: list[JsTerm] = []

        def note(value: JsTerm) -> Term:
            found.append(value)
            return VariableTerm("")

        phrases = Phrases(self.scope.names, note)
        if term.type == terms.BOOLEAN and phrases.is_clause(term):
            phrases.clause(term)
        else:
            phrases.value(term)
        return found

    def _is_safe(self, values: list[JsTerm], facts: Facts | None = None) -> bool:
        return all((facts or self.scope.facts).proves(has_value(value, throughout=True)) for value in values)

    @contextmanager
    def _loop(self, over: JsTerm, variable: JsTerm, body: JsTerm) -> Iterator[None]:
        inside = list(terms.subterms(body, ("each", "size")))
        items = [inner for inner in inside if inner.kind == "each" and inner.parts[1] == variable]
        by_index = over.kind == "range" or variable in inside
        index_names, item_names = names_for_loop(over, variable.value)
        with ExitStack() as stack:
            indices = terms.range_of(*terms.bounds_of(over))
            source = self.phrases.spelled(indices) if by_index else self.phrases.value(over, CLOSED)
            name = stack.enter_context(self.variables.of_loop(*(index_names if by_index else item_names)))
            step = self.say(ForEachStep(name.name, source, ()))
            item: Term = name
            stack.enter_context(self.within(self.block(step, terms.in_bounds(over, variable))))
            if by_index:
                self.scope.names[variable] = name
            if by_index and items:
                item = at_index = operation("item", self.phrases.value(over, PATH), name)
                if len(items) > 1:
                    item = stack.enter_context(self.variables.of_loop(*item_names))
                    self.let(item, at_index)
            self.scope.names.update(dict.fromkeys(items, item))
            yield

    @contextmanager
    def _as_early_as_is_safe(self, size: JsTerm) -> Iterator[None]:
        """Write a size before the loops and branches that are open, so that it is stated once."""
        inner, options = None, {inner for inner in terms.subterms(size) if inner.kind == "optional"}
        scope = self.scope
        while scope.outer and scope.before and self._is_safe([size], scope.before[1]):
            if (
                scope.guard.kind == "exists"
                and scope.guard.parts[0] in options
                and size not in self.defaulted
            ):
                break
            inner, scope = scope, scope.outer
        if not (inner and inner.before):
            yield
            return
        step, facts = inner.before
        early = Scope([], scope.names, facts, scope.outer, scope.before, scope.guard)
        with self.within(early):
            yield
        place = scope.steps.index(step)
        scope.steps[place:place] = early.steps

    def _cases(self, subject: JsTerm, values: Sequence[str]) -> Iterator[str]:
        """Yield each value, among the steps for it."""
        switched = self.phrases.value(subject)
        switch = self.say(SwitchStep(switched))
        for value in values:
            literal = terms.literal(value, subject.type)
            is_taken = operation("or", operation("=", switched, self.phrases.value(literal)))
            switch.children.append(OpenStep(IfStep(is_taken, (), origin=self.origin)))
            with self.within(self.block(switch.children[-1], JsTerm("==", (subject, literal)), switch)):
                yield value
