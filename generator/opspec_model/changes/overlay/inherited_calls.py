"""Keeps the cases, examples and caveats that an op had, as far as a change leaves them true."""

from collections import Counter
from typing import Any

from opspec_model.changes.overlay.paths import CALLS, kept, rewritten
from opspec_model.definitions.model import Model, Op
from opspec_model.definitions.schema import SharedCheck
from opspec_model.definitions.written import Definitions
from opspec_model.definitions.yaml_cases import own_cases, read_call
from opspec_model.errors import InputError
from opspec_model.sources.yaml_reader import Node, YamlMapping, YamlSequence
from opspec_model.values.graph import Call, Tensor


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
        op.model.enums.get(leaf)
        for parameter in op.parameters.values()
        for leaf in sorted(parameter.idl_type.leaves())
    ]
    return [enums, op.parameters, op.limits, op.definition.sizes, op.definition.checks]


class _Calls:
    def __init__(self, old: Op, new: Op) -> None:
        self.old, self.new = old, new
        requires = [Counter(check.require for check in op.definition.checks) for op in (old, new)]
        shapes = [
            {name: row.shape for name, row in op.inputs.items() if name in old.inputs} for op in (old, new)
        ]
        sizes_moved = any(
            new.definition.sizes.get(name) != size for name, size in old.definition.sizes.items()
        )
        self.may_accept_more = (
            bool(requires[0] - requires[1]) or sizes_moved or not shapes[1].items() <= shapes[0].items()
        )
        own = [
            {x.require for x in op.definition.checks if not isinstance(x, SharedCheck)} for op in (old, new)
        ]
        outputs = [[row.shape for row in op.outputs.values()] for op in (old, new)]
        self.has_other_checks = (
            self.may_accept_more or own[0] != own[1] or outputs[0] != outputs[1] or shapes[0] != shapes[1]
        )

    def fitted(self, op: YamlMapping) -> Any:
        old = self.old
        stale: set[int] = set()
        for written, case in zip(old.node.value.get("cases", ()), own_cases(old), strict=True):
            is_loose = written.get("pin") and self.has_other_checks
            if is_loose or not self._still_holds(case.graph.call, bool(written.get("throws"))):
                stale.add(id(written))
        for index, caveat in enumerate(old.definition.caveats):
            node = old.node.child("caveats", index, "example")
            if caveat.example and not self._still_holds(_example(old, node), throws=False):
                stale.add(id(node.value))
        if stale or self.has_other_checks:
            op = op.with_entry("hasLostCases", True, old.node.place)
            op = rewritten(
                op, ["cases"], lambda cases: kept(cases, lambda case: id(case) not in stale), YamlSequence
            )
            op = rewritten(
                op,
                ["caveats.*"],
                lambda caveat: caveat.without("example") if id(caveat.get("example")) in stale else caveat,
                YamlMapping,
            )
        if lost := _input_types(old) - _input_types(self.new):
            op = _without_caveats_for(op, lost)
        inherited = {id(case) for case in old.node.value.get("cases", ())}
        inherited |= {id(caveat.get("example")) for caveat in old.node.value.get("caveats", ())}
        return rewritten(
            op, CALLS, lambda case: self._kept(case) if id(case) in inherited else case, YamlMapping
        )

    def _kept(self, call: YamlMapping) -> YamlMapping:
        return self._doubted(self._with_defaults(self._typed(call)))

    def _typed(self, call: YamlMapping) -> YamlMapping:
        """Give a type to each operand that states none, where the new limits would imply another."""
        node, data_type = Node(self.old.node.path, call, self.old.node.place), call.get("dataType", "float32")
        old, new = (_example(op, node, data_type) for op in (self.old, self.new))
        if old is None or new is None:
            return call
        for name, was in old.values.items():
            if isinstance(was, Tensor) and was.data_type != new.values[name].data_type:
                section = "arguments" if name in old.arguments else "options"
                written, place = call[section][name], call[section].places[name]
                if not isinstance(written, YamlMapping):
                    written = YamlMapping.of([("data", written, place)])
                typed = written.with_entry("dataType", was.data_type, place)
                call = call.with_entry(
                    section, call[section].with_entry(name, typed, place), call.places[section]
                )
        return call

    def _doubted(self, call: YamlMapping) -> YamlMapping:
        """Only a run can tell which rule a call breaks, and the model runs nothing."""
        if self.may_accept_more and call.get("throws"):
            return call.with_entry("mayBeValid", True, call.places["throws"])
        return call

    def _with_defaults(self, call: YamlMapping) -> YamlMapping:
        """Write out each default that a call relied on, where the change moves it."""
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
        required = new.definition.arguments.keys() - new.optional_arguments
        if call is None or not required <= (given := call.arguments.keys() & call.values.keys()):
            return False
        if not given <= new.definition.arguments.keys():
            return False
        defaults = {name: option.default for name, option in old.options.items() if name in new.options}
        values = {name: value for name, value in (defaults | dict(call.values)).items() if value is not None}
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
        return not _is_within(new, values) or _is_within(old, values)


def _example(op: Op, node: Node, data_type: str = "float32") -> Call | None:
    try:
        return read_call(op, data_type, node)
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


def _without_caveats_for(op: YamlMapping, gone: set[str]) -> Any:
    op = rewritten(
        op, ["caveats.*.dataTypes"], lambda names: kept(names, lambda name: name not in gone), YamlSequence
    )
    return rewritten(
        op, ["caveats"], lambda caveats: kept(caveats, lambda caveat: caveat["dataTypes"]), YamlSequence
    )


def _input_types(op: Op) -> set[str]:
    return {name for row in op.inputs.values() for name in row.types}
