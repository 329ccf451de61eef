"""The steps of a method, from its limits and checks. A sub-step is indented by four spaces."""

import re
from collections.abc import Collection, Iterable

from opspec_gen.render import markup
from opspec_gen.render.markup import Markup, listed
from opspec_gen.render.notation import as_code, in_notation
from opspec_gen.render.prose import Prose
from opspec_model import Op, Ranks, javascript

THROW = "then [=exception/throw=] a {{TypeError}}."
_DATA_TYPE = "[=MLOperand/dataType=]"


def table_id(op: Op) -> str:
    return f"tensor-limits-{op.name}"


def sizes_used(op: Op, expressions: Iterable[str]) -> dict[str, str]:
    """The named sizes that some expressions need, directly or not."""
    wanted = op.names_in(expressions)
    return {name: size for name, size in op.definition.sizes.items() if name in wanted}


class Steps:
    def __init__(self, prose: Prose, op: Op) -> None:
        self.prose, self.op = prose, op
        self._stated: set[str] = set()
        self._defaulted: set[str] = set()
        self._variables = {name: prose.variable(op, name) for name in op.definition.arguments}
        self._variables |= {f"options.{name}": prose.variable(op, name) for name in op.options}
        self._variables |= {name: Markup(f"|{name}|") for name in op.definition.sizes}
        printed = [row.shape for row in op.limits.values() if row.shape]
        printed += [found[1] for found in map(_option_or, op.definition.sizes.values()) if found]
        if not all(in_notation(it, self._variables) for it in (*printed, *sizes_used(op, printed).values())):
            # Bikeshed does not see a variable inside code, and would take it for unused.
            self._variables |= {name: markup.code(name) for name in op.definition.sizes}

    def whole(self) -> list[str]:
        sums = self.prose.model.accumulation and self.op.definition.accumulates
        return [
            "1. If [=this=] [=MLGraphBuilder/can not build=], then [=exception/throw=] an "
            '"{{InvalidStateError}}" {{DOMException}}.',
            *self._operand_steps(self.op.inputs),
            *self._output_type_steps(),
            *([f"1. {self.accumulator()}"] if sums else []),
            *self._check_steps(range(len(self.op.definition.checks))),
            *self._shape_steps(self.op.limits),
            *self._connections(),
        ]

    def for_options(self, options: Collection[str]) -> list[str]:
        """The steps that a method gains with some options, the accumulator option aside."""
        operands = [name for name in options if name in self.op.inputs]
        checks = [
            index
            for index, check in enumerate(self.op.definition.checks)
            if set(options).intersection(javascript.properties_read(check.require, "options"))
        ]
        return [*self._operand_steps(operands), *self._check_steps(checks), *self._shape_steps(operands)]

    def accumulator(self, operand: str | None = None, dictionary: str | None = None) -> str:
        accumulation = self.prose.model.accumulation
        assert accumulation
        link = self.prose.option_link(dictionary or self.op.options_dictionary, accumulation.option)
        given = f"|{operand}|" if operand else self._one(self._first_operand)
        return (
            f"If |options|.{link} [=map/exists=] and [=MLGraphBuilder/validating accumulator type=] "
            f"given {given} and |options|.{link} returns false, {THROW}"
        )

    def _check_steps(self, indices: Iterable[int]) -> list[str]:
        checks, node = self.op.definition.checks, self.op.node
        conditions = [
            self.prose.of_step(self.op, checks[index].otherwise, node.at("checks", index, "otherwise"))
            for index in indices
        ]
        defaults = self._defaults(" ".join(conditions))
        return [*defaults, *(step for condition in conditions for step in self._check(condition))]

    def _check(self, condition: str) -> list[str]:
        """One whose subject is an option that may be absent holds only if it is there."""
        steps = [f"1. If {condition}, {THROW}"]
        for name, option in self.op.options.items():
            variable = self.prose.variable(self.op, name)
            subject = rf"(?:the \w+ )?{re.escape(variable)}(?! is absent| is present| is given)"
            if option.default is None and name not in self._defaulted and re.match(subject, condition):
                return _nested(f"If {variable} [=map/exists=], then:", steps)
        return steps

    def _defaults(self, conditions: str) -> list[str]:
        """A size such as `options.padding ?? [0, 0]` gives its value to an option that a check speaks of."""
        steps = []
        for size in self.op.definition.sizes.values():
            match = _option_or(size)
            if (
                match
                and match[0] in self.op.options
                and (option := self.prose.variable(self.op, match[0])) in conditions
            ):
                steps += self._lets([match[1]])
                value = self._expression(match[1])
                steps.append(f"1. If {option} does not [=map/exist=], then set it to {value}.")
                self._defaulted.add(match[0])
        return steps

    def _lets(self, expressions: Iterable[str]) -> list[str]:
        sizes = {
            name: size for name, size in sizes_used(self.op, expressions).items() if name not in self._stated
        }
        self._stated |= sizes.keys()
        return [f"1. Let {self._variables[name]} be {self._expression(it)}." for name, it in sizes.items()]

    def _expression(self, code: str) -> str:
        if (match := _option_or(code)) and match[0] in self._defaulted:
            code = f"options.{match[0]}"
        return in_notation(code, self._variables) or as_code(code)

    def _operand_steps(self, names: Iterable[str]) -> list[str]:
        return [step for name in names for step in self._guarded(name, self._limit_conditions(name))]

    def _shape_steps(self, names: Iterable[str]) -> list[str]:
        shapes = {name: shape for name in names if (shape := self.op.limits[name].shape)}
        steps = self._lets(shapes.values())
        for name, shape in shapes.items():
            if name in self.op.inputs:
                condition = f"{self._each(name)}'s [=MLOperand/shape=] is not [=list/equal=] to "
                steps += self._guarded(name, [condition + self._expression(shape)])
        return steps

    @property
    def _first_operand(self) -> str:
        return next(name for name in self.op.definition.arguments if name in self.op.inputs)

    def _is_list(self, name: str) -> bool:
        return self.op.parameters[name].idl_type.name == "sequence"

    def _one(self, name: str) -> str:
        return self.prose.variable(self.op, name) + ("[0]" if self._is_list(name) else "")

    def _each(self, name: str) -> str:
        return "|operand|" if self._is_list(name) else self.prose.variable(self.op, name)

    def _limit_conditions(self, name: str) -> list[str]:
        row, operand = self.op.limits[name], self._each(name)
        table = f"(according to [this table](#{table_id(self.op)}))"
        conditions = [f"[=MLGraphBuilder/validating operand=] with [=this=] and {operand} returns false"]
        if row.same_type_as or not row.is_any_type:
            conditions.append(f"{operand}'s {_DATA_TYPE} is not one of its [=/allowed data types=] {table}")
        if row.same_rank_as or row.ranks != Ranks():
            conditions.append(f"{operand}'s [=MLOperand/rank=] is not one of its [=/allowed ranks=] {table}")
        return conditions

    def _guarded(self, name: str, conditions: list[str]) -> list[str]:
        variable = self.prose.variable(self.op, name)
        steps = [f"1. If {condition}, {THROW}" for condition in conditions]
        if self._is_list(name):
            steps = _nested(f"[=list/For each=] |operand| of {variable}:", steps)
        if name in self.op.options:
            steps = _nested(f"If {variable} [=map/exists=], then:", steps)
        return steps

    def _output_type_steps(self) -> list[str]:
        return [
            f"1. If {self._one(row.type_from)} is not {markup.data_types(row.types, 'or')}, {THROW}"
            for row in self.op.outputs.values()
            if row.type_from and not row.is_any_type
        ]

    def _connections(self) -> list[str]:
        op, row = self.op, self.op.output_limits(0)
        if row.type_from:
            data_type = self._one(row.type_from)
        elif row.same_type_as:
            data_type = f"{self._one(row.same_type_as)}'s {_DATA_TYPE}"
        else:
            data_type = markup.data_type(row.types[0])
        source = "the decomposition below" if op.definition.decomposition else "the description above"
        describe = f"1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given {data_type} and"
        create = [
            "1. Let |output| be the result of [=creating an MLOperand=] given [=this=] and |desc|.",
            "1. Set |output|.{{MLOperand/[[operator]]}} to |operator|.",
        ]
        if op.returns_sequence:
            result, outputs = "|outputs|", ["1. Let |outputs| be a new [=/list=]."]
            each = [f"{describe} |shape|.", *create, "1. [=list/Append=] |output| to |outputs|."]
            outputs += _nested(f"[=list/For each=] |shape| of the result shapes that {source} gives:", each)
        else:
            shape = self._expression(row.shape) if row.shape else f"the result shape that {source} gives"
            result, outputs = "|output|", [f"{describe} {shape}.", *create]
        operands = [f"|{name}|" for name in op.definition.arguments if name in op.inputs]
        others = [f"|{name}|" for name in op.definition.arguments if name not in op.inputs]
        optional = [self.prose.variable(op, name) for name in op.options if name in op.inputs]
        steps = [
            f'1. Let |operator| be an [=operator=] for the "{op.name}" operation, '
            f"given {listed([*others, '|options|'])}.",
            *outputs,
            f"1. Set |operator|'s [=operator/inputs=] to {listed(operands)}.",
            *(
                f"1. If {it} [=map/exists=], then add it to |operator|'s [=operator/inputs=]."
                for it in optional
            ),
            f"1. Set |operator|'s [=operator/output=] to {result}.",
        ]
        return [*_nested("*Make graph connections:*", steps), f"1. Return {result}."]


def _nested(head: str, steps: list[str]) -> list[str]:
    return [f"1. {head}", *(f"    {step}" for step in steps)]


def _option_or(expression: str) -> tuple[str, str] | None:
    """The name and the default, if it reads `options.NAME ?? DEFAULT`."""
    node = javascript.parse_expression(expression)
    left, operator, right = (javascript.part(node, name) for name in ("left", "operator", "right"))
    owner, name = (javascript.text_of(javascript.part(left, name)) for name in ("object", "property"))
    is_option = left.type == "member_expression" and owner == "options"
    return (name, javascript.text_of(right)) if operator.type == "??" and is_option else None
