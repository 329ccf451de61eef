"""Finds the casts that need not be run for a comparison.

A cast has several ways through it, and they multiply those of an op. Most ops only hand its result to the
operator. If both texts cast alike, the results are equal whenever the numbers and the types are.
"""

from opspec_steps.read.words import link_key
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import CAST, Routine
from opspec_steps.tree import AssignStep, InvocationTerm, MemberTerm, Statement


def cast_option(step: Statement) -> tuple[str, InvocationTerm] | None:
    """Read "Set |options|.X to the result of casting |options|.X to …"."""
    match step:
        case AssignStep(MemberTerm(_, name) as target, InvocationTerm(link, (number, _)) as cast):
            return (name, cast) if number == target and link_key(link.target) == CAST else None
    return None


def idle_casts(op: str, old: Interpreter, new: Interpreter) -> frozenset[str]:
    """Return the options that both texts cast by the same algorithm, and that no other step mentions."""
    before, after = (_casts(steps, op) for steps in (old, new))
    return frozenset(name for name in before if before[name] == after.get(name))


def _casts(steps: Interpreter, op: str) -> dict[str, object]:
    mentions: dict[str, dict[int, tuple[Routine, Statement]]] = {}
    for routine in steps.reached(op):
        for step, term in routine.terms:
            if isinstance(term, MemberTerm):
                mentions.setdefault(term.name, {})[id(step)] = routine, step
    found: dict[str, object] = {}
    for name, ((routine, step), *others) in ((name, places.values()) for name, places in mentions.items()):
        if (
            not others
            and (cast := cast_option(step))
            and (callee := steps.library.linked(cast[1].link, routine))
        ):
            reached = steps.library.reached(callee)
            found[name] = [(x.algorithm.names, x.algorithm.parameters, x.parsed.body) for x in reached]
    return found
