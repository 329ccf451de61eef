"""Web IDL, laid out as the WebNN spec lays it out."""

import json
from collections.abc import Collection, Iterable, Mapping

from opspec_model import Model, Op
from opspec_model import change_kinds as kinds
from opspec_model.changes import Changes
from opspec_model.js_values import js_literal
from opspec_model.schema import Member
from opspec_model.surface import ALL_LIMITS, surface_of

# The spec's lint refuses longer lines.
_WIDTH = 88
_OF_A_SIGNATURE: tuple[type[kinds.OpChange], ...] = (
    *(kinds.OpRenamed, kinds.ReturnsChanged, kinds.OptionsDictionaryChanged, kinds.ArgumentsReordered),
    *(kinds.ArgumentAdded, kinds.ArgumentRemoved, kinds.ArgumentRenamed, kinds.ArgumentTypeChanged),
)


def enum(model: Model, name: str) -> str:
    values = ",\n".join(f'  "{value}"' for value in model.enums[name])
    return f"enum {name} {{\n{values}\n}};"


def member(name: str, definition: Member) -> str:
    value = definition.default
    if value is None:
        return f"{definition.type} {name};"
    literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else js_literal(value)
    return f"{definition.type} {name} = {literal};"


def dictionary(model: Model, name: str) -> str:
    """An options or a limits dictionary."""
    found = surface_of(model).dictionaries[name]
    parent = f" : {found.inherits}" if found.inherits else ""
    return _braces(f"dictionary {name}{parent}", _members(found.members))


def limits_dictionary(model: Model, op: Op) -> str:
    return dictionary(model, op.limits_dictionary)


def method(op: Op) -> str:
    """Indented, as it stands in its interface."""
    head = f"  {op.definition.returns} {op.name}("
    parameters = [f"{argument.type} {name}" for name, argument in op.definition.arguments.items()]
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
    """The same for the ops of one section, with the enums and dictionaries that are named."""
    return _join(*_signatures(model, names, ops), *_limits(model, names, ops))


def whole(model: Model) -> str:
    """Every op. It builds on the spec's MLGraphBuilder, MLOperand, MLNumber and MLTensorLimits."""
    names, ops = sorted(surface_of(model).names), list(model.ops.values())
    return _join(*_signatures(model, names, ops), *_limits(model, names, ops))


def changed_signatures(changes: Changes) -> str:
    """What existing ops gain. A method is repeated if its options dictionary is a new one."""
    after = changes.after
    methods = [op for op in _existing(changes) if op.options_dictionary in changes.new_names]
    gained = _partials(changes, surface_of(after).options)
    return _join(*gained, *_signatures(after, names_for_existing_ops(changes), methods))


def changed_limits(changes: Changes) -> str:
    """The same for `opSupportLimits()`."""
    after = changes.after
    retyped = [op for op in _existing(changes) if op.limits_dictionary in changes.new_names]
    gained = _partials(changes, surface_of(after).limits)
    return _join(*_limits(after, names_for_existing_ops(changes), retyped), *gained)


def amended(changes: Changes) -> str:
    """Each enum, dictionary and method that changes by more than a new member, whole."""
    surface, ops = surface_of(changes.after), changes.after.ops
    names = {it.enum for it in changes.of(kinds.EnumChange)}
    additions = (kinds.OptionAdded, kinds.LimitsMemberAdded, kinds.MemberDescriptionChanged, kinds.Unprinted)
    names |= {it.dictionary for it in changes.of(kinds.DictionaryChange) if not isinstance(it, additions)}
    kept = sorted(names.intersection(surface.names).difference(changes.new_names))
    resigned = {it.op for it in changes.of(*_OF_A_SIGNATURE)}
    retyped = {it.op for it in changes.of(kinds.LimitsDictionaryChanged, kinds.OpRenamed)}
    methods = [
        op for name, op in ops.items() if name in resigned and op.options_dictionary not in changes.new_names
    ]
    limits = [
        op for name, op in ops.items() if name in retyped and op.limits_dictionary not in changes.new_names
    ]
    return _join(*_signatures(changes.after, kept, methods), *_limits(changes.after, kept, limits))


def names_for_existing_ops(changes: Changes) -> list[str]:
    """The new enums and dictionaries, less those of new ops and a shared option's own."""
    taken = {name for op in changes.new_ops for name in changes.introduced_by(op)}
    return [
        name
        for name in changes.new_names
        if name not in taken and name not in shared_dictionaries(changes.after)
    ]


def shared_dictionaries(model: Model, *options: str) -> list[str]:
    """Those in which shared options, or the named ones, are declared once and report what is supported."""
    shared = [model.shared_options[name] for name in options or model.shared_options]
    parents = (taker.inherits for it in shared for taker in it.ops.values())
    limits = (member.type for it in shared for member in it.limits_members.values() if member.members)
    known = surface_of(model).dictionaries
    return [name for name in dict.fromkeys([*parents, *limits]) if name and name in known]


def _existing(changes: Changes) -> list[Op]:
    return [op for op in changes.after.ops.values() if op not in changes.new_ops]


def _signatures(model: Model, names: list[str], ops: list[Op]) -> list[str]:
    return [
        *(enum(model, name) for name in names if name in model.enums),
        *(dictionary(model, name) for name in names if name in model.dictionaries),
        _braces("partial interface MLGraphBuilder", map(method, ops)) if ops else "",
    ]


def _limits(model: Model, names: list[str], ops: list[Op]) -> list[str]:
    entries = (f"  {op.limits_dictionary} {op.name};" for op in ops)
    return [
        *(dictionary(model, name) for name in names if name in surface_of(model).limits),
        _braces(f"partial dictionary {ALL_LIMITS}", entries) if ops else "",
    ]


def _partials(changes: Changes, among: Collection[str]) -> list[str]:
    added = changes.added_members
    return [_braces(f"partial dictionary {name}", _members(added[name])) for name in added if name in among]


def _members(members: Mapping[str, Member]) -> list[str]:
    return [f"  {member(name, definition)}" for name, definition in members.items()]


def _braces(head: str, lines: Iterable[str]) -> str:
    return "\n".join([f"{head} {{", *lines, "};"])


def _join(*definitions: str) -> str:
    return "\n\n".join(filter(None, definitions))
