"""The steps that give each output its descriptor, and connect the operator to the graph."""

from opspec_gen.render import markup
from opspec_gen.render.steps import terms
from opspec_gen.render.steps.absence import is_present
from opspec_gen.render.steps.compiler import THROW, StepCompiler
from opspec_gen.render.steps.definition import OpTerms
from opspec_gen.render.steps.facts import Facts
from opspec_gen.render.steps.operands import OperandSteps, series
from opspec_gen.render.steps.outline import Step
from opspec_gen.render.steps.phrases import CLOSED
from opspec_gen.render.steps.terms import TRUE, JsTerm


class OutputSteps:
    def __init__(self, op: OpTerms, writer: StepCompiler, operands: OperandSteps) -> None:
        self._terms, self._op, self._writer, self._operands = op, op.op, writer, operands
        self._source = (
            "the decomposition below" if op.op.definition.decomposition else "the description above"
        )

    def shape(self, row: str) -> str:
        """A phrase for it, after the steps that work it out."""
        if row not in self._terms.shapes:
            return f"the result shape that {self._source} gives"
        writer = self._writer
        with writer.at(self._op.node.at("operands", row, "shape")):
            shape = writer.scope.facts.simplified(self._terms.shapes[row])
            if shape.kind in ("shape", "size", "argument") or terms.written_items(shape) is not None:
                return writer.phrases.value(shape, CLOSED)
            is_common = [self._terms.shapes.get(it) for it in self._op.outputs].count(
                self._terms.shapes[row]
            ) > 1
            name = "outputShapes" if row == "outputs" else "outputShape" if is_common else f"{row}Shape"
            return writer.variable_for(shape, name)

    def all(self, operation: str) -> None:
        """Up to the last step. `operation` is its name, as the steps have it."""
        writer, rows = self._writer, list(self._op.outputs)
        if self._op.returns_sequence and len(rows) == 1:
            descriptors = self._list_of_descriptors(rows[0])
        else:
            single = {row: self._descriptor(row) for row in rows}
        result = writer.variables.new("outputs" if self._op.returns_sequence else "output")
        operator = writer.variables.new("operator")
        with (
            writer.at(self._op.node.at()),
            writer.within(writer.block(writer.say("*Make graph connections:*"))),
        ):
            others = [f"|{name}|" for name in self._op.definition.arguments if name not in self._op.inputs]
            given = series([*others, "|options|"])
            writer.say(f"Let {operator} be an [=operator=] for the {operation} operation, given {given}.")
            if not self._op.returns_sequence:
                self._create(result, single[rows[0]], operator)
            elif len(rows) == 1:
                writer.say(f"Let {result} be a new [=/list=].")
                with writer.for_each("desc", descriptors) as each, writer.variables.of_loop("output") as one:
                    self._create(one, each, operator)
                    writer.say(f"[=list/Append=] {one} to {result}.")
            else:
                self._create_several(result, single, operator)
            self._connect(result, operator)
        with writer.at(self._op.node.at()):
            writer.say(f"Return {result}.")

    def _is_present(self, row: str) -> JsTerm:
        shape = self._terms.shapes.get(row)
        may_be_absent = shape and self._op.returns_sequence
        return self._writer.scope.facts.simplified(is_present(shape)) if shape and may_be_absent else TRUE

    def _descriptor(self, row: str) -> str:
        writer = self._writer
        name = writer.variables.new("desc" + row.removeprefix("output"))
        is_certain = self._is_present(row) == TRUE
        with writer.at(self._op.node.at("operands", row)):
            if not is_certain:
                writer.say(f"Let {name} be null.")
            with writer.branch(self._is_present(row)):
                self._describe(name, row, self.shape(row), is_new=is_certain)
        return name

    def _list_of_descriptors(self, row: str) -> str:
        writer, stated = self._writer, self._terms.shapes.get(row)
        is_list = stated and terms.item_type(stated.type).name == "sequence"
        shapes = self.shape(row) if is_list else f"the result shapes that {self._source} gives"
        result = writer.variables.new("descs")
        with writer.at(self._op.node.at("operands", row)):
            writer.say(f"Let {result} be a new [=/list=].")
            with writer.for_each("shape", shapes) as shape, writer.variables.of_loop("desc") as each:
                self._describe(each, row, shape)
                writer.say(f"[=list/Append=] {each} to {result}.")
        return result

    def _describe(self, name: str, row: str, shape: str, is_new: bool = True) -> None:
        writer, limits = self._writer, self._op.limits[row]
        source = limits.same_type_as
        while source in self._op.outputs:
            limits = self._op.limits[source]
            source = limits.same_type_as
        if limits.type_from:
            data_type = writer.phrases.value(self._terms.parameters[limits.type_from])
        elif source:
            own = terms.literal(limits.types[0], self._operands.data_type(source).type)
            either = terms.choice(self._operands.exists(source), self._operands.data_type(source), own)
            data_type = writer.phrases.value(writer.scope.facts.simplified(either))
        else:
            data_type = markup.data_type(limits.types[0])
        descriptor = f"the result of [=creating an MLOperandDescriptor=] given {data_type} and {shape}"
        writer.say(f"Let {name} be {descriptor}." if is_new else f"Set {name} to {descriptor}.")
        stated = self._terms.shapes.get(row)
        if stated and not _is_surely_valid(writer.scope.facts.simplified(stated), writer.scope.facts):
            step = writer.say(
                f"If [=MLOperandDescriptor/checking dimensions=] given {name} returns false, then:"
            )
            step.children.append(Step(THROW, writer.origin))

    def _create(self, name: str, descriptor: str, operator: str) -> None:
        self._writer.say(
            f"Let {name} be the result of [=creating an MLOperand=] given [=this=] and {descriptor}."
        )
        self._writer.say(f"Set {name}.{{{{MLOperand/[[operator]]}}}} to {operator}.")

    def _create_several(self, result: str, descriptors: dict[str, str], operator: str) -> None:
        writer, rows = self._writer, list(descriptors)
        names = {row: writer.variables.new(row) for row in rows}
        always = next((index for index, row in enumerate(rows) if self._is_present(row) != TRUE), len(rows))
        for row in rows[:always]:
            self._create(names[row], descriptors[row], operator)
        first = f"« {', '.join(names[row] for row in rows[:always])} »" if always else "a new [=/list=]"
        writer.say(f"Let {result} be {first}.")
        for row in rows[always:]:
            with writer.branch(self._is_present(row)):
                self._create(names[row], descriptors[row], operator)
                writer.say(f"[=list/Append=] {names[row]} to {result}.")

    def _connect(self, result: str, operator: str) -> None:
        writer, op = self._writer, self._op
        operands = [name for name in op.definition.arguments if name in op.inputs]
        optional = [writer.phrases.value(self._terms.parameters[it]) for it in op.options if it in op.inputs]
        is_lone = len(operands) == 1 and not optional and not self._operands.is_list(operands[0])
        listed = series([f"|{name}|" for name in operands] or ["« »"])
        writer.say(f"Set {operator}'s [=operator/{'input' if is_lone else 'inputs'}=] to {listed}.")
        for it in optional:
            writer.say(f"If {it} [=map/exists=], then add it to {operator}'s [=operator/inputs=].")
        writer.say(
            f"Set {operator}'s [=operator/{'outputs' if op.returns_sequence else 'output'}=] to {result}."
        )


def _is_surely_valid(shape: JsTerm, facts: Facts) -> bool:
    """Whether the earlier steps leave no way for its dimensions to be invalid."""
    match shape:
        case JsTerm("size", (inner,)):
            return _is_surely_valid(inner, facts)
        case JsTerm("collect", (axes, variable, JsTerm("list", (JsTerm("item", (source, axis)),)))):
            if axis == JsTerm("each", (axes, variable)) and facts.proves(JsTerm("distinct", (axes,))):
                return _is_within_an_operand(source)
    count = JsTerm("product", (shape,))
    counts = (it.parts for it in facts.known if it.kind == "==" and count in it.parts)
    # Unsigned sizes whose product is an operand's count of elements are each between 1 and that count.
    keeps_count = terms.item_type(shape.type).leaves() == {terms.UNSIGNED.name} and any(
        side.kind == "product" and side.parts[0].kind == "shape" for sides in counts for side in sides
    )
    return keeps_count or _is_within_an_operand(shape)


def _is_within_an_operand(shape: JsTerm) -> bool:
    """Whether it has only sizes of 1 and those of one operand, each at most once. Then it is valid."""
    match shape:
        case JsTerm("shape"):
            return True
        case JsTerm("size" | "reordered" | "slice", (inner, *_)):
            return _is_within_an_operand(inner)
        case JsTerm("if", (_, *both)):
            return all(map(_is_within_an_operand, both))
        case JsTerm("with", (inner, _, size)):
            return size == terms.ONE and _is_within_an_operand(inner)
        case JsTerm("list", sizes):
            return all(size == terms.ONE for size in sizes)
        case JsTerm("collect", (over, variable, body)):
            return _is_within_an_operand(over) and _keeps_or_drops(body, JsTerm("each", (over, variable)))
    return False


def _keeps_or_drops(term: JsTerm, size: JsTerm) -> bool:
    if term.kind == "if":
        return all(_keeps_or_drops(it, size) for it in term.parts[1:])
    if term.kind == "list" and len(term.parts) <= 1:
        return all(_keeps_or_drops(it, size) for it in term.parts)
    return term in (size, terms.ONE)
