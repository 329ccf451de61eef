"""The data types of some definitions: the values of the enum, with what `dataTypes` states of each."""

from dataclasses import replace

from opspec_model.definitions.written import Definitions
from opspec_model.errors import InputError, did_you_mean
from opspec_model.values.data_types import DATA_TYPE_ENUM, UNDECLARED_TYPES, DataType, built_in_type


def data_types(definitions: Definitions) -> dict[str, DataType]:
    """Return those that opspec can compute with."""
    enum = definitions.enums.get(DATA_TYPE_ENUM)
    found = (_resolved(definitions, name) for name in (enum.value if enum else UNDECLARED_TYPES))
    return {kind.name: kind for kind in found if kind}


def any_types(definitions: Definitions, op: str) -> tuple[str, ...]:
    """Return the types that `any` stands for in an op."""
    chosen = {name: entry.value.ops for name, entry in definitions.data_types.items()}
    return tuple(name for name in data_types(definitions) if (ops := chosen.get(name)) is None or op in ops)


def _resolved(definitions: Definitions, name: str) -> DataType | None:
    kind, entry = built_in_type(name), definitions.data_types.get(name)
    if entry is None:
        return kind
    if entry.value.format and kind is None and (held := built_in_type(entry.value.format)):
        kind = replace(held, name=name)
    return kind.overflowing(entry.value.overflow) if kind and entry.value.overflow else kind


def check_data_types(definitions: Definitions) -> None:
    """What `dataTypes` states is possible, and each type can be told from the others by its format."""
    enum, types = definitions.enums.get(DATA_TYPE_ENUM), data_types(definitions)
    for name, entry in definitions.data_types.items():
        stated, at, kind = entry.value, entry.node.at, types.get(name)
        if not (enum and name in enum.value):
            advice = f"; add it with 'enums: {{{DATA_TYPE_ENUM}: {{add: [{name}]}}}}'"
            raise InputError(f"'{name}' is not a data type{did_you_mean(name, types) or advice}", at())
        for index, op in enumerate(stated.ops or ()):
            if op not in definitions.ops:
                raise InputError(
                    f"there is no op '{op}'{did_you_mean(op, definitions.ops)}", at("ops", index)
                )
        if kind is None:
            raise InputError(f"'{name}' lacks the key 'format', which its name does not imply", at())
        if stated.format not in (None, kind.dtype.name):
            message = f"{name} stands for the format {kind.dtype.name}; give {stated.format} another name"
            raise InputError(message, at("format"))
        if stated.overflow and not (kind.is_float and kind.dtype.type.__module__ == "ml_dtypes"):
            message = (
                f"the overflow of {name} is fixed; only a float type that JavaScript lacks can state one"
            )
            raise InputError(message, at("overflow"))
        if stated.overflow and not kind.holds(kind.overflow):
            message = f"the format {kind.dtype.name} has no {stated.overflow}; write 'overflow: saturate'"
            raise InputError(message, at("overflow"))
    first: dict[str, str] = {}
    for name, kind in types.items():
        if enum and (other := first.setdefault(kind.dtype.name, name)) != name:
            message = f"{name} and {other} both have the format {kind.dtype.name}, which can have one name"
            raise InputError(message, enum.node.at(enum.value.index(name)))
