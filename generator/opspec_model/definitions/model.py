"""The loaded definitions, seen with a chosen set of proposals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from opspec_model.definitions.limits import Limits, is_output, resolve_limits
from opspec_model.definitions.schema import Dictionary, LimitsMember, Member, OpDefinition, Parameter
from opspec_model.definitions.shared_options import Gains, add_shared_options
from opspec_model.definitions.stated_types import any_types, data_types
from opspec_model.definitions.written import Defined, Definitions
from opspec_model.errors import InputError, did_you_mean
from opspec_model.sources import javascript
from opspec_model.sources.yaml_reader import Node
from opspec_model.values.data_types import DATA_TYPE_ENUM, UNDECLARED_TYPES, declare_types
from opspec_model.values.graph import Call
from opspec_model.values.idl_types import parse_idl_type

__all__ = ["Defined", "Definitions", "Model", "Op"]


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    definition: OpDefinition
    node: Node
    """`node.at("tolerance")` is the file and line of that key."""
    options_dictionary: str
    limits_dictionary: str
    options: dict[str, Member]
    """Every member of its options dictionary, inherited ones first."""
    limits: dict[str, Limits]
    data_types: tuple[str, ...]
    """The data types of its model."""
    shared_options: tuple[str, ...]
    limits_members: dict[str, LimitsMember]
    """The members of its support limits that are not operands."""
    model: "Model" = field(repr=False)

    @cached_property
    def original(self) -> "Op | None":
        """The op as its kernel knows it, if a proposal changed its name, its parameters or their values."""
        unchanged = self.model.unchanged
        name = self.model.definitions.old_name("op", "", self.name)
        found = unchanged.ops.get(name) or unchanged.emulations.get(name)
        return found if found and found._vocabulary != self._vocabulary else None

    @property
    def _vocabulary(self) -> list[object]:
        enums = [
            self.model.enums.get(min(parameter.idl_type.leaves())) for parameter in self.parameters.values()
        ]
        return [self.name, list(self.definition.arguments), list(self.options), enums]

    def old_name(self, parameter: str) -> str:
        """Return what an argument or an option was called before any rename."""
        old_name = self.model.definitions.old_name
        if parameter in self.definition.arguments:
            return old_name("argument", self.name, parameter)
        return old_name("option", self.model.declaring(self.options_dictionary, parameter), parameter)

    def old_value(self, parameter: str, value: Any) -> Any:
        """Return what a parameter's value, or each in a list, was called before any rename."""
        if isinstance(value, list):
            return [self.old_value(parameter, item) for item in value]
        if isinstance(value, str):
            for enum in self.parameters[parameter].idl_type.leaves():
                value = self.model.definitions.old_name("value", enum, value)
        return value

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {**self.definition.arguments, **self.options}

    @cached_property
    def optional_arguments(self) -> list[str]:
        return [name for name, argument in self.definition.arguments.items() if argument.optional]

    @cached_property
    def inputs(self) -> dict[str, Limits]:
        return {name: row for name, row in self.limits.items() if not is_output(name)}

    @cached_property
    def outputs(self) -> dict[str, Limits]:
        return {name: row for name, row in self.limits.items() if is_output(name)}

    @cached_property
    def returns_sequence(self) -> bool:
        return parse_idl_type(self.definition.returns).is_sequence

    def call(self, values: Mapping[str, Any]) -> Call:
        """Make a call from arguments and options by name. An optional argument that is left out is None."""
        arguments = {
            name: values.get(name)
            for name, argument in self.definition.arguments.items()
            if name in values or argument.optional
        }
        return Call(
            self.name, arguments, {name: value for name, value in values.items() if name not in arguments}
        )

    def names_in(self, expressions: Iterable[str]) -> set[str]:
        """Return the arguments, options and sizes that some expressions need, directly or not."""
        found, pending = set[str](), list(expressions)
        while pending:
            code = f"({pending.pop()}\n)"
            names = {*javascript.outer_names(code), *javascript.properties_read(code, "options")} - found
            pending += [self.definition.sizes[name] for name in names if name in self.definition.sizes]
            found |= names
        return found

    def preferred_source(self, row: Limits) -> str | None:
        """Return the optional argument whose type an output has if that is given, and `typeFrom`'s if not."""
        return row.same_type_as if row.same_type_as in self.optional_arguments else None

    def output_limits(self, index: int) -> Limits:
        return self._output_rows[min(index, len(self._output_rows) - 1)]

    @cached_property
    def _output_rows(self) -> list[Limits]:
        return list(self.outputs.values())


class Model:
    """WebNN with some proposals applied. `with_proposals([])` is today's WebNN."""

    def __init__(
        self,
        definitions: Definitions,
        proposals: Iterable[str] | None = None,
        select: Callable[[frozenset[str]], "Model"] | None = None,
    ) -> None:
        """`select` gives the model for other proposals, where changes files have a part in that."""
        self.definitions, self._select = definitions, select
        self.proposals = definitions.proposals if proposals is None else frozenset(proposals)
        shared = {
            name: option
            for name, option in definitions.shared_options.items()
            if self._includes(option.value.proposal)
        }
        self.shared_options = {name: entry.value for name, entry in shared.items()}
        accumulation = definitions.accumulation
        self.accumulation = accumulation if accumulation and accumulation.option in shared else None
        """The shared option that tells the emulator how to sum."""
        self.enums = {name: entry.value for name, entry in definitions.enums.items()}
        self.types = data_types(definitions)
        """The data types of WebNN that opspec can compute with."""
        self.data_types = tuple(self.types)
        self.new_types = [kind for name, kind in self.types.items() if name not in UNDECLARED_TYPES]
        declare_types(self.new_types)
        self.helpers = definitions.helpers
        self.dictionaries = {
            name: self._without_other_proposals(entry.value)
            for name, entry in definitions.dictionaries.items()
        }
        included = {name: op for name, op in definitions.ops.items() if self._includes(op.value.proposal)}
        gains = add_shared_options(shared, included, self.dictionaries)
        resolved = [self._resolve(name, included[name], gains[name]) for name in sorted(included)]
        self.ops = {op.name: op for op in resolved if op.definition.method}
        """The methods of MLGraphBuilder."""
        self.emulations = {op.name: op for op in resolved if not op.definition.method}
        """Functions that the spec defines only by emulation."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A worker that is spawned has a table of data types of its own."""
        vars(self).update(state)
        declare_types(self.new_types)

    def with_proposals(self, proposals: Iterable[str]) -> "Model":
        """Return the model with those proposals and no others, whichever this one has."""
        return self._select(frozenset(proposals)) if self._select else Model(self.definitions, proposals)

    def with_types_like(self, known: str, others: Sequence[str]) -> "Model":
        """Return the model with further data types, which each operand allows if it allows `known`."""

        def widened(entry: Defined[OpDefinition]) -> Defined[OpDefinition]:
            rows = {
                name: row.model_copy(update={"types": [*row.types, *others]})
                for name, row in entry.value.operands.items()
                if isinstance(row.types, list) and known in row.types
            }
            return replace(
                entry, value=entry.value.model_copy(update={"operands": entry.value.operands | rows})
            )

        written = self.definitions
        types = replace(written.enums[DATA_TYPE_ENUM], value=[*self.data_types, *others])
        ops = {name: widened(entry) for name, entry in written.ops.items()}
        enums = written.enums | {DATA_TYPE_ENUM: types}
        return Model(replace(written, enums=enums, ops=ops, original=None), self.proposals)

    def op(self, name: str) -> Op:
        if found := self.ops.get(name) or self.emulations.get(name):
            return found
        raise InputError(f"there is no op '{name}'{did_you_mean(name, self.ops)}")

    def decomposed(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the names, among those given, of the ops that have a decomposition."""
        ops = (self.ops.get(name) or self.emulations.get(name) for name in names)
        return tuple(op.name for op in ops if op and op.definition.decomposition)

    def members(self, dictionary: str) -> dict[str, Member]:
        own = self.dictionaries[dictionary]
        return (self.members(own.inherits) if own.inherits else {}) | own.members

    def helpers_of(self, op: Op) -> list[str]:
        """Return the helpers that its decomposition needs, directly or not, in order of first use."""
        found: list[str] = []
        parameters = ["builder", *op.definition.arguments, "options"]
        pending = [javascript.as_function(op.definition.decomposition or "", parameters)]
        while pending:
            for name in javascript.outer_names(pending.pop(0)):
                if name in self.helpers and name not in found:
                    found.append(name)
                    pending.append(self.helpers[name].value)
        return found

    def _includes(self, proposal: str | None) -> bool:
        return proposal is None or proposal in self.proposals

    def _without_other_proposals(self, dictionary: Dictionary) -> Dictionary:
        members = {name: m for name, m in dictionary.members.items() if self._includes(m.proposal)}
        return dictionary.model_copy(update={"members": members})

    def _resolve(self, name: str, entry: Defined[OpDefinition], gains: Gains) -> Op:
        every = any_types(self.definitions, name) if self.definitions.data_types else self.data_types
        limits = resolve_limits(entry.value.operands, entry.node.child("operands"), self.data_types, every)
        members = self.members(gains.options_dictionary)
        left_out = self._all_members(entry.value.options) - members.keys()
        limits = {operand: row for operand, row in limits.items() if operand not in left_out}
        entry = gains.checked(entry)
        floats = entry.value.with_floats
        row = limits.get(floats.operand) if floats else None
        is_float = row is not None and any(self.types[data_type].is_float for data_type in row.types)
        return Op(
            name,
            _with_floats(entry.value, is_float) if floats else entry.value,
            entry.node,
            gains.options_dictionary,
            gains.limits_dictionary,
            members,
            limits,
            self.data_types,
            tuple(gains.options),
            entry.value.limits_members | gains.limits_members,
            self,
        )

    def declaring(self, dictionary: str, member: str) -> str:
        """Return the dictionary that declares a member, which may be inherited."""
        own = self.dictionaries[dictionary]
        return (
            dictionary if member in own.members or not own.inherits else self.declaring(own.inherits, member)
        )

    @cached_property
    def unchanged(self) -> "Model":
        """The model without the proposals that change what exists."""
        original = self.definitions.original
        return Model(original, self.proposals) if original else self

    def _all_members(self, dictionary: str) -> set[str]:
        """Return a dictionary's members, with those of proposals that are not applied."""
        own = self.definitions.dictionaries[dictionary].value
        return set(own.members) | (self._all_members(own.inherits) if own.inherits else set())


def _with_floats(definition: OpDefinition, applies: bool) -> OpDefinition:
    """Return the definition with its key `withFloats` applied, or else without that key."""
    if not (applies and (floats := definition.with_floats)):
        return definition.model_copy(update={"with_floats": None})
    texts = floats.model_dump(exclude={"operand", "decomposition"}, exclude_none=True)
    if floats.decomposition and definition.decomposition:
        texts["decomposition"] = f"{floats.decomposition.rstrip()}\n{definition.decomposition}"
    return definition.model_copy(update=texts)
