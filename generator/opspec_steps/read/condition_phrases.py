"""The grammar of conditions. A predicate's value is a function from its subject to a term."""

from collections.abc import Callable
from dataclasses import replace

from opspec_steps.read.patterns import Rules
from opspec_steps.read.series_phrases import in_order
from opspec_steps.read.value_phrases import ITEM, ITEMS, always, doing, listed, same
from opspec_steps.read.words import Word
from opspec_steps.tree import (
    THAT,
    THIS,
    AllowedTerm,
    AutoLink,
    ClauseTerm,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    QuantifiedTerm,
    Term,
    VariableTerm,
    is_operation,
    operation,
)

type Predicate = Callable[[Term], Term]

_HAS = "(contains|contain|has|have)"
_ZERO = LiteralTerm(0)
_INTEGER_TYPES = {
    "byte": (8, True), "octet": (8, False), "short": (16, True), "unsigned short": (16, False),
    "long": (32, True), "unsigned long": (32, False),
    "long long": (64, True), "unsigned long long": (64, False),
}  # fmt: skip


def negation(term: Term) -> Term:
    return operation("not", term)


def _not(predicate: Predicate) -> Predicate:
    return lambda subject: negation(predicate(subject))


def _joined(name: str) -> Callable[..., Predicate]:
    return lambda *predicates: lambda subject: OperationTerm(name, tuple(p(subject) for p in predicates))


def _is(name: str, *others: Term) -> Predicate:
    return lambda subject: operation(name, subject, *others)


def _compared(name: str, other: Term) -> Predicate | None:
    if isinstance(other, AllowedTerm):
        return _among(other) if name == "=" else None
    return _is(name, other)


def _compared_with_any(name: str, others: tuple[Term, ...]) -> Predicate:
    return _joined("or")(*(_is(name, other) for other in others))


def _among(collection: Term) -> Predicate:
    def predicate(subject: Term) -> Term:
        if isinstance(collection, AllowedTerm) and collection.operand is None:
            return operation("contains", replace(collection, operand=_owner(subject)), subject)
        return operation("contains", collection, subject)

    return predicate


def _owner(subject: Term) -> Term:
    while isinstance(subject, OperationTerm) and subject.name in ("data type", "rank", "size", "shape"):
        subject = subject.operands[0]
    return subject


def _one_of(terms: tuple[Term, ...]) -> Predicate:
    return _among(terms[0] if len(terms) == 1 and not isinstance(terms[0], LiteralTerm) else listed(terms))


def _between(low: Term, high: Term) -> Predicate:
    return _joined("and")(_is(">=", low), _is("<=", high))


def _in_range_of(name: Word) -> Predicate | None:
    if name.text not in _INTEGER_TYPES:
        return None
    bits, is_signed = _INTEGER_TYPES[name.text]
    low = -(2 ** (bits - 1)) if is_signed else 0
    return _between(LiteralTerm(low), LiteralTerm(low + 2**bits - 1))


def _of_type(name: Word) -> Predicate:
    return _is("is integer") if name.text in _INTEGER_TYPES else _is("is a", LiteralTerm(name.text))


def _defined_as(link: AutoLink, *others: Term) -> Predicate:
    """Return the predicate that a sentence defines. A relation is of shapes, for which operands may stand."""
    if not others:
        return lambda subject: InvocationTerm(link, (subject,))
    return lambda subject: InvocationTerm(
        link, tuple(operation("as shape", shape) for shape in (subject, *others))
    )


def _clause(subject: Term, predicate: Predicate) -> Term:
    return ClauseTerm(subject, predicate(subject))


def _all(terms: tuple[Term, ...]) -> Term:
    return QuantifiedTerm("all", listed(terms), True)


def _of_items(subject: Term, predicate: Predicate) -> Term | None:
    return _clause(QuantifiedTerm("all", subject), predicate) if is_operation(subject, "items") else None


def _not_of_items(subject: Term, predicate: Predicate) -> Term | None:
    """ "Its items are not in the range" holds if one of them is not."""
    clause = _of_items(subject, predicate)
    return clause and negation(clause)


def _all_equal(terms: tuple[Term, ...]) -> Term:
    return OperationTerm(
        "and", tuple(ClauseTerm(terms[0], operation("=", terms[0], other)) for other in terms[1:])
    )


def _related(terms: tuple[Term, ...], link: AutoLink) -> Term:
    return _clause(terms[0], _defined_as(link, *terms[1:]))


def _as_condition(term: Term) -> Term | None:
    """Read a plain value as a condition, as in "While true" or "If |keepDimensions|"."""
    is_boolean = isinstance(term, LiteralTerm) and isinstance(term.value, bool)
    return term if is_boolean or isinstance(term, VariableTerm | MemberTerm | InvocationTerm) else None


def _containing(item: Term) -> Predicate:
    return lambda subject: operation("contains", subject, item)


def _with_item(predicate: Predicate) -> Predicate:
    return lambda subject: predicate(QuantifiedTerm("any", subject))


CONDITION_RULES: Rules = {
    # Commas bind more loosely than bare words, and to the right: "A, and if B, or if C" is A and (B or C).
    "condition": [
        ("<either>", same),
        ("<either> , (and|but) [if] <condition>", doing("and")),
        ("<either> , or [if] <condition>", doing("or")),
        ("<either> , <and_series>", doing("and")),
        ("<either> , <or_series>", doing("or")),
        ("neither <either> [,] nor <either>", lambda a, b: negation(operation("or", a, b))),
        ("(either|both) <condition>", same),
        ("<primary>", _as_condition),
        ("it is not (the case|true) that <condition>", negation),
    ],
    "and_series": [
        ("[if] <either> [,] and [if] <either>", doing("and")),
        ("<either> , <and_series>", doing("and")),
    ],
    "or_series": [
        ("[if] <either> [,] or [if] <either>", doing("or")),
        ("<either> , <or_series>", doing("or")),
    ],
    "either": [("<both>", same), ("<both> or [if] <either>", doing("or"))],
    "both": [
        ("<clause>", same),
        ("<clause> (and|but) [if] <both>", doing("and")),
        (
            "<clause> and either <clause> or <either>",
            lambda a, b, c: operation("and", a, operation("or", b, c)),
        ),
    ],
    "clause": [
        ("LP <condition> RP", same),
        ("not LP <condition> RP", negation),
        ("this (can not|cannot) build", always(operation("can not build", THIS))),
        ("this can build", always(negation(operation("can not build", THIS)))),
        ("<value> are not [all] <predicate>", _not_of_items),
        ("<value> are [all] <predicate>", _of_items),
        ("<subject> ['s] <verb>", _clause),
        ("<invocation> <outcome>", _clause),
        (
            "(that|this step|the previous step|the result) (<outcome>|<verb>)",
            lambda verb: _clause(THAT, verb),
        ),
        ("not <quantified> <verb>", lambda subject, verb: negation(_clause(subject, verb))),
        ("<several> are [all] (equal|the same|identical)", _all_equal),
        (
            "<several> (are not [all] (equal|the same|identical)|differ|are different)",
            lambda terms: negation(_all_equal(terms)),
        ),
        ("<several> are not (both|all) <predicate>", lambda terms, p: negation(_clause(_all(terms), p))),
        ("<several> (do not (both|all) exist)", lambda terms: negation(_clause(_all(terms), _is("exists")))),
        ("[both] <several> are (both|all) <predicate>", lambda terms, p: _clause(_all(terms), p)),
        ("[both] <several> [both|all] <verb>", lambda terms, verb: _clause(_all(terms), verb)),
        ("<several> are <link>", _related),
        ("<several> are not <link>", lambda terms, link: negation(_related(terms, link))),
        ("<sum> <sign> <sum> <sign> <sum>", lambda a, s, b, t, c: operation("and", s(a, b), t(b, c))),
        ("<value> <sign> <value>", lambda a, sign, b: ClauseTerm(a, sign(a, b))),
        ("there (are|is a) (duplicate|duplicates) [values|value|items] in <value>", doing("has duplicates")),
    ],
    "sign": [
        *((sign, always(doing(sign))) for sign in ("<", "<=", ">", ">=", "=")),
        ("!=", always(lambda a, b: negation(operation("=", a, b)))),
    ],
    "subject": [
        ("<value>", same),
        ("<quantified_list>", same),
        ("<alternatives>", lambda terms: QuantifiedTerm("any", listed(terms), True)),
        ("neither <sum> nor <sum>", lambda *terms: QuantifiedTerm("none", listed(terms), True)),
    ],
    "alternatives": [
        ("<sum> or <sum>", in_order),
        ("<sum> , <sum> , or <sum>", in_order),
        ("<sum> (,|or) <alternatives>", lambda first, rest: (first, *rest)),
    ],
    "outcome": [
        ("(returns|results in|yields|gives) <value>", lambda value: _is("=", value)),
        ("does not (return|result in|yield|give) <value>", lambda value: _not(_is("=", value))),
        ("(fails|failed)", always(_is("=", operation("failure")))),
        ("(succeeds|does not fail)", always(_not(_is("=", operation("failure"))))),
        ("is <value>", lambda value: _is("=", value)),
    ],
    "verb": [
        ("<one_verb>", same),
        ("<one_verb> [,] or <verb>", _joined("or")),
        ("<one_verb> [,] (and|but) <verb>", _joined("and")),
    ],
    "one_verb": [
        ("(is|are|was|'s) not <predicate>", _not),
        ("(is|are|was) <predicate>", same),
        ("is neither <predicate> nor <predicate>", lambda a, b: _not(_joined("or")(a, b))),
        ("is anything other than <predicate>", _not),
        ("(does|do) not <action_verb>", _not),
        ("<action_verb>", same),
        ("(differs|differ) from <value>", lambda other: _not(_is("=", other))),
        (
            f"{_HAS} no (duplicates|duplicate {ITEMS})",
            always(_not(_is("has duplicates"))),
        ),
    ],
    "action_verb": [
        ("(exists|exist)", always(_is("exists"))),
        ("(equals|equal|equal 's|matches|match) <value>", lambda other: _compared("=", other)),
        ("(exceeds|exceed) <value>", lambda other: _is(">", other)),
        ("[evenly|exactly] (divides|divide) [evenly] [into] <value>", lambda other: _is("divides", other)),
        (
            f"{_HAS} [any|a] (duplicates|duplicate|(duplicate|repeated) ({ITEMS}|{ITEM}))",
            always(_is("has duplicates")),
        ),
        ("(contains|contain|includes|include) [a|any] <value> ['s]", _containing),
        ("(contains|contain) [any] (zeros|zeroes)", always(_containing(_ZERO))),
        (f"{_HAS} (a|any) {ITEM} [that is|which is] <described>", _with_item),
        (
            f"(has|have) [exactly] <sum> ({ITEMS}|{ITEM})",
            lambda n: lambda subject: operation("=", operation("size", subject), n),
        ),
        (
            "(has|have) the same <property> as <primary>",
            lambda get, other: lambda subject: operation("=", get(subject), get(other)),
        ),
        (
            "(has|have) [a] <property> [of] <sum>",
            lambda get, value: lambda subject: operation("=", get(subject), value),
        ),
    ],
    "predicate": [
        ("[either|both] <described>", same),
        ("<value>", lambda other: _compared("=", other)),
        ("[either] <alternatives>", lambda others: _compared_with_any("=", others)),
        ("<sum> or (more|greater|larger)", lambda other: _is(">=", other)),
        ("<sum> or (less|fewer|smaller)", lambda other: _is("<=", other)),
        ("<sum> or <described>", lambda other, rest: _joined("or")(_is("=", other), rest)),
    ],
    "described": [
        ("<quality>", same),
        ("<quality> or <described>", _joined("or")),
        ("<quality> (and|but) <described>", _joined("and")),
        (
            "<quality> in the range of <idl>",
            lambda a, name: (b := _in_range_of(name)) and _joined("and")(a, b),
        ),
        ("<quality> (and|but) not <described>", lambda a, b: _joined("and")(a, _not(b))),
        ("a integer [that is] <described>", lambda rest: _joined("and")(_is("is integer"), rest)),
    ],
    "quality": [
        ("<comparison> <value>", _compared),
        ("<comparison> [either] <alternatives>", _compared_with_any),
        ("(different from|unequal to|other than) <value>", lambda other: _not(_is("=", other))),
        ("(one of|any of|among) <choices>", _one_of),
        ("(in|within|inside|contained in) <value>", _among),
        ("(outside|out) [of] <value>", lambda collection: _not(_among(collection))),
        ("(in|within) the range of [a] <idl>", _in_range_of),
        ("(between <sum> and|from <sum> to) <sum> [[,] inclusive|LP inclusive RP]", _between),
        ("(given|passed|present|provided|specified)", always(_is("exists"))),
        ("(absent|missing|omitted)", always(_not(_is("exists")))),
        ("(empty|the empty string)", always(_is("is empty"))),
        ("non-empty", always(_not(_is("is empty")))),
        ("negative", always(_is("<", _ZERO))),
        ("positive", always(_is(">", _ZERO))),
        ("non-negative", always(_is(">=", _ZERO))),
        ("(non-zero|nonzero)", always(_not(_is("=", _ZERO)))),
        ("even", always(lambda subject: operation("divides", LiteralTerm(2), subject))),
        ("odd", always(lambda subject: negation(operation("divides", LiteralTerm(2), subject)))),
        ("finite", always(_is("is finite"))),
        ("a integer", always(_is("is integer"))),
        ("a positive integer", always(_joined("and")(_is("is integer"), _is(">", _ZERO)))),
        ("a scalar", always(lambda subject: operation("=", operation("rank", subject), _ZERO))),
        ("a (floating point|floating-point) [data] type", always(_is("is float type"))),
        ("a integer [data] type", always(_not(_is("is float type")))),
        ("a (sequence|list) [< <_idl_name> >|of <_idl_name>]", always(_is("is list"))),
        ("a <idl>", _of_type),
        (
            "a permutation of <value>",
            lambda other: lambda subject: operation("=", *map(doing("sorted"), (subject, other))),
        ),
        (
            "(sorted|in (ascending|increasing) order)",
            always(lambda subject: operation("=", subject, operation("sorted", subject))),
        ),
        ("[exactly|evenly] divisible into <value>", lambda other: _is("divides", other)),
        ("a (divisor|factor) of <value>", lambda other: _is("divides", other)),
        (
            "([exactly|evenly] divisible by|a [integer|exact] multiple of) <value>",
            lambda other: lambda subject: operation("divides", other, subject),
        ),
        ("a <link>", _defined_as),
        ("<link> (to|with) <value>", _defined_as),
    ],
    "choices": [("<operands>", same), ("<value>", lambda term: (term,))],
    "comparison": [
        (
            "((greater|larger|more) [than] or equal [to]|equal to or (greater|larger) than|at least)",
            always(">="),
        ),
        ("((less|smaller|fewer) [than] or equal [to]|equal to or (less|smaller) than|at most)", always("<=")),
        ("(greater|larger|more|bigger) than", always(">")),
        ("(less|smaller|fewer) than", always("<")),
        ("(equal to|the same as|identical to|exactly)", always("=")),
    ],
}
