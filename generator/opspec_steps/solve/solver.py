"""Asks z3 for values that meet some conditions, within a limit of work, which is the same on any machine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from opspec_steps.solve.answers import NoCall, Solution
from opspec_steps.solve.facts import Contradiction, PathFacts
from opspec_steps.solve.formulas import Condition, Formula, Integer, Truth, equal, less, value_of, within
from opspec_steps.solve.inputs import CallSpace
from opspec_steps.solve.lemmas import atoms_in, choices_in, lemmas_for, tied
from opspec_steps.solve.path import LONGEST_LIST
from opspec_steps.solve.spans import count, joined
from opspec_steps.solve.symbols import UNIT

if TYPE_CHECKING:
    from opspec_steps.solve.z3_terms import Z3Terms

QUICK_WORK, HARD_WORK = 150_000, 2_000_000
"""These are in z3's own units, of which it does a few million in a second."""
MOST_GIVEN_UP = 3
"""After so many questions without an answer, the rest get only the quick work."""

_SMALL = 6
_REALS = (
    1,
    0,
    -1,
    0.5,
    2,
    -0.5,
    1.5,
    3,
    -2,
    0.25,
    200,
    300,
    -200,
    2**-30,
    2**17,
    2**40,
    2**127,
    -(2**17),
    2**128,
)
"""A fractional option is sought among these first. They lie on both sides of each data type's range."""

type _Group = frozenset[Condition]


class Solver:
    def __init__(self, space: CallSpace, is_hasty: bool = False) -> None:
        """A hasty one gives up early, for questions that prove nothing."""
        self._space, self._is_hasty, self.given_up = space, is_hasty, 0
        self._relaxed, self._solved = cache(self._relax), cache(self._solve)

    @cached_property
    def _z3(self) -> "Z3Terms":
        # Many reviews need no solver, and z3 is slow to load.
        from opspec_steps.solve.z3_terms import Z3Terms

        return Z3Terms()

    def find(self, facts: PathFacts, *goals: Truth) -> Solution | NoCall:
        """Return values of which the facts and the goals hold."""
        if (prepared := self._prepared(facts, goals)) is None:
            return NoCall.IMPOSSIBLE
        known, groups = prepared
        if (index := _only_index(groups)) is not None and count(
            spans := known.possible(index)
        ) <= LONGEST_LIST:
            return self._first(
                known, (equal(index, at) for low, high in spans for at in range(low, high + 1))
            )
        values = known.values
        if any(self._relaxed(group) is NoCall.IMPOSSIBLE for group in groups):
            return NoCall.IMPOSSIBLE
        has_given_up = False
        for group in groups:
            if (found := self._solved(group)) is NoCall.IMPOSSIBLE:
                return found
            has_given_up |= found is NoCall.GIVEN_UP
            values |= {} if isinstance(found, NoCall) else found
        return NoCall.GIVEN_UP if has_given_up else values

    def _first(self, facts: PathFacts, cases: Iterable[Truth]) -> Solution | NoCall:
        answer = NoCall.IMPOSSIBLE
        for case in cases:
            if not isinstance(found := self.find(facts, case), NoCall):
                return found
            answer = found if found is NoCall.GIVEN_UP else answer
        return answer

    def smallest(self, found: Solution, facts: PathFacts, *goals: Truth) -> Solution:
        """Bring what `find` has found as near to the plain values as it goes."""
        prepared = self._prepared(facts, goals)
        assert prepared
        values = prepared[0].values
        for group in prepared[1]:
            values |= self._least(group, found)
        return values

    def nearest(self, wanted: Solution, facts: PathFacts, *goals: Truth) -> Solution | NoCall:
        """Return what `find` does, but with as many of the wanted values as can be. The first count most."""
        if (prepared := self._prepared(facts, goals)) is None:
            return NoCall.IMPOSSIBLE
        values = wanted | prepared[0].values
        unmet = [group for group in prepared[1] if not _holds(group, values)]
        if any(self._relaxed(group) is NoCall.IMPOSSIBLE for group in unmet):
            return NoCall.IMPOSSIBLE
        for group in unmet:
            if isinstance(
                found := self._close_to(group, wanted) or self.find(PathFacts(), *_ordered(group)), NoCall
            ):
                return found
            values |= self._least(group, found, wanted)
        return values

    def _close_to(self, group: _Group, wanted: Solution) -> Solution | None:
        """Put in all the wanted values but the last few, which leaves few products."""
        facts, limits, variables = _assumed(_ordered(group)), list[Truth](), _variables(group)
        for limit in (equal(known, value) for known, value in wanted.items() if known in variables):
            with suppress(Contradiction):
                facts = facts and facts.assuming(limit)
                limits.append(limit)
        answers = (
            self._exactly(group, limits[:-spare], QUICK_WORK) for spare in (1, 4, 8) if limits[:-spare]
        )
        return next((found for found in answers if isinstance(found, dict)), None)

    def is_impossible(self, conditions: Iterable[Condition]) -> bool:
        return self._relaxed(frozenset(conditions)) is NoCall.IMPOSSIBLE

    def _prepared(self, facts: PathFacts, goals: Iterable[Truth]) -> tuple[PathFacts, list[_Group]] | None:
        """Return all the facts, and their open conditions in groups that share no variable."""
        try:
            known = facts.assuming(*goals)
            mentioned, givens = (
                {*known.values, *_variables(known.conditions())},
                self._space.givens(known.current),
            )
            known = known.assuming(*(rule for sizes, rule in givens if not mentioned.isdisjoint(sizes)))
        except Contradiction:
            return None
        groups = tied(known.conditions())
        return known, [frozenset(conditions) for _, conditions in reversed(groups)]

    def _relax(self, group: _Group) -> Solution | NoCall | None:
        """Try with products and quotients as free numbers. None says that this settles nothing."""
        if _holds(group, {}):
            return {}
        (first, *others) = group
        if not others and first.kind == "within" and (base := first.parts[0]).kind == "variable":
            ends = (end for span in first.detail for end in span)
            return {base: min(ends, key=lambda end: abs(end - base.plain))}
        found = self._z3.solve(
            [*(ordered := _ordered(group)), *lemmas_for(ordered)], QUICK_WORK, is_exact=False
        )
        return (
            found
            if found is NoCall.IMPOSSIBLE or (isinstance(found, dict) and _holds(group, found))
            else None
        )

    def _solve(self, group: _Group) -> Solution | NoCall:
        relaxed = self._relaxed(group)
        if isinstance(relaxed, dict) and not any(map(_is_real, _variables(group))):
            return relaxed
        for limits in _narrowings(group):
            if isinstance(found := self._exactly(group, limits, QUICK_WORK), dict):
                return found
        ordered = sorted(_variables(group), key=_by_name)
        for variables in [ordered] if self._is_hasty else [ordered, ordered[::-1]]:
            if isinstance(found := self._exactly(group, self._plainest(group, variables), QUICK_WORK), dict):
                return found
        if self._is_hasty:
            return NoCall.GIVEN_UP
        found = self._exactly(group, [], HARD_WORK if self.given_up < MOST_GIVEN_UP else QUICK_WORK)
        self.given_up += found is NoCall.GIVEN_UP
        return found

    def _plainest(self, group: _Group, variables: list[Integer]) -> list[Truth]:
        """Make each variable plain unless that is clearly impossible. Few products then remain."""
        limits: list[Truth] = []
        for known in variables:
            facts = _assumed([*limits, limit := equal(known, known.plain), *_ordered(group)])
            if facts and not any(self.is_impossible(part) for _, part in tied(facts.conditions())):
                limits.append(limit)
        return limits

    def _exactly(self, group: _Group, limits: Sequence[Truth], work: int) -> Solution | NoCall:
        if not (facts := _assumed([*limits, *_ordered(group)])):
            return NoCall.IMPOSSIBLE
        found = self._z3.solve(facts.conditions(), work, is_exact=True, points=_REAL_VALUES)
        if isinstance(found, NoCall):
            return found
        return values if _holds(group, values := found | facts.values) else NoCall.GIVEN_UP

    def _least(self, group: _Group, found: Solution, wanted: Solution | None = None) -> Solution:
        ranks = {known: rank for rank, known in enumerate(wanted or ())}
        variables = sorted(
            _variables(group), key=lambda known: (ranks.get(known, len(ranks)), _by_name(known))
        )
        values, fixed = {known: found.get(known, known.plain) for known in variables}, list[Truth]()

        def allows(*limits: Truth, trying: Solution | None = None) -> bool:
            if trying and _holds(group, values | trying):
                values.update(trying)
                return True
            answer = self._exactly(group, [*fixed, *limits], QUICK_WORK)
            values.update({x: answer.get(x, x.plain) for x in variables} if isinstance(answer, dict) else {})
            return isinstance(answer, dict)

        wholes = [known for known in variables if not _is_real(known)]

        def is_below(known: Integer, bound: int) -> bool:
            return allows(within(known, ((-bound, bound),)), trying={known: bound})

        if not wanted and allows(*(small := _small(wholes))):
            fixed += small
        plain = {known: (wanted or {}).get(known, known.plain) for known in variables}
        # A call reads best if few of its numbers stand out, so as many as can be are made plain first.
        for known in variables:
            usual = (plain[known], *(_REAL_VALUES if _is_real(known) else ()))
            if any(values[known] == x or allows(equal(known, x), trying={known: x}) for x in usual):
                fixed.append(equal(known, values[known]))
        for known in (known for known in wholes if values[known] != plain[known]):
            # A size of 1 would hide much, so a number that was to be larger stays so if it can.
            if plain[known] > 1 and allows(less(1, known), trying={known: max(values[known], 2)}):
                fixed.append(less(1, known))
            _lowest(abs(values[known]), partial(is_below, known))
            fixed.append(equal(known, values[known]))
        return values


_REAL_VALUES = tuple(
    numerator * UNIT // denominator for numerator, denominator in (x.as_integer_ratio() for x in _REALS)
)


def _assumed(truths: Iterable[Truth]) -> PathFacts | None:
    try:
        return PathFacts().assuming(*truths)
    except Contradiction:
        return None


def _only_index(groups: list[_Group]) -> Integer | None:
    """Return the variable, such as an axis, that alone decides which factors the products have."""
    products = (atom for group in groups for atom in atoms_in(group) if atom.kind == "product")
    deciding = _variables(choice.parts[0] for product in products for choice in choices_in(product))
    return next(iter(deciding)) if len(deciding) == 1 else None


def _lowest(high: int, allows: Callable[[int], bool]) -> int:
    """Return the least bound that is allowed, given that `high` is. Most are small, or just below `high`."""
    low = -1
    for bound in (1, 2, 4, high - 1):
        if low < bound < high:
            low, high = (low, bound) if allows(bound) else (bound, high)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if allows(middle) else (middle, high)
    return high


def _narrowings(group: _Group) -> Iterator[list[Truth]]:
    """Yield limits under which a call is easier to find: all numbers small, and then only the fractions."""
    variables = sorted(_variables(group), key=_by_name)
    reals = [
        within(x, joined((value, value) for value in (x.plain, *_REAL_VALUES)))
        for x in variables
        if _is_real(x)
    ]
    wholes = [known for known in variables if not _is_real(known)]
    yield [*reals, *_small(wholes)]
    yield from [reals] if reals else ()


def _small(variables: list[Integer]) -> list[Truth]:
    return [within(known, ((-_SMALL, _SMALL + known.plain),)) for known in variables]


def _is_real(known: Integer) -> bool:
    return known.high > UNIT


def _by_name(known: Integer) -> str:
    return str(known.detail[0])


def _variables(conditions: Iterable[Truth]) -> frozenset[Integer]:
    return frozenset().union(
        *(condition.variables for condition in conditions if isinstance(condition, Formula))
    )


def _ordered(group: _Group) -> list[Condition]:
    return sorted(group, key=lambda condition: condition.key)


def _holds(group: _Group, values: Solution) -> bool:
    return all(value_of(condition, values) for condition in group)
