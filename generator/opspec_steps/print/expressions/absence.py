"""JavaScript's rules for a value that is not there, as conditions that steps can state.

An absent option and an item past the end of a list are `undefined`, which makes a comparison false.
Steps have no such value, so each comparison carries the conditions under which it has operands.
"""

from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.terms import FALSE, TRUE, ZERO, JsTerm, all_of, choice, implied, negated


def is_present(term: JsTerm) -> JsTerm:
    """Return the condition that a term is neither undefined nor null."""
    match term:
        case JsTerm("none"):
            return FALSE
        case JsTerm("optional"):
            return JsTerm("exists", (term,))
        case JsTerm("size", (definition,)):
            return is_present(definition)
        case JsTerm("if", (test, then, otherwise)):
            return choice(test, is_present(then), is_present(otherwise))
        case JsTerm("length", (of,)) if of.type.name == "union":
            return JsTerm("isList", (of,))
        case JsTerm("item", (of, index)):
            within = implied(">=", index, ZERO), implied("<", index, terms.length(of))
            return all_of(has_value(index), *within)
        case JsTerm("broadcast", shapes):
            return all_of(*map(is_present, shapes), JsTerm("broadcastable", shapes, "bidirectionally"))
    return TRUE


def has_value(term: JsTerm, *, finite: bool = False, throughout: bool = False) -> JsTerm:
    """Return the condition that no part of a term is absent nor, with `finite`, divided by zero.

    With `throughout` that holds of each step, so that it is safe to work the term out.
    """

    def of(part: JsTerm) -> JsTerm:
        return has_value(part, finite=finite, throughout=throughout)

    match term:
        case JsTerm("each"):
            return TRUE
        case JsTerm("code"):
            return FALSE if throughout else TRUE
        case JsTerm("if", (test, then, otherwise)):
            return all_of(of(test) if throughout else TRUE, choice(test, of(then), of(otherwise)))
        case JsTerm("size", (definition,)):
            return of(definition)
        case JsTerm("exists"):
            return TRUE
        case JsTerm("and" | "or" as kind, (first, *rest)) if throughout:
            decided = negated(first) if kind == "and" else first
            return all_of(of(first), terms.any_of(decided, of(JsTerm(kind, tuple(rest)))))
        case JsTerm(kind, (over, variable, body, *rest)) if kind in terms.LOOPS:
            inside = terms.quantified("every", over, variable, of(body)) if throughout else TRUE
            return all_of(of(over), *map(of, rest), inside)
        case JsTerm("%" | "/" as sign, (left, right)) if sign == "%" or finite or throughout:
            return all_of(of(left), of(right), negated(implied("==", right, ZERO)))
        case JsTerm("with", (items, index, value)) if throughout:
            return all_of(of(terms.item(items, index)), of(value))
    if term.type == terms.BOOLEAN and term.parts and not throughout:
        return TRUE
    return all_of(*map(of, term.parts), is_present(term))


def compared(sign: str, left: JsTerm, right: JsTerm) -> JsTerm:
    """`sign` is == or an ordering."""
    values = (has_value(side, finite=sign == "==") for side in (left, right))
    holds = all_of(*values, JsTerm(sign, (left, right)))
    if sign != "==" or TRUE in (is_present(left), is_present(right)):
        return holds
    return choice(is_present(left), holds, negated(is_present(right)))
