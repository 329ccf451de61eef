"""The Web IDL types that an argument or an option may have."""

import re
from dataclasses import dataclass
from functools import cache

OPERAND = "MLOperand"
_INTEGERS = frozenset({"long", "unsigned long"})
_REALS = frozenset({"double", "float", "MLNumber"})
_STRINGS = frozenset({"USVString", "DOMString"})
BUILT_IN = frozenset({OPERAND, "boolean", *_INTEGERS, *_REALS, *_STRINGS})


@dataclass(frozen=True)
class IdlType:
    name: str
    """A built-in type, an enum, `sequence`, `union` or, in a spec's IDL, `record` or `interface`."""
    parts: tuple["IdlType", ...] = ()
    """A sequence's element, a union's alternatives, a record's value, or the interface that is meant."""
    enforce_range: bool = False

    def leaves(self) -> set[str]:
        return {name for part in self.parts for name in part.leaves()} if self.parts else {self.name}

    @property
    def holds_operands(self) -> bool:
        return OPERAND in self.leaves()

    @property
    def is_sequence(self) -> bool:
        return self.name == "sequence"

    @property
    def is_whole(self) -> bool:
        """Whether it holds only integers, alone or in sequences."""
        return self.leaves() <= _INTEGERS

    @property
    def holds_integers(self) -> bool:
        return not self.leaves().isdisjoint(_INTEGERS)

    @property
    def is_integer(self) -> bool:
        return self.name in _INTEGERS

    @property
    def is_real(self) -> bool:
        """Whether it is one number, which may have a fraction."""
        return self.name in _REALS

    @property
    def is_string(self) -> bool:
        return self.name in _STRINGS


ANY = IdlType("any")
BUFFER_SOURCE = IdlType("BufferSource")


@cache
def parse_idl_type(text: str) -> IdlType:
    text = text.strip()
    if match := re.fullmatch(r"(?:sequence|FrozenArray)<(.+)>", text):
        return IdlType("sequence", (parse_idl_type(match[1]),))
    if match := re.fullmatch(r"\((.+ or .+)\)", text):
        return IdlType("union", tuple(parse_idl_type(part) for part in match[1].split(" or ")))
    if match := re.fullmatch(r"(\[EnforceRange\] )?((?:unsigned )?\w+)", text):
        return IdlType(match[2], enforce_range=bool(match[1]))
    raise ValueError(f"'{text}' is not a Web IDL type such as double or sequence<unsigned long>")
