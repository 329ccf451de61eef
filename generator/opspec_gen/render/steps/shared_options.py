"""The algorithm that validates an option that many ops share, and the step by which each calls it."""

from dataclasses import replace

from opspec_gen.render import markup
from opspec_gen.render.prose import Prose
from opspec_gen.render.steps import outline
from opspec_gen.render.steps.compiler import StepCompiler
from opspec_gen.render.steps.definition import OpTerms
from opspec_gen.render.steps.phrases import type_link
from opspec_gen.render.steps.variables import Variables
from opspec_model import Model
from opspec_model.schema import Parameter


def validated_by_algorithm(model: Model) -> list[str]:
    """The shared options that some op validates by calling an algorithm."""
    taken = {name for op in model.ops.values() for name in op.shared_options}
    return [name for name, it in model.shared_options.items() if it.algorithm and it.checks and name in taken]


def calling_step(prose: Prose, name: str, dictionary: str, operand: str) -> str:
    """Without its number. `operand` is a phrase for the op's first operand."""
    shared, option = prose.model.shared_options[name], f"|options|.{prose.option_link(dictionary, name)}"
    verb, _, rest = (shared.algorithm or "").partition(" ")
    algorithm = f"{verb.removesuffix('e')}ing {rest}".strip()
    exists = f"{option} [=map/exists=] and " if shared.default is None else ""
    return (
        f"If {exists}[=MLGraphBuilder/{algorithm}=] given {operand} and {option} returns false, "
        "then [=exception/throw=] a {{TypeError}}."
    )


def option_terms(model: Model, name: str) -> OpTerms:
    """Its checks, as those of an op whose arguments are `operand` and `value`."""
    # Any op will do, since all that the checks can see of it is replaced.
    shared, user = model.shared_options[name], next(iter(model.ops.values()))
    arguments = {"operand": Parameter(description=""), "value": Parameter(type=shared.type, description="")}
    definition = user.definition.model_copy(
        update={"arguments": arguments, "sizes": {}, "checks": shared.checks}
    )
    node = model.definitions.shared_options[name].node
    return OpTerms(model, replace(user, name=name, definition=definition, node=node, options={}, limits={}))


def option_algorithm(prose: Prose, name: str) -> tuple[str, list[str]]:
    """Its title and its steps."""
    shared, op = prose.model.shared_options[name], option_terms(prose.model, name)
    names = {term: f"|{parameter}|" for parameter, term in op.parameters.items()}
    writer = StepCompiler(op, prose.model.enums, names, Variables(op.parameters, ()))
    writer.refusal = "Return false."
    for index, check in enumerate(op.checks):
        with writer.at(op.op.node.at("checks", index, "require")):
            writer.require(check)
    writer.say("Return true.")
    title = (
        f'To <dfn for="MLGraphBuilder">{shared.algorithm}</dfn> given {markup.idl_link("MLOperand")} '
        f"|operand| and {type_link(shared.idl_type)} |value|, run the following steps:"
    )
    title, *steps = outline.excusing_unused([title, *outline.lines(writer.scope.steps, prose)], ())
    return title, steps
