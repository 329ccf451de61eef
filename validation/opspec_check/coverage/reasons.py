"""Says why no test reaches a point, as far as the tree of its algorithm shows."""

from collections.abc import Iterator, Mapping

from opspec_check.coverage.findings import PointCoverage, Reach
from opspec_check.coverage.trials import PointMap
from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation
from opspec_steps.print.term_words import clause as worded
from opspec_steps.print.term_words import value
from opspec_steps.read.words import readable
from opspec_steps.run.host import HOST_OPERATIONS
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.tree import LiteralTerm, MemberTerm, OperationTerm, Term, is_operation, terms_in

BY_IMPLEMENTATION = "that is left to the implementation, so no test can bring it about"


def words_of(term: Term, is_condition: bool = True) -> str:
    """Return a term in words, or nothing if opspec has none for it."""
    try:
        text = worded(term) if is_condition else value(term)
    except (ValueError, AssertionError):
        return ""
    return readable(text.replace("[that]", "that").replace("failure()", "failure"))


def described(mutation: Mutation) -> str:
    if not (term := mutation.term):
        return mutation.how
    words = words_of(term) or words_of(term, is_condition=False)
    return f'"{words}" {mutation.how}' if words else f"a part of the step {mutation.how}"


def blank_points(layout: PointMap) -> dict[Point, PointCoverage]:
    words = {x.point: words_of(x.term) for routine in layout.routines for x in routine.clauses}
    return {
        point: PointCoverage("not reached", words.get(point._replace(holds=True), ""))
        for point in layout.points
    }


def evident(steps: Interpreter, layout: PointMap) -> Iterator[tuple[Point, Reach, str]]:
    """Yield the sides of which a condition itself shows that no test can take them."""
    for clause in (clause for routine in layout.routines for clause in routine.clauses):
        is_negated = is_operation(clause.term, "not")
        inner = clause.term.operands[0] if is_negated else clause.term  # type: ignore[attr-defined]
        false = clause.point if is_negated else clause.point.opposite
        if is_operation(inner, *HOST_OPERATIONS):
            yield false, "implementation", BY_IMPLEMENTATION
        elif (member := _existing_member(inner)) and _has_default(steps, *member):
            yield false, "unreachable", f"the IDL gives {member[1]} a default, so it always exists"


def _existing_member(term: Term) -> tuple[str, str] | None:
    match term:
        case OperationTerm("exists", (MemberTerm(_, name, dictionary),)):
            return dictionary, name
        case OperationTerm("exists", (OperationTerm("item", (_, LiteralTerm(str(name), dictionary))),)):
            return dictionary, name
    return None


def _has_default(steps: Interpreter, dictionary: str, name: str) -> bool:
    member = steps.library.members(dictionary).get(name)
    return member is not None and member.default is not None


def gate_of(point: Point, layout: PointMap, points: Mapping[Point, PointCoverage]) -> Point | None:
    """Return the untested side or step that lies on the way to a point, if there is one."""
    if point.part:
        step = Point(point.line)
        if step in points and points[step].status != "reached":
            return step
        earlier = (Point(point.line, part, holds) for part in range(1, point.part) for holds in (True, False))
        is_asked = any(points[x].status == "reached" for x in (point, point.opposite) if x in points)
        return (
            None
            if is_asked
            else next((x for x in earlier if x in points and points[x].status != "reached"), None)
        )
    for line in layout.ways_to(point.line):
        own = (x for x in points if x.line == line and points[x].status != "reached")
        if gate := next(own, None):
            return gate
    return None


def mark_followers(layout: PointMap, points: Mapping[Point, PointCoverage]) -> None:
    for point, found in points.items():
        gate = gate_of(point, layout, points) if found.status != "reached" else None
        found.is_behind_gap = gate is not None and points[gate].status in (found.status, "implementation")


def mentions_open_slot(layout: PointMap) -> bool:
    """Whether a condition asks for a slot that the solver's operands and builder do not have."""
    terms = (term for routine in layout.routines for x in routine.clauses for term in terms_in(x.term))
    slots = {term.name for term in terms if isinstance(term, MemberTerm) and term.name.startswith("[[")}
    return not slots <= {"[[builder]]", "[[descriptor]]", "[[hasBuilt]]", "[[name]]"}
