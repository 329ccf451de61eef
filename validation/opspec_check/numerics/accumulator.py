"""How an emulated backend sums, and the catalogue of modes that the project tests."""

import re
from dataclasses import dataclass, replace
from typing import Any

from opspec_check.numerics.rounding import ROUNDINGS, covers, format_named
from opspec_model.values.data_types import TYPES

SUM_FORMATS = ("float16", "bfloat16", "float32", "float64")
ORDERS = ("sequential", "pairwise", "lanes", "blocks", "aligned")

# Each order's own fields, with their defaults. An absent `inner` means the accumulator's format.
_ORDER_FIELDS: dict[str, dict[str, int | None]] = {
    "lanes": {"lanes": 8},
    "blocks": {"block": 4, "inner": None},
    "aligned": {"block": 16, "aligned_bits": 25},
}
# The last two limits keep the sum of an aligned block exact in float64.
_RANGES = {"lanes": (1, 256), "block": (1, 1024), "aligned_bits": (1, 40)}

_SPELLING = (
    "write FORMAT[,ORDER][,inner=FORMAT][,bits=N][,fused][,toward-zero][,flush], "
    f"where FORMAT is one of {', '.join(SUM_FORMATS)} "
    "and ORDER is sequential, pairwise, lanes=N, blocks=N or aligned=N"
)


@dataclass(frozen=True)
class Accumulator:
    """One way to sum products. Every sum starts from +0.

    Orders:
        sequential: each term joins one running sum.
        pairwise: neighbours are added, then neighbouring pairs, and so on.
        lanes: term k joins running sum k mod `lanes`; these are then added pairwise.
        blocks: each `block` terms are summed in `inner`, and the result joins the running sum.
        aligned: each `block` exact products and the running sum are truncated `aligned_bits`
            places below the largest exponent among them, added exactly, and rounded once.

    Unless `fused`, a product is rounded before it is added: to `inner` if given, else to `format`.
    With `flush`, every subnormal result becomes zero.
    """

    format: str = "float16"
    order: str = "sequential"
    rounding: str = "nearest-even"
    fused: bool = False
    flush: bool = False
    lanes: int = 0
    block: int = 0
    inner: str | None = None
    aligned_bits: int = 0

    def __post_init__(self) -> None:
        _require_choice("format", self.format, SUM_FORMATS)
        _require_choice("order", self.order, ORDERS)
        _require_choice("rounding", self.rounding, ROUNDINGS)
        if self.inner is not None:
            _require_choice("inner", self.inner, SUM_FORMATS)
        for flag in ("fused", "flush"):
            if not isinstance(getattr(self, flag), bool):
                raise ValueError(f"accumulator {flag} must be True or False, not {getattr(self, flag)!r}")

        own = _ORDER_FIELDS.get(self.order, {})
        for field in ("lanes", "block", "inner", "aligned_bits"):
            if field in own:
                object.__setattr__(self, field, getattr(self, field) or own[field])
            elif getattr(self, field):
                raise ValueError(f"accumulator {field} has no meaning in the order {self.order!r}")
        for field, (least, most) in _RANGES.items():
            value = getattr(self, field)
            if field in own and not (type(value) is int and least <= value <= most):
                raise ValueError(f"accumulator {field} must be an integer, {least} to {most}, not {value!r}")

        # One spelling for one behaviour, so that equal accumulators compare equal.
        if self.inner == self.format:
            object.__setattr__(self, "inner", None)
        if self.order == "aligned":
            object.__setattr__(self, "fused", True)

    @classmethod
    def parse(cls, name: str) -> "Accumulator":
        """Read a name such as `float16` or `float32,blocks=4,inner=float16,toward-zero`."""
        format, *words = (word.strip() for word in name.split(","))
        if format not in SUM_FORMATS:
            raise ValueError(f"unknown accumulator {name!r}: {_SPELLING}")
        fields: dict[str, Any] = {}
        for word in words:
            meaning = _read_word(word)
            if meaning is None or meaning.keys() & fields.keys():
                fault = "is not understood" if meaning is None else "repeats or contradicts an earlier part"
                raise ValueError(f"in accumulator {name!r}, {word!r} {fault}: {_SPELLING}")
            fields |= meaning
        return cls(format, **fields)

    @property
    def name(self) -> str:
        """The shortest spelling that `parse` reads back, with every size written out."""
        size = self.lanes or self.block
        words = [
            self.format,
            self.order != "sequential" and (f"{self.order}={size}" if size else self.order),
            self.inner and f"inner={self.inner}",
            self.aligned_bits and f"bits={self.aligned_bits}",
            self.fused and self.order != "aligned" and "fused",
            self.rounding != "nearest-even" and self.rounding,
            self.flush and "flush",
        ]
        return ",".join(word for word in words if isinstance(word, str))

    @property
    def term_format(self) -> str:
        """The format in which products are rounded and first added."""
        return self.inner or self.format

    def meets(self, requested: str) -> bool:
        """Whether every stage is at least as precise as `requested`, in range and in significand."""
        keeps_bits = self.order != "aligned" or self.aligned_bits >= format_named(requested).precision - 1
        return keeps_bits and covers(self.format, requested) and covers(self.term_format, requested)

    def widened(self, requested: str) -> "Accumulator":
        """The same way of summing, with each stage that falls short of `requested` widened."""

        def join(stage: str) -> str:
            return next(wide for wide in SUM_FORMATS if covers(wide, stage) and covers(wide, requested))

        format, bits = join(self.format), TYPES[requested].precision - 1
        if self.order != "aligned":
            return replace(self, format=format, inner=self.inner and join(self.inner))
        if bits > _RANGES["aligned_bits"][1]:
            return replace(self, format=format, order="blocks", aligned_bits=0)
        return replace(self, format=format, aligned_bits=max(self.aligned_bits, bits))


def _require_choice(field: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"unknown accumulator {field} {value!r}; choose from {', '.join(choices)}")


def _read_word(word: str) -> dict[str, Any] | None:
    if word in ORDERS:
        return {"order": word}
    if word in ROUNDINGS:
        return {"rounding": word}
    if word in ("fused", "flush"):
        return {word: True}
    if word.startswith("inner="):
        return {"inner": word.removeprefix("inner=")}
    if sized := re.fullmatch(r"(lanes|blocks|aligned|bits)=([1-9][0-9]{0,8})", word):
        key, size = sized[1], int(sized[2])
        if key == "bits":
            return {"aligned_bits": size}
        return {"order": key, "lanes" if key == "lanes" else "block": size}
    return None


_VARIANTS = (
    "",
    ",fused",
    ",toward-zero",
    ",flush",
    ",pairwise",
    ",lanes=8,fused",
    ",blocks=32",
)

MODES: tuple[Accumulator, ...] = tuple(
    Accumulator.parse(name)
    for name in (
        *(f"float16{variant}" for variant in _VARIANTS),
        "float16,blocks=16,inner=float32",
        "float16,aligned=16,bits=25",  # a tensor core with a float16 result
        "float32,blocks=4,inner=float16",  # LiteRT's F32_F16
        "bfloat16",
        "bfloat16,pairwise,fused",
        *(f"float32{variant}" for variant in _VARIANTS),
        "float32,aligned=4,bits=23,toward-zero",  # a tensor core without guard bits
        "float32,aligned=16,bits=25,toward-zero",
        "float64",
    )
)
