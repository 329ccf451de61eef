"""A script that gives today's WebNN the accumulator option, through casts."""

import textwrap
from collections.abc import Iterable

from opspec_gen.render.markup import Markup
from opspec_gen.render.proposal_templates import ACCUMULATION, proposal_script
from opspec_model import Model, Op
from opspec_model.js_values import js_literal
from opspec_model.schema import Accumulation


def core(model: Model, accumulation: Accumulation) -> str:
    """The option's decomposition: casts around the op."""
    return proposal_script(model, ACCUMULATION, "polyfill-core.js", option=accumulation.option)


def script(model: Model) -> str:
    accumulation = model.accumulation
    assert accumulation
    text = proposal_script(
        model,
        ACCUMULATION,
        "polyfill.js",
        option=accumulation.option,
        limits_member=accumulation.limits_member,
        types=_list(accumulation.types),
        ops=[_entry(op) for op in model.ops.values() if op.definition.accumulates],
        core=Markup(textwrap.indent(core(model, accumulation), "  ")),
    )
    return text + "\n"


def _entry(op: Op) -> Markup:
    parameters = list(op.definition.arguments)
    first = next(name for name in parameters if name in op.inputs)
    alike = [name for name in op.inputs if _type_source(op, name) == _type_source(op, first)]
    summed = [name for name in dict.fromkeys([first, *parameters, *op.options]) if name in alike]
    return Markup(
        f"{op.name}: {{\n      parameters: {_list(parameters)},\n      summed: {_list(summed)},\n    }}"
    )


def _type_source(op: Op, name: str) -> str:
    other = op.limits[name].same_type_as
    return _type_source(op, other) if other else name


def _list(names: Iterable[str]) -> Markup:
    return Markup(f"[{', '.join(map(js_literal, names))}]")
