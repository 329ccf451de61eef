"""Finds the steps at which a run has passed all the lines that a question is about."""

from collections import Counter
from collections.abc import Collection, Iterator

from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import Routine
from opspec_steps.tree import (
    Body,
    GroupStep,
    IfStep,
    InvocationTerm,
    OverItemsTerm,
    Statement,
    Term,
    statements_in,
    terms_in,
)


class Horizon:
    def __init__(self, steps: Interpreter, op: str, lines: Collection[int]) -> None:
        self._library, self._lines = steps.library, lines
        routines = steps.reached(op)
        links = ((term.link, routine) for routine in routines for _, term in routine.invocations)
        self._invoked = Counter(self._library.linked(*link) for link in links)
        self.statements = {id(step) for step in self._beyond(routines[0], routines[0].parsed.body)}
        """No run that comes to one of these comes to one of the lines afterwards."""

    def _beyond(self, routine: Routine, body: Body) -> Iterator[Statement]:
        """It is given only steps that run once at most, and after which nothing matters."""
        last = max((at for at, step in enumerate(body) if self._matters(routine, step)), default=-1)
        yield from body[last + 1 : last + 2]
        match body[last] if last >= 0 else None:
            case IfStep(_, then, otherwise):
                yield from (*self._beyond(routine, then), *self._beyond(routine, otherwise))
            case GroupStep(inner):
                yield from self._beyond(routine, inner)
            case Statement() as step if [step] == list(
                statements_in((step,))
            ) and step.line not in self._lines:
                match self._callees(routine, step), [*terms_in(step)]:
                    case [callee], terms if self._invoked[callee] == 1 and _is_straight(terms):
                        yield from self._beyond(callee, callee.parsed.body)

    def _matters(self, routine: Routine, step: Statement) -> bool:
        inner = list(statements_in((step,)))
        callees = (
            x
            for part in inner
            for callee in self._callees(routine, part)
            for x in self._library.reached(callee)
        )
        return any(x.line in self._lines for x in inner) or any(
            line in self._lines for callee in callees for line in callee.sentences
        )

    def _callees(self, routine: Routine, step: Statement) -> list[Routine]:
        links = (term.link for term in terms_in(step) if isinstance(term, InvocationTerm))
        return list(filter(None, (self._library.linked(link, routine) for link in links)))


def _is_straight(terms: list[Term]) -> bool:
    """Whether no term is evaluated for each item of a list."""
    return not any(isinstance(term, OverItemsTerm) for term in terms)
