"""Fits what a change leaves unsaid to what it says: required limits, and the cases that an op had."""

from collections import Counter
from typing import Any

from opspec_model import javascript
from opspec_model.data_types import DATA_TYPE_ENUM, UNDECLARED_TYPES, find_type
from opspec_model.definitions import Definitions
from opspec_model.errors import InputError
from opspec_model.graph import Call, Tensor
from opspec_model.limits import Limits, Ranks, is_output, resolve_limits
from opspec_model.model import Model, Op
from opspec_model.overlay.file import Overlay
from opspec_model.overlay.paths import CALLS, rewritten
from opspec_model.schema import OperandLimits
from opspec_model.yaml_cases import own_cases, read_call
from opspec_model.yaml_reader import Node, Place, YamlMapping, YamlSequence, placed_at


def data_types(definitions: Definitions) -> tuple[str, ...]:
    enum = definitions.enums.get(DATA_TYPE_ENUM)
    return tuple(filter(find_type, enum.value if enum else UNDECLARED_TYPES))


def fit_limits(before: Definitions, after: Definitions, overlay: Overlay) -> None:
    """Edits `after`. What every implementation must support does not grow unless the change says so."""
    old_types, new_types = data_types(before), data_types(after)
    gone, stated_ops = set(old_types) - set(new_types), overlay.entries("ops")
    for name in [name for name in after.ops if name in before.ops]:
        old, entry = before.ops[name], after.ops[name]
        dropped = before.parameters(name).keys() - after.parameters(name).keys()
        if entry is old and old_types == new_types and not dropped:
            continue
        said = stated_ops.get(name) or overlay.node.child("enums", DATA_TYPE_ENUM)
        stated = said.value.get("operands") if isinstance(said.value, dict) else None
        op = _without_types(entry.node.value, gone) if gone else entry.node.value
        rows = sorted(op["operands"].without(*dropped).entries(), key=lambda row: is_output(row[0]))
        limits = resolve_limits(old.value.operands, old.node.child("operands"), old_types)
        fitted = _Rows(YamlMapping.of(rows), limits, stated or {}, entry.node, new_types, said.place).fitted()
        if list(fitted.items()) != list(entry.node.value["operands"].items()) or gone:
            after.rewrite("ops", name, op.with_entry("operands", fitted, op.places["operands"]))
    _part_limits_dictionaries(before, after, overlay)
    for name in before.shared_options.keys() & after.shared_options.keys():
        _fit_splits(before, after, name)


def _fit_splits(before: Definitions, after: Definitions, name: str) -> None:
    """An op that has been given another dictionary needs another split, or none. One that is gone needs none."""
    shared = after.shared_options[name]
    listed = {op: it.model_dump(by_alias=True, exclude_none=True) for op, it in shared.value.ops.items()}
    splits = {op: dict(split) for op, split in listed.items() if op in after.ops or op not in before.ops}
    sums = {op for op, it in after.ops.items() if it.value.accumulates}
    takers = sums if shared.value.accumulator_types else set(splits)
    for key, field, suffix in (
        ("options", "options", "Options"),
        ("supportLimits", "support_limits", "SupportLimits"),
    ):
        others = {getattr(it.value, field) for op, it in after.ops.items() if op not in takers}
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
    lists = ["operands.*.types", "operands.*.requiredTypes", "caveats.*.dataTypes"]
    op = rewritten(op, lists, lambda it: _kept(it, lambda name: name not in gone), YamlSequence)
    op = rewritten(op, ["caveats"], lambda it: _kept(it, lambda caveat: caveat["dataTypes"]), YamlSequence)
    return rewritten(op, ["tolerance"], lambda it: it.without(*gone), YamlMapping)


def _kept(items: YamlSequence, is_kept: Any) -> YamlSequence:
    return YamlSequence.of(entry for entry in items.entries() if is_kept(entry[0]))


class _Rows:
    def __init__(
        self,
        rows: YamlMapping,
        old: dict[str, Limits],
        stated: dict[str, Any],
        op: Node,
        types: tuple[str, ...],
        place: Place,
    ) -> None:
        self.rows, self.old, self.stated, self.op, self.types, self.place = (
            rows,
            old,
            stated,
            op,
            types,
            place,
        )

    def fitted(self) -> YamlMapping:
        kept = [name for name in self.rows if name in self.old]
        allowed = self._allowed()
        for name in kept:
            source = _keeps_rank_of(allowed[name].shape) if is_output(name) else None
            follows = (
                source in kept and self.old[source].ranks == allowed[name].ranks != allowed[source].ranks
            )
            if source and follows and not self._says(name, "ranks"):
                self._set(name, "ranks", str(allowed[source].ranks), self.rows[source].places.get("ranks"))
        allowed = self._allowed()
        for name in kept:
            old, new, row = self.old[name], allowed[name], self.rows[name]
            if not self._says(name, "requiredTypes") and ("requiredTypes" in row or not new.same_type_as):
                required = [it for it in old.required_types if it in new.types]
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
        return resolve_limits(rows, Node(self.op.path, self.rows, self.op.place), self.types)


def _keeps_rank_of(shape: str | None) -> str | None:
    """The operand `x` of an expression such as `x.shape.with(axis, 1)`."""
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
            cause = next((renamed[it] for it in op.value.operands if it in renamed), None)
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


def fit_calls(before: Definitions, after: Definitions) -> None:
    """Edits `after`. An op's earlier cases and examples stay as far as the change leaves them true."""
    old_model, new_model = Model(before), Model(after)
    old_ops = old_model.ops | old_model.emulations
    for name, new in (new_model.ops | new_model.emulations).items():
        old = old_ops.get(name)
        if old and (_rules(old) != _rules(new) or not set(old.data_types) <= set(new.data_types)):
            after.rewrite("ops", name, _Calls(old, new).fitted(after.ops[name].node.value))


def _rules(op: Op) -> list[object]:
    enums = [
        op.model.enums.get(leaf) for it in op.parameters.values() for leaf in sorted(it.idl_type.leaves())
    ]
    return [enums, op.parameters, op.limits, op.definition.sizes, op.definition.checks]


class _Calls:
    def __init__(self, old: Op, new: Op) -> None:
        self.old, self.new = old, new
        requires = [Counter(check.require for check in op.definition.checks) for op in (old, new)]
        shapes = [
            {name: row.shape for name, row in op.inputs.items() if name in old.inputs} for op in (old, new)
        ]
        sizes_moved = any(new.definition.sizes.get(name) != it for name, it in old.definition.sizes.items())
        self.may_accept_more = (
            bool(requires[0] - requires[1]) or sizes_moved or not shapes[1].items() <= shapes[0].items()
        )

    def fitted(self, op: YamlMapping) -> Any:
        old = self.old
        stale: set[int] = set()
        for written, case in zip(old.node.value.get("cases", ()), own_cases(old), strict=True):
            if not self._still_holds(case.graph.call, bool(written.get("throws"))):
                stale.add(id(written))
        for index, caveat in enumerate(old.definition.caveats):
            node = old.node.child("caveats", index, "example")
            if caveat.example and not self._still_holds(_example(old, node), throws=False):
                stale.add(id(node.value))
        if stale:
            op = rewritten(
                op, ["cases"], lambda it: _kept(it, lambda case: id(case) not in stale), YamlSequence
            )
            op = rewritten(
                op,
                ["caveats.*"],
                lambda it: it.without("example") if id(it.get("example")) in stale else it,
                YamlMapping,
            )
        inherited = {id(it) for it in old.node.value.get("cases", ())}
        inherited |= {id(it.get("example")) for it in old.node.value.get("caveats", ())}
        return rewritten(op, CALLS, lambda it: self._pinned(it) if id(it) in inherited else it, YamlMapping)

    def _pinned(self, call: YamlMapping) -> YamlMapping:
        """With each default that it relied on, where the change moves it."""
        place = call.places["arguments"]
        options = call.get("options") or YamlMapping()
        for name, member in self.old.options.items():
            new = self.new.options.get(name)
            if new and name not in options and member.default not in (None, new.default):
                options = options.with_entry(name, member.default, place)
                call = call.with_entry("options", options, call.places.get("options", place))
        return call

    def _still_holds(self, call: Call | None, throws: bool) -> bool:
        old, new = self.old, self.new
        if call is None or call.arguments.keys() != new.definition.arguments.keys():
            return False
        defaults = {name: it.default for name, it in old.options.items() if name in new.options}
        values = {name: it for name, it in (defaults | dict(call.values)).items() if it is not None}
        if not all(name in new.parameters for name in values):
            return False
        if any(new.options[name].default is not None for name in defaults.keys() - values.keys()):
            return False
        if any(
            new.parameters[name].idl_type.holds_operands != old.parameters[name].idl_type.holds_operands
            for name in values
        ):
            return False
        if any(tensor.data_type not in new.data_types for _, tensor in call.tensors):
            return False
        if not throws:
            return _is_within(new, values)
        return not _is_within(new, values) or (_is_within(old, values) and not self.may_accept_more)


def _example(op: Op, node: Node) -> Call | None:
    try:
        return read_call(op, "float32", node)
    except InputError:
        return None


def _is_within(op: Op, values: dict[str, Any]) -> bool:
    """Whether a call keeps to the op's enums, types and ranks."""
    for name, value in values.items():
        items = value if isinstance(value, list) else [value]
        enum = op.model.enums.get(min(op.parameters[name].idl_type.leaves()))
        if enum and any(item not in enum for item in items):
            return False
        for tensor in (item for item in items if isinstance(item, Tensor) and name in op.limits):
            row = op.limits[name]
            typed, ranked = values.get(row.same_type_as or ""), values.get(row.same_rank_as or "")
            if tensor.data_type not in row.types or len(tensor.shape) not in row.ranks:
                return False
            if isinstance(typed, Tensor) and typed.data_type != tensor.data_type:
                return False
            if isinstance(ranked, Tensor) and len(ranked.shape) != len(tensor.shape):
                return False
    return all(values[row.type_from] in row.types for row in op.outputs.values() if row.type_from in values)
