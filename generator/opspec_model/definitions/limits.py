"""Tensor limits with their references and defaults worked out."""

import re
from dataclasses import dataclass

from opspec_model.definitions.schema import OperandLimits
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.sources.yaml_reader import Node
from opspec_model.values.data_types import DATA_TYPE_ENUM, built_in_type

_SAME_AS = "same as "
_USUAL_REQUIRED_RANK = 5


@dataclass(frozen=True)
class Ranks:
    min: int = 0
    max: int | None = None

    def __contains__(self, rank: int) -> bool:
        return rank >= self.min and (self.max is None or rank <= self.max)

    def __str__(self) -> str:
        if self.min == self.max:
            return str(self.min)
        return f"{self.min} to {'N' if self.max is None else self.max}"


@dataclass(frozen=True)
class Limits:
    types: tuple[str, ...]
    is_any_type: bool
    same_type_as: str | None
    required_types: tuple[str, ...]
    ranks: Ranks
    same_rank_as: str | None
    required_ranks: Ranks
    shape: str | None
    type_from: str | None


def is_output(operand: str) -> bool:
    return re.fullmatch(r"output(s|\d*)", operand) is not None


def resolve_limits(
    rows: dict[str, OperandLimits], node: Node, data_types: tuple[str, ...], any_types: tuple[str, ...]
) -> dict[str, Limits]:
    """`any_types` are those of the data types that `any` stands for in this op."""
    resolved: dict[str, Limits] = {}

    def resolve(name: str, waiting: tuple[str, ...]) -> Limits:
        def other(key: str, text: object) -> tuple[str | None, Limits | None]:
            if not (isinstance(text, str) and text.startswith(_SAME_AS)):
                return None, None
            target = text.removeprefix(_SAME_AS)
            if target not in rows:
                raise InputError(f"no operand '{target}'{did_you_mean(target, rows)}", node.at(name, key))
            if target in (*waiting, name):
                raise InputError(f"'{text}' leads back to '{name}'", node.at(name, key))
            return target, resolve(target, (*waiting, name))

        if name not in resolved:
            row = rows[name]
            same_type_as, typed = other("types", row.types)
            same_rank_as, ranked = other("ranks", row.ranks)
            if typed or row.types == "any":
                types = typed.types if typed else any_types
            else:
                types = _types(row.types, data_types, node.at(name, "types"))
            required_types = tuple(row.required_types or (typed.required_types if typed else types))
            if extra := [required for required in required_types if required not in types]:
                raise InputError(f"{extra[0]} is required but not allowed", node.at(name, "requiredTypes"))
            ranks = ranked.ranks if ranked else _ranks(row.ranks, node.at(name, "ranks"))
            if row.required_ranks:
                required_ranks = _ranks(row.required_ranks, node.at(name, "requiredRanks"))
            else:
                required_ranks = ranked.required_ranks if ranked else _bounded(ranks)
            if required_ranks.max is None or not (
                required_ranks.min in ranks and required_ranks.max in ranks
            ):
                message = f"required ranks must be a closed range within {ranks}"
                raise InputError(message, node.at(name, "requiredRanks"))
            resolved[name] = Limits(
                types,
                set(types) == set(data_types),
                same_type_as,
                required_types,
                ranks,
                same_rank_as,
                required_ranks,
                row.shape,
                row.type_from,
            )
        return resolved[name]

    return {name: resolve(name, ()) for name in rows}


def require_type(name: object, data_types: tuple[str, ...], location: Location, advice: str = "") -> str:
    if not isinstance(name, str) or name not in data_types:
        hint = did_you_mean(str(name), data_types) or advice or f"; the types are {', '.join(data_types)}"
        if isinstance(name, str) and built_in_type(name):
            hint = f" here; a changes file adds one with 'enums: {{{DATA_TYPE_ENUM}: {{add: [{name}]}}}}'"
        raise InputError(f"{name!r:.40} is not a data type{hint}", location)
    return name


def _types(written: str | list[str], data_types: tuple[str, ...], location: Location) -> tuple[str, ...]:
    advice = "; write a list of types, 'any' or 'same as OPERAND'"
    if not written:
        raise InputError(f"this allows no data type{advice}", location)
    names = [written] if isinstance(written, str) else written
    return tuple(require_type(name, data_types, location, advice) for name in names)


def _ranks(text: str, location: Location) -> Ranks:
    if text in ("any", "N"):
        return Ranks()
    if match := re.fullmatch(r"(\d{1,2})(?: to (\d{1,2}|N))?", text):
        low, high = int(match[1]), match[2] or match[1]
        if high == "N" or low <= int(high):
            return Ranks(low, None if high == "N" else int(high))
    raise InputError(f"ranks '{text}' should read like 2, 0 to 2, 1 to N, any or same as input", location)


def _bounded(ranks: Ranks) -> Ranks:
    return Ranks(ranks.min, max(ranks.min, _USUAL_REQUIRED_RANK)) if ranks.max is None else ranks
