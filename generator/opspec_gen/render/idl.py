"""Web IDL, laid out as the WebNN spec lays it out."""

import json
from collections.abc import Collection, Iterable, Mapping

from opspec_model import Model, Op
from opspec_model.definitions.schema import Member
from opspec_model.definitions.surface import ALL_LIMITS, surface_of
from opspec_model.values.js_values import plain_literal

# The spec's lint refuses longer lines.
_WIDTH = 88


def enum(model: Model, name: str) -> str:
    values = ",\n".join(f'  "{value}"' for value in model.enums[name])
    return f"enum {name} {{\n{values}\n}};"


def member(name: str, definition: Member) -> str:
    value = definition.default
    if value is None:
        return f"{definition.type} {name};"
    literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else plain_literal(value)
    return f"{definition.type} {name} = {literal};"


def dictionary(model: Model, name: str) -> str:
    """Return an options or a limits dictionary."""
    found = surface_of(model).dictionaries[name]
    parent = f" : {found.inherits}" if found.inherits else ""
    return braces(f"dictionary {name}{parent}", member_lines(found.members))


def limits_dictionary(model: Model, op: Op) -> str:
    return dictionary(model, op.limits_dictionary)


def method(op: Op) -> str:
    head = f"  {op.definition.returns} {op.name}("
    parameters = [f"{argument.declared_type} {name}" for name, argument in op.definition.arguments.items()]
    parameters.append(f"optional {op.options_dictionary} options = {{}}")
    for start, separator in (("", ", "), ("", ",\n" + " " * len(head)), ("\n    ", ",\n    ")):
        text = f"{head}{start}{separator.join(parameters)});"
        if all(len(line) <= _WIDTH for line in text.split("\n")):
            break
    return text


def op_block(model: Model, op: Op, new: Collection[str]) -> str:
    """An op's method and its member of MLOpSupportLimits, with those of its types that are in `new`."""
    return ops_block(model, [op], [name for name in surface_of(model).names_used_by(op) if name in new])


def ops_block(model: Model, ops: list[Op], names: list[str]) -> str:
    """Return the IDL of one section's ops, with the enums and dictionaries that are named."""
    return joined(*signature_parts(model, names, ops), *limits_parts(model, names, ops))


def whole(model: Model) -> str:
    """Return every op. It builds on the spec's MLGraphBuilder, MLOperand, MLNumber and MLTensorLimits."""
    names, ops = sorted(surface_of(model).names), list(model.ops.values())
    return joined(*signature_parts(model, names, ops), *limits_parts(model, names, ops))


def shared_dictionaries(model: Model, *options: str) -> list[str]:
    """Return the dictionaries that declare shared options once, and that report what is supported."""
    shared = [model.shared_options[name] for name in options or model.shared_options]
    parents = (taker.inherits for option in shared for taker in option.ops.values())
    limits = (member.type for option in shared for member in option.limits_members.values() if member.members)
    known = surface_of(model).dictionaries
    return [name for name in dict.fromkeys([*parents, *limits]) if name and name in known]


def signature_parts(model: Model, names: list[str], ops: list[Op]) -> list[str]:
    return [
        *(enum(model, name) for name in names if name in model.enums),
        *(dictionary(model, name) for name in names if name in model.dictionaries),
        braces("partial interface MLGraphBuilder", map(method, ops)) if ops else "",
    ]


def limits_parts(model: Model, names: list[str], ops: list[Op]) -> list[str]:
    entries = (f"  {op.limits_dictionary} {op.name};" for op in ops)
    return [
        *(dictionary(model, name) for name in names if name in surface_of(model).limits),
        braces(f"partial dictionary {ALL_LIMITS}", entries) if ops else "",
    ]


def member_lines(members: Mapping[str, Member]) -> list[str]:
    return [f"  {member(name, definition)}" for name, definition in members.items()]


def braces(head: str, lines: Iterable[str]) -> str:
    return "\n".join([f"{head} {{", *lines, "};"])


def joined(*definitions: str) -> str:
    return "\n\n".join(filter(None, definitions))
