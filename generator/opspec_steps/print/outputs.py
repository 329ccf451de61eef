"""The steps that give each output its descriptor, and connect the operator to the graph."""

from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_steps.print.compiler import NEW_LIST, THROW, StepCompiler
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.absence import is_present
from opspec_steps.print.expressions.definition import OpTerms, optional_operands
from opspec_steps.print.expressions.facts import Facts
from opspec_steps.print.expressions.terms import TRUE, JsTerm
from opspec_steps.print.operands import OperandSteps, returns_false
from opspec_steps.print.term_words import CLOSED
from opspec_steps.tree import (
    THIS,
    AssignStep,
    AutoLink,
    EvaluateStep,
    GroupStep,
    IfStep,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    ReturnStep,
    Statement,
    Term,
    VariableTerm,
    VerbatimTerm,
    operation,
)


class OutputSteps:
    def __init__(self, op: OpTerms, writer: StepCompiler, operands: OperandSteps) -> None:
        self._terms, self._op, self._writer, self._operands = op, op.op, writer, operands
        self._source = (
            "the decomposition below" if op.op.definition.decomposition else "the description above"
        )

    def shape(self, row: str) -> Term:
        """Return a phrase for a row's shape, after writing the steps that work it out."""
        if row not in self._terms.shapes:
            return VerbatimTerm(f"the result shape that {self._source} gives")
        writer = self._writer
        with writer.at(self._op.node.at("operands", row, "shape")):
            shape = writer.scope.facts.simplified(self._terms.shapes[row])
            if shape.kind in ("shape", "size", "argument") or terms.written_items(shape) is not None:
                return writer.phrases.value(shape, CLOSED)
            is_common = [self._terms.shapes.get(output) for output in self._op.outputs].count(
                self._terms.shapes[row]
            ) > 1
            name = "outputShapes" if row == "outputs" else "outputShape" if is_common else f"{row}Shape"
            return writer.variable_for(shape, name)

    def all(self, kind: Term) -> None:
        """Write the steps up to the last. `kind` is the operation's name, as the steps have it."""
        writer, rows = self._writer, list(self._op.outputs)
        if self._op.returns_sequence and len(rows) == 1:
            descriptors = self._list_of_descriptors(rows[0])
        else:
            single = {row: self._descriptor(row) for row in rows}
        result = writer.variables.new("outputs" if self._op.returns_sequence else "output")
        operator = writer.variables.new("operator")
        with (
            writer.at(self._op.node.at()),
            writer.within(writer.block(writer.say(GroupStep((), "Make graph connections")))),
        ):
            others = [name for name in self._op.definition.arguments if name not in self._op.inputs]
            writer.let(operator, operation("operator", kind, *map(VariableTerm, [*others, "options"])))
            if not self._op.returns_sequence:
                self._create(result, single[rows[0]], operator)
            elif len(rows) == 1:
                writer.let(result, NEW_LIST)
                with writer.for_each("desc", descriptors) as each, writer.variables.of_loop("output") as one:
                    self._create(one, each, operator)
                    writer.append(one, result)
            else:
                self._create_several(result, single, operator)
            self._connect(result, operator)
        with writer.at(self._op.node.at()):
            writer.say(ReturnStep(result))

    def _is_present(self, row: str) -> JsTerm:
        shape = self._terms.shapes.get(row)
        may_be_absent = shape and self._op.returns_sequence
        return self._writer.scope.facts.simplified(is_present(shape)) if shape and may_be_absent else TRUE

    def _descriptor(self, row: str) -> Term:
        writer = self._writer
        name = writer.variables.new("desc" + row.removeprefix("output"))
        is_certain = self._is_present(row) == TRUE
        with writer.at(self._op.node.at("operands", row)):
            if not is_certain:
                writer.let(name, operation("absent", wording="null"))
            with writer.branch(self._is_present(row)):
                self._describe(name, row, self.shape(row), is_new=is_certain)
        return name

    def _list_of_descriptors(self, row: str) -> Term:
        writer, stated = self._writer, self._terms.shapes.get(row)
        is_list = stated and terms.item_type(stated.type).name == "sequence"
        shapes = self.shape(row) if is_list else VerbatimTerm(f"the result shapes that {self._source} gives")
        result = writer.variables.new("descs")
        with writer.at(self._op.node.at("operands", row)):
            writer.let(result, NEW_LIST)
            with writer.for_each("shape", shapes) as shape, writer.variables.of_loop("desc") as each:
                self._describe(each, row, shape)
                writer.append(each, result)
        return result

    def _describe(self, name: Term, row: str, shape: Term, is_new: bool = True) -> None:
        writer, limits = self._writer, self._op.limits[row]
        source = limits.same_type_as
        while source in self._op.outputs:
            limits = self._op.limits[source]
            source = limits.same_type_as
        if limits.type_from and not self._op.preferred_source(limits):
            data_type = writer.phrases.value(self._terms.parameters[limits.type_from])
        elif source:
            own = terms.literal(limits.types[0], self._operands.data_type(source).type)
            own = self._terms.parameters[limits.type_from] if limits.type_from else own
            either = terms.choice(self._operands.exists(source), self._operands.data_type(source), own)
            either = writer.scope.facts.simplified(either)
            writer.wanted_names.setdefault(either, f"{row}DataType")
            data_type = writer.phrases.value(either)
        else:
            data_type = LiteralTerm(limits.types[0], DATA_TYPE_ENUM)
        descriptor = InvocationTerm(AutoLink("creating an MLOperandDescriptor"), (data_type, shape))
        writer.say(AssignStep(name, descriptor, declares=is_new))
        stated = self._terms.shapes.get(row)
        if stated and not _is_surely_valid(writer.scope.facts.simplified(stated), writer.scope.facts):
            link = AutoLink("checking dimensions", "MLOperandDescriptor")
            writer.say_if(returns_false(InvocationTerm(link, (name,))), THROW)

    def _create(self, name: Term, descriptor: Term, operator: Term) -> None:
        self._writer.let(name, InvocationTerm(AutoLink("creating an MLOperand"), (THIS, descriptor)))
        self._writer.say(AssignStep(MemberTerm(name, "[[operator]]", "MLOperand"), operator))

    def _create_several(self, result: Term, descriptors: dict[str, Term], operator: Term) -> None:
        writer, rows = self._writer, list(descriptors)
        names = {row: writer.variables.new(row) for row in rows}
        always = next((index for index, row in enumerate(rows) if self._is_present(row) != TRUE), len(rows))
        for row in rows[:always]:
            self._create(names[row], descriptors[row], operator)
        writer.let(result, operation("list", *(names[row] for row in rows[:always])) if always else NEW_LIST)
        for row in rows[always:]:
            with writer.branch(self._is_present(row)):
                self._create(names[row], descriptors[row], operator)
                writer.append(names[row], result)

    def _connect(self, result: Term, operator: Term) -> None:
        writer, op = self._writer, self._op
        optional = optional_operands(op)
        operands = [name for name in op.definition.arguments if name in op.inputs and name not in optional]
        is_lone = len(operands) == 1 and not optional and not self._operands.is_list(operands[0])
        listed = operation("list", *map(VariableTerm, operands), wording="series" if operands else "")
        inputs = listed.operands[0] if len(operands) == 1 else listed
        writer.say(AssignStep(connections(operator, "input", not is_lone), inputs))
        for name in optional:
            writer.say(
                connecting(writer.phrases.value(self._terms.parameters[name]), operator, is_optional=True)
            )
        writer.say(AssignStep(connections(operator, "output", op.returns_sequence), result))


def connections(operator: Term, side: str, is_plural: bool) -> Term:
    return operation("connections", operator, LiteralTerm(side), wording=f"{side}s" if is_plural else side)


def connecting(operand: Term, operator: Term, is_optional: bool) -> Statement:
    """Return the step that makes an operand a further input of an operator."""
    adding = EvaluateStep(operation("append", connections(operator, "input", is_plural=True), operand))
    return IfStep(operation("exists", operand), (adding,)) if is_optional else adding


def _is_surely_valid(shape: JsTerm, facts: Facts) -> bool:
    """Whether the earlier steps leave no way for its dimensions to be invalid."""
    match shape:
        case JsTerm("size", (inner,)):
            return _is_surely_valid(inner, facts)
        case JsTerm("collect", (axes, variable, JsTerm("list", (JsTerm("item", (source, axis)),)))):
            if axis == JsTerm("each", (axes, variable)) and facts.proves(JsTerm("distinct", (axes,))):
                return is_within_an_operand(source)
    count = JsTerm("product", (shape,))
    counts = (fact.parts for fact in facts.known if fact.kind == "==" and count in fact.parts)
    # Unsigned sizes whose product is an operand's count of elements are each between 1 and that count.
    keeps_count = terms.item_type(shape.type).leaves() == {terms.UNSIGNED.name} and any(
        side.kind == "product" and side.parts[0].kind == "shape" for sides in counts for side in sides
    )
    return keeps_count or is_within_an_operand(shape)


def is_within_an_operand(shape: JsTerm) -> bool:
    """Whether it has only sizes of 1 and those of one operand, each at most once. Then it is valid."""
    match shape:
        case JsTerm("shape"):
            return True
        case JsTerm("size" | "reordered" | "slice", (inner, *_)):
            return is_within_an_operand(inner)
        case JsTerm("if", (_, *both)):
            return all(map(is_within_an_operand, both))
        case JsTerm("with", (inner, _, size)):
            return size == terms.ONE and is_within_an_operand(inner)
        case JsTerm("list", sizes):
            return all(size == terms.ONE for size in sizes)
        case JsTerm("collect", (over, variable, body)):
            return is_within_an_operand(over) and _keeps_or_drops(body, JsTerm("each", (over, variable)))
    return False


def _keeps_or_drops(term: JsTerm, size: JsTerm) -> bool:
    if term.kind == "if":
        return all(_keeps_or_drops(branch, size) for branch in term.parts[1:])
    if term.kind == "list" and len(term.parts) <= 1:
        return all(_keeps_or_drops(part, size) for part in term.parts)
    return term in (size, terms.ONE)
