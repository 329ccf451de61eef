"""One algorithm for several ops, as the spec has for its element-wise, pooling and reduction ops."""

import re
from collections.abc import Iterable, Sequence

from opspec_gen.render import markup
from opspec_gen.render.prose import Prose
from opspec_gen.render.steps.method import Steps
from opspec_gen.render.steps.operands import ALLOWED_TYPES, series
from opspec_gen.render.steps.phrases import type_link
from opspec_model import Op


def _typed_operand(op: Op) -> str | None:
    """The operand whose allowed types may differ within a family."""
    plain = (name for name, it in op.definition.arguments.items() if it.type == "MLOperand")
    return next((name for name in plain if not op.limits[name].same_type_as), None)


def sharing(prose: Prose, ops: Iterable[Op]) -> list[list[Op]]:
    """Grouped by having the same steps, but for their names and their first operand's types."""
    unmarked = Prose(prose.model, upstream=True)
    groups: dict[object, list[Op]] = {}
    for op in ops:
        signature = tuple((name, it.idl_type) for name, it in op.definition.arguments.items())
        steps = Steps(unmarked, op).without_table(_typed_operand(op))
        groups.setdefault((signature, op.options_dictionary, *steps), []).append(op)
    return list(groups.values())


class SharedSteps:
    """For one group of `sharing`. `kind` completes "create a … operation"."""

    def __init__(self, prose: Prose, ops: Sequence[Op], kind: str) -> None:
        first = ops[0]
        self._name = f"{'an' if re.match('[aeio]|u(?!n[ai])', kind) else 'a'} {markup.text(kind)} operation"
        typed = _typed_operand(first)
        self._given = typed if typed and len({op.limits[typed].types for op in ops}) > 1 else None
        parameters = [
            "[=string=] |op|",
            *(f"{type_link(it.idl_type)} |{name}|" for name, it in first.definition.arguments.items()),
            f"{markup.idl_link(first.options_dictionary)} |options|",
            *[f"optional [=/list=] {ALLOWED_TYPES}"] * bool(self._given),
        ]
        self.title = (
            f'To <dfn for="MLGraphBuilder">create {self._name}</dfn> given {series(parameters)}, '
            "run the following steps:"
        )
        names = ", ".join(f'"{op.name}"' for op in ops)
        self.steps = [
            f"1. [=Assert=]: |op| is one of {names}.",
            *Steps(prose, first).without_table(self._given),
        ]

    def call(self, op: Op) -> list[str]:
        """The steps of one op's method."""
        given = [f'"{op.name}"', *(f"|{name}|" for name in op.definition.arguments), "|options|"]
        if self._given and not (row := op.limits[self._given]).is_any_type:
            given.append(f"« {', '.join(map(markup.data_type, row.types))} »")
        return [
            f"1. Let |output| be the result of [=MLGraphBuilder/creating {self._name}=] "
            f"given {series(given)}.",
            "    1. If that [=exception/throws=] an error, then re-[=exception/throw=] the error.",
            "1. Return |output|.",
        ]
