"""The faults of an op's steps that can be seen without running them."""

from collections.abc import Iterator, Sequence

from opspec_model.errors import did_you_mean
from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_steps.flow import assigned_names, guarded_ops
from opspec_steps.run.library import Library, Routine
from opspec_steps.run.limits import missing_table
from opspec_steps.run.outcomes import FaultKind, StepsFault
from opspec_steps.tree import (
    AllowedTerm,
    AssignStep,
    ForEachStep,
    IfStep,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    Term,
    VariableTerm,
    statements_in,
)

type _Found = Iterator[tuple[FaultKind, str]]
type _Types = dict[str, str]
"""The IDL types of the variables that hold a method's arguments."""


def find_faults(
    library: Library, op: str, method: Routine, arguments: Sequence[IdlMember]
) -> list[StepsFault]:
    names = [parameter.name for parameter in method.algorithm.parameters]
    types = {method: {name: argument.type for name, argument in zip(names, arguments, strict=False)}}
    faults: dict[StepsFault, None] = {}
    for routine in library.reached(method):
        _pass_types_on(library, routine, types)
        defined = _defined(routine) - set(names[len(arguments) :] if routine is method else ())
        others = _lines_for_other_ops(routine, op)
        for step, term in routine.terms:
            if step.line in others and isinstance(term, AllowedTerm | MemberTerm):
                continue
            found = [
                *_undefined(term, defined, routine),
                *_of_links(term, library, routine, op),
                *_of_members(term, library, types.get(routine, {})),
            ]
            faults |= {
                StepsFault(kind, cause, step.line, routine.spec.file.path): None for kind, cause in found
            }
        for breach in routine.breaches:
            if not breach.is_harmless:
                faults[StepsFault("infra", breach.cause, breach.line, routine.spec.file.path)] = None
    return list(faults)


def _lines_for_other_ops(routine: Routine, op: str) -> set[int]:
    """Return the lines of a shared algorithm under "If |op| is …", where that leaves this op out."""
    guards = (step for step in statements_in(routine.parsed.body) if op not in (guarded_ops(step) or [op]))
    return {step.line for guard in guards if isinstance(guard, IfStep) for step in statements_in(guard.body)}


def _pass_types_on(library: Library, caller: Routine, types: dict[Routine, _Types]) -> None:
    for _, invocation in caller.invocations:
        if (callee := library.linked(invocation.link, caller)) is None:
            continue
        for at, given in zip(
            callee.places_for(len(invocation.arguments)) or (), invocation.arguments, strict=False
        ):
            if isinstance(given, VariableTerm) and given.name in types.get(caller, {}):
                name = callee.algorithm.parameters[at].name
                types.setdefault(callee, {}).setdefault(name, types[caller][given.name])


def _defined(routine: Routine) -> set[str]:
    names = {parameter.name for parameter in routine.algorithm.parameters}
    names |= {term.variable for _, term in routine.terms if isinstance(term, OverItemsTerm)}
    for step in statements_in(routine.parsed.body):
        if isinstance(step, ForEachStep):
            names |= step.variables
        elif isinstance(step, AssignStep):
            names.update(assigned_names(step.target))
    return names


def _undefined(term: Term, defined: set[str], routine: Routine) -> _Found:
    # A step that is unread may be the one that defines it.
    if routine.parsed.unread or not isinstance(term, VariableTerm):
        return
    if term.name not in defined and not term.name.startswith("["):
        yield "undefined", f"|{term.name}| is not defined"


def _of_links(term: Term, library: Library, routine: Routine, op: str) -> _Found:
    match term:
        case InvocationTerm(link, arguments):
            if (callee := library.linked(link, routine)) and callee.places_for(len(arguments)) is None:
                yield "arguments", callee.arity_fault(len(arguments))
        case OperationTerm("append to nothing"):
            yield "arguments", "no list is named to append this to"
        case AllowedTerm():
            if (found := library.table(term.table, op)) is None:
                yield "table", missing_table(term, op)
            elif found[1] is library.spec and not any(found[0] is table for table in library.own_tables(op)):
                yield "table", f"links to the limits of {', '.join(found[0].ops) or term.table}, not of {op}"
        case LiteralTerm(str(value), enum) if (values := library.enum(enum)) and value not in values:
            yield "link", f'{enum} has no value "{value}"{did_you_mean(value, values)}'


def _of_members(term: Term, library: Library, types: _Types) -> _Found:
    match term:
        case MemberTerm(VariableTerm(variable), name, linked) if own := library.ancestry(types.get(variable)):
            if name not in (members := library.members(own[0])):
                yield "undefined", f"{own[0]} has no member {name}{did_you_mean(name, members)}"
            elif linked and linked not in own:
                yield "dictionary", f"links to {linked}'s {name}, but |{variable}| is an {own[0]}"
