"""Replaces each "it" with what it stands for, and each "any of" with the tests that it abbreviates."""

from dataclasses import dataclass, replace
from itertools import islice

from opspec_steps.tree import (
    IT,
    THAT,
    THIS,
    ClauseTerm,
    GuardedTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    QuantifiedTerm,
    Term,
    VariableTerm,
    is_operation,
    item_variable,
    operation,
    substituted,
    terms_in,
    with_terms,
)

MAX_TERMS = 2_000
"""A sentence needs a limit: its subject is repeated for each thing said of it, so nesting doubles it."""

_OF_OPERANDS = ("shape", "rank", "data type")
_OF_LISTS = ("size", "items", "item", "last", "has duplicates", "is empty", "contains")


class UnclearReference(Exception):
    """A pronoun stands for nothing, a quantifier is outside a condition, or there are too many terms."""


@dataclass
class Discourse:
    """What a reader has in mind at some point of an algorithm."""

    topic: Term | None = None
    """The subject that was mentioned last."""
    setting: Term | None = None
    """What the "If" around this step found to exist. Each of its substeps starts from that."""
    introduced: Term | None = None
    """What the latest condition asked the existence or the type of."""

    def resolve(self, term: Term) -> Term:
        resolved = self._visit(_bounded(term))
        if any(isinstance(part, QuantifiedTerm) for part in terms_in(resolved)):
            raise UnclearReference
        return resolved

    def _visit(self, term: Term) -> Term:
        resolved = self._replaced(term)
        is_scope = isinstance(term, ClauseTerm | GuardedTerm) or is_operation(term, "choice")
        return _bounded(resolved) if is_scope else resolved

    def _replaced(self, term: Term) -> Term:
        match term:
            case ClauseTerm():
                return self._clause(term)
            case GuardedTerm(value, condition):
                value = self._visit(value)
                return GuardedTerm(value, Discourse(_possessor(value))._visit(condition))
            case OperationTerm("choice", (value, condition, other)):
                if IT in terms_in(value) and IT not in terms_in(condition):
                    condition = self._visit(condition)
                    return operation("choice", self._visit(value), condition, self._visit(other))
                value = self._visit(value)
                inner = Discourse(_possessor(value) if _is_named(value) else self.topic)
                return operation("choice", value, inner._visit(condition), self._visit(other))
            case OperationTerm(name, (first, *rest)) if first == IT and name in _OF_OPERANDS + _OF_LISTS:
                through = (*_OF_OPERANDS, "size") if name in _OF_OPERANDS else ("size",)
                owner = _possessor(self._visit(IT), through, items=name == "is empty")
                return operation(name, owner, *map(self._visit, rest))
        if term != IT:
            return with_terms(term, self._visit)
        if self.topic is None:
            raise UnclearReference
        return self.topic

    def _clause(self, clause: ClauseTerm) -> Term:
        has_pronoun = IT in terms_in(clause.subject)
        subject = self._visit(clause.subject)
        quantified = next((term for term in terms_in(subject) if isinstance(term, QuantifiedTerm)), None)
        named = quantified.source if quantified and not quantified.is_listed else subject
        if not has_pronoun:
            self.topic = self.setting or (named if _is_named(named) else self.topic)
        claim = _bounded(self._visit(clause.claim))
        if not has_pronoun and _is_named(named):
            self.topic = named
        if any(is_operation(term, "exists", "is list", "is integer", "is a") for term in terms_in(claim)):
            self.introduced = subject if _is_named(subject) else self.introduced
        return _expanded(claim)


def _bounded(term: Term) -> Term:
    if next(islice(terms_in(term), MAX_TERMS, None), None):
        raise UnclearReference
    return term


def _is_named(term: Term) -> bool:
    term = _possessor(term, (*_OF_OPERANDS, "size"), items=True)
    return isinstance(term, VariableTerm | MemberTerm) and term not in (THIS, THAT)


def _possessor(term: Term, through: tuple[str, ...] = (*_OF_OPERANDS, "size"), items: bool = False) -> Term:
    """Return whose property a term is. An item of a shape belongs to the operand too."""
    while isinstance(term, OperationTerm):
        is_dimension = term.name == "item" and "shape" in through and is_operation(term.operands[0], "shape")
        if not (term.name in (*through, "items") or is_dimension or (items and term.name == "item")):
            break
        term = term.operands[0]
    return term


def _expanded(claim: Term, depth: int = 0) -> Term:
    quantified = next((term for term in terms_in(claim) if isinstance(term, QuantifiedTerm)), None)
    if quantified is None:
        return claim
    if quantified.kind == "none":
        return operation(
            "not", _expanded(substituted(claim, quantified, replace(quantified, kind="any")), depth)
        )
    if depth > 1:
        raise UnclearReference
    if not (quantified.is_listed and isinstance(quantified.source, OperationTerm)):
        item = item_variable(depth)
        body = _expanded(substituted(claim, quantified, item), depth + 1)
        return OverItemsTerm(quantified.kind, item.name, quantified.source, body)
    tests = []
    for member in quantified.source.operands:
        value = member.value if isinstance(member, GuardedTerm) else member
        test = _expanded(substituted(claim, quantified, value), depth + 1)
        if isinstance(member, GuardedTerm) and quantified.kind == "any":
            test = operation("and", member.condition, test)
        elif isinstance(member, GuardedTerm):
            test = operation("or", operation("not", member.condition), test)
        tests.append(test)
    return OperationTerm("or" if quantified.kind == "any" else "and", tuple(tests))
