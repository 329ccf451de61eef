"""Finds the steps that contradict the Infra Standard, although their meaning is plain.

The interpreter carries out such a step as it is meant, so that the faults behind it show too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from opspec_steps.flow import assigned_names
from opspec_steps.tree import (
    AbortableStep,
    AssignStep,
    Body,
    DeferredStep,
    EvaluateStep,
    ForEachStep,
    GroupStep,
    IfStep,
    JumpStep,
    OperationTerm,
    OtherwiseStep,
    OverItemsTerm,
    ReturnStep,
    Statement,
    SwitchStep,
    ThrowStep,
    VariableTerm,
    WhileStep,
    is_operation,
    statements_in,
    terms_in,
)


@dataclass(frozen=True)
class Breach:
    line: int
    cause: str
    is_harmless: bool = False
    """True for a variable that outlives its block, but that every path to its use has declared."""


def find_breaches(body: Body, parameters: set[str]) -> list[Breach]:
    """Return every breach in an algorithm's body, in the order of the text."""
    scopes = _Scopes()
    scopes.check(body, parameters, parameters)
    filled = (
        Breach(line, f'|{name}| starts empty, so this index is out of bounds; use "append"')
        for line, name in fills_by_index(body).items()
    )
    return sorted(
        [*scopes.breaches.values(), *filled, *_lists_added_as_items(body)], key=lambda breach: breach.line
    )


def fills_by_index(body: Body) -> dict[int, str]:
    """Return the list that each line fills, for steps that set an item of a list which nothing has grown."""
    empty, fills = set[str](), {}
    for step in statements_in(body):
        match step:
            case AssignStep(VariableTerm(name), OperationTerm("list", ())):
                empty.add(name)
            case AssignStep(VariableTerm(name)) | EvaluateStep(OperationTerm(_, (VariableTerm(name), *_))):
                empty.discard(name)
            case AssignStep(OperationTerm("item", (VariableTerm(name), _))) if name in empty:
                fills[step.line] = name
    return fills


def _lists_added_as_items(body: Body) -> Iterator[Breach]:
    for step in statements_in(body):
        match step:
            case EvaluateStep(OperationTerm("append" | "prepend" as verb, (_, added))):
                if is_operation(added, "list"):
                    yield Breach(step.line, f'"{verb}" adds one item, so this nests a list; use "extend"')


@dataclass
class _Scopes:
    """Follows Infra's rule that "Let" declares a variable, once, for the rest of its block."""

    breaches: dict[tuple[str, bool], Breach] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    """Every variable that an earlier step has declared, in whichever block."""

    def check(self, body: Body, in_scope: set[str], certain: set[str]) -> set[str] | None:
        """Return the variables that every path through `body` declares, or None if no path gets through."""
        in_scope, certain = set(in_scope), set(certain)
        for step, following in zip_longest(body, body[1:]):
            self._check_step(step, in_scope, certain)
            own = step.variables if isinstance(step, ForEachStep) else set()
            ends = [self.check(inner, in_scope | own, certain | own) for inner in _alternatives(step)]
            if isinstance(step, ReturnStep | ThrowStep | JumpStep):
                if following:
                    cause = "this step can never run, since the one before it always ends these steps"
                    self.breaches[str(following.line), False] = Breach(following.line, cause)
                return None
            if reached := [end for end in ends if end is not None]:
                certain = set.intersection(*reached)
        return certain

    def _check_step(self, step: Statement, in_scope: set[str], certain: set[str]) -> None:
        assigned = assigned_names(step.target) if isinstance(step, AssignStep) else []
        terms = list(terms_in(step.value if isinstance(step, AssignStep) and assigned else step))
        used = [term.name for term in terms if isinstance(term, VariableTerm)]
        bound = {term.variable for term in terms if isinstance(term, OverItemsTerm)}
        declares = isinstance(step, AssignStep) and step.declares
        for name in used if declares else used + assigned:
            if name in self.declared - in_scope - bound:
                self._report(step, name, "is used outside the block that declares it", name in certain)
        for name in assigned:
            if declares and name in in_scope:
                self._report(step, name, 'is declared a second time; use "Set"')
            elif not declares and name not in self.declared | in_scope:
                self._report(step, name, 'is set, but no "Let" declares it')
            if declares or name not in self.declared:
                in_scope.add(name)
            certain.add(name)
            self.declared.add(name)

    def _report(self, step: Statement, name: str, what: str, is_harmless: bool = False) -> None:
        self.breaches.setdefault((name, is_harmless), Breach(step.line, f"|{name}| {what}", is_harmless))


def _alternatives(step: Statement) -> list[Body]:
    """Return the lists of substeps of which one runs. A switch is taken to have a case for every value."""
    match step:
        case IfStep(_, body, otherwise):
            return [body, otherwise]
        case SwitchStep(_, cases):
            return [case.body for case in cases if isinstance(case, IfStep)]
        case (
            ForEachStep(body=body) | WhileStep(body=body) | DeferredStep(body=body) | AbortableStep(body=body)
        ):
            return [body, ()]
        case GroupStep(body) | OtherwiseStep(body):
            return [body]
    return []
