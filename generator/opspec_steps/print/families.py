"""One algorithm for several ops, as the spec has for its element-wise, pooling and reduction ops."""

import re
from collections.abc import Iterable, Sequence

from opspec_model import Model, Op
from opspec_model.sources.bikeshed import markup
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_steps.print.method import Steps
from opspec_steps.print.operands import ALLOWED_TYPES
from opspec_steps.print.phrases import type_link
from opspec_steps.print.term_words import series
from opspec_steps.tree import (
    AssertStep,
    AssignStep,
    AutoLink,
    Body,
    InvocationTerm,
    LiteralTerm,
    RethrowStep,
    ReturnStep,
    Term,
    VariableTerm,
    operation,
)


def _typed_operand(op: Op) -> str | None:
    """Return the operand whose allowed types may differ within a family."""
    plain = (name for name, argument in op.definition.arguments.items() if argument.type == "MLOperand")
    return next((name for name in plain if not op.limits[name].same_type_as), None)


def sharing(model: Model, ops: Iterable[Op]) -> list[list[Op]]:
    """Group the ops that have the same steps, but for their names and their first operand's types."""
    groups: dict[object, list[Op]] = {}
    for op in ops:
        signature = tuple(
            (name, argument.declared_type) for name, argument in op.definition.arguments.items()
        )
        steps = Steps(model, op).without_table(_typed_operand(op))
        groups.setdefault((signature, op.options_dictionary, *steps), []).append(op)
    return list(groups.values())


class SharedSteps:
    """Prints the steps of one group of `sharing`. `kind` completes "create a … operation"."""

    def __init__(self, model: Model, ops: Sequence[Op], kind: str) -> None:
        first = ops[0]
        self._name = f"{'an' if re.match('[aeio]|u(?!n[ai])', kind) else 'a'} {markup.text(kind)} operation"
        typed = _typed_operand(first)
        self._given = typed if typed and len({op.limits[typed].types for op in ops}) > 1 else None
        parameters = [
            "[=string=] |op|",
            *(
                f"{'optional ' if argument.optional else ''}{type_link(argument.idl_type)} |{name}|"
                for name, argument in first.definition.arguments.items()
            ),
            f"{markup.idl_link(first.options_dictionary)} |options|",
            *([f"optional [=/list=] |{ALLOWED_TYPES.name}|"] if self._given else []),
        ]
        self.title = (
            f'To <dfn for="MLGraphBuilder">create {self._name}</dfn> given {series(parameters)}, '
            "run the following steps:"
        )
        names = operation("list", *(LiteralTerm(op.name) for op in ops))
        assertion = AssertStep(operation("contains", names, VariableTerm("op"), wording="commas"))
        self.steps: Body = (assertion, *Steps(model, first).without_table(self._given))

    def call(self, op: Op) -> Body:
        """Return the steps of one op's method."""
        given: list[Term] = [LiteralTerm(op.name), *map(VariableTerm, [*op.definition.arguments, "options"])]
        if self._given and not (row := op.limits[self._given]).is_any_type:
            given.append(operation("list", *(LiteralTerm(name, DATA_TYPE_ENUM) for name in row.types)))
        output = VariableTerm("output")
        created = InvocationTerm(AutoLink(f"creating {self._name}", "MLGraphBuilder"), tuple(given))
        return AssignStep(output, created, declares=True), RethrowStep(), ReturnStep(output)
