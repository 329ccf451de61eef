"""Bikeshed that has all that the printed steps link to, so that an interpreter can run them."""

from collections.abc import Iterable
from pathlib import Path

from opspec_gen.render import idl
from opspec_gen.render.engine import TEMPLATES
from opspec_gen.render.origins import Origins
from opspec_gen.render.sections import Sections, blocks
from opspec_gen.render.shared_algorithms import base_idl, shared_algorithms
from opspec_model import Model, Op
from opspec_model.definitions.snippets import Source
from opspec_model.definitions.surface import surface_of
from opspec_model.errors import Location
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup
from opspec_model.sources.bikeshed.spec import BUILDER, Spec
from opspec_model.sources.bikeshed.text import TextFile
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_steps.print.shared_options import validated_by_algorithm


def executable_text(model: Model, ops: Iterable[Op]) -> Source:
    """The IDL, limits and steps of some ops, with the place in the definitions that each line comes from."""
    origins, methods = Origins(), [op for op in ops if op.definition.method]
    sections, surface = Sections(model, mark=origins.mark), surface_of(model)
    parts = [markup.code_block(base_idl(model), "idl"), shared_algorithms(model)]
    parts += [sections.option_algorithm(option) for option in validated_by_algorithm(model)]
    defined = {DATA_TYPE_ENUM}
    for op in methods:
        used = {*surface.names_used_by(op)} - defined
        defined |= used
        text = [markup.code_block(idl.op_block(model, op, used), "idl"), sections.limits_table(op)]
        marked = "\n".join(line + origins.mark(op.node.at()) for line in blocks(text).split("\n"))
        parts += [Markup(marked), Markup(origins.mark(op.node.at()) + sections.steps(op))]
    start = methods[0].node.at() if methods else Location(TEMPLATES)
    return origins.resolve(blocks(parts), start)


def printed_spec(source: Source) -> Spec:
    """Return an executable text as the interpreter reads it."""
    return Spec(TextFile(Path("the printed steps"), source.text))


def rest_of_webnn(model: Model, spec: Spec) -> Spec | None:
    """Return the algorithms and the IDL that a file takes for granted, if it only extends MLGraphBuilder."""
    if BUILDER not in spec.idl or not spec.idl[BUILDER].is_partial:
        return None
    ops = [op for name, op in model.ops.items() if name in spec.methods]
    return Spec(TextFile(Path("opspec's shared algorithms"), executable_text(model, ops).text))
