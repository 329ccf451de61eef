"""What a schema cannot check: that the definitions agree with one another."""

import math
import re
from collections.abc import Callable, Collection
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from opspec_model.definitions.caveats import check_caveats
from opspec_model.definitions.limits import require_type
from opspec_model.definitions.model import Definitions, Model, Op
from opspec_model.definitions.optional_arguments import check_optional_arguments
from opspec_model.definitions.schema import LimitsMember, Member, Parameter
from opspec_model.definitions.stated_types import check_data_types
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.sources import javascript
from opspec_model.sources.yaml_reader import Node
from opspec_model.values.idl_types import BUILT_IN, OPERAND, parse_idl_type

_MOST_LISTED = 25


def check_references(definitions: Definitions) -> None:
    """Every name resolves, so that a model can be made."""
    check_data_types(definitions)
    dictionaries = definitions.dictionaries
    for dictionary in dictionaries.values():
        if dictionary.value.inherits:
            _require_known(
                "dictionary", dictionary.value.inherits, dictionaries, dictionary.node.at("inherits")
            )
        for name, member in dictionary.value.members.items():
            _check_type(definitions, member, dictionary.node.child("members", name))
            _check_default(definitions, member, dictionary.node.at("members", name, "default"))
    parents = {name: [entry.value.inherits] for name, entry in dictionaries.items() if entry.value.inherits}
    _forbid_cycle("dictionaries", parents, lambda name: dictionaries[name].node.at("inherits"))
    for name, helper in definitions.helpers.items():
        if not _defines_function(helper.value, name):
            raise InputError(f"the helper's text must define 'function {name}('", helper.node.at())
    for shared in definitions.shared_options.values():
        _check_type(definitions, shared.value, shared.node)
        _check_default(definitions, shared.value, shared.node.at("default"))
        if shared.value.idl_type.holds_operands:
            raise InputError("a shared option needs a 'type' that is not an operand", shared.node.at("type"))
        for name in shared.value.ops:
            _require_known("op", name, definitions.ops, shared.node.at("ops", name))
        _check_limits_members(definitions, shared.value.limits_members, shared.node.child("limitsMembers"))
    for op in definitions.ops.values():
        _check_limits_members(definitions, op.value.limits_members, op.node.child("limitsMembers"))
        _require_known("dictionary", op.value.options, dictionaries, op.node.at("options"))
        if taken := dictionaries.get(op.value.support_limits) or definitions.enums.get(
            op.value.support_limits
        ):
            message = f"the support limits cannot be named {op.value.support_limits}, which is in use"
            raise InputError(message, op.node.at("supportLimits"), (f"it stands at {taken.node.at()}",))
        if op.value.section:
            _require_known("section", op.value.section, definitions.sections, op.node.at("section"))
        for name, argument in op.value.arguments.items():
            if name in ("builder", "options"):
                raise InputError(f"'{name}' is added for you; leave it out", op.node.at("arguments", name))
            _check_type(definitions, argument, op.node.child("arguments", name))


def check_model(model: Model) -> None:
    for op in (model.ops | model.emulations).values():
        _check_operands(op)
        check_optional_arguments(op)
        _check_tolerance(op)
        own_cases(op)
        check_caveats(op)
    _check_limits_dictionaries(model)
    _check_chosen_ops(model)
    for name in model.shared_options:
        _check_shared_option(model, name)
    calls = {name: _builder_calls(model, op) for name, op in model.ops.items()}
    _forbid_cycle("decompositions", calls, lambda name: model.ops[name].node.at("decomposition"))


def _require_known(what: str, name: str, known: Collection[str], location: Location) -> None:
    if name not in known:
        choices = f"; choose from {', '.join(sorted(known))}" if 0 < len(known) <= _MOST_LISTED else ""
        raise InputError(f"there is no {what} '{name}'{did_you_mean(name, known) or choices}", location)


def _forbid_cycle(what: str, edges: dict[str, list[str]], locate: Callable[[str], Location]) -> None:
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise InputError(f"a cycle of {what}: {' → '.join(cycle)}", locate(cycle[0])) from None


def _check_type(definitions: Definitions, parameter: Parameter, node: Node) -> None:
    for name in sorted(parameter.idl_type.leaves()):
        _require_known("type", name, BUILT_IN | definitions.enums.keys(), node.at("type"))


def _check_limits_members(definitions: Definitions, members: dict[str, LimitsMember], node: Node) -> None:
    known = (
        (BUILT_IN - {OPERAND})
        | definitions.enums.keys()
        | {"MLDataTypeList", "MLRankRange", "MLTensorLimits"}
    )
    for name, member in members.items():
        if member.members and (
            member.type in known | definitions.dictionaries.keys() or not member.type.isalnum()
        ):
            raise InputError("with 'members', the type needs a new name", node.at(name, "type"))
        types = [(["members", key], field.type) for key, field in member.members.items()]
        for keys, written in types or [([], member.type)]:
            for leaf in sorted(parse_idl_type(written).leaves()):
                _require_known("type", leaf, known, node.at(name, *keys, "type"))


def _check_default(definitions: Definitions, member: Member, location: Location) -> None:
    value, kind = member.default, member.idl_type.name
    if value is None:
        return
    if kind in definitions.enums:
        fits = value in definitions.enums[kind].value
    elif isinstance(value, bool):
        fits = kind == "boolean"
    elif isinstance(value, str):
        fits = member.idl_type.is_string and not re.search(r'["<\n]', value)
    elif member.idl_type.is_integer:
        fits = isinstance(value, int) and (value >= 0 or kind == "long")
    else:
        fits = kind == "MLNumber" or (kind in ("double", "float") and math.isfinite(value))
    if not fits:
        raise InputError(f"the default {value!r} is not a value of the type {member.type}", location)


def _check_operands(op: Op) -> None:
    parameters = op.parameters
    operands = [name for name, parameter in parameters.items() if parameter.idl_type.holds_operands]
    for name in op.inputs:
        _require_known("operand argument or option", name, operands, op.node.at("operands", name))
    for name in operands:
        if name not in op.inputs:
            raise InputError(f"'{name}' is an operand, so it needs a row of limits", op.node.at("operands"))
    if not op.inputs.keys() & op.definition.arguments.keys():
        raise InputError("an op needs an operand among its arguments", op.node.at("arguments"))
    if not op.outputs:
        raise InputError("the limits lack a row for 'output'", op.node.at("operands"))
    for name, row in op.outputs.items():
        location = op.node.at("operands", name)
        if row.type_from:
            _require_known("argument or option", row.type_from, parameters, location)
        elif row.same_type_as:
            _require_known("operand argument", row.same_type_as, op.definition.arguments, location)
        elif len(row.types) > 1 and not op.definition.declared_only:
            raise InputError("say which type it has: 'types: same as OPERAND', or 'typeFrom'", location)


def _check_chosen_ops(model: Model) -> None:
    """To name an op that lists its types does nothing, so the author has left something out."""
    for name, entry in model.definitions.data_types.items():
        for index, chosen in enumerate(entry.value.ops or ()):
            if (op := model.ops.get(chosen)) and not any(name in row.types for row in op.limits.values()):
                edit = f"ops: {{{chosen}: {{operands: {{OPERAND: {{types: {{add: [{name}]}}}}}}}}}}"
                message = f"no operand of {chosen} takes 'any', so say which of them allows {name}"
                raise InputError(message, entry.node.at("ops", index), (f"fix: write '{edit}'",))


def _check_tolerance(op: Op) -> None:
    rule = op.definition.tolerance
    known = [*op.data_types, "metric", "default", "inGraphs"]
    for name in rule.model_extra or ():
        if name not in known:
            raise InputError(
                f"unknown key '{name}'{did_you_mean(name, known)}", op.node.at("tolerance", name)
            )


def _check_limits_dictionaries(model: Model) -> None:
    first_user: dict[str, Op] = {}
    for op in _todays_first(model):
        other = first_user.setdefault(op.definition.support_limits, op)
        theirs, ours = ([*side.limits, *side.definition.limits_members] for side in (other, op))
        if set(theirs) != set(ours):
            raise InputError(
                f"{op.definition.support_limits} has the members {', '.join(theirs)} "
                f"(from {other.name}), but {op.name} has the operands {', '.join(ours)}; "
                "name a new one in 'supportLimits'",
                op.node.at("supportLimits"),
            )


def _todays_first(model: Model) -> list[Op]:
    changed = model.definitions.changed
    return sorted(
        model.ops.values(), key=lambda op: bool(op.definition.proposal or ("ops", op.name) in changed)
    )


def _check_shared_option(model: Model, name: str) -> None:
    """No op gains it, or its support limits, only because it shares a dictionary with one that should."""
    entry = model.definitions.shared_options[name]
    sums = bool(entry.value.accumulator_types)
    for data_type in entry.value.accumulator_types:
        require_type(data_type, model.data_types, entry.node.at("accumulatorTypes"))
    others = [op for op in model.ops.values() if name not in op.shared_options]
    shared = {("options", op.options_dictionary): op for op in others}
    if entry.value.limits_members:
        shared |= {("supportLimits", op.limits_dictionary): op for op in others}
    for op in model.ops.values():
        for key, dictionary in (("options", op.options_dictionary), ("supportLimits", op.limits_dictionary)):
            if name in op.shared_options and (other := shared.get((key, dictionary))):
                why = "does not sum" if sums else f"does not take {name}"
                where = f"accumulates.{key}" if sums else f"ops.{op.name}.{key}"
                raise InputError(
                    f"{op.name} shares {dictionary} with {other.name}, which {why}; "
                    f"name a new dictionary in '{where}'",
                    op.node.at("accumulates") if sums else entry.node.at("ops", op.name),
                )
    for op in others:
        if name in op.options and (sums or op.options[name].proposal == entry.value.proposal):
            lacks = "no 'accumulates'" if sums else "is not among its ops"
            raise InputError(f"{op.name} has the option {name} but {lacks}", op.node.at("options"))


def _defines_function(code: str, name: str) -> bool:
    """Go by the code's tokens, so that a syntax error in the function is reported as one."""
    words = [javascript.text_of(token) for token in javascript.tokens(javascript.parse(code))]
    return ("function", name) in pairwise(words)


def _builder_calls(model: Model, op: Op) -> list[str]:
    if op.definition.decomposition is None:
        return []
    texts = [op.definition.decomposition, *(model.helpers[name].value for name in model.helpers_of(op))]
    return [
        name for text in texts for name in javascript.properties_read(text, "builder") if name in model.ops
    ]
