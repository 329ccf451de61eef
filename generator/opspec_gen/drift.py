"""Where a spec's IDL and tensor limits differ from the definitions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opspec_gen.render import idl
from opspec_model import Limits, Model, Op, Ranks
from opspec_model.definitions.surface import ALL_LIMITS, surface_of
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.sources.bikeshed.idl import IdlDefinition, IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER, Spec
from opspec_model.sources.bikeshed.tables import COLUMNS, LimitsTable, TableRow
from opspec_model.sources.bikeshed.text import TextFile

LIMIT_KEYS = ("types", "requiredTypes", "ranks", "requiredRanks")
"""The key of a definition for each column of a table."""

# What the spec has besides its ops. The definitions say nothing of these.
_CORE_MEMBERS = {
    BUILDER: {"constructor", "input", "constant", "build"},
    ALL_LIMITS: {"preferredInputLayout", "maxTensorByteLength", "input", "constant", "output"},
}
_CORE_TYPES = {"MLOperand", "MLTensorLimits", "MLDataTypeList"}
# The definitions do not declare this type, but their ops are written for it.
_NUMBER = "typedef (bigint or unrestricted double) MLNumber;"


@dataclass(frozen=True)
class Difference:
    kind: Literal["idl", "limits"]
    path: tuple[str, ...]
    """An IDL definition and perhaps its member; or an op, and perhaps a row and a column of its table."""
    spec: str | None
    definitions: str | None
    """Either is None where that side lacks the subject."""
    location: Location
    defined_at: Location | None
    is_unreadable: bool = False
    """Whether the subject is a table that cannot be read. `spec` then says why."""

    @property
    def subject(self) -> str:
        """The path as reports and baselines spell it, such as `gemm.c: allowed ranks`."""
        if self.kind == "limits" and len(self.path) == 1:
            return f"{self.path[0]}: tensor limits"
        return ": ".join([".".join(self.path[:2]), *self.path[2:]])

    @property
    def change(self) -> Literal["added", "removed", "changed"]:
        """What the spec did, if the definitions came first."""
        return "added" if self.definitions is None else "removed" if self.spec is None else "changed"

    def diagnostic(self) -> Diagnostic:
        if self.is_unreadable:
            return Diagnostic(f"{self.spec}", self.location, (f"so this is not compared: {self.subject}",))
        verdicts = {
            "added": "is not in the definitions",
            "removed": "is not in the spec",
            "changed": "differ" if self.path[2:] else "differs",
        }
        notes = [f"spec:        {self.spec}"] if self.spec is not None else []
        notes += [f"definitions: {self.definitions}"] if self.definitions is not None else []
        notes += [f"defined at {self.defined_at}"] if self.defined_at else []
        return Diagnostic(f"{self.subject} {verdicts[self.change]}", self.location, tuple(notes))


@dataclass(frozen=True)
class Drift:
    differences: list[Difference]
    members: int
    """How many members and enum values of the definitions were compared."""
    rows: int | None
    """How many rows of limits were compared, or None for a file of IDL alone."""


def find_drift(model: Model, source: Path | Spec) -> Drift:
    """A path is Bikeshed source, or Web IDL if it ends in .idl or .webidl."""
    spec = source if isinstance(source, Spec) else Spec.read(source)
    if BUILDER not in spec.idl:
        raise InputError(
            f"has no IDL for {BUILDER}; give the spec's index.bs or its .idl", Location(spec.file.path)
        )
    ours = Spec(
        TextFile(Path("ours.idl"), idl.whole(model) + (_NUMBER if "MLNumber" in spec.idl else ""))
    ).idl
    differences = list(_idl_differences(model, ours, spec))

    ops = [] if spec.is_idl else [op for op in model.ops.values() if op.name in spec.idl[BUILDER].members]
    for op in ops:
        differences += _limits_differences(op, spec)
    members = sum(len(definition.members) for definition in ours.values())
    return Drift(differences, members, None if spec.is_idl else sum(len(op.limits) for op in ops))


def _idl_differences(model: Model, ours: dict[str, IdlDefinition], spec: Spec) -> Iterator[Difference]:
    for name in sorted(ours.keys() | _reached_by_ops(spec.idl)):
        mine, other = ours.get(name), spec.idl.get(name)
        location = spec.file.at(other.span.start) if other else Location(spec.file.path)
        heads = other.head if other else None, mine.head if mine else None
        if not (mine and other) or (heads[0] != heads[1] and name not in _CORE_MEMBERS):
            yield Difference("idl", (name,), *heads, location, _defined_at(model, name))
        if not (mine and other):
            continue
        for member in sorted((mine.members.keys() | other.members.keys()) - _CORE_MEMBERS.get(name, set())):
            found = other.members.get(member, [])
            texts = _text(found), _text(mine.members.get(member, []))
            if texts[0] != texts[1]:
                place = spec.file.at(found[-1].span.start) if found else location
                yield Difference("idl", (name, member), *texts, place, _defined_at(model, name, member))


def _text(declarations: list[IdlMember]) -> str | None:
    return "; ".join(declaration.text for declaration in declarations) or None


def _reached_by_ops(definitions: dict[str, IdlDefinition]) -> set[str]:
    reached: set[str] = set()
    pending = [name for name in _CORE_MEMBERS if name in definitions]
    while pending:
        reached.add(name := pending.pop())
        members, core = definitions[name].members, _CORE_MEMBERS.get(name, set())
        texts = [definitions[name].head, *(_text(members[key]) or "" for key in members.keys() - core)]
        pending += (set(re.findall(r"\w+", " ".join(texts))) & definitions.keys()) - reached - _CORE_TYPES
    return reached


def _defined_at(model: Model, name: str, member: str = "") -> Location | None:
    written = model.definitions
    if name in _CORE_MEMBERS:
        key = "arguments" if name == BUILDER else "supportLimits"
        return model.ops[member].node.at(key) if member in model.ops else None
    if name in written.enums:
        return written.enums[name].node.at()
    if name in written.dictionaries:
        return written.dictionaries[name].node.at("members", member)
    users = (op for op in model.ops.values() if name in surface_of(model).names_used_by(op))
    return next((op.node.at("operands", member) for op in users), None)


def tables_of(op: str, spec: Spec) -> list[LimitsTable]:
    return [table for table in spec.tables if op in table.ops]


def is_stated(table: LimitsTable, column: str, cell: str) -> bool:
    """Older revisions have no columns for what is required, and leave some cells to the steps."""
    return column in table.columns and cell != "specified as part of operation steps"


def _is_a_siblings(row: str, op: Op, table: LimitsTable, spec: Spec) -> bool:
    """Whether a row of a shared table belongs only to other ops, as `b` does for logicalNot."""
    methods = (spec.methods[name] for name in table.ops if name in spec.methods)
    takers = [
        method.name for method in methods if any(argument.name == row for argument in method.arguments or ())
    ]
    return bool(takers) and op.name not in takers


def _limits_differences(op: Op, spec: Spec) -> Iterator[Difference]:
    at, tables = spec.file.at, tables_of(op.name, spec)
    if not tables:
        rows, method = ", ".join(op.limits), spec.idl[BUILDER].members[op.name][0]
        yield Difference("limits", (op.name,), None, rows, at(method.span.start), op.node.at("operands"))
    for table in tables:
        if table.fault:
            rows, place = ", ".join(op.limits), table.fault.location or at(table.span.start)
            yield Difference(
                "limits", (op.name,), table.fault.message, rows, place, op.node.at("operands"), True
            )
            continue
        for name in op.limits | table.rows:
            if name not in op.limits and _is_a_siblings(name, op, table, spec):
                continue
            row, limits = table.rows.get(name), op.limits.get(name)
            theirs = spelled_row(op.data_types, row) if row else ()
            ours = _spelled_limits(op, limits) if limits else ()
            if not (row and limits):
                texts = " | ".join(filter(None, theirs)) if row else None, " | ".join(ours) or None
                place = at(row.offsets[0] if row else table.span.start)
                yield Difference("limits", (op.name, name), *texts, place, op.node.at("operands", name))
                continue
            for column, key, found, wanted, offset in zip(
                COLUMNS, LIMIT_KEYS, theirs, ours, row.offsets, strict=True
            ):
                if found != wanted and is_stated(table, column, found):
                    path, defined_at = (op.name, name, column), op.node.at("operands", name, key)
                    yield Difference("limits", path, found, wanted, at(offset), defined_at)


def _spelled_limits(op: Op, limits: Limits) -> tuple[str, ...]:
    return (
        f"same as {limits.same_type_as}"
        if limits.same_type_as
        else _spelled_types(op.data_types, limits.types),
        _spelled_types(op.data_types, limits.required_types),
        f"same as {limits.same_rank_as}" if limits.same_rank_as else str(limits.ranks),
        str(limits.required_ranks),
    )


def spelled_row(data_types: Sequence[str], row: TableRow) -> tuple[str, ...]:
    types = (
        cell if cell.startswith("same as") else _spelled_types(data_types, map(str.strip, cell.split(",")))
        for cell in row.cells[:2]
    )
    ranks = (re.sub(r"^(\d+) or (?:greater|more|N)$", r"\1 to N", cell) for cell in row.cells[2:])
    return (*types, *(str(Ranks()) if cell == "N" else cell for cell in ranks))


def _spelled_types(known: Sequence[str], listed: Iterable[str]) -> str:
    """Spell a set of data types in a fixed order, since the order in a table means nothing."""
    names = set(listed)
    if names == set(known):
        return "any"
    return ", ".join([*(name for name in known if name in names), *sorted(names - set(known))])
