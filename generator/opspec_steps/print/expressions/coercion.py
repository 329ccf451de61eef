"""What JavaScript makes of a value where it needs a condition, a number or a list."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.absence import has_value, is_present
from opspec_steps.print.expressions.terms import ONE, ZERO, JsTerm, all_of, choice, negated


class NoWords(Exception):
    """Steps have no way to say it."""

    code: str | None = None
    """The smallest part of the expression that has no words."""


@dataclass(frozen=True)
class Callback:
    """A function as a value. It ignores the arguments that it has no parameter for."""

    value: Callable[..., JsTerm]
    parameters: tuple[str, ...] = ()
    condition: Callable[..., JsTerm] | None = None

    def holds(self, *arguments: JsTerm) -> JsTerm:
        return self.condition(*arguments) if self.condition else truth(self.value(*arguments))


def truth(term: JsTerm) -> JsTerm:
    """Whether JavaScript takes it for true."""
    if term.kind == "if":
        return choice(term.parts[0], truth(term.parts[1]), truth(term.parts[2]))
    if term.type == terms.BOOLEAN:
        return all_of(is_present(term), term)
    if term.type in (terms.ANY, terms.NUMBER) and term.kind != "none":
        raise NoWords
    if term.type.is_string:
        return all_of(is_present(term), negated(JsTerm("==", (term, terms.literal("")))))
    if term.type.is_integer or term.type.is_real:
        return all_of(has_value(term), negated(JsTerm("==", (term, ZERO))))
    return is_present(term)


def number(term: JsTerm) -> JsTerm:
    if term.type == terms.BOOLEAN and term.kind != "optional":
        return choice(term, ONE, ZERO)
    if not (term.type.is_integer or term.type.is_real or term.type.name in ("union", "any")):
        raise NoWords
    return term


def listed(term: JsTerm) -> JsTerm:
    if term.type.name not in ("sequence", "union", "any"):
        raise NoWords
    return term


def called(function: Callable[..., JsTerm], *arguments: JsTerm | Callback) -> JsTerm:
    """Raises `NoWords` unless the arguments fit its parameters."""
    try:
        bound = inspect.signature(function).bind(*arguments)
    except TypeError:
        raise NoWords from None
    single = [argument for argument in bound.arguments.values() if isinstance(argument, JsTerm)]
    if any(argument.kind == "spread" for argument in single):
        raise NoWords
    return function(*arguments)
