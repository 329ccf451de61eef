"""The steps of an op's method, whole or in parts."""

from collections.abc import Collection, Iterable

from opspec_gen.render.prose import Prose
from opspec_gen.render.steps import outline, terms
from opspec_gen.render.steps.absence import has_value, is_present
from opspec_gen.render.steps.compiler import StepCompiler
from opspec_gen.render.steps.definition import OpTerms
from opspec_gen.render.steps.operands import OperandSteps
from opspec_gen.render.steps.outputs import OutputSteps
from opspec_gen.render.steps.shared_options import calling_step
from opspec_gen.render.steps.terms import JsTerm
from opspec_gen.render.steps.variables import Variables
from opspec_model import Op
from opspec_model.schema import SharedCheck

_RESERVED = ("options", "op", "allowedDataTypes")


def table_id(op: Op) -> str:
    return f"tensor-limits-{op.name}"


def method_title(op: Op) -> str:
    parameters = ", ".join(f"|{name}|" for name in [*op.definition.arguments, "options"])
    return f"The <dfn method for=MLGraphBuilder>{op.name}({parameters})</dfn> method steps are:"


class Steps:
    """Each method gives lines of Bikeshed, which may use the variables of those that it gave before.

    For steps that go into another algorithm, `taken` has that algorithm's variables, and `known` those
    of them that hold the op's sizes of the same name.
    """

    def __init__(
        self,
        prose: Prose,
        op: Op,
        table: str | None = None,
        taken: Collection[str] = (),
        known: Collection[str] = (),
    ) -> None:
        self.prose, self.op = prose, op
        self._terms = OpTerms(prose.model, op)
        names = {term: str(prose.variable(op, name)) for name, term in self._terms.parameters.items()}
        names |= {size: f"|{size.value}|" for size in self._terms.sizes if size.value in known}
        variables = Variables([*_RESERVED, *op.definition.arguments, *taken, *known], op.definition.sizes)
        self._writer = StepCompiler(self._terms, prose.model.enums, names, variables)
        self._writer.origin = op.node.at()
        self._operands = OperandSteps(self._terms, self._writer, table or table_id(op))
        self._passed = 0

    def whole(self) -> list[str]:
        return self._body(f'"{self.op.name}"', self._operands)

    def without_table(self, given: str | None) -> list[str]:
        """For an algorithm that is given the op's name as |op|, and the types of the operand `given`."""
        return self._body("|op|", OperandSteps(self._terms, self._writer, None, given))

    def _body(self, operation: str, operands: OperandSteps) -> list[str]:
        op, writer = self.op, self._writer
        writer.defaulted = self._terms.defaults
        unchecked = [name for name in op.options if name in op.inputs]

        def check_limits_for(*expressions: str) -> None:
            """An optional operand is checked just before its first use, where its steps can share an "If"."""
            for name in [it for it in unchecked if it in op.names_in(expressions)]:
                unchecked.remove(name)
                operands.types([name])
                operands.ranks([name])

        writer.say(
            "If [=this=] [=MLGraphBuilder/can not build=], then [=exception/throw=] an "
            '"{{InvalidStateError}}" {{DOMException}}.'
        )
        arguments = [name for name in op.inputs if name not in unchecked]
        operands.validating(op.inputs)
        self._require_an_operand(arguments)
        operands.types(arguments)
        operands.ranks(arguments)
        operands.output_types()
        for index, check in enumerate(op.definition.checks):
            check_limits_for(check.require)
            self._check(index)
        for name, row in op.inputs.items():
            check_limits_for(row.shape or "0", f"options.{name}")
            if row.shape:
                operands.shape(name)
        OutputSteps(self._terms, writer, operands).all(operation)
        return outline.excusing_unused(self._lines(), [*op.definition.arguments, "options", *_RESERVED[1:]])

    def checks(self, indices: Iterable[int]) -> list[str]:
        """The checks before each are taken to have passed."""
        for index in indices:
            self._assume_checks(index)
            self._check(index)
        return self._lines()

    def types_of(self, name: str) -> list[str]:
        if name in self.op.outputs:
            self._operands.output_types(name)
        else:
            self._operands.types([name])
        return self._lines()

    def ranks_of(self, name: str) -> list[str]:
        self._operands.ranks([name])
        return self._lines()

    def operand_limits(self, names: Iterable[str]) -> list[str]:
        for name in names:
            for write in (self._operands.validating, self._operands.types, self._operands.ranks):
                write([name])
        return self._lines()

    def operand_shapes(self, names: Iterable[str]) -> list[str]:
        self._assume_checks(len(self._terms.checks))
        for name in names:
            if name in self._terms.shapes:
                self._operands.shape(name)
        return self._lines()

    def output_shape(self, row: str = "output") -> tuple[list[str], str]:
        """The steps that work it out, and a phrase for it."""
        self._assume_checks(len(self._terms.checks))
        if row in self._terms.shapes:
            self._writer.assume(is_present(self._terms.shapes[row]))
        phrase = OutputSteps(self._terms, self._writer, self._operands).shape(row)
        return self._lines(), phrase

    def outputs(self) -> list[str]:
        """From the shapes of the outputs to the last step."""
        self._assume_checks(len(self._terms.checks))
        OutputSteps(self._terms, self._writer, self._operands).all(f'"{self.op.name}"')
        return self._lines()

    def _first_operand(self, name: str) -> str:
        return self._writer.phrases.value(self._operands.first(name))

    def _check(self, index: int) -> None:
        check, writer = self.op.definition.checks[index], self._writer
        with writer.at(self.op.node.at("checks", index, "require")):
            if isinstance(check, SharedCheck) and check.algorithm:
                operand = self._first_operand(check.operand)
                writer.say(calling_step(self.prose, check.option, self.op.options_dictionary, operand))
            else:
                writer.require(self._terms.checks[index])
        self._passed = max(self._passed, index + 1)

    def _assume_checks(self, count: int) -> None:
        self._writer.assume(terms.all_of(*self._terms.checks[self._passed : count]))
        self._passed = max(self._passed, count)

    def _require_an_operand(self, arguments: list[str]) -> None:
        """Lists of operands may not all be empty. The op's first check often says so itself."""
        if not (arguments and all(map(self._operands.is_list, arguments))):
            return
        sizes = [terms.length(self._terms.parameters[name]) for name in arguments]
        facts, first = self._writer.scope.facts, terms.all_of(*self._terms.checks[:1])
        needs_first = any(row.same_type_as or row.same_rank_as for row in self.op.inputs.values())
        is_said = facts.assuming(first).proves(terms.implied(">", sizes[0], terms.ZERO))
        if needs_first or not (is_said and facts.proves(has_value(first, throughout=True))):
            self._writer.require(
                terms.any_of(*(terms.negated(JsTerm("==", (it, terms.ZERO))) for it in sizes))
            )

    def _lines(self) -> list[str]:
        steps, self._writer.scope.steps = self._writer.scope.steps, []
        return outline.lines(steps, self.prose)
