"""The values that steps work on. Lists and objects are references; numbers are exact until a float joins."""

from enum import Enum
from fractions import Fraction
from typing import Any

from opspec_model.values.idl_types import OPERAND
from opspec_model.values.js_values import PlatformObject
from opspec_model.values.operand import Buffer
from opspec_model.values.wording import show_number
from opspec_steps.run.outcomes import Misstep, Overrun

MAX_ITEMS = 2**16
MAX_BITS = 2_048
"""These limits keep a list and a number from growing without end."""

DESCRIPTOR = "MLOperandDescriptor"
DESCRIPTORS = (DESCRIPTOR, "MLTensorDescriptor")
NUMBERS = (int, float, Fraction)


class Mark(Enum):
    ABSENT = "a value that was not given"
    FAILURE = "failure"


ABSENT, FAILURE = Mark.ABSENT, Mark.FAILURE


class Struct(PlatformObject):
    """A dictionary, or an object such as an operand."""

    __slots__ = ("fields", "kind", "lines", "members", "name")

    def __init__(
        self, kind: str, fields: dict[str, Any], members: frozenset[str] | None = None, name: str = ""
    ) -> None:
        self.kind, self.fields = kind, fields
        self.members = members
        """The IDL gives a dictionary its members. None for an object, which may have any slot."""
        self.name = name
        self.lines: dict[str, int] = {}
        """Where each field was last set."""


class Unknown:
    """It stands for many values at once. Only the folder `solve` makes one."""

    __slots__ = ()
    example: Any = None
    """A known value of the same kind."""

    def settled(self) -> Any:
        """Return one of the values. The steps are run again for each of the others."""
        raise NotImplementedError

    def frozen(self) -> Any:
        """Return the value as it stands now, which no later step can change."""
        return self

    def is_integer(self) -> Any:
        return False

    def __bool__(self) -> bool:
        return as_boolean(self.settled())


def known(value: Any) -> Any:
    return value.settled() if isinstance(value, Unknown) else value


def shown(value: Any, depth: int = 0) -> str:
    if isinstance(value, list | range):
        items = [shown(item, depth + 1) for item in value[:8]] if depth < 2 else []
        items += ["…"] if value[len(items) :] else []
        return f"{'' if depth else 'the list '}« {', '.join(items)} »"
    if isinstance(value, Struct):
        return f"the {value.kind} {value.name}" if value.name else _with_article(value.kind)
    if isinstance(value, dict | bytes | Buffer):
        return "a map" if type(value) is dict else "a byte sequence" if type(value) is bytes else "a buffer"
    if isinstance(value, Unknown):
        return "a value that the call decides"
    if isinstance(value, bool):
        return str(value).lower()
    if type(value) in NUMBERS:
        return ("" if depth else "the number ") + (show_number(value) if type(value) is float else str(value))
    return value.value if isinstance(value, Mark) else f'"{value}"'


def _with_article(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiouAEIOUM' else 'a'} {kind}"


def mismatch(wanted: str, value: Any) -> Misstep:
    return Misstep(f"{wanted} is needed here, not {shown(value)}")


def as_number(value: Any) -> Any:
    if type(value) in NUMBERS:
        return value
    if isinstance(value, Unknown):
        return as_number(value.settled())
    raise mismatch("a number", value)


def as_integer(value: Any) -> int:
    if type(value) is int:
        return value
    if is_integer(value):
        return int(known(value))
    raise mismatch("an integer", value)


def is_integer(value: Any) -> bool:
    if type(value) is int:
        return True
    return (type(value) in NUMBERS or isinstance(value, Unknown)) and bool(value.is_integer())


def as_list(value: Any) -> list[Any]:
    if type(value) is list:
        return value
    if type(value) is range:
        require_length(value.stop - value.start)
        return list(value)
    if isinstance(value, Unknown):
        return as_list(value.settled())
    raise mismatch("a list", value)


def as_map(value: Any) -> dict[Any, Any]:
    if type(value) is dict:
        return value
    raise mismatch("a map", value)


def as_object(kind: str, value: Any) -> Struct:
    if type(value) is Struct and value.kind == kind:
        return value
    raise mismatch(_with_article(kind), value)


def as_boolean(value: Any) -> bool:
    if type(value) is bool:
        return value
    if isinstance(value, Unknown):
        return bool(value)
    raise mismatch("true or false", value)


def require_length(length: int) -> None:
    if length > MAX_ITEMS:
        raise Overrun(f"a list passes the limit of {MAX_ITEMS:,} items")


def bounded(number: Any) -> Any:
    """Return a number in its simplest type, if it is not too long to go on with."""
    if type(number) is float:
        return number
    if number.numerator.bit_length() + number.denominator.bit_length() > MAX_BITS:
        raise Overrun(f"a number passes the limit of {MAX_BITS:,} bits")
    return number.numerator if number.denominator == 1 else number


def member(owner: Any, name: str) -> Any:
    """Return a member, or ABSENT if it is not set. Raises Misstep if it could never be."""
    if type(owner) is not Struct:
        raise Misstep(f"{shown(owner)} has no member {name}")
    value = owner.fields.get(name, ABSENT)
    if value is ABSENT and not may_have(owner, name):
        raise Misstep(f"{owner.kind} has no member {name}")
    return value


def may_have(owner: Struct, name: str) -> bool:
    return name.startswith("[[") if owner.members is None else name in owner.members


def present(owner: Any, name: str) -> Any:
    if (value := member(owner, name)) is ABSENT:
        raise Misstep(f"{owner.kind}'s {name} does not exist here")
    return value


def descriptor_of(value: Any) -> Struct:
    """Return the descriptor of an operand or a tensor, or a descriptor itself."""
    if type(value) is Struct and value.kind in (OPERAND, "MLTensor"):
        value = present(value, "[[descriptor]]")
    if type(value) is Struct and value.kind in DESCRIPTORS:
        return value
    raise mismatch("an operand", value)


def shape_key(descriptor: Struct) -> str:
    """Return the name of a descriptor's shape. Older revisions of the spec call it `dimensions`."""
    return "dimensions" if descriptor.members and "dimensions" in descriptor.members else "shape"


def shape_of(value: Any) -> Any:
    try:
        return value.fields["[[descriptor]]"].fields["shape"]
    except (AttributeError, KeyError):
        descriptor = descriptor_of(value)
        return present(descriptor, shape_key(descriptor))


def data_type_of(value: Any) -> Any:
    try:
        return value.fields["[[descriptor]]"].fields["dataType"]
    except (AttributeError, KeyError):
        return present(descriptor_of(value), "dataType")


def are_equal(a: Any, b: Any, depth: int = 0) -> bool:
    """Raises Misstep for two things that could never be equal, such as a list and a number."""
    kind = type(a)
    if kind is type(b) and (kind is int or kind is str or kind is bool):
        return bool(a == b)
    if kind is Mark or type(b) is Mark:
        return a is b
    if kind in NUMBERS and type(b) in NUMBERS:
        return bool(a == b) or (a != a and b != b)  # "x is NaN" holds of NaN
    if isinstance(a, Unknown) or isinstance(b, Unknown):
        return are_equal(known(a), known(b), depth)
    if depth > 2:
        raise Overrun("lists that are compared are nested too deeply")
    if kind in (list, range) and type(b) in (list, range):
        a, b = as_list(a), as_list(b)
        return len(a) == len(b) and all(are_equal(x, y, depth + 1) for x, y in zip(a, b, strict=True))
    if isinstance(a, Struct) and isinstance(b, Struct):
        if a.kind in DESCRIPTORS and b.kind in DESCRIPTORS:
            return all(are_equal(get(a), get(b), depth + 1) for get in (data_type_of, shape_of))
        return a is b
    raise Misstep(f"{shown(a)} cannot be compared with {shown(b)}")


def clone(value: Any) -> Any:
    if type(value) is not Struct:
        return list(as_list(value))
    fields = {key: list(member) if type(member) is list else member for key, member in value.fields.items()}
    return Struct(value.kind, fields, value.members)


def operands_in(value: Any) -> list[Struct]:
    items = value if type(value) is list else [value]
    return [item for item in items if type(item) is Struct and item.kind == OPERAND]
