"""The expressions of one op, as terms. One that has no term is kept as code."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from opspec_model import Model, Op
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources.bikeshed.markup import one_line
from opspec_model.sources.javascript import (
    Syntax,
    outer_names,
    parse_expression,
    part,
    properties_read,
    text_of,
    unwrapped,
)
from opspec_model.values.idl_types import IdlType
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.coercion import NoWords
from opspec_steps.print.expressions.reader import ExpressionReader, Vocabulary
from opspec_steps.print.expressions.terms import JsTerm


def sizes_used(op: Op, expressions: Iterable[str]) -> dict[str, str]:
    """Return the named sizes that some expressions need, directly or not."""
    wanted = op.names_in(expressions)
    return {name: size for name, size in op.definition.sizes.items() if name in wanted}


def optional_operands(op: Op) -> list[str]:
    """Return the operands that a call may leave out: arguments first, and then options."""
    return [name for name in (*op.optional_arguments, *op.options) if name in op.inputs]


class OpTerms:
    def __init__(self, model: Model, op: Op) -> None:
        self.op = op
        self.parameters = {
            name: JsTerm("optional" if member.default is None else "option", (), name, member.idl_type)
            for name, member in op.options.items()
        }
        options = dict(self.parameters)
        for name, argument in op.definition.arguments.items():
            self.parameters[name] = JsTerm(
                "optional" if argument.optional else "argument", (), name, argument.idl_type
            )
        ranks = {name: row.ranks.min for name, row in op.inputs.items() if row.ranks.min == row.ranks.max}
        self._reader = ExpressionReader(Vocabulary(self._named, options, model.enums, ranks), {})
        self._sizes: dict[str, JsTerm | None] = {}
        self._warnings: dict[JsTerm, Diagnostic] = {}

    @cached_property
    def checks(self) -> list[JsTerm]:
        return [
            self._condition(parse_expression(check.require), self.op.node.at("checks", index, "require"))
            for index, check in enumerate(self.op.definition.checks)
        ]

    @cached_property
    def shapes(self) -> dict[str, JsTerm]:
        return {
            name: self._value(row.shape, self.op.node.at("operands", name, "shape"))
            for name, row in self.op.limits.items()
            if row.shape
        }

    @cached_property
    def sizes(self) -> list[JsTerm]:
        return [size for name in self.op.definition.sizes if (size := self._named(name))]

    @cached_property
    def defaults(self) -> list[JsTerm]:
        """The sizes that read `options.NAME ?? DEFAULT`, where nothing else reads that option."""
        written = [check.require for check in self.op.definition.checks]
        written += [row.shape for row in self.op.limits.values() if row.shape]
        written += sizes_used(self.op, written).values()
        reads = Counter(name for code in written for name in properties_read(f"({code}\n)", "options"))
        found = []
        for size in self.sizes:
            match size.parts[0]:
                case JsTerm("if", (JsTerm("exists", (option,)), then, default)) if then == option:
                    is_alone = reads[option.value] == 1 and option not in terms.subterms(default)
                    found += [size] if is_alone and not (option.type.holds_operands or self.warnings) else []
        return found

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        roots = [*self.checks, *self.shapes.values()]
        code = dict.fromkeys(term for root in roots for term in terms.subterms(root) if term.kind == "code")
        return [self._warnings[term] for term in code]

    def _named(self, name: str) -> JsTerm | None:
        definition = self.op.definition
        if name not in definition.sizes:
            return self.parameters[name] if name in definition.arguments else None
        if name not in self._sizes:
            self._sizes[name] = None  # A size that needs itself has no term.
            value = self._value(definition.sizes[name], self.op.node.at("sizes", name))
            self._sizes[name] = JsTerm("size", (value,), name, value.type)
        return self._sizes[name]

    def _condition(self, node: Syntax, location: Location) -> JsTerm:
        node = unwrapped(node)
        if part(node, "operator").type == "&&":
            return terms.all_of(*(self._condition(part(node, side), location) for side in ("left", "right")))
        try:
            return _without_functions(self._reader.condition(node))
        except NoWords as error:
            return self._code(text_of(node), location, terms.BOOLEAN, error)

    def _value(self, code: str, location: Location) -> JsTerm:
        try:
            return _without_functions(self._reader.value(parse_expression(code)))
        except NoWords as error:
            return self._code(code, location, terms.ANY, error)

    def _code(self, code: str, location: Location, of: IdlType, cause: NoWords) -> JsTerm:
        named = (self._named(name) for name in outer_names(f"({code}\n)"))
        sizes = tuple(size for size in named if size and size.kind == "size")
        term = JsTerm("code", sizes, code, of)
        message = f"the steps of {self.op.name} print '{one_line(code)}' as code, which cannot be executed"
        notes = (
            f"there are no words for '{one_line(cause.code or code)}'",
            "fix: say it with what the manual lists under 'Writing a proposal', 'Generated steps'",
        )
        self._warnings.setdefault(term, Diagnostic(message, location, notes, "warning"))
        return term


def _without_functions(term: JsTerm) -> JsTerm:
    """A function may be an item of a list only if reading has called it."""
    if any(inner.kind == "function" for inner in terms.subterms(term, ("size",))):
        raise NoWords
    return term


def unprintable(model: Model, ops: Iterable[Op]) -> list[Diagnostic]:
    """Return a warning for each expression that the steps of these ops show as code."""
    return [warning for op in ops if op.definition.method for warning in OpTerms(model, op).warnings]
