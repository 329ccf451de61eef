"""The loaded definitions, seen with a chosen set of proposals."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from opspec_gen.errors import InputError, did_you_mean
from opspec_gen.model.limits import Limits, is_output, resolve_limits
from opspec_gen.model.schema import Accumulation, Dictionary, Member, OpDefinition
from opspec_gen.yaml_reader import Node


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
    ops: dict[str, Defined[OpDefinition]] = field(default_factory=dict)
    accumulation: Accumulation | None = None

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

    @cached_property
    def inputs(self) -> dict[str, Limits]:
        return {name: row for name, row in self.limits.items() if not is_output(name)}

    @cached_property
    def outputs(self) -> dict[str, Limits]:
        return {name: row for name, row in self.limits.items() if is_output(name)}

    @property
    def returns_sequence(self) -> bool:
        return self.definition.returns.startswith("sequence")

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

    def op(self, name: str) -> Op:
        if found := self.ops.get(name) or self.emulations.get(name):
            return found
        raise InputError(f"there is no op '{name}'{did_you_mean(name, self.ops)}")

    def members(self, dictionary: str) -> dict[str, Member]:
        own = self.dictionaries[dictionary]
        return (self.members(own.inherits) if own.inherits else {}) | own.members

    def helpers_called_by(self, source: str) -> list[str]:
        """The helpers that some JavaScript needs, directly or not, in order of first use."""
        found: list[str] = []
        pending = [source]
        while pending:
            for name in re.findall(
                r"(?<![\w$])(?<![^.]\.)([A-Za-z]\w*)\s*\(", without_comments(pending.pop(0))
            ):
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
        limits = resolve_limits(definition.operands, entry.node.child("operands"))
        members = self.members(options)
        left_out = self._all_members(definition.options) - members.keys()
        limits = {operand: row for operand, row in limits.items() if operand not in left_out}
        return Op(name, definition, entry.node, options, support_limits, members, limits)

    def _all_members(self, dictionary: str) -> set[str]:
        """With those of proposals that are not applied."""
        own = self.definitions.dictionaries[dictionary].value
        return set(own.members) | (self._all_members(own.inherits) if own.inherits else set())


def without_comments(javascript: str) -> str:
    return re.sub(r"//[^\n]*|/\*.*?\*/", "", javascript, flags=re.S)
