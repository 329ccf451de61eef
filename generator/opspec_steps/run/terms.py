"""Compiles terms into closures, so that a run walks no tree."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, Protocol

from opspec_steps.conditions import Point
from opspec_steps.run.frames import Compiled, Frame
from opspec_steps.run.operations import LIST_OPERATIONS, OPERATIONS
from opspec_steps.run.outcomes import Misstep
from opspec_steps.run.values import (
    ABSENT,
    Struct,
    as_boolean,
    as_integer,
    as_list,
    is_integer,
    member,
    present,
)
from opspec_steps.tree import (
    SAME_INDEX,
    THIS,
    AllowedTerm,
    GuardedTerm,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    Term,
    VariableTerm,
)


class Linker(Protocol):
    """Compiles the terms that refer to other parts of the text."""

    def invocation(self, term: InvocationTerm) -> Compiled: ...

    def allowed(self, term: AllowedTerm, value: Term | None) -> Compiled:
        """Whether a table allows `value` or, for None, the list of what it allows."""

    def linked(self, term: Term) -> Compiled | None:
        """Compile any other term that needs more than its operands, such as one that makes an object."""


def failing(cause: str) -> Compiled:
    def fail(_: Frame) -> Any:
        raise Misstep(cause)

    return fail


class TermCompiler:
    operations = OPERATIONS

    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self.traced: dict[int, Point] = {}
        """The conditions whose sides a run notes, by their `id`."""

    def value(self, term: Term) -> Compiled:
        point = self.traced.get(id(term))
        return self._traced(point, self._value(term)) if point else self._value(term)

    def _traced(self, point: Point, get: Compiled) -> Compiled:
        opposite = point.opposite

        def traced(frame: Frame) -> Any:
            result = get(frame)
            if frame.run.reached is not None:
                frame.run.reached.add(point if result is True else opposite)
            return result

        return traced

    def _value(self, term: Term) -> Compiled:
        if linked := self.linker.linked(term):
            return linked
        match term:
            case LiteralTerm(value):
                return lambda _: value
            case VariableTerm(name):
                return _this if term == THIS else itemgetter(name)
            case MemberTerm(owner, name):
                get = self.value(owner)
                return lambda frame: present(get(frame), name)
            case GuardedTerm(guarded, condition):
                get, holds = self.value(guarded), self.value(condition)
                return lambda frame: get(frame) if holds(frame) else ABSENT
            case InvocationTerm():
                return self.linker.invocation(term)
            case AllowedTerm():
                return self.linker.allowed(term, None)
            case OverItemsTerm():
                return self._over_items(term)
        assert isinstance(term, OperationTerm)
        return self._special(term) or self.applied(term)

    def optional(self, term: Term) -> Compiled:
        """Compile a term that gives ABSENT for a member that is not set, or an item past a list's end."""
        match term:
            case MemberTerm(owner, name):
                get = self.value(owner)
                return lambda frame: member(get(frame), name)
            case OperationTerm("item", (items, index)):
                get, get_index = self.optional(items), self.value(index)
                return lambda frame: _item_if_any(get(frame), get_index(frame))
        return self.value(term)

    def argument(self, term: Term) -> Compiled:
        return self.optional(term) if isinstance(term, MemberTerm) else self.value(term)

    def _special(self, term: OperationTerm) -> Compiled | None:
        """Compile the terms that do not simply evaluate all their operands."""
        match term.name, term.operands:
            case (("and" | "or"), operands):
                return _short_circuit(
                    [self.value(operand) for operand in operands], stop_at=term.name == "or"
                )
            case "not", (negated,):
                get = self.value(negated)
                return lambda frame: not as_boolean(get(frame))
            case "choice", operands:
                chosen, holds, other = map(self.value, operands)
                return lambda frame: chosen(frame) if as_boolean(holds(frame)) else other(frame)
            case "exists", (subject,):
                get = self.optional(subject)
                return lambda frame: get(frame) is not ABSENT
            case "contains", (AllowedTerm() as allowed, subject):
                return self.linker.allowed(allowed, subject)
            case "list", operands:
                items = [self.value(operand) for operand in operands]
                if any(isinstance(operand, GuardedTerm) for operand in operands):
                    return lambda frame: [value for item in items if (value := item(frame)) is not ABSENT]
                return lambda frame: [item(frame) for item in items]
            case (("append" | "prepend"), (_, OperationTerm("list"))):
                # Infra would nest the list. That is reported as a fault, and the run adds its items.
                name = "extend" if term.name == "append" else "extend front"
                return self.applied(OperationTerm(name, term.operands))
        return None

    def applied(self, term: OperationTerm) -> Compiled:
        function, operands = self.operations[term.name], [self.value(operand) for operand in term.operands]
        if term.name in LIST_OPERATIONS and not (term.name == "=" and type(term.operands[1]) is LiteralTerm):
            return _metered(function, operands)
        match operands:
            case [a]:
                return lambda frame: function(a(frame))
            case [a, _] if isinstance(second := term.operands[1], LiteralTerm):
                constant = second.value
                return lambda frame: function(a(frame), constant)
            case [a, b]:
                return lambda frame: function(a(frame), b(frame))
        return lambda frame: function(*[operand(frame) for operand in operands])

    def _over_items(self, term: OverItemsTerm) -> Compiled:
        source, body, name, kind = self.value(term.source), self.value(term.body), term.variable, term.kind

        def over_items(frame: Frame) -> Any:
            items, results = as_list(source(frame)), []
            frame.run.spend(len(items))
            for frame[SAME_INDEX.name], frame[name] in enumerate(items):
                result = body(frame)
                if kind == "list":
                    results.append(result)
                elif kind == "where":
                    results += [frame[name]] if as_boolean(result) else []
                elif as_boolean(result) is (kind == "any"):
                    return result
            return results if kind in ("list", "where") else kind == "all"

        match term:
            case OverItemsTerm(
                "any", _, _, OperationTerm("=", (MemberTerm(VariableTerm(item), slot), VariableTerm(other)))
            ) if item == name != other:
                return _any_has(source, slot, other, over_items)
        return over_items


def _any_has(source: Compiled, slot: str, variable: str, in_general: Compiled) -> Compiled:
    """Look for a name among objects at once. A test may give one builder thousands of inputs."""

    def any_has(frame: Frame) -> Any:
        found = [item.fields.get(slot) if type(item) is Struct else None for item in as_list(source(frame))]
        if {type(frame.get(variable)), *map(type, found)} != {str}:
            return in_general(frame)
        frame.run.spend(len(found))
        return frame[variable] in found

    return any_has


def _this(frame: Frame) -> Struct:
    if frame.run.this is None:
        raise Misstep('"this" stands for nothing here, since no method is running')
    return frame.run.this


def _item_if_any(items: Any, index: Any) -> Any:
    if type(items) is dict:
        return items.get(index, ABSENT)
    if items is ABSENT or not (is_integer(index) and 0 <= as_integer(index) < len(as_list(items))):
        return ABSENT
    return as_list(items)[as_integer(index)]


def _short_circuit(tests: list[Compiled], stop_at: bool) -> Compiled:
    def combined(frame: Frame) -> bool:
        for test in tests:
            if as_boolean(test(frame)) is stop_at:
                return stop_at
        return not stop_at

    return combined


def _metered(function: Callable[..., Any], operands: list[Compiled]) -> Compiled:
    def metered(frame: Frame) -> Any:
        values = [operand(frame) for operand in operands]
        result = function(*values)
        for value in (*values, result):
            if type(value) is list and len(value) > 16:
                frame.run.spend(len(value))
        return result

    return metered
