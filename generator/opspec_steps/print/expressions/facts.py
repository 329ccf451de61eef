"""What the earlier steps have established, so that later ones leave out what cannot happen.

All that it proves is true; what it fails to prove costs only a needless step or a needless `min`.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from opspec_model import Limits
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.terms import FALSE, IMPLIED, ONE, TRUE, ZERO, JsTerm, negated, rebuilt

type _Linear = dict[JsTerm, Fraction | int]
"""A linear form gives each term a factor, and ONE the constant. It claims to be at least 0."""

_MOST_FACTS_IN_A_PROOF = 5
_MOST_CASE_SPLITS = 3
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@lru_cache(maxsize=8192)
def _plain(term: JsTerm) -> JsTerm:
    """Return a term without names, so that two spellings of one value are one term."""
    if term.kind == "size":
        return _plain(term.parts[0])
    if term.kind == "each":
        return terms.item(*map(_plain, term.parts))
    return rebuilt(replace(term, value=None) if term.value == IMPLIED else term, map(_plain, term.parts))


@dataclass(frozen=True, eq=False)
class Facts:
    limits: Mapping[str, Limits]
    known: tuple[JsTerm, ...] = ()
    _bounds_of: dict[JsTerm, list[_Linear]] = field(default_factory=dict, init=False)

    def assuming(self, condition: JsTerm) -> "Facts":
        known, pending = dict.fromkeys(self.known), [_plain(condition)]
        while pending:
            fact = pending.pop()
            if fact.kind == "and":
                pending += fact.parts
            elif fact not in known:
                known[fact] = None
                pending += [
                    implied for old in known if (implied := _consequence(old, known)) and implied not in known
                ]
        return self if len(known) == len(self.known) else Facts(self.limits, tuple(known))

    def proves(self, condition: JsTerm) -> bool:
        return self.simplified(condition) == TRUE

    def simplified(self, term: JsTerm) -> JsTerm:
        """Simplify a term as the facts allow. A comparison that the author wrote is kept."""
        match term:
            case JsTerm("size" | "each" | "code"):
                return term
            case JsTerm("and" | "or" as kind, parts):
                facts, kept = self, []
                for part in parts:
                    kept.append(facts.simplified(part))
                    facts = facts.assuming(kept[-1] if kind == "and" else negated(kept[-1]))
                return rebuilt(term, kept)
            case JsTerm("if", (test, then, otherwise)):
                test = self.simplified(test)
                then = self.assuming(test).simplified(then)
                return terms.choice(test, then, self.assuming(negated(test)).simplified(otherwise))
            case JsTerm(kind, (over, variable, body, *rest)) if kind in terms.LOOPS:
                body = self.assuming(terms.in_bounds(over, variable)).simplified(body)
                return rebuilt(term, (self.simplified(over), variable, body, *map(self.simplified, rest)))
            case JsTerm("-", (JsTerm("length", (JsTerm("shape", (operand,)),)), JsTerm("literal") as offset)):
                row = self.limits.get(operand.value) if operand.kind != "size" else None
                if row and row.ranks.min == row.ranks.max:
                    return terms.arithmetic("-", terms.literal(row.ranks.min), offset)
            case JsTerm("atLeast" | "atMost" as kind, (value, bound)):
                value, bound = self.simplified(value), self.simplified(bound)
                sign, function = (">=", "max") if kind == "atLeast" else ("<=", "min")
                if self._holds(JsTerm(sign, (value, bound))):
                    return value
                if self._holds(JsTerm(sign, (bound, value))):
                    return bound
                return JsTerm("math", (value, bound), function, term.type)
        term = rebuilt(term, map(self.simplified, term.parts))
        if term.type == terms.BOOLEAN and term.kind != "not":
            for verdict, claim in ((TRUE, term), (FALSE, negated(term))):
                if _plain(claim) in self._set or (term.value == IMPLIED and self._holds(claim)):
                    return verdict
        return term

    @cached_property
    def _set(self) -> frozenset[JsTerm]:
        return frozenset(self.known)

    def _holds(self, comparison: JsTerm, splits: int = _MOST_CASE_SPLITS) -> bool:
        comparison = _plain(comparison)
        match comparison:
            case JsTerm("not", (JsTerm("==", sides),)):
                return any(
                    JsTerm(sign, sides) in self._set or self._holds(JsTerm(sign, sides)) for sign in "><"
                )
            case JsTerm("==", sides):
                return all(self._holds(JsTerm(sign, sides)) for sign in ("<=", ">="))
        facts = self._applied_to_items(comparison)
        goals = facts._sums(comparison, as_goal=True)
        if goals and facts._derives(goals[0], facts._inequalities, _MOST_FACTS_IN_A_PROOF):
            return True
        tests = (inner.parts[0] for inner in terms.subterms(comparison, terms.LOOPS) if inner.kind == "if")
        test = next((test for test in tests if not {test, negated(test)} & self._set), None)
        if test is None or not splits:
            return False
        return all(self.assuming(case)._holds(comparison, splits - 1) for case in (test, negated(test)))

    def _applied_to_items(self, goal: JsTerm) -> "Facts":
        """Apply what is known of every item of a list to the items that the goal speaks of."""
        facts = self
        items = [inner.parts for inner in terms.subterms(goal) if inner.kind == "item"]
        for fact in self.known:
            if fact.kind == "every" and fact.parts[0].kind != "range":
                over, variable, body = fact.parts
                for of, index in items:
                    if self._decided(of) == self._decided(over):
                        facts = facts.assuming(terms.substituted(body, variable, index))
        return facts

    @cached_property
    def _inequalities(self) -> list[_Linear]:
        return [total for fact in self.known for total in self._sums(fact)]

    def _sums(self, condition: JsTerm, as_goal: bool = False) -> list[_Linear]:
        match condition:
            case JsTerm("not", (JsTerm(sign, sides),)) if sign in OPPOSITE:
                is_ordered = all(side.type != terms.NUMBER for side in sides)
                return self._sums(JsTerm(OPPOSITE[sign], sides), as_goal) if is_ordered else []
            case JsTerm("<" | "<=" as sign, (low, high)) | JsTerm(">" | ">=" as sign, (high, low)):
                is_whole = low.type.is_whole and high.type.is_whole
                gap = int(sign in "<>" and (is_whole or as_goal))
                return [_added(_added(self._sum(high), self._sum(low), -1), {ONE: gap}, -1)]
            case JsTerm("==", sides):
                return self._sums(JsTerm("<=", sides)) + self._sums(JsTerm(">=", sides))
            case JsTerm("equal", lists) | JsTerm("broadcastable", lists, "blockwise"):
                return self._sums(JsTerm("==", tuple(map(terms.length, lists))))
            case JsTerm("broadcastable", lists, "unidirectionally"):
                return self._sums(JsTerm("<=", tuple(map(terms.length, lists))))
            case JsTerm("isDimension" | "isTensorCount", (number,)):
                return self._sums(JsTerm(">=", (number, ONE)))
            case JsTerm("not", (JsTerm("==", (number, zero)),)) if zero == ZERO and _is_unsigned(number):
                return self._sums(JsTerm(">=", (number, ONE)))
        return []

    def _decided(self, term: JsTerm) -> JsTerm:
        while term.kind == "if" and {term.parts[0], negated(term.parts[0])} & self._set:
            term = term.parts[1 if term.parts[0] in self._set else 2]
        return term

    def _sum(self, term: JsTerm) -> _Linear:
        term = self._decided(term)
        if (number := terms.number_in(term)) is not None and math.isfinite(number):
            return {ONE: number if isinstance(number, int) else Fraction(number)}
        match term:
            case JsTerm("+" | "-" as sign, (left, right)):
                return _added(self._sum(left), self._sum(right), 1 if sign == "+" else -1)
            case JsTerm("negative", (inner,)):
                return _added({}, self._sum(inner), -1)
            case JsTerm("*", (left, right)):
                for factor, other in ((left, right), (right, left)):
                    if isinstance(number := terms.number_in(factor), int):
                        return _added({}, self._sum(other), number)
            case JsTerm("length", (of,)):
                return self._length(self._decided(of))
            case JsTerm("item", (of, index)):
                term = terms.item(self._decided(of), index)
                return {term: 1} if term.kind == "item" else self._sum(term)
        return {term: 1}

    def _length(self, of: JsTerm) -> _Linear:
        match of:
            case JsTerm("list", items):
                total: _Linear = {}
                for item in items:
                    total = _added(
                        total, self._sum(terms.length(item.parts[0]) if item.kind == "spread" else ONE)
                    )
                return total
            case JsTerm("range", (start, end)) | JsTerm("slice", (_, start, end)):
                return _added(self._sum(end), self._sum(start), -1)
            case JsTerm("with" | "reordered"):
                return self._sum(terms.length(of))
            case JsTerm("collect", (over, _, body)) if len(terms.written_items(body) or ()) == 1:
                return self._sum(terms.length(over))
            case JsTerm("repeat", (count, _)):
                return self._sum(count)
        return {terms.length(of): 1}

    def _bounds(self, term: JsTerm) -> Iterator[_Linear]:
        """Yield what holds of a term by its nature."""

        def bound(sign: str, other: JsTerm) -> list[_Linear]:
            return self._sums(JsTerm(sign, (term, other)))

        if _is_unsigned(term):
            yield from bound(">=", ONE if self._is_positive(term) else ZERO)
        match term:
            case JsTerm("length", (JsTerm("shape", (operand,)),)):
                name = (operand.parts[0] if operand.kind == "item" else operand).value
                if row := self.limits.get(name):
                    yield from bound(">=", terms.literal(row.ranks.min))
                    yield from [] if row.ranks.max is None else bound("<=", terms.literal(row.ranks.max))
                    if row.same_rank_as:
                        other = terms.shape_of(JsTerm("argument", (), row.same_rank_as))
                        yield from bound("==", terms.length(other))
            case JsTerm("math", parts, "min" | "max" as kind) | JsTerm("atMost" | "atLeast" as kind, parts):
                for part in parts:
                    yield from bound("<=" if kind in ("min", "atMost") else ">=", part)

    def _is_positive(self, term: JsTerm) -> bool:
        """Whether an unsigned term is known to be above 0."""
        match term:
            case JsTerm("layout") | JsTerm("item" | "product", (JsTerm("shape"), *_)):
                return True
            case JsTerm("item", (of, _)):
                lacking = (fact.parts[0] for fact in self.known if fact.kind == "not")
                return any(
                    fact.kind == "contains" and fact.parts[1] == ZERO and self._decided(fact.parts[0]) == of
                    for fact in lacking
                )
            case JsTerm("*", factors):
                return all(self._holds(JsTerm(">=", (factor, ONE)), 0) for factor in factors)
        return False

    def _derives(self, goal: _Linear, facts: list[_Linear], depth: int) -> bool:
        """Try to prove the goal by taking multiples of facts from it until a constant is left."""
        term = next((factor for factor in goal if factor != ONE), None)
        if term is None or not depth:
            return term is None and goal.get(ONE, 0) >= 0
        if term not in self._bounds_of:
            self._bounds_of[term] = list(self._bounds(term))
        for fact in [*self._bounds_of[term], *facts]:
            if fact.get(term, 0) * goal[term] > 0:
                rest = _added(goal, fact, _quotient(-goal[term], fact[term]))
                if self._derives(rest, [other for other in facts if other is not fact], depth - 1):
                    return True
        return False


def _is_unsigned(term: JsTerm) -> bool:
    return term.type.name != "sequence" and term.type.leaves() == {terms.UNSIGNED.name}


def _quotient(one: Fraction | int, other: Fraction | int) -> Fraction | int:
    """Return a whole number where the quotient is one, since fractions are slow."""
    return Fraction(one, other) if one % other else one // other


def _added(one: _Linear, other: _Linear, factor: Fraction | int = 1) -> _Linear:
    total = {term: one.get(term, 0) + factor * other.get(term, 0) for term in one | other}
    return {term: value for term, value in total.items() if value}


def _consequence(fact: JsTerm, known: Mapping[JsTerm, None]) -> JsTerm | None:
    """Return the one alternative that is left of a fact that has several."""
    if fact.kind == "if":
        test, then, otherwise = fact.parts
        left = [then] if test in known else [otherwise] if negated(test) in known else []
    else:
        left = [part for part in fact.parts if negated(part) not in known] if fact.kind == "or" else []
    if len(left) != 1:
        return None
    return (
        next((part for part in left[0].parts if part not in known), None)
        if left[0].kind == "and"
        else left[0]
    )
