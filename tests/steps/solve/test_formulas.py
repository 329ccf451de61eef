"""Formulas, and the interpreter's operations on them, against Python's own arithmetic."""

import itertools
from contextvars import copy_context
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec_steps.run.operations import OPERATIONS
from opspec_steps.run.outcomes import Misstep
from opspec_steps.solve import formulas
from opspec_steps.solve.answers import NoCall
from opspec_steps.solve.arithmetic import ARITHMETIC
from opspec_steps.solve.facts import Contradiction, PathFacts
from opspec_steps.solve.formulas import SETTLE, value_of, variable
from opspec_steps.solve.lemmas import lemmas_for
from opspec_steps.solve.operations import UNKNOWN_OPERATIONS
from opspec_steps.solve.path import PATH, Path
from opspec_steps.solve.symbols import Ratio
from opspec_steps.solve.z3_terms import Z3Terms

VARIABLES = [variable(name, -3, 4, 0) for name in "xyz"]
POINTS = [dict(zip(VARIABLES, values, strict=True)) for values in itertools.product(range(-3, 5), repeat=3)]
BINARY = [
    (formulas.plus, lambda a, b: a + b),
    (formulas.minus, lambda a, b: a - b),
    (formulas.times, lambda a, b: a * b),
    (formulas.quotient, lambda a, b: a // max(b, 1)),
    (formulas.remainder, lambda a, b: a % max(b, 1)),
    (lambda a, b: formulas.chosen(formulas.less(a, b), b, a), max),
]
COMPARISONS = [
    (formulas.equal, lambda a, b: a == b),
    (formulas.less, lambda a, b: a < b),
    (formulas.at_most, lambda a, b: a <= b),
]
JOINS = [
    (lambda a, b: formulas.any_of((a, b)), lambda a, b: a or b),
    (lambda a, b: formulas.all_of((a, formulas.negated(b))), lambda a, b: a and not b),
]


def combined(table, parts):
    """Each value is a formula together with a Python function that computes it."""

    def combine(functions, a, b):
        return functions[0](a[0], b[0]), lambda point: functions[1](a[1](point), b[1](point))

    return st.builds(combine, st.sampled_from(table), parts, parts)


LEAVES = st.sampled_from(VARIABLES).map(lambda x: (x, lambda point: point[x]))
CONSTANTS = st.integers(-4, 6).map(lambda n: (n, lambda _: n))
INTEGERS = st.recursive(LEAVES | LEAVES | CONSTANTS, lambda parts: combined(BINARY, parts), max_leaves=6)
TRUTHS = st.recursive(combined(COMPARISONS, INTEGERS), lambda parts: combined(JOINS, parts), max_leaves=3)


@given(INTEGERS)
def test_an_integer_keeps_its_value_and_its_bounds(pair):
    formula, compute = pair
    low, high = formulas.bounds(formula)
    for point in POINTS[::7]:
        assert low <= value_of(formula, point) == compute(point) <= high


@given(TRUTHS, TRUTHS)
def test_facts_reduce_a_condition_to_one_that_agrees_wherever_they_hold(assumed, asked):
    inside = [point for point in POINTS[::3] if assumed[1](point)]
    try:
        facts = PathFacts().assuming(assumed[0])
    except Contradiction:
        assert inside == []
    for point in inside:
        assert value_of(facts.reduced(asked[0]), point) == asked[1](point)


@given(TRUTHS)
def test_the_solver_finds_values_exactly_if_there_are_any(pair):
    formula, holds = pair
    exists = any(map(holds, POINTS))
    if isinstance(formula, bool):
        assert formula == exists
        return
    terms, lemmas = Z3Terms(), lemmas_for([formula])
    found = terms.solve([formula], 10**6, is_exact=True)
    assert holds(POINTS[0] | found) if exists else found is NoCall.IMPOSSIBLE
    assert all(value_of(lemma, point) for lemma in lemmas for point in POINTS[::11])
    assert not exists or terms.solve([formula, *lemmas], 10**6, is_exact=False) is not NoCall.IMPOSSIBLE


def result_at(point, name, operands):
    """Run an operation on unknown values, making the choices that this point makes."""

    class Guided(Path):
        def decide(self, truth):
            self.facts = self.facts.after(
                truth if (holds := value_of(truth, point)) else formulas.negated(truth)
            )
            return holds

    def run():
        PATH.set(path := Guided(PathFacts(), ()))
        SETTLE.set(path.settle)
        return UNKNOWN_OPERATIONS[name](*operands)

    return plain(copy_context().run(run), point)


def plain(value, point):
    if isinstance(value, Ratio):
        return Fraction(value_of(value.numerator, point), value_of(value.denominator, point))
    return [plain(item, point) for item in value] if isinstance(value, list) else value_of(value, point)


X, Y, Z = VARIABLES
UNARY = {
    "negate",
    "abs",
    "sign",
    "floor",
    "ceil",
    "trunc",
    "round",
    "round to even",
    "is integer",
    "is finite",
}
NUMBERS = [X, Ratio(X, 2), Ratio(Y, 3), Y, 2]
CALLS = [
    *((name, (x,)) for name in sorted(UNARY) for x in NUMBERS[:3]),
    *(
        (name, pair)
        for name in [*sorted(ARITHMETIC.keys() - UNARY - {"closest", "cast", "pow"}), "="]
        for pair in itertools.permutations(NUMBERS, 2)
    ),
    ("pow", (X, 3)),
    ("pow", (2, X)),
    ("cast", (Ratio(formulas.times(X, 101), 2), "int8")),
    *((name, ([X, Y, 2],)) for name in ("sum", "product", "has duplicates", "max", "sorted")),
    *((name, ([X, Y, 2], Z)) for name in ("item", "contains", "head", "less item")),
    ("=", ([X, 1], [Y, Z])),
]


@pytest.mark.parametrize("name", dict(CALLS))
def test_an_operation_gives_for_unknown_values_what_it_gives_for_known_ones(name):
    def outcome(compute):
        try:
            return compute()
        except Misstep:
            return Misstep

    for operands, point in itertools.product([x for own, x in CALLS if own == name], POINTS[::13]):
        known = [
            OPERATIONS["+"](x, 0) if isinstance(x, Fraction) else x for x in plain(list(operands), point)
        ]
        expected = outcome(lambda known=known: OPERATIONS[name](*known))
        assert outcome(lambda: result_at(point, name, operands)) == expected, (known, point)  # noqa: B023
