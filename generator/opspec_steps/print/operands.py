"""The steps that hold operands to the op's table of limits."""

from collections.abc import Iterable

from opspec_model import Ranks
from opspec_model.sources.bikeshed.tables import COLUMNS
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.idl_types import IdlType
from opspec_steps.print.compiler import THROW, StepCompiler
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.absence import compared
from opspec_steps.print.expressions.definition import OpTerms
from opspec_steps.print.expressions.library import FUNCTIONS
from opspec_steps.print.expressions.lists import METHODS, every
from opspec_steps.print.expressions.terms import JsTerm
from opspec_steps.print.term_words import ANY_OF
from opspec_steps.print.variables import capitalized
from opspec_steps.tree import (
    THIS,
    AllowedTerm,
    AutoLink,
    InvocationTerm,
    LiteralTerm,
    OverItemsTerm,
    Term,
    VariableTerm,
    item_variable,
    operation,
)

ALLOWED_TYPES = VariableTerm("allowedDataTypes")
_DATA_TYPE = IdlType(DATA_TYPE_ENUM)


def returns_false(invocation: InvocationTerm) -> Term:
    return operation("=", invocation, LiteralTerm(False))


class OperandSteps:
    """`table` is the id of the table to link to. Without one, the steps state each limit themselves."""

    def __init__(
        self, op: OpTerms, writer: StepCompiler, table: str | None, given: str | None = None
    ) -> None:
        """`given` names the operand whose types the algorithm is given as |allowedDataTypes|."""
        self._terms, self._op, self._writer = op, op.op, writer
        self._table, self._given = table, given

    def data_type(self, name: str) -> JsTerm:
        return JsTerm("dataType", (self.first(name),), type=_DATA_TYPE)

    def first(self, name: str) -> JsTerm:
        operand = self._terms.parameters[name]
        return terms.item(operand, terms.ZERO) if self.is_list(name) else operand

    def is_list(self, name: str) -> bool:
        return self._op.parameters[name].idl_type.name == "sequence"

    def exists(self, name: str) -> JsTerm:
        operand = self._terms.parameters[name]
        return JsTerm("exists", (operand,)) if operand.kind == "optional" else terms.TRUE

    def validating(self, names: Iterable[str]) -> None:
        def is_foreign(operand: Term) -> Term:
            link = AutoLink("validating operand", "MLGraphBuilder")
            return returns_false(InvocationTerm(link, (THIS, operand), ("with", "and")))

        names = list(names)
        single = [name for name in names if not self.is_list(name)]
        if len(single) > 1:
            tests = []
            for name in single:
                test = is_foreign(operand := self._named(name))
                is_optional = self.exists(name) != terms.TRUE
                tests.append(operation("and", operation("exists", operand), test) if is_optional else test)
            self._throw_if(operation("or", *tests, wording=ANY_OF))
        for name in names:
            if len(single) == 1 or name not in single:
                with self._writer.branch(self.exists(name)):
                    operand, item = self._named(name), item_variable()
                    is_list = self.is_list(name)
                    self._throw_if(
                        OverItemsTerm("any", item.name, operand, is_foreign(item))
                        if is_list
                        else is_foreign(operand)
                    )

    def types(self, names: Iterable[str]) -> None:
        rows = {name: self._op.limits[name] for name in names}
        limited = [name for name, row in rows.items() if row.same_type_as or not row.is_any_type]
        if self._table:
            self._by_table(limited, "dataType")
            return
        for name, row in rows.items():
            with self._writer.at(self._op.node.at("operands", name)):
                if name == self._given:
                    data_type = self._writer.phrases.value(self.data_type(name))
                    lacks_it = operation("not", operation("contains", ALLOWED_TYPES, data_type))
                    self._throw_if(operation("and", operation("exists", ALLOWED_TYPES), lacks_it))
                elif name in limited:
                    self._state(name, "dataType", row.same_type_as)

    def ranks(self, names: Iterable[str]) -> None:
        rows = {name: self._op.limits[name] for name in names}
        limited = [name for name, row in rows.items() if row.same_rank_as or row.ranks != Ranks()]
        if self._table:
            self._by_table(limited, "rank")
            return
        for name in limited:
            with self._writer.at(self._op.node.at("operands", name)):
                self._state(name, "rank", rows[name].same_rank_as)

    def output_types(self, only: str | None = None) -> None:
        for name, row in self._op.outputs.items():
            if row.type_from and not row.is_any_type and only in (None, name):
                with self._writer.at(self._op.node.at("operands", name, "types")):
                    self._writer.require(_is_one_of(self._terms.parameters[row.type_from], row.types))

    def shape(self, name: str) -> None:
        expected, operand = self._terms.shapes[name], self._terms.parameters[name]

        def has_it(operand: JsTerm, *_: JsTerm) -> JsTerm:
            shape = terms.shape_of(operand)
            if (pairs := self._open_sizes(shape, expected)) is not None and len(pairs) <= 1:
                return terms.all_of(*(compared("==", *pair) for pair in pairs))
            wanted = self._writer.scope.facts.simplified(expected)
            self._writer.wanted_names[wanted] = f"expected{capitalized(name)}Shape"
            return FUNCTIONS["equal"](shape, expected)

        holds = every(operand, has_it, "operand") if self.is_list(name) else has_it(operand)
        with self._writer.at(self._op.node.at("operands", name, "shape")):
            self._writer.require(terms.any_of(terms.negated(self.exists(name)), holds))

    def _open_sizes(self, shape: JsTerm, expected: JsTerm) -> list[tuple[JsTerm, JsTerm]] | None:
        """Pair each size with what it must be, but for those that the expected shape takes from this one."""
        facts, rank = self._writer.scope.facts, terms.length(shape)
        match facts.simplified(expected):
            case JsTerm("with", (of, index, size)) if of == shape:
                return [(terms.item(shape, index), size)]
            case JsTerm("list", (JsTerm("spread", (JsTerm("slice", (of, terms.ZERO, end)),)), *sizes)) if (
                of == shape
            ):
                indices = [terms.arithmetic("-", rank, terms.literal(n)) for n in range(len(sizes), 0, -1)]
            case JsTerm("list", (*sizes,)):
                end, indices = terms.ZERO, [terms.literal(n) for n in range(len(sizes))]
            case _:
                return None
        has_rank = terms.implied("==", rank, terms.arithmetic("+", end, terms.literal(len(sizes))))
        if len(sizes) < 2 or any(size.kind == "spread" for size in sizes) or not facts.proves(has_rank):
            return None
        pairs = [(terms.item(shape, index), size) for index, size in zip(indices, sizes, strict=True)]
        return [pair for pair in pairs if not facts.proves(terms.implied("==", *pair))]

    def _named(self, name: str) -> Term:
        return self._writer.phrases.value(self._terms.parameters[name])

    def _throw_if(self, condition: Term) -> None:
        self._writer.say_if(condition, THROW)

    def _by_table(self, names: list[str], aspect: str) -> None:
        def is_not_allowed(name: str) -> Term:
            operand = self._named(name)
            if aspect == "rank":
                allowed, own = AllowedTerm(COLUMNS[2], operand), operation("rank", operand)
            else:
                allowed, own = AllowedTerm(COLUMNS[0], operand, self._table), operation("data type", operand)
            return operation("not", operation("contains", allowed, own))

        writer = self._writer
        plain = [name for name in names if self.exists(name) == terms.TRUE and not self.is_list(name)]
        if len(plain) > 1:
            with writer.at(self._op.node.at("operands", plain[0])):
                self._throw_if(operation("or", *map(is_not_allowed, plain), wording=ANY_OF))
        for name in names:
            if len(plain) == 1 or name not in plain:
                with writer.at(self._op.node.at("operands", name)):
                    if self.is_list(name):
                        self._state(name, aspect, getattr(self._op.limits[name], _SAME_AS[aspect]))
                    else:
                        with writer.branch(self.exists(name)):
                            self._throw_if(is_not_allowed(name))

    def _state(self, name: str, aspect: str, same_as: str | None) -> None:
        row, operand = self._op.limits[name], self._terms.parameters[name]

        def of(operand: JsTerm) -> JsTerm:
            is_type = aspect == "dataType"
            return (
                JsTerm(aspect, (operand,), type=_DATA_TYPE)
                if is_type
                else terms.length(terms.shape_of(operand))
            )

        def is_allowed(operand: JsTerm, *_: JsTerm) -> JsTerm:
            bounds = (">=", row.ranks.min or None), ("<=", row.ranks.max)
            if aspect == "dataType":
                own = terms.TRUE if row.is_any_type else _is_one_of(of(operand), row.types)
            elif row.ranks.min == row.ranks.max:
                own = JsTerm("==", (of(operand), terms.literal(row.ranks.min)))
            else:
                own = terms.all_of(*(JsTerm(s, (of(operand), terms.literal(n))) for s, n in bounds if n))
            if same_as not in self._op.inputs:
                return own
            return terms.choice(
                self.exists(same_as), JsTerm("==", (of(operand), of(self.first(same_as)))), own
            )

        holds = every(operand, is_allowed, "operand") if self.is_list(name) else is_allowed(operand)
        self._writer.require(terms.any_of(terms.negated(self.exists(name)), holds))


_SAME_AS = {"dataType": "same_type_as", "rank": "same_rank_as"}


def _is_one_of(data_type: JsTerm, names: Iterable[str]) -> JsTerm:
    return METHODS["includes"](terms.list_of(*(terms.literal(name, _DATA_TYPE) for name in names)), data_type)
