"""Bikeshed that has all that the printed steps link to, so that an interpreter can run them."""

from collections.abc import Iterable

from opspec_gen.render import idl, markup
from opspec_gen.render.engine import TEMPLATES
from opspec_gen.render.markup import Markup
from opspec_gen.render.origins import Origins
from opspec_gen.render.sections import Sections, blocks
from opspec_gen.render.steps.shared import base_idl, shared_algorithms
from opspec_gen.render.steps.shared_options import option_algorithm, validated_by_algorithm
from opspec_model import Model, Op
from opspec_model.data_types import DATA_TYPE_ENUM
from opspec_model.errors import Location
from opspec_model.snippets import Source
from opspec_model.surface import surface_of

__all__ = ["base_idl", "executable_text", "shared_algorithms"]


def executable_text(model: Model, ops: Iterable[Op]) -> Source:
    """The IDL, limits and steps of some ops, with the place in the definitions that each line comes from."""
    origins, methods = Origins(), [op for op in ops if op.definition.method]
    sections, surface = Sections(model, mark=origins.mark), surface_of(model)
    parts = [markup.code_block(base_idl(model), "idl"), shared_algorithms(model)]
    parts += [
        sections.algorithm(*option_algorithm(sections.prose, it)) for it in validated_by_algorithm(model)
    ]
    defined = {DATA_TYPE_ENUM}
    for op in methods:
        used = {*surface.names_used_by(op)} - defined
        defined |= used
        text = [markup.code_block(idl.op_block(model, op, used), "idl"), sections.limits_table(op)]
        marked = "\n".join(line + origins.mark(op.node.at()) for line in blocks(text).split("\n"))
        parts += [Markup(marked), Markup(origins.mark(op.node.at()) + sections.steps(op))]
    start = methods[0].node.at() if methods else Location(TEMPLATES)
    return origins.resolve(blocks(parts), start)
