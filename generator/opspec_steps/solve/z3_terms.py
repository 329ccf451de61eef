"""Writes formulas as z3's terms, and reads its answers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import z3

from opspec_steps.solve.answers import NoCall, Solution
from opspec_steps.solve.formulas import Condition, Formula, Integer
from opspec_steps.solve.lemmas import atoms_in, is_nonlinear


class Z3Terms:
    """It has a context of its own, so that its answers do not depend on what else the process has solved."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._term, self._rules = cache(self._translate), cache(self._rules_of)
        self._names: dict[Formula, int] = {}

    def solve(
        self, conditions: Sequence[Condition], work: int, is_exact: bool, points: Sequence[int] = ()
    ) -> Solution | NoCall:
        """Unless `is_exact`, a product or a quotient is any number within its bounds.

        A function is known at `points`, and at the plain values of what it is applied to.
        """
        solver, integers = z3.SimpleSolver(ctx=self._context), atoms_in(conditions)
        solver.set("rlimit", work)
        # That procedure for real polynomials does far more work than it counts.
        solver.set("arith.nl.nra", False)
        terms = [self._term(condition, is_exact) for condition in conditions]
        for term in (*terms, *(self._rules(integer, is_exact, tuple(points)) for integer in integers)):
            z3.Z3_solver_assert(self._context.ref(), solver.solver, term.as_ast())
        if (verdict := solver.check()) != z3.sat:
            return NoCall.IMPOSSIBLE if verdict == z3.unsat else NoCall.GIVEN_UP
        model, variables = solver.model(), (integer for integer in integers if integer.kind == "variable")
        return {
            known: model.eval(self._term(known, True), model_completion=True).as_long() for known in variables
        }

    def _translate(self, x: Any, is_exact: bool) -> Any:
        if isinstance(x, int):
            return z3.IntVal(x, self._context)
        if x.kind == "variable" or (not is_exact and is_nonlinear(x)):
            return z3.Int(self._names.setdefault(x, len(self._names)), self._context)
        parts = [self._term(part, is_exact) for part in x.parts]
        match x.kind:
            case "sum":
                return z3.Sum(
                    x.detail[0], *(factor * part for factor, part in zip(x.detail[1:], parts, strict=True))
                )
            case "product":
                return z3.Product(parts)
            case "quotient" | "remainder":
                divisor = z3.If(parts[1] > 0, parts[1], 1)
                return parts[0] / divisor if x.kind == "quotient" else parts[0] % divisor
            case "choice":
                return z3.If(*parts)
            case "function":
                return self._function(x)(parts[0])
            case "within":
                return z3.Or([self._between(parts[0], x.parts[0], *span) for span in x.detail])
        return z3.And(parts) if x.kind == "and" else z3.Or(parts)

    def _between(self, term: Any, base: Integer, low: int, high: int) -> Any:
        if low == high:
            return term == low
        return (
            term <= high
            if low == base.low
            else term >= low
            if high == base.high
            else z3.And(term >= low, term <= high)
        )

    def _function(self, x: Integer) -> Any:
        return z3.Function(x.detail.name, z3.IntSort(self._context), z3.IntSort(self._context))

    def _rules_of(self, x: Integer, is_exact: bool, points: tuple[int, ...]) -> Any:
        term = self._term(x, is_exact)
        rules = [term >= x.low, term <= x.high] if x.kind == "variable" or not is_exact else []
        if x.kind == "function" and is_exact:
            known = (*points, *(variable.plain for variable in x.variables))
            rules += [self._function(x)(point) == x.detail.apply(point) for point in known]
        return z3.And(*rules, self._context)
