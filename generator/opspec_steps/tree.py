"""What the sentences of an algorithm say: terms, which have a value, and statements, which act."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from opspec_model.errors import Location


class AutoLink(NamedTuple):
    target: str
    scope: str = ""


@dataclass(frozen=True)
class Term:
    pass


@dataclass(frozen=True)
class LiteralTerm(Term):
    value: bool | int | float | str
    enum: str = ""
    """The enum that the text links a string to."""


@dataclass(frozen=True)
class VariableTerm(Term):
    name: str


@dataclass(frozen=True)
class MemberTerm(Term):
    """A dictionary's member, or an internal slot such as `[[descriptor]]`."""

    owner: Term
    name: str
    dictionary: str = ""
    """The one that the text links the member to."""


@dataclass(frozen=True)
class OperationTerm(Term):
    """Arithmetic, a comparison, a property such as `size`, or any other notion that needs no definition."""

    name: str
    operands: tuple[Term, ...] = ()
    wording: str = field(default="", compare=False)
    """It says which of several phrases to print. It has no bearing on the meaning."""


@dataclass(frozen=True)
class InvocationTerm(Term):
    """The result of an algorithm that the text defines."""

    link: AutoLink
    arguments: tuple[Term, ...]
    joints: tuple[str, str] = field(default=("given", "and"), compare=False)
    """The words to print before the arguments, and before the last of them."""
    receiver: Term | None = None
    """What "this" stands for in the algorithm, if that is a method which runs on another object."""


@dataclass(frozen=True)
class VerbatimTerm(Term):
    """Markup that is printed for want of a tree, such as code that has no words. No reader gives one."""

    text: str


@dataclass(frozen=True)
class GuardedTerm(Term):
    """A value that is left out unless a condition holds: "(if it exists)"."""

    value: Term
    condition: Term


@dataclass(frozen=True)
class OverItemsTerm(Term):
    """Whether `body` holds for any or all items; or the list of its values; or the items where it holds."""

    kind: Literal["any", "all", "list", "where"]
    variable: str
    source: Term
    body: Term


@dataclass(frozen=True)
class AllowedTerm(Term):
    """What a table of limits allows."""

    column: str
    operand: Term | str | None = None
    """A row's name, or the operand whose row it is. None until the clause's subject is known."""
    table: str | None = None
    """An id. None stands for the op's own table."""


# The next three are replaced by `references.py`, and never reach the interpreter.


@dataclass(frozen=True)
class PronounTerm(Term):
    pass


@dataclass(frozen=True)
class QuantifiedTerm(Term):
    """A quantified term reads like "any item of |shape|" or, if it is listed, "either |a| or |b|"."""

    kind: Literal["any", "all", "none"]
    source: Term
    is_listed: bool = False


@dataclass(frozen=True)
class ClauseTerm(Term):
    """One subject and what is said of it. It is the scope of a quantifier."""

    subject: Term
    claim: Term


THIS = VariableTerm("[this]")
THAT = VariableTerm("[that]")
"""The result of the latest invocation."""
SAME_INDEX = VariableTerm("[index]")
"""The index of the item that a quantifier has come to."""
ABORTED = VariableTerm("[aborted]")
"""Whether the latest steps that could be aborted were."""
IT = PronounTerm()


def item_variable(depth: int = 0) -> VariableTerm:
    """Return the variable for the item that a quantifier has come to, inside `depth` other quantifiers."""
    return VariableTerm(f"[item {depth}]")


@dataclass(frozen=True)
class Statement:
    line: int = field(default=0, kw_only=True, compare=False)
    """The line that the statement was read from."""
    origin: Location | None = field(default=None, kw_only=True, compare=False)
    """A statement that is to be printed knows the place in a definition that asks for it."""


type Body = tuple[Statement, ...]


@dataclass(frozen=True)
class AssignStep(Statement):
    """It stands for both "Let" and "Set". A target that is a list takes the value apart."""

    target: Term
    value: Term
    declares: bool = False
    """Whether the step declares its variable, as "Let" does and "Set" does not."""


@dataclass(frozen=True)
class EvaluateStep(Statement):
    """A term that is there for its effect, such as appending to a list."""

    term: Term


@dataclass(frozen=True)
class IfStep(Statement):
    condition: Term
    body: Body
    otherwise: Body = ()


@dataclass(frozen=True)
class OtherwiseStep(Statement):
    """It moves into the `otherwise` of the "If" before it, and stays in a body only if there is none."""

    body: Body


@dataclass(frozen=True)
class GroupStep(Statement):
    body: Body
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class ForEachStep(Statement):
    variable: str
    source: Term
    body: Body
    key: str = ""
    """In a loop over a map, this variable has each key, and `variable` its value."""

    @property
    def variables(self) -> set[str]:
        return {self.variable, self.key} - {""}


@dataclass(frozen=True)
class DeferredStep(Statement):
    """Its body runs later: as a task of the page, or else in parallel, as on a context's timeline."""

    queue: Term
    body: Body
    is_task: bool = False


@dataclass(frozen=True)
class AbortableStep(Statement):
    """The rest of its body is left out once the condition holds."""

    condition: Term
    body: Body


@dataclass(frozen=True)
class WhileStep(Statement):
    condition: Term
    body: Body


@dataclass(frozen=True)
class SwitchStep(Statement):
    """`body` has an IfStep for each case. The first that holds is taken."""

    subject: Term
    body: Body = ()


@dataclass(frozen=True)
class ReturnStep(Statement):
    value: Term


@dataclass(frozen=True)
class ThrowStep(Statement):
    error: str


@dataclass(frozen=True)
class RethrowStep(Statement):
    """A step that rethrows an error of the step before. It does nothing, as errors propagate anyway."""


@dataclass(frozen=True)
class AssertStep(Statement):
    condition: Term


@dataclass(frozen=True)
class JumpStep(Statement):
    kind: Literal["break", "continue"]


def operation(name: str, *operands: Term, wording: str = "") -> OperationTerm:
    return OperationTerm(name, operands, wording)


def is_operation(term: object, *names: str) -> bool:
    return isinstance(term, OperationTerm) and term.name in names


def parts_of(node: Term | Statement) -> Iterator[Term | Statement]:
    for value in vars(node).values():
        for part in value if type(value) is tuple else (value,):
            if isinstance(part, Term | Statement):
                yield part


def terms_in(node: Term | Statement) -> Iterator[Term]:
    """Yield the terms from the outside in and from left to right, but not those of substeps."""
    pending = [node]
    while pending:
        if isinstance(current := pending.pop(), Term):
            yield current
        pending += reversed([part for part in parts_of(current) if isinstance(part, Term)])


def statements_in(body: Body) -> Iterator[Statement]:
    pending = list(reversed(body))
    while pending:
        yield (current := pending.pop())
        pending += reversed([part for part in parts_of(current) if isinstance(part, Statement)])


def switch_cases_in(body: Body) -> set[int]:
    """Return the `id` of each case of each switch. A case is an "If" in the tree, but no step in the text."""
    return {id(case) for step in statements_in(body) if isinstance(step, SwitchStep) for case in step.body}


def with_terms[Node: Term | Statement](node: Node, change: Callable[[Term], Term]) -> Node:
    """Apply `change` to each term that a node holds directly, in order."""
    changed: dict[str, Any] = {}
    for name, value in vars(node).items():
        if isinstance(value, Term):
            changed[name] = change(value)
        elif type(value) is tuple and value and isinstance(value[0], Term):
            changed[name] = tuple(map(change, value))
    return replace(node, **changed) if changed else node


def substituted(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else with_terms(term, lambda part: substituted(part, old, new))


def chained(statements: list[Statement]) -> Body:
    """Return a body with each "Otherwise" moved into the "If" before it."""
    body: list[Statement] = []
    for statement in reversed(statements):
        following = body[-1] if body else None
        if isinstance(following, OtherwiseStep) and (joined := _with_otherwise(statement, following)):
            body[-1] = joined
        else:
            body.append(statement)
    return tuple(reversed(body))


def _with_otherwise(statement: Statement, otherwise: OtherwiseStep) -> Statement | None:
    if isinstance(statement, IfStep) and not statement.otherwise:
        return replace(
            statement, otherwise=(GroupStep(otherwise.body, line=otherwise.line, origin=otherwise.origin),)
        )
    # "Otherwise, if" continues the chain; an "If" among the substeps of "Otherwise:" does not.
    if isinstance(statement, OtherwiseStep) and statement.body and statement.body[-1].line == statement.line:
        last = _with_otherwise(statement.body[-1], otherwise)
        return last and replace(statement, body=(*statement.body[:-1], last))
    return None
