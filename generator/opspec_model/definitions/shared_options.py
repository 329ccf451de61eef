"""A shared option, spelled out for each op that takes it: a member, support limits and checks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from opspec_model.definitions.schema import (
    Check,
    Dictionary,
    LimitsMember,
    Member,
    OpDefinition,
    SharedCheck,
    SharedOption,
    Split,
    Taker,
)
from opspec_model.definitions.written import Accumulation, Defined
from opspec_model.errors import InputError, Location
from opspec_model.sources import javascript
from opspec_model.sources.yaml_reader import YamlSequence


@dataclass
class Gains:
    """What the shared options give one op."""

    options_dictionary: str
    limits_dictionary: str
    options: dict[str, Defined[SharedOption]] = field(default_factory=dict)

    @property
    def limits_members(self) -> dict[str, LimitsMember]:
        return {
            name: member
            for entry in self.options.values()
            for name, member in entry.value.limits_members.items()
        }

    def checked(self, op: Defined[OpDefinition]) -> Defined[OpDefinition]:
        """Return an op with the checks of its shared options after its own."""
        added = [
            (check, entry.node.child("checks", index).place)
            for name, entry in self.options.items()
            for index, check in enumerate(_checks(name, entry.value, op.value))
        ]
        if not added:
            return op
        own = op.node.value.get("checks") or YamlSequence()
        written = YamlSequence.of([*own.entries(), *((check.model_dump(), place) for check, place in added)])
        place = op.node.child("checks").place
        return Defined(
            op.value.model_copy(update={"checks": [*op.value.checks, *(check for check, _ in added)]}),
            replace(op.node, value=op.node.value.with_entry("checks", written, place)),
        )


def add_shared_options(
    shared: dict[str, Defined[SharedOption]],
    ops: dict[str, Defined[OpDefinition]],
    dictionaries: dict[str, Dictionary],
) -> dict[str, Gains]:
    """Puts the options into `dictionaries`, and returns what else each op gains."""
    gains = {name: Gains(op.value.options, op.value.support_limits) for name, op in ops.items()}
    for option, entry in shared.items():
        member = Member(**{key: getattr(entry.value, key) for key in Member.model_fields})
        sums = [name for name, op in ops.items() if op.value.accumulates]
        takers = sums if entry.value.accumulator_types else list(filter(ops.__contains__, entry.value.ops))
        own = {name: ops[name].value.accumulates for name in takers if entry.value.accumulator_types}
        for name in takers:
            parent = entry.value.ops.get(name, Taker()).inherits
            if parent and not (own.get(name) or Split()).options:
                _insert_parent(
                    dictionaries, gains[name], parent, {option: member}, entry.node.at("ops", name)
                )
        for name in takers:
            gain, definition = gains[name], ops[name].value
            splits = [own.get(name) or Split(), entry.value.ops.get(name, Split())]
            options = splits[0].options or splits[1].options or gain.options_dictionary
            base = dictionaries.get(options) or Dictionary(inherits=gain.options_dictionary)
            if not _extends(dictionaries, options, base, gain.options_dictionary):
                message = f"{options} cannot extend both {base.inherits} and {gain.options_dictionary}"
                raise InputError(f"{message}; name another for {name}", entry.node.at("ops", name))
            if option in definition.arguments or base.members.get(option, member) is not member:
                raise InputError(f"{name} has a parameter '{option}' already", entry.node.at("ops", name))
            is_inherited = any(
                ancestor.members.get(option) is member for ancestor in _ancestors(dictionaries, base)
            )
            members = {} if is_inherited else {option: member}
            dictionaries[options] = base.model_copy(update={"members": base.members | members})
            gain.options_dictionary = options
            if entry.value.limits_members:
                names = (splits[0].support_limits, splits[1].support_limits, gain.limits_dictionary)
                gain.limits_dictionary = next(filter(None, names))
            gain.options[option] = entry
    return gains


def _insert_parent(
    dictionaries: dict[str, Dictionary], gain: Gains, parent: str, members: dict[str, Member], at: Location
) -> None:
    """A dictionary that extends some other already stays as it is, and declares the option itself."""
    root, child = Dictionary().inherits, gain.options_dictionary
    shared = dictionaries.get(parent) or Dictionary()
    if shared.inherits != root:
        raise InputError(f"{parent} extends {shared.inherits}; name a new dictionary in 'inherits'", at)
    dictionaries[parent] = shared.model_copy(update={"members": shared.members | members})
    if child == root:
        gain.options_dictionary = parent
    elif child != parent and dictionaries[child].inherits == root:
        dictionaries[child] = dictionaries[child].model_copy(update={"inherits": parent})


def _ancestors(dictionaries: dict[str, Dictionary], dictionary: Dictionary) -> Iterator[Dictionary]:
    while dictionary.inherits:
        yield (dictionary := dictionaries[dictionary.inherits])


def _extends(dictionaries: dict[str, Dictionary], name: str, dictionary: Dictionary, base: str) -> bool:
    while name != base and dictionary.inherits:
        name, dictionary = dictionary.inherits, dictionaries[dictionary.inherits]
    return name == base


def _checks(name: str, option: SharedOption, op: OpDefinition) -> list[SharedCheck]:
    """Return an option's checks, as one if they form a named algorithm, which one step calls."""
    operands = (key for key, argument in op.arguments.items() if argument.idl_type.holds_operands)
    if not option.checks or (first := next(operands, None)) is None:
        return []
    names = {
        "operand": first + ("[0]" if op.arguments[first].idl_type.parts else ""),
        "value": f"options.{name}",
    }
    words = {"operand": first, "value": name}

    def joined(checks: list[Check]) -> SharedCheck:
        conditions = [javascript.renamed(f"({check.require.strip()})", names) for check in checks]
        require = " && ".join(conditions)
        if option.default is None:
            require = f"options.{name} === undefined || " + (f"({require})" if checks[1:] else require)
        prose = ", or ".join(check.otherwise.strip() for check in checks if check.otherwise)
        otherwise = re.sub("`(operand|value)`", lambda match: f"`{words[match[1]]}`", prose)
        return SharedCheck(
            require=require, otherwise=otherwise, option=name, operand=first, algorithm=option.algorithm
        )

    return [joined(option.checks)] if option.algorithm else [joined([check]) for check in option.checks]


def accumulation_of(shared: dict[str, Defined[SharedOption]]) -> Accumulation | None:
    """Return the names that the emulator needs of the one option with `accumulatorTypes`."""
    found = [(name, entry) for name, entry in shared.items() if entry.value.accumulator_types]
    if not found:
        return None
    name, entry = found[-1]
    option = entry.value
    if len(found) > 1:
        raise InputError(
            f"{found[0][0]} is the accumulator option already", entry.node.at("accumulatorTypes")
        )
    if len(option.limits_members) != 1 or not option.proposal:
        message = "the accumulator option needs a 'proposal', and one entry in 'limitsMembers'"
        raise InputError(message, entry.node.at())
    [member] = option.limits_members
    return Accumulation(
        proposal=option.proposal,
        option=name,
        types=option.accumulator_types,
        limits_member=member,
    )
