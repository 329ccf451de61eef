"""JavaScript's rules for a value that is not there, as conditions that steps can state.

An absent option and an item past the end of a list are `undefined`, which makes a comparison false.
Steps have no such value, so each comparison carries the conditions under which it has operands.
"""

from opspec_gen.render.steps import terms
from opspec_gen.render.steps.terms import FALSE, TRUE, ZERO, Term, all_of, choice, implied, negated


def is_present(term: Term) -> Term:
    """Neither undefined nor null."""
    match term:
        case Term("none"):
            return FALSE
        case Term("optional"):
            return Term("exists", (term,))
        case Term("size", (definition,)):
            return is_present(definition)
        case Term("if", (test, then, otherwise)):
            return choice(test, is_present(then), is_present(otherwise))
        case Term("length", (of,)) if of.type.name == "union":
            return Term("isList", (of,))
        case Term("item", (of, index)):
            within = implied(">=", index, ZERO), implied("<", index, terms.length(of))
            return all_of(has_value(index), *within)
        case Term("broadcast", shapes):
            return all_of(*map(is_present, shapes), Term("broadcastable", shapes, "bidirectionally"))
    return TRUE


def has_value(term: Term, *, finite: bool = False, throughout: bool = False) -> Term:
    """Present, and not computed from anything absent. With `finite`, nothing is divided by zero either.

    With `throughout` that holds of each step, so that it is safe to work the term out.
    """

    def of(part: Term) -> Term:
        return has_value(part, finite=finite, throughout=throughout)

    match term:
        case Term("each"):
            return TRUE
        case Term("code"):
            return FALSE if throughout else TRUE
        case Term("if", (test, then, otherwise)):
            return all_of(of(test) if throughout else TRUE, choice(test, of(then), of(otherwise)))
        case Term("size", (definition,)):
            return of(definition)
        case Term("exists"):
            return TRUE
        case Term("and" | "or" as kind, (first, *rest)) if throughout:
            decided = negated(first) if kind == "and" else first
            return all_of(of(first), terms.any_of(decided, of(Term(kind, tuple(rest)))))
        case Term(kind, (over, variable, body, *rest)) if kind in terms.LOOPS:
            inside = terms.quantified("every", over, variable, of(body)) if throughout else TRUE
            return all_of(of(over), *map(of, rest), inside)
        case Term("%" | "/" as sign, (left, right)) if sign == "%" or finite or throughout:
            return all_of(of(left), of(right), negated(implied("==", right, ZERO)))
        case Term("with", (items, index, value)) if throughout:
            return all_of(of(terms.item(items, index)), of(value))
    if term.type == terms.BOOLEAN and term.parts and not throughout:
        return TRUE
    return all_of(*map(of, term.parts), is_present(term))


def compared(sign: str, left: Term, right: Term) -> Term:
    """`sign` is == or an ordering."""
    values = (has_value(side, finite=sign == "==") for side in (left, right))
    holds = all_of(*values, Term(sign, (left, right)))
    if sign != "==" or TRUE in (is_present(left), is_present(right)):
        return holds
    return choice(is_present(left), holds, negated(is_present(right)))
