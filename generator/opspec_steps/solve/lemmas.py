"""Linear truths about products and quotients. With them, most proofs need no nonlinear arithmetic."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import combinations, permutations

from opspec_steps.solve.formulas import (
    Condition,
    Formula,
    Integer,
    Truth,
    Whole,
    all_of,
    any_of,
    at_most,
    equal,
    less,
    negated,
    quotient,
    remainder,
    times,
)

type _Pairs = tuple[tuple[Whole, Whole], ...]


def is_nonlinear(x: Formula) -> bool:
    if x.kind in ("quotient", "remainder"):
        return not isinstance(x.parts[1], int)
    return x.kind in ("product", "function")


@cache
def atoms_of(x: Formula) -> tuple[Integer, ...]:
    """Return the variables and the terms that are not linear, each once and always in the same order."""
    inner = [atom for part in x.parts if isinstance(part, Formula) for atom in atoms_of(part)]
    is_atom = isinstance(x, Integer) and (x.kind == "variable" or is_nonlinear(x))
    return tuple(dict.fromkeys([*inner, x] if is_atom else inner))  # type: ignore[list-item]


@cache
def choices_in(x: Formula) -> tuple[Integer, ...]:
    """Return the choices among a formula's parts, the outer ones first."""
    inner = [choice for part in x.parts if isinstance(part, Formula) for choice in choices_in(part)]
    return tuple(dict.fromkeys([x, *inner] if x.kind == "choice" else inner))  # type: ignore[list-item]


def atoms_in(conditions: Iterable[Formula]) -> list[Integer]:
    return list(dict.fromkeys(atom for condition in conditions for atom in atoms_of(condition)))


def tied(conditions: Iterable[Condition]) -> list[tuple[frozenset[Integer], list[Condition]]]:
    """Sort conditions into groups that share no variable."""
    groups: list[tuple[frozenset[Integer], list[Condition]]] = []
    for condition in conditions:
        touched = [group for group in groups if not group[0].isdisjoint(condition.variables)]
        groups = [group for group in groups if group[0].isdisjoint(condition.variables)]
        variables = condition.variables.union(*(group[0] for group in touched))
        groups.append((variables, [condition, *(other for group in touched for other in group[1])]))
    return groups


def lemmas_for(conditions: Sequence[Condition]) -> list[Condition]:
    atoms = [atom for atom in atoms_in(conditions) if is_nonlinear(atom)]
    products = [atom for atom in atoms if atom.kind == "product"]
    linear = (x for x in conditions if x.kind == "within" and not any(map(is_nonlinear, atoms_of(x))))
    families = [variables for variables, _ in tied(linear)]
    truths = [truth for atom in atoms for truth in _of_one(atom)]
    truths += [_in_order(a, b, _matched(a, b, families)) for a, b in permutations(products, 2)]
    for division in (atom for atom in atoms if atom.kind in ("quotient", "remainder")):
        truths += [truth for product in products for truth in _of_multiple(*division.parts, product)]
    truths += [_alike(a, b) for a, b in combinations(atoms, 2) if a.kind == b.kind == "remainder"]
    return [truth for truth in truths if isinstance(truth, Condition)]


def _implies(premises: Iterable[Truth], *conclusions: Truth) -> Truth:
    return any_of((negated(all_of(premises)), all_of(conclusions)))


@cache
def _alike(a: Integer, b: Integer) -> Truth:
    """Two remainders of one number are equal if their divisors are."""
    return a.parts[0] is not b.parts[0] or _implies([equal(a.parts[1], b.parts[1])], equal(a, b))


@cache
def _of_one(x: Integer) -> tuple[Truth, ...]:
    if x.kind == "product":
        return (_implies((less(0, part) for part in x.parts), *(at_most(part, x) for part in x.parts)),)
    if x.kind == "function":
        return ()
    a, divisor = x.parts
    whole, rest = quotient(a, divisor), remainder(a, divisor)
    return (
        _implies([less(0, divisor)], less(rest, divisor)),
        _implies([less(a, 0)], less(whole, 0)),
        _implies([at_most(0, a)], at_most(0, whole), at_most(whole, a)),
        _implies([at_most(0, a), less(0, rest)], less(whole, a)),
        _implies([at_most(0, a), less(a, divisor)], equal(whole, 0), equal(rest, a)),
        _implies([less(0, divisor), at_most(divisor, a)], less(0, whole)),
        _implies([equal(divisor, 1)], equal(whole, a)),
    )


@cache
def _of_multiple(a: Whole, divisor: Whole, product: Integer) -> tuple[Truth, ...]:
    """Compare a quotient with what is left of a product that has the divisor as a factor."""
    if divisor not in product.parts:
        return ()
    others = list(product.parts)
    others.remove(divisor)
    whole, cofactor, is_sound = quotient(a, divisor), reduce(times, others), less(0, divisor)
    return (
        _implies([is_sound, equal(a, product)], equal(whole, cofactor), equal(remainder(a, divisor), 0)),
        _implies([is_sound, equal(whole, cofactor), equal(remainder(a, divisor), 0)], equal(a, product)),
        _implies([is_sound, at_most(product, a)], at_most(cofactor, whole)),
        _implies([is_sound, less(a, product)], less(whole, cofactor)),
    )


def _matched(a: Integer, b: Integer, families: list[frozenset[Integer]]) -> _Pairs:
    """Pair the factors that are likely to stand for the same size. One without a partner is paired with 1."""

    def kin(x: Integer) -> frozenset[Integer]:
        return x.variables.union(*(family for family in families if not family.isdisjoint(x.variables)))

    def likeness(x: Integer, y: Integer) -> tuple[bool, float, bool]:
        shared = len(x.variables & y.variables) / len(x.variables | y.variables)
        return x is y, shared, not kin(x).isdisjoint(y.variables)

    left, right = dict(enumerate(a.parts)), dict(enumerate(b.parts))
    ranked = sorted(((i, j) for i in left for j in right), key=lambda at: likeness(left[at[0]], right[at[1]]))
    pairs = [(left.pop(i), right.pop(j)) for i, j in reversed(ranked) if i in left and j in right]
    return (*pairs, *((x, 1) for x in left.values()), *((1, y) for y in right.values()))


@cache
def _in_order(a: Integer, b: Integer, pairs: _Pairs) -> Truth:
    return _implies((truth for x, y in pairs for truth in (at_most(0, x), at_most(x, y))), at_most(a, b))
