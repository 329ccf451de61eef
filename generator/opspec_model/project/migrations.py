"""Turns what an earlier release stored into today's form, as a file is loaded."""

from dataclasses import replace

from opspec_model.definitions.schema import DataTypeName, Name, ProposalName
from opspec_model.errors import InputError
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import Node, YamlMapping, placed_at


class _AccumulationKey(Record):
    """The key `accumulation` of a definitions file, which stood for one entry of `sharedOptions`."""

    proposal: ProposalName
    option: Name
    description: str
    types: list[DataTypeName]
    limits_member: Name
    limits_dictionary: Name


class _FileWithAccumulation(Record):
    accumulation: _AccumulationKey | None


def migrated_definitions(file: Node) -> Node:
    """Return a definitions file with its `accumulation` key, if it has one, moved into `sharedOptions`."""
    written = file.value
    if not isinstance(written, YamlMapping) or "accumulation" not in written:
        return file
    key, others = file.child("accumulation"), written.without("accumulation")
    alone = replace(file, value=written.without(*others))
    accumulation = validate(_FileWithAccumulation, alone).accumulation
    options = others.get("sharedOptions", YamlMapping())
    if accumulation is None or not isinstance(options, YamlMapping):
        return replace(file, value=others)
    if accumulation.option in options:
        raise InputError(f"'{accumulation.option}' is already defined under sharedOptions", key.at("option"))
    option = placed_at(_shared_option(accumulation), key.place)
    option.places["accumulatorTypes"] = key.child("types").place
    options = options.with_entry(accumulation.option, option, key.place)
    return replace(file, value=others.with_entry("sharedOptions", options, key.place))


def _shared_option(accumulation: _AccumulationKey) -> dict[str, object]:
    types = list(accumulation.types)
    either = " or ".join(types)
    described = 'The supported values for {{{{MLOperandDataType/"{}"}}}} input.'
    limits = {
        "type": accumulation.limits_dictionary,
        "description": f"The supported values of `{accumulation.option}`, by input data type.",
        "members": {
            name: {"type": "MLDataTypeList", "description": described.format(name)} for name in types
        },
        "required": dict.fromkeys(types, types),
    }
    return {
        "proposal": accumulation.proposal,
        "type": "MLOperandDataType",
        "description": accumulation.description,
        "accumulatorTypes": types,
        "algorithm": "validate accumulator type",
        "checks": [
            {
                "require": f"{types}.includes(operand.dataType)",
                "otherwise": f"`value` is given for input that is not {either}",
            },
            {"require": f"{types}.includes(value)", "otherwise": f"`value` is not {either}"},
        ],
        "limitsMembers": {accumulation.limits_member: limits},
        "templates": "accumulation-precision",
        "buildStep": (
            "If [=this=].{{MLGraphBuilder/[[context]]}} does not [=MLContext/support the accumulator type=] "
            "of one or more of |operators|, then return [=a new promise=] in |realm| [=rejected=] "
            'with a "{{NotSupportedError}}" {{DOMException}}.'
        ),
    }
