"""What is known to hold on one way through the steps. It settles most conditions without a solver."""

from typing import Any

from opspec_steps.solve.formulas import Condition, Formula, Integer, Truth, negated, rebuilt, replaced, within
from opspec_steps.solve.spans import Spans, common


class Contradiction(Exception):
    """No call takes this way."""


class PathFacts:
    """They never change. Runs that begin alike meet the same objects, and find their answers remembered."""

    __slots__ = ("_answers", "_further", "compound", "spans", "values")

    def __init__(self) -> None:
        self.values: dict[Integer, int] = {}
        """These variables have one value left. No other fact mentions them."""
        self.spans: dict[Integer, Spans] = {}
        self.compound: dict[Condition, None] = {}
        """These conditions of the kind `or` hold."""
        self._answers: dict[Truth, Truth] = {}
        self._further: dict[Truth, PathFacts] = {}

    def assuming(self, *truths: Truth) -> "PathFacts":
        """Return these facts together with further ones. Raises Contradiction if they cannot all hold."""
        facts = PathFacts()
        facts.values, facts.spans, facts.compound = (
            self.values.copy(),
            self.spans.copy(),
            self.compound.copy(),
        )
        for truth in truths:
            facts._assume(truth)
        return facts

    def after(self, truth: Truth) -> "PathFacts":
        """Return what `assuming` does, and keep it for the next run that comes here."""
        if truth not in self._further:
            self._further[truth] = self.assuming(truth)
        return self._further[truth]

    def conditions(self) -> list[Condition]:
        """Return all the facts but the values."""
        atoms = (within(base, spans) for base, spans in self.spans.items())
        return [*(atom for atom in atoms if isinstance(atom, Condition)), *self.compound]

    def current(self, x: Any) -> Any:
        """Return a formula with the known values put in."""
        if isinstance(x, Formula) and not x.variables.isdisjoint(self.values):
            for known, value in self.values.items():
                if known in x.variables and not isinstance(x := replaced(x, known, value), Formula):
                    break
        return x

    def simplest(self, x: Any) -> Any:
        """Return an integer with the known values put in, and with a choice that is decided left out."""
        x = self.current(x)
        while type(x) is Integer and x.kind == "choice" and type(holds := self.reduced(x.parts[0])) is bool:
            x = x.parts[1 if holds else 2]
        return x

    def possible(self, x: Integer) -> Spans:
        return self.spans.get(x) or ((x.low, x.high),)

    def reduced(self, truth: Truth) -> Truth:
        """Return what remains open of a condition."""
        if (answer := self._answers.get(truth)) is None:
            answer = self._answers[truth] = self._reduced(self.current(truth))
        return answer

    def _reduced(self, truth: Truth) -> Truth:
        if isinstance(truth, bool):
            return truth
        if truth.kind == "within":
            if (possible := self.spans.get(truth.parts[0])) is None:
                return truth
            left = common(possible, truth.detail)
            return left == possible or (bool(left) and truth)
        is_or = truth.kind == "or"
        if (truth if is_or else negated(truth)) in self.compound:
            return is_or
        parts = []
        for part in truth.parts:
            if (left_open := self._reduced(part)) is is_or:
                return is_or
            parts.append(left_open)
        simpler: Truth = truth if tuple(parts) == truth.parts else rebuilt(truth, parts)
        return truth if simpler is truth else self._reduced(simpler)

    def _assume(self, truth: Truth) -> None:
        if isinstance(truth := self._reduced(self.current(truth)), bool):
            if not truth:
                raise Contradiction
        elif truth.kind == "or":
            self.compound[truth] = None
        elif truth.kind == "and":
            for part in truth.parts:
                self._assume(part)
        else:
            (base,) = truth.parts
            spans = self.spans[base] = common(self.possible(base), truth.detail)
            if base.kind == "variable" and spans[0][0] == spans[-1][1]:
                self._fix(base, spans[0][0])

    def _fix(self, known: Integer, value: int) -> None:
        bases = [base for base in self.spans if known in base.variables]
        compound = [condition for condition in self.compound if known in condition.variables]
        affected = [*(within(base, self.spans.pop(base)) for base in bases), *compound]
        for condition in compound:
            del self.compound[condition]
        self.values[known] = value
        for truth in affected:
            self._assume(truth)
