"""The algorithm that validates an option that many ops share, and the step by which each calls it."""

from dataclasses import replace

from opspec_model import Model
from opspec_model.definitions.schema import Argument
from opspec_model.definitions.surface import surface_of
from opspec_model.sources.bikeshed import markup
from opspec_steps.print.compiler import THROW, StepCompiler
from opspec_steps.print.expressions.definition import OpTerms
from opspec_steps.print.expressions.terms import JsTerm
from opspec_steps.print.operands import returns_false
from opspec_steps.print.outline import closed
from opspec_steps.print.phrases import type_link
from opspec_steps.print.variables import Variables
from opspec_steps.tree import (
    AutoLink,
    Body,
    IfStep,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    ReturnStep,
    Statement,
    Term,
    VariableTerm,
    operation,
)


def validated_by_algorithm(model: Model) -> list[str]:
    """Return the shared options that some op validates by calling an algorithm."""
    taken = {name for op in model.ops.values() for name in op.shared_options}
    return [
        name
        for name, option in model.shared_options.items()
        if option.algorithm and option.checks and name in taken
    ]


def option_term(model: Model, dictionary: str, name: str) -> Term:
    return MemberTerm(VariableTerm("options"), name, surface_of(model).owner(dictionary, name))


def calling_step(model: Model, name: str, dictionary: str, operand: Term) -> Statement:
    """Return the step by which an op validates a shared option. `operand` is the op's first."""
    shared, option = model.shared_options[name], option_term(model, dictionary, name)
    verb, _, rest = (shared.algorithm or "").partition(" ")
    link = AutoLink(f"{verb.removesuffix('e')}ing {rest}".strip(), "MLGraphBuilder")
    fails = returns_false(InvocationTerm(link, (operand, option)))
    return IfStep(
        operation("and", operation("exists", option), fails) if shared.default is None else fails, (THROW,)
    )


def option_terms(model: Model, name: str) -> OpTerms:
    """Return an option's checks, as those of an op whose arguments are `operand` and `value`."""
    # Any op will do, since all that the checks can see of it is replaced.
    shared, user = model.shared_options[name], next(iter(model.ops.values()))
    arguments = {"operand": Argument(description=""), "value": Argument(type=shared.type, description="")}
    definition = user.definition.model_copy(
        update={"arguments": arguments, "sizes": {}, "checks": shared.checks}
    )
    node = model.definitions.shared_options[name].node
    return OpTerms(model, replace(user, name=name, definition=definition, node=node, options={}, limits={}))


def option_algorithm(model: Model, name: str) -> tuple[str, Body]:
    shared, op = model.shared_options[name], option_terms(model, name)
    names: dict[JsTerm, Term] = {term: VariableTerm(parameter) for parameter, term in op.parameters.items()}
    writer = StepCompiler(op, model.enums, names, Variables(op.parameters, ()))
    writer.refusal = ReturnStep(LiteralTerm(False))
    for index, check in enumerate(op.checks):
        with writer.at(op.op.node.at("checks", index, "require")):
            writer.require(check)
    writer.say(ReturnStep(LiteralTerm(True)))
    title = (
        f'To <dfn for="MLGraphBuilder">{shared.algorithm}</dfn> given {markup.idl_link("MLOperand")} '
        f"|operand| and {type_link(shared.idl_type)} |value|, run the following steps:"
    )
    return title, closed(writer.scope.steps)
