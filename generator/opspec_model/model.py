"""The loaded definitions, seen with a chosen set of proposals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from opspec_model import javascript
from opspec_model.data_types import DATA_TYPE_ENUM, UNDECLARED_TYPES, find_type
from opspec_model.errors import InputError, did_you_mean
from opspec_model.graph import Call
from opspec_model.limits import Limits, is_output, resolve_limits
from opspec_model.schema import Accumulation, Dictionary, Member, OpDefinition, Parameter, SectionDefinition
from opspec_model.yaml_reader import Node


@dataclass(frozen=True)
class Defined[T]:
    """A definition and the place where it was written."""

    value: T
    node: Node


@dataclass
class Definitions:
    """Everything in the files, with every proposal in it."""

    enums: dict[str, Defined[list[str]]] = field(default_factory=dict)
    dictionaries: dict[str, Defined[Dictionary]] = field(default_factory=dict)
    helpers: dict[str, Defined[str]] = field(default_factory=dict)
    sections: dict[str, Defined[SectionDefinition]] = field(default_factory=dict)
    ops: dict[str, Defined[OpDefinition]] = field(default_factory=dict)
    accumulation: Accumulation | None = None
    accumulation_node: Node | None = None

    @property
    def proposals(self) -> frozenset[str]:
        members = [member for entry in self.dictionaries.values() for member in entry.value.members.values()]
        additions = [*members, *(entry.value for entry in self.ops.values()), self.accumulation]
        return frozenset(addition.proposal for addition in additions if addition and addition.proposal)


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
    """All that its model has."""

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Its arguments, then its options."""
        return {**self.definition.arguments, **self.options}

    @cached_property
    def inputs(self) -> dict[str, Limits]:
        return {name: row for name, row in self.limits.items() if not is_output(name)}

    @cached_property
    def outputs(self) -> dict[str, Limits]:
        return {name: row for name, row in self.limits.items() if is_output(name)}

    @property
    def returns_sequence(self) -> bool:
        return self.definition.returns.startswith("sequence")

    def call(self, values: Mapping[str, Any]) -> Call:
        """From arguments and options by name."""
        arguments = {name: values[name] for name in self.definition.arguments if name in values}
        return Call(self.name, arguments, {name: it for name, it in values.items() if name not in arguments})

    def names_in(self, expressions: Iterable[str]) -> set[str]:
        """The arguments, options and sizes that some expressions need, directly or not."""
        found, pending = set[str](), list(expressions)
        while pending:
            code = f"({pending.pop()}\n)"
            names = {*javascript.outer_names(code), *javascript.properties_read(code, "options")} - found
            pending += [self.definition.sizes[name] for name in names if name in self.definition.sizes]
            found |= names
        return found

    def output_limits(self, index: int) -> Limits:
        rows = list(self.outputs.values())
        return rows[min(index, len(rows) - 1)]


class Model:
    """WebNN with some proposals applied. `with_proposals([])` is today's WebNN."""

    def __init__(self, definitions: Definitions, proposals: Iterable[str] | None = None) -> None:
        self.definitions = definitions
        self.proposals = definitions.proposals if proposals is None else frozenset(proposals)
        accumulation = definitions.accumulation
        self.accumulation = accumulation if accumulation and self._includes(accumulation.proposal) else None
        self.enums = {name: entry.value for name, entry in definitions.enums.items()}
        self.data_types = tuple(filter(find_type, self.enums.get(DATA_TYPE_ENUM, UNDECLARED_TYPES)))
        """Those of WebNN's types that opspec can compute with."""
        self.helpers = definitions.helpers
        self.dictionaries = {
            name: self._without_other_proposals(entry.value)
            for name, entry in definitions.dictionaries.items()
        }
        included = {name: op for name, op in definitions.ops.items() if self._includes(op.value.proposal)}
        if self.accumulation:
            self._add_accumulator_option(self.accumulation, [op.value for op in included.values()])
        resolved = [self._resolve(name, included[name]) for name in sorted(included)]
        self.ops = {op.name: op for op in resolved if op.definition.method}
        """The methods of MLGraphBuilder."""
        self.emulations = {op.name: op for op in resolved if not op.definition.method}
        """Functions that the spec defines only by emulation."""

    def with_proposals(self, proposals: Iterable[str]) -> "Model":
        return Model(self.definitions, proposals)

    def with_types_like(self, known: str, others: Sequence[str]) -> "Model":
        """With further data types, which each operand allows if it allows `known`."""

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
        return Model(replace(written, enums=written.enums | {DATA_TYPE_ENUM: types}, ops=ops), self.proposals)

    def op(self, name: str) -> Op:
        if found := self.ops.get(name) or self.emulations.get(name):
            return found
        raise InputError(f"there is no op '{name}'{did_you_mean(name, self.ops)}")

    def decomposed(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those of some names that belong to ops with a decomposition."""
        ops = (self.ops.get(name) or self.emulations.get(name) for name in names)
        return tuple(op.name for op in ops if op and op.definition.decomposition)

    def members(self, dictionary: str) -> dict[str, Member]:
        own = self.dictionaries[dictionary]
        return (self.members(own.inherits) if own.inherits else {}) | own.members

    def helpers_of(self, op: Op) -> list[str]:
        """The helpers that its decomposition needs, directly or not, in order of first use."""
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

    def _add_accumulator_option(self, accumulation: Accumulation, ops: list[OpDefinition]) -> None:
        member = Member(
            type="MLOperandDataType", description=accumulation.description, proposal=accumulation.proposal
        )
        for op in ops:
            if op.accumulates:
                name = op.accumulates.options or op.options
                base = self.dictionaries.get(name) or Dictionary(inherits=op.options)
                members = base.members | {accumulation.option: member}
                self.dictionaries[name] = base.model_copy(update={"members": members})

    def _resolve(self, name: str, entry: Defined[OpDefinition]) -> Op:
        definition = entry.value
        split = definition.accumulates if self.accumulation else None
        options = (split and split.options) or definition.options
        support_limits = (split and split.support_limits) or definition.support_limits
        limits = resolve_limits(definition.operands, entry.node.child("operands"), self.data_types)
        members = self.members(options)
        left_out = self._all_members(definition.options) - members.keys()
        limits = {operand: row for operand, row in limits.items() if operand not in left_out}
        return Op(name, definition, entry.node, options, support_limits, members, limits, self.data_types)

    def _all_members(self, dictionary: str) -> set[str]:
        """With those of proposals that are not applied."""
        own = self.definitions.dictionaries[dictionary].value
        return set(own.members) | (self._all_members(own.inherits) if own.inherits else set())
