"""What a step reads, writes and decides, as its tree shows without a run."""

from collections.abc import Iterable

from opspec_steps.tree import (
    AssignStep,
    EvaluateStep,
    IfStep,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    Statement,
    Term,
    VariableTerm,
    terms_in,
)


def assigned_names(target: Term) -> list[str]:
    """Return the variables that an assignment to `target` gives a value."""
    return [part.name for part in _places(target) if isinstance(part, VariableTerm)]


def written_by(statements: Iterable[Statement]) -> set[str]:
    names = set[str]()
    for statement in statements:
        match statement:
            case AssignStep(target) | EvaluateStep(OperationTerm(_, (target, *_))):
                names.update(filter(None, map(_root, _places(target))))
    return names


def variables_in(statements: Iterable[Statement]) -> set[str]:
    terms = (term for statement in statements for term in terms_in(statement))
    return {term.name for term in terms if isinstance(term, VariableTerm)}


def guarded_ops(statement: Statement) -> list[str] | None:
    """Return the ops that an "If |op| is …" of a shared algorithm picks, or None for any other step."""
    match statement:
        case (
            IfStep(OperationTerm("=", (VariableTerm("op"), names)))
            | IfStep(OperationTerm("contains", (names, VariableTerm("op"))))
            | IfStep(OperationTerm("or", (OperationTerm("=", (VariableTerm("op"), _)), *_)) as names)
        ):
            return [str(term.value) for term in terms_in(names) if isinstance(term, LiteralTerm)]
    return None


def _places(target: Term) -> tuple[Term, ...]:
    return target.operands if isinstance(target, OperationTerm) and target.name == "list" else (target,)


def _root(place: Term) -> str | None:
    match place:
        case VariableTerm(name):
            return name
        case MemberTerm(owner) | OperationTerm(_, (owner, *_)):
            return _root(owner)
    return None
