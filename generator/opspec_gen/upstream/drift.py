"""Where a spec's IDL and tensor limits differ from the definitions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opspec_gen.errors import Diagnostic, InputError, Location
from opspec_gen.files import read_text
from opspec_gen.model import Model, Op
from opspec_gen.render import idl
from opspec_gen.render.surface import ALL_LIMITS, surface_of
from opspec_gen.upstream.idl import Declaration, Definition, idl_blocks, parse_idl
from opspec_gen.upstream.tables import COLUMNS, Table, cells_of, limits_tables

_BUILDER = "MLGraphBuilder"
# What the spec has besides its ops. The definitions say nothing of these.
_CORE_MEMBERS = {
    _BUILDER: {"constructor", "input", "constant", "build"},
    ALL_LIMITS: {"preferredInputLayout", "maxTensorByteLength", "input", "constant", "output"},
}
_CORE_TYPES = {"MLOperand", "MLTensorLimits", "MLDataTypeList"}
# The definitions do not declare this type, but their ops are written for it.
_NUMBER = "typedef (bigint or unrestricted double) MLNumber;"


@dataclass(frozen=True)
class Difference:
    kind: Literal["idl", "limits"]
    subject: str
    """Such as `MLGemmOptions.alpha`, or `gemm.c: allowed ranks`."""
    spec: str | None
    definitions: str | None
    """Either is None where that side lacks the subject."""
    location: Location
    defined_at: Location | None

    @property
    def change(self) -> Literal["added", "removed", "changed"]:
        """What the spec did, if the definitions came first."""
        return "added" if self.definitions is None else "removed" if self.spec is None else "changed"

    def diagnostic(self) -> Diagnostic:
        verdicts = {
            "added": "is not in the definitions",
            "removed": "is not in the spec",
            "changed": "differs",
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
    """Likewise, rows of limits; None for a file of IDL alone."""


def find_drift(model: Model, path: Path) -> Drift:
    """`path` is Bikeshed source, or Web IDL if it ends in .idl or .webidl."""
    text, start = read_text(path), Location(path, 1)
    is_idl = path.suffix.lower() in (".idl", ".webidl")
    theirs = parse_idl([(text, start)] if is_idl else idl_blocks(text, start))
    if _BUILDER not in theirs:
        raise InputError(f"has no IDL for {_BUILDER}; give the spec's index.bs or its .idl", Location(path))
    ours = parse_idl([(idl.whole(model) + _NUMBER * ("MLNumber" in theirs), start)])
    differences = list(_idl_differences(model, ours, theirs, Location(path)))
    ops = [] if is_idl else [op for op in model.ops.values() if op.name in theirs[_BUILDER].members]
    tables = limits_tables(text, start) if ops else {}
    for op in ops:
        differences += _limits_differences(op, tables.get(op.name, []), theirs[_BUILDER].members[op.name][0])
    members = sum(len(definition.members) for definition in ours.values())
    return Drift(differences, members, None if is_idl else sum(len(op.limits) for op in ops))


def _idl_differences(
    model: Model, ours: dict[str, Definition], theirs: dict[str, Definition], file: Location
) -> Iterator[Difference]:
    for name in sorted(ours.keys() | _reached_by_ops(theirs)):
        mine, other = ours.get(name), theirs.get(name)
        location = other.head.location if other else file
        heads = other.head.text if other else None, mine.head.text if mine else None
        if not (mine and other) or (heads[0] != heads[1] and name not in _CORE_MEMBERS):
            yield Difference("idl", name, *heads, location, _defined_at(model, name))
        if not (mine and other):
            continue
        for member in sorted((mine.members.keys() | other.members.keys()) - _CORE_MEMBERS.get(name, set())):
            found = other.members.get(member, [])
            texts = _text(found), _text(mine.members.get(member, []))
            if texts[0] != texts[1]:
                place = found[-1].location if found else location
                yield Difference("idl", f"{name}.{member}", *texts, place, _defined_at(model, name, member))


def _text(declarations: list[Declaration]) -> str | None:
    return "; ".join(declaration.text for declaration in declarations) or None


def _reached_by_ops(definitions: dict[str, Definition]) -> set[str]:
    reached: set[str] = set()
    pending = [name for name in _CORE_MEMBERS if name in definitions]
    while pending:
        reached.add(name := pending.pop())
        members, core = definitions[name].members, _CORE_MEMBERS.get(name, set())
        texts = [definitions[name].head.text, *(_text(members[key]) or "" for key in members.keys() - core)]
        pending += (set(re.findall(r"\w+", " ".join(texts))) & definitions.keys()) - reached - _CORE_TYPES
    return reached


def _defined_at(model: Model, name: str, member: str = "") -> Location | None:
    written = model.definitions
    if name in _CORE_MEMBERS:
        key = "arguments" if name == _BUILDER else "supportLimits"
        return model.ops[member].node.at(key) if member in model.ops else None
    if name in written.enums:
        return written.enums[name].node.at()
    if name in written.dictionaries:
        return written.dictionaries[name].node.at("members", member)
    users = (op for op in model.ops.values() if name in surface_of(model).names_used_by(op))
    return next((op.node.at("operands", member) for op in users), None)


def _limits_differences(op: Op, tables: list[Table], method: Declaration) -> Iterator[Difference]:
    if not tables:
        rows = ", ".join(op.limits)
        yield Difference(
            "limits", f"{op.name}: tensor limits", None, rows, method.location, op.node.at("operands")
        )
    for table in tables:
        for name in op.limits | table.rows:
            row, limits = table.rows.get(name), op.limits.get(name)
            if not (row and limits):
                texts = (
                    " | ".join(row.cells) if row else None,
                    " | ".join(cells_of(limits)) if limits else None,
                )
                place = row.locations[0] if row else table.location
                yield Difference("limits", f"{op.name}.{name}", *texts, place, op.node.at("operands", name))
                continue
            keys = ("types", "requiredTypes", "ranks", "requiredRanks")
            columns = zip(COLUMNS, keys, row.cells, cells_of(limits), row.locations, strict=True)
            for column, key, found, wanted, place in columns:
                if found != wanted:
                    defined_at = op.node.at("operands", name, key)
                    yield Difference(
                        "limits", f"{op.name}.{name}: {column}", found, wanted, place, defined_at
                    )
