"""Every call of an op at once, made of variables, as the Web IDL of one or two texts declares it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, reduce
from typing import Any

from opspec_model.values import webidl
from opspec_model.values.graph import MAX_DIMENSION, Call, Tensor
from opspec_model.values.idl_types import OPERAND, IdlType
from opspec_model.values.invalid_call import InvalidCall
from opspec_steps.run.arguments import FormalParameter, new_builder
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.values import ABSENT, MAX_ITEMS, Struct, Unknown, as_list
from opspec_steps.solve.casts import idle_casts
from opspec_steps.solve.facts import PathFacts
from opspec_steps.solve.formulas import (
    Integer,
    Truth,
    Valuation,
    Whole,
    all_of,
    any_of,
    at_most,
    chosen,
    equal,
    negated,
    times,
    value_of,
    variable,
)
from opspec_steps.solve.path import HIGHEST_RANK, LONGEST_LIST, PATH
from opspec_steps.solve.symbols import UNIT, Items, OneOf, Opaque, PassedList, Ratio, evaluated

_LARGEST_REALS = {"float": 2**128 - 2**104, "double": 2**1024 - 2**971, "MLNumber": 2**1024 - 2**971}
_NOT_FINITE = (math.inf, -math.inf, math.nan)

type _Decide = Callable[[Truth], bool]


@dataclass(frozen=True)
class AnyOperand(Unknown):
    place: str
    data_type: OneOf
    shape: Items

    def __hash__(self) -> int:
        return hash(self.place)


def parameters_by_place(steps: Interpreter, op: str) -> dict[str, tuple[str, FormalParameter]]:
    """Return each parameter with its name. An argument's place is its position, and an option's its name."""
    found = {}
    for position, (name, argument) in enumerate(steps.signature(op).parameters.items()):
        found[str(position)] = name, argument
        found |= {key: (key, member) for key, member in (argument.members or {}).items()}
    return found


def element_count(shape: Items | Sequence[Whole]) -> Whole:
    if isinstance(shape, Items):
        return _count_of_items(shape)
    count: Whole = reduce(times, [1, *shape])
    return count


@cache
def _count_of_items(shape: Items) -> Whole:
    return element_count([chosen(shape.present(at), size, 1) for at, size in enumerate(shape.items)])


def _flag(name: str, plain: bool = False) -> Truth:
    return equal(variable(name, 0, 1, int(plain)), 1)


def _kind_at(place: str, count: int) -> Integer:
    """Return the variable that chooses among the types of a union."""
    return variable(f"{place} kind", 0, count - 1, 0)


HAS_BUILT = _flag("has built")


class CallSpace:
    """The texts share its variables, so that what each does with one call can be compared."""

    def __init__(self, op: str, *texts: Interpreter) -> None:
        self.op, self._texts = op, texts
        self._declared = {steps: parameters_by_place(steps, op) for steps in texts}
        self._types = tuple(dict.fromkeys(name for steps in texts for name in steps.library.data_types))
        self.idle_casts = idle_casts(op, texts[0], texts[-1]) if len(texts) > 1 else frozenset()
        self.no_facts = PathFacts()
        self.values: dict[tuple[str, IdlType], Any] = {}
        self.operands: dict[str, AnyOperand] = {}
        """`values` and `operands` gain their entries as the steps are explored."""
        self._owners = [
            place + (f"[{index}]" if is_listed else "")
            for place in dict.fromkeys(place for declared in self._declared.values() for place in declared)
            if any(parameter.idl_type.holds_operands for parameter in self._all_at(place))
            for is_listed in [any(parameter.idl_type.is_sequence for parameter in self._all_at(place))]
            for index in range(LONGEST_LIST if is_listed else 1)
        ]
        self._stranger = variable("stranger", 0, len(self._owners), 0)
        self.is_usual = all_of((equal(self._stranger, 0), negated(HAS_BUILT)))
        """Whether the builder can build, and has made every operand."""

    def _all_at(self, place: str) -> list[FormalParameter]:
        return [declared[place][1] for declared in self._declared.values() if place in declared]

    @cached_property
    def retyped(self) -> list[str]:
        """The places whose types differ, so that one variable cannot serve both texts."""
        kinds = [
            {place: (self._kind(steps, own), own.is_required) for place, (_, own) in declared.items()}
            for steps, declared in self._declared.items()
        ]
        return [
            place
            for place in {**kinds[0], **kinds[-1]}
            if kinds[0].get(place) != kinds[-1].get(place)
            and (
                place.isdecimal()
                or all(place in kind for kind in kinds)
                or any(parameter.is_required for parameter in self._all_at(place))
            )
        ]

    def _kind(self, steps: Interpreter, parameter: FormalParameter) -> IdlType:
        def nameless(kind: IdlType) -> IdlType:
            name = "enum" if kind.name in steps.signature(self.op).enums else kind.name
            return replace(kind, name=name, parts=tuple(map(nameless, kind.parts)))

        return nameless(parameter.idl_type) if parameter.members is None else IdlType("dictionary")

    def one_sided(self) -> dict[str, Truth]:
        """Return each option that only one text has, with whether the call gives it."""
        places = (place for declared in self._declared.values() for place in declared)
        return {place: _flag(f"{place} given") for place in places if len(self._all_at(place)) == 1}

    def has_long_list(self, facts: PathFacts) -> bool:
        lengths = (value.length for value in self.values.values() if isinstance(value, Items))
        return any(facts.reduced(at_most(length, LONGEST_LIST)) is False for length in lengths)

    def places_of(self, steps: Interpreter) -> list[str]:
        return list(self._declared[steps])

    def length_at(self, place: str, test: Callable[[Integer], Truth]) -> Truth:
        """Whether the call passes a list there whose length meets the test."""
        return any_of(
            all_of((test(value.length), self.is_of_kind(place, kind)))
            for (own, kind), value in self.values.items()
            if own == place and isinstance(value, Items)
        )

    def is_of_kind(self, place: str, kind: IdlType) -> Truth:
        """Whether the call passes this one of the types that a union allows."""
        declared = self._all_at(place)[-1].idl_type
        kinds = declared.parts if declared.name == "union" else ()
        return kind not in kinds or equal(_kind_at(place, len(kinds)), kinds.index(kind))

    def is_given(self, place: str) -> Truth:
        return not self._may_be_absent(place) or _flag(f"{place} given")

    def is_stranger(self, place: str) -> Truth:
        return equal(self._stranger, self._owners.index(place) + 1)

    def givens(self, current: Callable[[Any], Any]) -> Iterator[tuple[tuple[Integer, ...], Truth]]:
        """Yield the dimensions of each operand, with the rule that it must keep to exist at all."""
        for operand in self.operands.values():
            yield operand.shape.items, at_most(current(element_count(operand.shape)), MAX_DIMENSION)

    def arguments(self, steps: Interpreter) -> tuple[Struct, dict[str, Any]]:
        """Return a builder and the arguments, as the steps hold them, for the run that is under way."""
        path, signature, builder = PATH.get(), steps.signature(self.op), new_builder(HAS_BUILT)
        refusal = steps.idl_refusal(self.op)

        def refuse_foreign(value: Any, kind: IdlType) -> None:
            if path.refuse_if(self._is_foreign(steps, value, kind), refusal):
                raise refusal

        def operand(name: str, value: AnyOperand) -> Any:
            refuse_foreign(value, IdlType(OPERAND))
            owner = OneOf(chosen(self.is_stranger(value.place), 1, 0), (builder, new_builder()))  # type: ignore[arg-type]
            return signature.operand(name, value.data_type, PassedList(value.shape), owner)

        def held(name: str, value: Any, kind: IdlType) -> Any:
            if isinstance(value, AnyOperand):
                return operand(name, value)
            refuse_foreign(value, kind)
            if isinstance(value, Items) and isinstance(value.items[0], AnyOperand):
                return [operand(name, item) for item in as_list(PassedList(value))]
            return PassedList(value) if isinstance(value, Items) else value

        def value_at(place: str) -> Any:
            name, parameter = self._declared[steps][place]
            if (value := self._given(steps, place, path.decide)) is not ABSENT:
                return held(name, value, parameter.idl_type)
            if parameter.default is None:
                return ABSENT
            try:
                default = webidl.convert(parameter.default, parameter.idl_type, signature.enums, name)
            except InvalidCall:
                raise refusal from None
            return signature.held(default, name, builder)

        def argument_at(place: str) -> Any:
            _, parameter = self._declared[steps][place]
            if parameter.members is None:
                return value_at(place)
            fields = {key: value for key in parameter.members if (value := value_at(key)) is not ABSENT}
            return Struct(parameter.idl_type.name, fields, frozenset(parameter.members))

        return builder, {name: argument_at(str(at)) for at, name in enumerate(signature.parameters)}

    def _is_foreign(self, steps: Interpreter, value: Any, kind: IdlType) -> Truth:
        """Whether a value is of an enum that has it only in the other text."""
        if isinstance(value, Items) and isinstance(value.items[0], OneOf):
            foreign = (self._is_foreign(steps, item, kind) for item in value.items)
            return any_of(all_of((value.present(at), truth)) for at, truth in enumerate(foreign))
        if isinstance(value, AnyOperand):
            value, own = value.data_type, steps.library.data_types
        elif isinstance(value, OneOf):
            own = _enum_values(steps, self.op, kind)
        else:
            return False
        return value.among([index for index, name in enumerate(value.values) if name not in own])  # type: ignore[no-any-return]

    def attempt(self, valuation: Valuation) -> Attempt:
        """Return the call that the variables stand for, with the names of the last text."""

        def decide(truth: Truth) -> bool:
            return bool(value_of(truth, valuation))

        def written(value: Any) -> Any:
            if isinstance(value := evaluated(value, valuation), AnyOperand):
                return Tensor(written(value.data_type), tuple(written(value.shape)))
            return [*map(written, value)] if isinstance(value, list) else value

        arguments, options, names = {}, {}, {}
        for steps in reversed(self._texts):
            for place, (name, parameter) in self._declared[steps].items():
                if parameter.members is None and place not in names:
                    names[place], value = name, written(self._given(steps, place, decide))
                    if place.isdecimal():
                        arguments[name] = None if value is ABSENT else value
                    elif value is not ABSENT and (
                        self._may_be_absent(place) or not _is_default(value, parameter)
                    ):
                        options[name] = value
        place, bracket, index = ["", *self._owners][value_of(self._stranger, valuation)].partition("[")
        stranger = names[place] + bracket + index if place else None
        return Attempt(Call(self.op, arguments, options), stranger, decide(HAS_BUILT))

    def _may_be_absent(self, place: str) -> bool:
        """An option whose default is the same in both texts is left out exactly when it has that value."""
        first, *others = parameters = self._all_at(place)
        is_shared = len(parameters) == len(self._texts) and all(x.default == first.default for x in others)
        if first.idl_type.is_string and all(x.default is not None for x in parameters):
            return False  # No step looks into a string, so its default stands for every value.
        is_plain = isinstance(first.default, int | float | str) and not place.isdecimal()
        return not first.is_required and not (is_shared and is_plain)

    def _given(self, steps: Interpreter, place: str, decide: _Decide) -> Any:
        parameter = self._declared[steps][place][1]
        if not decide(self.is_given(place)):
            return ABSENT
        kind = parameter.idl_type
        if kind.name == "union":
            which = _kind_at(place, len(kind.parts))
            kind = next(part for index, part in enumerate(kind.parts) if decide(equal(which, index)))
        if kind.name == "MLNumber":
            which = variable(f"{place} infinity", 0, len(_NOT_FINITE), 0)
            for index, number in enumerate(_NOT_FINITE, 1):
                if decide(equal(which, index)):
                    return number
        if kind.is_string:
            return Opaque(place, parameter.default or "")
        if (place, kind) not in self.values:
            self.values[place, kind] = self._value(steps, place, place, kind, parameter.default)
        return self.values[place, kind]

    def _value(self, steps: Interpreter, place: str, name: str, kind: IdlType, default: Any) -> Any:
        if kind.name == OPERAND:
            sizes = tuple(
                variable(f"{name} size {axis}", 1, MAX_DIMENSION, 1) for axis in range(HIGHEST_RANK)
            )
            data_type = OneOf(variable(f"{name} type", 0, len(self._types) - 1, 0), self._types)
            shape = Items(variable(f"{name} rank", 0, HIGHEST_RANK, 0), sizes)
            return self.operands.setdefault(name, AnyOperand(name, data_type, shape))
        if kind.is_sequence and not kind.parts[0].parts:
            names = (f"{name}[{index}]" for index in range(LONGEST_LIST))
            items = tuple(self._value(steps, place, item, kind.parts[0], None) for item in names)
            if isinstance(items[0], Unknown) and not isinstance(items[0], Opaque):
                return Items(variable(f"{name} length", 0, MAX_ITEMS, 0), items)
        if kind.is_integer:
            usual = default if type(default) is int else 1 if "[" in name else 0
            return variable(name, *webidl.INTEGER_RANGES[kind.name], usual)
        if kind.is_real:
            is_number = type(default) in (int, float) and math.isfinite(default)
            largest, number = _LARGEST_REALS[kind.name] * UNIT, Fraction(default if is_number else 1)
            return Ratio(variable(name, -largest, largest, int(number * UNIT)), UNIT)
        if kind.name == "boolean":
            return _flag(name, default is True)
        if kind.name not in steps.signature(self.op).enums:
            return Opaque(
                name,
                default if default is not None else "" if kind.is_string else [1] if kind.is_sequence else 1,
            )
        declared = ((text, own[place][1].idl_type) for text, own in self._declared.items() if place in own)
        values = tuple(dict.fromkeys(x for text, own in declared for x in _enum_values(text, self.op, own)))
        plain = values.index(default) if default in values else 0
        return OneOf(variable(name, 0, len(values) - 1, plain), values) if len(values) > 1 else values[0]


def _enum_values(steps: Interpreter, op: str, kind: IdlType) -> list[str]:
    enums = steps.signature(op).enums
    return [value for name in sorted(kind.leaves()) for value in enums.get(name, ())]


def _is_default(value: Any, parameter: FormalParameter) -> bool:
    return bool(value == parameter.default) and not parameter.is_required
