"""Fits what a change leaves unsaid to what it says: required limits, and dictionaries that ops share."""

from collections.abc import Callable
from functools import partial
from typing import Any

from opspec_model.changes.overlay.file import Overlay
from opspec_model.changes.overlay.paths import kept, rewritten
from opspec_model.definitions.limits import Limits, Ranks, is_output, resolve_limits
from opspec_model.definitions.schema import OperandLimits
from opspec_model.definitions.stated_types import any_types, data_types
from opspec_model.definitions.written import Definitions
from opspec_model.errors import InputError
from opspec_model.sources import javascript
from opspec_model.sources.yaml_reader import Node, Place, YamlMapping, YamlSequence, placed_at
from opspec_model.values.data_types import DATA_TYPE_ENUM


def fit_limits(before: Definitions, after: Definitions, overlay: Overlay) -> None:
    """Edits `after`. What every implementation must support does not grow unless the change says so."""
    old_types, new_types = tuple(data_types(before)), tuple(data_types(after))
    gone, stated_ops = set(old_types) - set(new_types), overlay.entries("ops")
    for name in [name for name in after.ops if name in before.ops]:
        old, entry = before.ops[name], after.ops[name]
        dropped = before.parameters(name).keys() - after.parameters(name).keys()
        if entry is old and old_types == new_types and before.data_types == after.data_types and not dropped:
            continue
        said = stated_ops.get(name) or overlay.node.child("enums", DATA_TYPE_ENUM)
        stated = said.value.get("operands") if isinstance(said.value, dict) else None
        op = _without_types(entry.node.value, gone) if gone else entry.node.value
        if bare := next(
            (operand for operand, row in op["operands"].items() if gone and not row["types"]), None
        ):
            raise InputError(f"this leaves no data type for {bare} of {name}", said.at())
        rows = sorted(op["operands"].without(*dropped).entries(), key=lambda row: is_output(row[0]))
        limits = resolve_limits(
            old.value.operands, old.node.child("operands"), old_types, any_types(before, name)
        )
        resolve = partial(resolve_limits, data_types=new_types, any_types=any_types(after, name))
        fitted = _Rows(YamlMapping.of(rows), limits, stated or {}, entry.node, resolve, said.place).fitted()
        if list(fitted.items()) != list(entry.node.value["operands"].items()) or gone:
            after.rewrite("ops", name, op.with_entry("operands", fitted, op.places["operands"]))
    _part_limits_dictionaries(before, after, overlay)
    for name in before.shared_options.keys() & after.shared_options.keys():
        _fit_splits(before, after, name)


def _fit_splits(before: Definitions, after: Definitions, name: str) -> None:
    """An op that has been given another dictionary needs another split, or none."""
    shared = after.shared_options[name]
    listed = {
        op: taker.model_dump(by_alias=True, exclude_none=True) for op, taker in shared.value.ops.items()
    }
    splits = {op: dict(split) for op, split in listed.items() if op in after.ops or op not in before.ops}
    sums = {op for op, entry in after.ops.items() if entry.value.accumulates}
    takers = sums if shared.value.accumulator_types else set(splits)
    for key, field, suffix in (
        ("options", "options", "Options"),
        ("supportLimits", "support_limits", "SupportLimits"),
    ):
        others = {getattr(entry.value, field) for op, entry in after.ops.items() if op not in takers}
        for op in sorted(takers & before.ops.keys()):
            dictionary = getattr(after.ops[op].value, field)
            is_stated = ("sharedOptions", name, "ops", op, key) in after.changed
            if dictionary != getattr(before.ops[op].value, field) and not is_stated:
                splits.setdefault(op, {}).pop(key, None)
                if dictionary in others:
                    splits[op][key] = f"{dictionary.removesuffix(suffix)}{name[0].upper()}{name[1:]}{suffix}"
    if splits != listed:
        place = shared.node.child("ops").place
        after.rewrite(
            "sharedOptions", name, shared.node.value.with_entry("ops", placed_at(splits, place), place)
        )


def _without_types(op: YamlMapping, gone: set[str]) -> Any:
    lists = ["operands.*.types", "operands.*.requiredTypes"]
    op = rewritten(op, lists, lambda names: kept(names, lambda name: name not in gone), YamlSequence)
    return rewritten(op, ["tolerance"], lambda mapping: mapping.without(*gone), YamlMapping)


class _Rows:
    def __init__(
        self,
        rows: YamlMapping,
        old: dict[str, Limits],
        stated: dict[str, Any],
        op: Node,
        resolve: Callable[[dict[str, OperandLimits], Node], dict[str, Limits]],
        place: Place,
    ) -> None:
        self.rows, self.old, self.stated, self.op, self.resolve, self.place = (
            rows,
            old,
            stated,
            op,
            resolve,
            place,
        )

    def fitted(self) -> YamlMapping:
        staying = [name for name in self.rows if name in self.old]
        allowed = self._allowed()
        for name in staying:
            source = _keeps_rank_of(allowed[name].shape) if is_output(name) else None
            follows = (
                source in staying and self.old[source].ranks == allowed[name].ranks != allowed[source].ranks
            )
            if source and follows and not self._says(name, "ranks"):
                self._set(name, "ranks", str(allowed[source].ranks), self.rows[source].places.get("ranks"))
        allowed = self._allowed()
        for name in staying:
            old, new, row = self.old[name], allowed[name], self.rows[name]
            if not self._says(name, "requiredTypes") and ("requiredTypes" in row or not new.same_type_as):
                required = [data_type for data_type in old.required_types if data_type in new.types]
                if required != list(row.get("requiredTypes") or new.types):
                    self._set(name, "requiredTypes", required or None, row.places.get("types"))
            if not self._says(name, "requiredRanks") and ("requiredRanks" in row or not new.same_rank_as):
                ranks = [rank for rank in range(100) if rank in old.required_ranks and rank in new.ranks]
                if new.ranks != old.ranks:
                    text = str(Ranks(ranks[0], ranks[-1])) if ranks else None
                    self._set(name, "requiredRanks", text, row.places.get("ranks"))
        return self.rows

    def _says(self, name: str, key: str) -> bool:
        return key in (self.stated.get(name) or ())

    def _set(self, name: str, key: str, value: Any, place: Place | None) -> None:
        row, place = self.rows[name], place or self.place
        row = row.without(key) if value is None else row.with_entry(key, placed_at(value, place), place)
        self.rows[name] = row

    def _allowed(self) -> dict[str, Limits]:
        bare = {name: row.without("requiredTypes", "requiredRanks") for name, row in self.rows.items()}
        rows = {name: OperandLimits.model_validate(row) for name, row in bare.items()}
        return self.resolve(rows, Node(self.op.path, self.rows, self.op.place))


def _keeps_rank_of(shape: str | None) -> str | None:
    """Return the operand `x` of an expression such as `x.shape.with(axis, 1)`."""
    node = javascript.parse_expression(shape or "0")
    while node.type == "call_expression":
        method = javascript.part(node, "function")
        if javascript.text_of(javascript.part(method, "property")) not in ("with", "map", "toReversed"):
            return None
        node = javascript.part(method, "object")
    owner, _, last = javascript.text_of(node).partition(".")
    return owner if last == "shape" else None


def _part_limits_dictionaries(before: Definitions, after: Definitions, overlay: Overlay) -> None:
    """Ops cannot share a dictionary of limits once a rename has given their operands different names.

    Nor need an op of another proposal follow when all of WebNN's change.
    """
    renamed = {rename.new: rename for rename in overlay.renames if rename.kind in ("argument", "option")}
    own = (None, overlay.proposal, *overlay.builds_on)
    rows: dict[str, set[frozenset[str]]] = {}
    for op in after.ops.values():
        rows.setdefault(op.value.support_limits, set())
        if op.value.proposal in own:
            rows[op.value.support_limits].add(frozenset(op.value.operands))
    owners = {rename.owner for rename in overlay.renames}
    for name, op in list(after.ops.items()):
        shared, place = rows[op.value.support_limits], op.node.place
        if op.value.proposal in own:
            cause = next((renamed[operand] for operand in op.value.operands if operand in renamed), None)
            is_renamed = cause and owners.intersection([name, *after.lineage(op.value.options)])
            if (
                not (cause and is_renamed and len(shared) > 1)
                or ("ops", name, "supportLimits") in after.changed
            ):
                continue
            place = Place(cause.at.line or 1, cause.at.line or 1, cause.at.path)
        elif len(shared) != 1 or frozenset(op.value.operands) in shared or name not in before.ops:
            continue
        dictionary = f"ML{name[0].upper()}{name[1:]}SupportLimits"
        dictionary = dictionary.replace("Support", "OpSupport") if dictionary in rows else dictionary
        after.rewrite("ops", name, op.node.value.with_entry("supportLimits", dictionary, place))
