"""Small changes to the steps that decide an op's errors, shapes and types. Good tests notice each."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from opspec_steps.conditions import Clause, Point, clauses_in
from opspec_steps.flow import assigned_names
from opspec_steps.tree import (
    AllowedTerm,
    AssertStep,
    AssignStep,
    Body,
    EvaluateStep,
    ForEachStep,
    IfStep,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    Statement,
    Term,
    VariableTerm,
    is_operation,
    operation,
    parts_of,
    statements_in,
    switch_cases_in,
    terms_in,
    with_terms,
)

RANKS = range(7)
"""A limit on a rank is moved among these."""
NEVER_HOLDS = "never holds"

_ONE = LiteralTerm(1)
_ORDERINGS = ("<", "<=", ">", ">=")
_BINARY = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "min": "max", "max": "min"}
_UNARY = {"floor": "ceil", "ceil": "floor", "reversed": "clone", "sum": "product", "product": "sum"}
_NUMBERS = (*_BINARY, "floor", "ceil", "sum", "product", "size", "rank", "item", "last", "element count")
_UNSEEN = ("operator", "connections", "realm", "supports rank", "supports byte length")
_UNSEEN_SLOTS = ("[[operator]]", "[[name]]", "[[builder]]")


@dataclass(frozen=True, eq=False)
class Mutation:
    step: Statement
    instead: Body
    how: str
    term: Term | None = None
    """What it changes. None if it deletes the step."""
    side: Point | None = None
    """Only a call that takes this side of a condition can notice it."""
    moves_limit: bool = False
    """Whether a test must also stand right at a limit: a type, a rank or a bound."""


class _Change(NamedTuple):
    new: Term
    how: str
    side: Point | None = None
    moves_limit: bool = False


class Mutator:
    def __init__(
        self,
        body: Body,
        data_types: Sequence[str],
        is_listed: Callable[[AllowedTerm, str | int], bool | None],
    ) -> None:
        """`is_listed` says whether a table has a type or a rank, and gives None if the call decides."""
        self._body, self._data_types, self._is_listed = body, data_types, is_listed
        self.deciding = _deciding(body)
        """The `id` of each statement that can bear on what a caller sees at once, in every implementation."""
        self._numbers = set[str]()
        for step in statements_in(body):
            match step:
                case ForEachStep(name, source) if is_operation(source, "range", "indices"):
                    self._numbers.add(name)
                case AssignStep(target, value) if self._is_number(value) or is_operation(target, "list"):
                    self._numbers.update(assigned_names(target))

    def mutations(self) -> Iterator[Mutation]:
        labels = switch_cases_in(self._body)
        clauses: dict[int, list[Clause]] = {}
        for clause in clauses_in(self._body):
            clauses.setdefault(id(clause.statement), []).append(clause)
        for step in statements_in(self._body):
            if id(step) in labels or id(step) not in self.deciding:
                continue
            if isinstance(step, EvaluateStep | ForEachStep) or (
                isinstance(step, AssignStep) and not step.declares
            ):
                yield Mutation(step, (), "the step is deleted")
            changes = [(x.term, change) for x in clauses.get(id(step), ()) for change in self._of_clause(x)]
            changes += [(term, change) for term in _mutable(step) for change in self._of_term(term)]
            if isinstance(step, ForEachStep) and not is_operation(step.source, "range"):
                changes += [(step.source, change) for change in _shortened(step.source)]
            for old, change in changes:
                yield Mutation(step, (_with(step, old, change.new),), change.how, old, *change[2:])

    def _of_clause(self, clause: Clause) -> Iterator[_Change]:
        moves = list(self._moves(clause.term, clause.point))
        has_limit = bool(moves) or _is_about_types_or_ranks(clause.term)
        moved = {change.side for change in moves if change.moves_limit}
        for side, how in ((clause.point, NEVER_HOLDS), (clause.point.opposite, "always holds")):
            yield _Change(LiteralTerm(not side.holds), how, side, has_limit and side not in moved)
        yield from moves

    def _moves(self, term: Term, true: Point) -> Iterator[_Change]:
        """Yield the changes that move a limit by 1. `true` is the side on which the term holds."""
        false = true.opposite
        match term:
            case OperationTerm(sign, (a, b)) if sign in _ORDERINGS:
                for name, how in (("+", "has its bound raised by 1"), ("-", "has its bound lowered by 1")):
                    edge = true if (name == "+") == (sign[0] == ">") else false
                    yield _Change(operation(sign, a, operation(name, b, _ONE)), how, edge, True)
            case OperationTerm("=", (a, b)) if self._are_numbers(a, b):
                yield _Change(operation(">=", a, b), "takes a larger number for equal", false, True)
                if b != LiteralTerm(0):
                    yield _Change(operation("<=", a, b), "takes a smaller number for equal", false, True)
            case OperationTerm("contains", (OperationTerm("range", (start, end)), x)):
                for name, edge, how in (("-", true, "ends 1 sooner"), ("+", false, "ends 1 later")):
                    moved = operation("range", start, operation(name, end, _ONE))
                    yield _Change(operation("contains", moved, x), f"has a range that {how}", edge, True)
            case OperationTerm("contains", (items, x)) if is_operation(x, "rank", "data type"):
                is_rank, table = is_operation(x, "rank"), items if isinstance(items, AllowedTerm) else None
                values: Sequence[str | int] = RANKS if is_rank else self._data_types
                listed = [self._is_listed(table, value) if table else is_rank or None for value in values]
                for at, value in enumerate(values):
                    is_edge = is_rank and len({*listed[max(at - 1, 0) : at + 2]}) > 1
                    if is_edge or not (is_rank or (table and listed[at] is None)):
                        is_it, edge = operation("=", x, LiteralTerm(value)), true if listed[at] else false
                        flipped = operation("choice", operation("not", term), is_it, term)
                        how = f"is reversed for {f'rank {value}' if is_rank else value}"
                        yield _Change(flipped, how, edge if is_edge else None, is_edge)
            case OperationTerm("not", (inner,)):
                yield from (x._replace(new=operation("not", x.new)) for x in self._moves(inner, false))
            case OverItemsTerm("any" | "all", body=body):
                yield from (x._replace(new=replace(term, body=x.new)) for x in self._moves(body, true))

    def _of_term(self, term: Term) -> Iterator[_Change]:
        match term:
            case OperationTerm(name, (a, b)) if name in _BINARY:
                yield _Change(replace(term, name=_BINARY[name]), f"has {_BINARY[name]} for {name}")
                yield _Change(a, "is only its first part")
                yield _Change(b, "is only its second part")
                if name in "-/%":
                    yield _Change(operation(name, b, a), "has its parts swapped")
            case OperationTerm(name, (_,)) if name in _UNARY:
                yield _Change(replace(term, name=_UNARY[name]), f"has {_UNARY[name]} for {name}")
            case OperationTerm("item", (items, LiteralTerm(int(index)))):
                yield _Change(operation("item", items, LiteralTerm(index ^ 1)), f"has the index {index ^ 1}")
            case OperationTerm("item", (items, _)):
                yield _Change(operation("item", items, LiteralTerm(0)), "has the index 0")
            case OperationTerm("range", (start, end)):
                yield _Change(operation("range", operation("+", start, _ONE), end), "starts 1 later")
                yield _Change(operation("range", start, operation("-", end, _ONE)), "ends 1 sooner")
            case OverItemsTerm("any" | "all", source=source):
                yield from (x._replace(new=replace(term, source=x.new)) for x in _shortened(source))
            case OperationTerm("list", items):
                for at, swapped in _swaps(items):
                    yield _Change(operation("list", *swapped), f"has items {at} and {at + 1} swapped")
            case InvocationTerm(_, arguments):
                for at, swapped in _swaps(arguments):
                    if all(map(self._is_number, arguments[at - 1 : at + 1])):
                        yield _Change(
                            replace(term, arguments=swapped), f"has arguments {at} and {at + 1} swapped"
                        )
            case LiteralTerm(number) if type(number) is int:
                yield _Change(LiteralTerm(number + 1), f"is {number + 1}")

    def _is_number(self, term: Term) -> bool:
        if isinstance(term, LiteralTerm):
            return type(term.value) is int
        return is_operation(term, *_NUMBERS) or (
            isinstance(term, VariableTerm) and term.name in self._numbers
        )

    def _are_numbers(self, a: Term, b: Term) -> bool:
        """A variable or an option is taken for a number if it is compared with one."""
        are_open = (isinstance(x, VariableTerm | MemberTerm) or self._is_number(x) for x in (a, b))
        return all(are_open) and (self._is_number(a) or self._is_number(b))


def _is_about_types_or_ranks(term: Term) -> bool:
    match term:
        case OperationTerm("not", (inner,)):
            return _is_about_types_or_ranks(inner)
    return any(is_operation(part, "data type", "rank") for part in parts_of(term))


def _deciding(body: Body) -> set[int]:
    """Leave out the connections of the graph, an implementation's own limits, and what only those read."""
    steps = {id(x): x for x in statements_in(body) if not _is_unseen(x)}
    while True:
        uses = Counter(term for step in steps.values() for term in set(_reads(step)))
        idle = [key for key, step in steps.items() if not _is_needed(step, steps, uses)]
        if not idle:
            return set(steps)
        steps = {key: step for key, step in steps.items() if key not in idle}


def _is_unseen(step: Statement) -> bool:
    target = step.target if isinstance(step, AssignStep) else None
    return (
        isinstance(step, AssertStep)
        or any(is_operation(term, *_UNSEEN) for term in terms_in(step))
        or (isinstance(target, MemberTerm) and target.name in _UNSEEN_SLOTS)
    )


def _reads(step: Statement) -> Iterator[Term]:
    """Yield each member that a step mentions, and each variable that it mentions as a whole."""
    terms = list(terms_in(step))
    owners = {id(term.owner) for term in terms if isinstance(term, MemberTerm)}
    for term in terms:
        if isinstance(term, MemberTerm) or (isinstance(term, VariableTerm) and id(term) not in owners):
            yield term


def _is_needed(step: Statement, steps: Container[int], uses: Counter[Term]) -> bool:
    match step:
        case AssignStep(MemberTerm(VariableTerm() as owner) as target):
            return uses[target] > 1 or uses[owner] > 0
        case IfStep() | ForEachStep():
            return any(id(part) in steps for part in parts_of(step) if isinstance(part, Statement))
    return True


def _mutable(step: Statement) -> Iterator[Term]:
    """Leave out what other mutations cover, such as a bound, and lists whose order means nothing."""
    covered = set[int]()
    for term in terms_in(step):
        if id(term) not in covered:
            yield term
        match term:
            case OperationTerm("contains", (items, _)) | OverItemsTerm(source=OperationTerm("list") as items):
                covered.add(id(items))
            case OperationTerm(name, parts) if name in (*_ORDERINGS, "item", "range"):
                covered.update(id(part) for part in parts if isinstance(part, LiteralTerm))


def _shortened(items: Term) -> Iterator[_Change]:
    for name, which in (("less head", "first"), ("less tail", "last")):
        count = operation("min", _ONE, operation("size", items))
        yield _Change(operation(name, items, count), f"leaves out the {which} item")


def _swaps(items: tuple[Term, ...]) -> Iterator[tuple[int, tuple[Term, ...]]]:
    for at in range(1, len(items)):
        a, b = items[at - 1 : at + 1]
        if a != b and not any(isinstance(x, LiteralTerm) and type(x.value) is str for x in (a, b)):
            yield at, (*items[: at - 1], b, a, *items[at + 1 :])


def _with[Node: Term | Statement](node: Node, old: Term, new: Term) -> Node:
    """Replace one term. An equal one elsewhere in the step stays."""
    return with_terms(node, lambda part: new if part is old else _with(part, old, new))
