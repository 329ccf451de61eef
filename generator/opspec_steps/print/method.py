"""The steps of an op's method, whole or in parts."""

from collections.abc import Collection, Iterable

from opspec_model import Model, Op
from opspec_model.definitions.schema import SharedCheck
from opspec_steps.print.compiler import StepCompiler
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.absence import has_value, is_present
from opspec_steps.print.expressions.definition import OpTerms, optional_operands
from opspec_steps.print.expressions.terms import JsTerm
from opspec_steps.print.operands import OperandSteps
from opspec_steps.print.outline import closed
from opspec_steps.print.outputs import OutputSteps
from opspec_steps.print.shared_options import calling_step, option_term
from opspec_steps.print.variables import Variables
from opspec_steps.tree import THIS, Body, LiteralTerm, Term, ThrowStep, VariableTerm, operation

_RESERVED = ("options", "op", "allowedDataTypes")


def table_id(op: Op) -> str:
    return f"tensor-limits-{op.name}"


def method_title(op: Op) -> str:
    parameters = ", ".join(f"|{name}|" for name in [*op.definition.arguments, "options"])
    return f"The <dfn method for=MLGraphBuilder>{op.name}({parameters})</dfn> method steps are:"


def given_variables(op: Op) -> list[str]:
    """Return the variables that an op's steps may have from the heading of their algorithm."""
    return [*op.definition.arguments, *_RESERVED]


def parameter_term(model: Model, op: Op, name: str) -> Term:
    """Return an argument or an option, as steps name it."""
    is_argument = name in op.definition.arguments
    return VariableTerm(name) if is_argument else option_term(model, op.options_dictionary, name)


class Steps:
    """Each method gives a tree, which may use the variables of those that it gave before.

    For steps that go into another algorithm, `taken` has that algorithm's variables, and `known` those
    of them that hold the op's sizes of the same name.
    """

    def __init__(
        self,
        model: Model,
        op: Op,
        table: str | None = None,
        taken: Collection[str] = (),
        known: Collection[str] = (),
    ) -> None:
        self.model, self.op = model, op
        self._terms = OpTerms(model, op)
        names = {term: parameter_term(model, op, name) for name, term in self._terms.parameters.items()}
        names |= {size: VariableTerm(size.value) for size in self._terms.sizes if size.value in known}
        variables = Variables([*given_variables(op), *taken, *known], op.definition.sizes)
        self._writer = StepCompiler(self._terms, model.enums, names, variables)
        self._writer.origin = op.node.at()
        self._operands = OperandSteps(self._terms, self._writer, table or table_id(op))
        self._passed = 0

    def whole(self) -> Body:
        return self._body(LiteralTerm(self.op.name), self._operands)

    def without_table(self, given: str | None) -> Body:
        """Print the steps of an algorithm that is given the op's name as |op|, and the types of `given`."""
        return self._body(VariableTerm("op"), OperandSteps(self._terms, self._writer, None, given))

    def _body(self, kind: Term, operands: OperandSteps) -> Body:
        op, writer = self.op, self._writer
        writer.defaulted = self._terms.defaults
        unchecked = optional_operands(op)

        def check_limits_for(*expressions: str) -> None:
            """An optional operand is checked just before its first use, where its steps can share an "If"."""
            for name in [name for name in unchecked if name in op.names_in(expressions)]:
                unchecked.remove(name)
                operands.types([name])
                operands.ranks([name])

        writer.say_if(operation("can not build", THIS), ThrowStep("InvalidStateError"))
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
        OutputSteps(self._terms, writer, operands).all(kind)
        return self._taken()

    def checks(self, indices: Iterable[int]) -> Body:
        """The checks before each are taken to have passed."""
        for index in indices:
            self._assume_checks(index)
            self._check(index)
        return self._taken()

    def types_of(self, name: str) -> Body:
        if name in self.op.outputs:
            self._operands.output_types(name)
        else:
            self._operands.types([name])
        return self._taken()

    def ranks_of(self, name: str) -> Body:
        self._operands.ranks([name])
        return self._taken()

    def operand_limits(self, names: Iterable[str]) -> Body:
        for name in names:
            for write in (self._operands.validating, self._operands.types, self._operands.ranks):
                write([name])
        return self._taken()

    def operand_shapes(self, names: Iterable[str]) -> Body:
        self._assume_checks(len(self._terms.checks))
        for name in names:
            if name in self._terms.shapes:
                self._operands.shape(name)
        return self._taken()

    def output_shape(self, row: str = "output") -> tuple[Body, Term]:
        """Return the steps that work it out, and a phrase for it."""
        self._assume_checks(len(self._terms.checks))
        if row in self._terms.shapes:
            self._writer.assume(is_present(self._terms.shapes[row]))
        phrase = OutputSteps(self._terms, self._writer, self._operands).shape(row)
        return self._taken(), phrase

    def outputs(self) -> Body:
        """Print the steps from the shapes of the outputs to the last one."""
        self._assume_checks(len(self._terms.checks))
        OutputSteps(self._terms, self._writer, self._operands).all(LiteralTerm(self.op.name))
        return self._taken()

    def _first_operand(self, name: str) -> Term:
        return self._writer.phrases.value(self._operands.first(name))

    def _check(self, index: int) -> None:
        check, writer = self.op.definition.checks[index], self._writer
        with writer.at(self.op.node.at("checks", index, "require")):
            if isinstance(check, SharedCheck) and check.algorithm:
                operand = self._first_operand(check.operand)
                writer.say(calling_step(self.model, check.option, self.op.options_dictionary, operand))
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
                terms.any_of(*(terms.negated(JsTerm("==", (size, terms.ZERO))) for size in sizes))
            )

    def _taken(self) -> Body:
        steps, self._writer.scope.steps = self._writer.scope.steps, []
        return closed(steps)
