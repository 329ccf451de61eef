"""The grammar of several values together: an algorithm's arguments, series, and "any of"."""

from typing import Any

from opspec_steps.read.patterns import Rules
from opspec_steps.read.value_phrases import IT_EXISTS, ITEM, ITEMS, always, listed, same
from opspec_steps.tree import GuardedTerm, InvocationTerm, LiteralTerm, QuantifiedTerm, Term, is_operation


def _if_given(value: Term) -> Term:
    return GuardedTerm(value, IT_EXISTS)


def _one(term: Term) -> tuple[Term, ...]:
    return (term,)


def _before(first: Term, rest: tuple[Term, ...]) -> tuple[Term, ...]:
    return (first, *rest)


def in_order(*terms: Term) -> tuple[Term, ...]:
    return terms


def _any_of(terms: tuple[Term, ...]) -> Term:
    return QuantifiedTerm("any", listed(terms), True)


def _quantified_items(kind: Any, items: Term) -> Term | None:
    """A bare "any of |a|" is left to `quantified_list`, since "and |b|" may follow."""
    return QuantifiedTerm(kind, items) if is_operation(items, "items") else None


SERIES_RULES: Rules = {
    "invocation": [
        ("<_running> <link> <_given> <arguments>", InvocationTerm),
        ("<link> <_given> <arguments>", InvocationTerm),
        ("<link> <arguments>", InvocationTerm),
        ("<link> LP <commas> RP", InvocationTerm),
    ],
    "_running": [("(running|invoking|calling|performing) [the]", always(True))],
    "_given": [("[steps|algorithm] [,] (given|with|for|on|of|from)", always(True))],
    "argument": [
        ("<value>", same),
        ("<value> LP if <condition> RP", GuardedTerm),
        ("<value> LP if (given|present|passed|any) RP", _if_given),
        ("LP if <condition> RP <value>", lambda condition, value: GuardedTerm(value, condition)),
    ],
    "arguments": [
        ("<quantified_list>", _one),
        ("<argument>", _one),
        ("<quantified_list> (to|with) <arguments>", _before),
        ("<argument> (,|and|, and|, with|to|with|from|into|against) <arguments>", _before),
        ("<string> <arguments>", lambda word, rest: (LiteralTerm(word.text, word.scope), *rest)),
    ],
    "commas": [("<value>", _one), ("<value> , <commas>", _before)],
    "several": [("<sum> and <sum>", in_order), ("<sum> , <serial>", _before)],
    "serial": [("<sum> [,] and <sum>", in_order), ("<sum> , <serial>", _before)],
    "operands": [
        ("<argument> (,|and|or|, and|, or) <argument>", in_order),
        ("<argument> (,|and|or) <operands>", _before),
    ],
    "quantifier": [
        ("(any|either|some|at least one|one or more|any one)", always("any")),
        ("(all|each|every|both)", always("all")),
        ("(no|none|neither)", always("none")),
    ],
    "quantified": [
        (f"<quantifier> [of the|the] ({ITEM}|{ITEMS}|dimensions) (in|of) <factor>", QuantifiedTerm),
        (f"a {ITEM} (in|of) <factor>", lambda source: QuantifiedTerm("any", source)),
        ("<quantifier> of <factor>", _quantified_items),
    ],
    "quantified_list": [
        ("<quantifier> of <operands>", lambda kind, terms: QuantifiedTerm(kind, listed(terms), True)),
        ("either <operands>", _any_of),
        ("<quantifier> of <primary>", QuantifiedTerm),
    ],
}
