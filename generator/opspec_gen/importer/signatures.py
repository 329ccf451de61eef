"""Turns the differences that drift finds in enums, dictionaries and methods into changes."""

from typing import Any

from opspec_gen.drift import Difference, tables_of
from opspec_gen.importer import reading
from opspec_gen.importer.data_types import stated_type
from opspec_gen.importer.orphans import clear_orphans
from opspec_gen.importer.reading import IdlParameter
from opspec_gen.importer.rows import is_open, new_row
from opspec_gen.importer.sheet import TO_BE_WRITTEN, ChangeSheet, SheetPath
from opspec_model import Model, Op
from opspec_model.definitions.limits import is_output
from opspec_model.definitions.schema import Argument, Member, Parameter
from opspec_model.definitions.surface import ALL_LIMITS, surface_of
from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.idl_types import OPERAND, parse_idl_type


class SignatureImporter:
    def __init__(self, model: Model, spec: Spec, sheet: ChangeSheet) -> None:
        self.model, self.spec, self.sheet = model, spec, sheet
        self.methods = reading.methods(spec)
        names = spec.enums.get(DATA_TYPE_ENUM, model.data_types)
        self.stated = {name: {} if name in model.types else stated_type(spec, name) for name in names}
        self.data_types = tuple(name for name in names if self.stated[name] is not None)

    def run(self, differences: list[Difference]) -> None:
        """A difference that no definition can express is passed over, so drift will find it again."""
        differing = {name for difference in differences for name in difference.path[:2]}
        options = {name for method in self.methods.values() for name in self.spec.ancestry(method.options)}
        for name in sorted(options & differing):
            self._dictionary(name)
        used = (used for method in self.methods.values() for used in self._parameters(method).values())
        enums = {
            leaf for parameter in used for leaf in reading.leaves(parameter.type)
        } & self.spec.enums.keys()
        for name in sorted(enums & differing):
            self._enum(name)
        gone = self.model.ops.keys() - self.methods.keys()
        for name in gone:
            self.sheet.set(("ops", name), None)
        for name, method in self.methods.items():
            if (op := self.model.ops.get(name)) is None:
                self._new_op(name, method)
            elif not differing.isdisjoint([name, *surface_of(self.model).names_used_by(op)]):
                self._changed_op(op, method)
        for op in (self.model.ops | self.model.emulations).values():
            if op.name not in gone:
                kept = self._parameters(self.methods[op.name]) if op.name in self.methods else op.parameters
                lost = (op.parameters.keys() - kept.keys()) | set(self._unprovided(op))
                clear_orphans(op, lost, gone, self.sheet)

    def _unprovided(self, op: Op) -> list[str]:
        """Return the arguments that become optional, whose absence the definition gives no meaning."""
        theirs = reading.arguments(self.methods[op.name]) if op.name in self.methods else {}
        return [
            name
            for name, ours in op.definition.arguments.items()
            if name in theirs and theirs[name].is_optional and not ours.optional and ours.when_absent is None
        ]

    def _members(self, dictionary: str) -> dict[str, IdlParameter]:
        declared = reading.members(self.spec, dictionary).items()
        return {name: member for name, member in declared if reading.is_expressible(member.type, self.spec)}

    def _parameters(self, method: IdlMember) -> dict[str, IdlParameter]:
        lineage = reversed(self.spec.ancestry(method.options))
        return reading.arguments(method) | {
            k: member for name in lineage for k, member in self._members(name).items()
        }

    def _enum(self, name: str) -> None:
        theirs = list(self.data_types) if name == DATA_TYPE_ENUM else self.spec.enums[name]
        if (ours := self.model.enums.get(name)) is None:
            self.sheet.set(("enums", name), theirs)
            return
        added = [value for value in theirs if value not in ours]
        removed = [value for value in ours if value not in self.spec.enums[name]]
        for key, values in (("add", added), ("remove", removed)):
            if values:
                self.sheet.set(("enums", name, key), values)
        for value in added if name == DATA_TYPE_ENUM else ():
            if stated := (self.stated[value] or {}) | self._chosen_ops(value):
                self.sheet.set(("dataTypes", value), stated)

    def _chosen_ops(self, data_type: str) -> dict[str, Any]:
        """Name the ops whose `any` takes in a new type, if the spec keeps it from some."""
        allows: dict[str, bool] = {}
        for op in (op for op in self.model.ops.values() if op.name in self.methods):
            rows = [name for name, row in op.definition.operands.items() if row.types == "any"]
            cells = (
                new_row(self.spec, op.name, row, self.data_types, op.limits).get("types") for row in rows
            )
            if rows:
                allows[op.name] = all(not isinstance(cell, list) or data_type in cell for cell in cells)
        return {} if all(allows.values()) else {"ops": [name for name in allows if allows[name]]}

    def _dictionary(self, name: str) -> None:
        path, ours, theirs = ("dictionaries", name), self.model.dictionaries.get(name), self._members(name)
        inherits = self.spec.dictionaries[name].inherits
        if ours is None or ours.inherits != inherits:
            self.sheet.set((*path, "inherits"), inherits)
        self._match((*path, "members"), dict(ours.members) if ours else {}, theirs)

    def _match(self, path: SheetPath, ours: dict[str, Parameter], theirs: dict[str, IdlParameter]) -> None:
        for name in ours:
            if name not in theirs:
                self.sheet.set((*path, name), None)
        for name, declared in theirs.items():
            old = ours.get(name)
            if not reading.same_type(old.type if old else OPERAND, declared.type):
                self.sheet.set((*path, name, "type"), declared.type)
            default = old.default if isinstance(old, Member) else None
            if declared.default != default or isinstance(default, bool) != isinstance(declared.default, bool):
                self.sheet.set((*path, name, "default"), declared.default)
            if declared.is_optional != (isinstance(old, Argument) and old.optional):
                self.sheet.set((*path, name, "optional"), declared.is_optional)
            if old is None:
                self.sheet.set((*path, name, "description"), TO_BE_WRITTEN)

    def _new_op(self, name: str, method: IdlMember) -> None:
        path = "ops", name
        self.sheet.declare_only(
            name, "add its output shapes, its checks, and a reference or a decomposition."
        )
        self.sheet.set(path, {"description": TO_BE_WRITTEN, "formula": name})
        self._match((*path, "arguments"), {}, reading.arguments(method))
        self.sheet.set(path, self._head(name, method))
        self._rows(name, method, None)
        self.sheet.set((*path, "tolerance"), 0, "TODO: this is a placeholder.")

    def _changed_op(self, op: Op, method: IdlMember) -> None:
        path, ours, theirs = ("ops", op.name), op.definition.arguments, reading.arguments(method)
        self._match((*path, "arguments"), dict(ours), theirs)
        names = list(theirs)
        for index, name in enumerate(names):
            if name not in ours and (later := [other for other in names[index:] if other in ours]):
                self.sheet.set((*path, "arguments", name, "before"), later[0])
        known = {"options": op.options_dictionary, "returns": op.definition.returns}
        known["supportLimits"] = op.limits_dictionary
        for key, value in self._head(op.name, method).items():
            if value != known[key]:
                self.sheet.set((*path, key), value)
        self._rows(op.name, method, op)
        if unknown := self._unknown_to(op, method):
            self.sheet.declare_only(op.name, f"say what it does with {', '.join(unknown)}.")

    def _unknown_to(self, op: Op, method: IdlMember) -> list[str]:
        """Return what the spec's method has that the op's checks and kernel were not written for."""
        unknown = ["its new return type"] if _returns(op.name, method) != op.definition.returns else []
        unknown += [f"no {name}" for name in self._unprovided(op)]
        for name, declared in self._parameters(method).items():
            old = op.parameters.get(name)
            if old is None or _form(old.type) != _form(declared.type):
                unknown.append(name)
                continue
            known = {value for leaf in old.idl_type.leaves() for value in self.model.enums.get(leaf, ())}
            for enum in sorted(reading.leaves(declared.type) - {DATA_TYPE_ENUM}):
                unknown += [
                    f'{name} "{value}"' for value in self.spec.enums.get(enum, ()) if value not in known
                ]
        return unknown

    def _head(self, name: str, method: IdlMember) -> dict[str, Any]:
        head = {"options": method.options, "returns": _returns(name, method)}
        limits = self.spec.own_members(ALL_LIMITS).get(name)
        own = None if name in self.model.ops else f"ML{name[0].upper()}{name[1:]}SupportLimits"
        head["supportLimits"] = limits.type if limits else own
        return {key: value for key, value in head.items() if value}

    def _rows(self, name: str, method: IdlMember, op: Op | None) -> None:
        path, parameters = ("ops", name, "operands"), self._parameters(method)
        inputs = [key for key, parameter in parameters.items() if OPERAND in reading.leaves(parameter.type)]
        limits = self.spec.own_members(ALL_LIMITS).get(name)
        reported = reading.members(self.spec, limits.type) if limits and limits.type in self.spec.idl else {}
        tabled = [row for table in tables_of(name, self.spec) for row in table.rows]
        named = [*filter(is_output, reported)] or [*filter(is_output, tabled)]
        rows = [*inputs, *(named or (op.outputs if op else ["output"]))]
        for row in op.limits if op else ():
            if row not in rows and row not in (op.options.keys() - parameters.keys() if op else ()):
                self.sheet.set((*path, row), None)
        for row in (row for row in rows if not (op and row in op.limits)):
            written = new_row(self.spec, name, row, self.data_types, rows)
            comment = "" if "types" in written else "TODO: the spec gives no limits for this."
            guess = f"same as {inputs[0]}" if inputs and is_output(row) else "any"
            self.sheet.set((*path, row), {"types": guess} | written, comment)
            naming = [key for key, parameter in parameters.items() if parameter.type == DATA_TYPE_ENUM]
            if is_output(row) and is_open(written.get("types")) and len(naming) == 1:
                self.sheet.set((*path, row, "typeFrom"), naming[0], "TODO: confirm this guess.")
            if op and is_output(row):
                self.sheet.declare_only(name, f"say what {row} holds.")
        others = {
            key: member
            for key, member in reported.items()
            if member.type != "MLTensorLimits" and key not in rows
        }
        known = op.limits_members if op else {}
        for key in known.keys() - others.keys() & (op.definition.limits_members.keys() if op else set()):
            self.sheet.set(("ops", name, "limitsMembers", key), None)
        for key in (key for key in others if key not in known):
            member = {"type": others[key].type, "description": TO_BE_WRITTEN}
            self.sheet.set(("ops", name, "limitsMembers", key), member)


def _returns(name: str, method: IdlMember) -> str:
    return method.text.partition(f" {name}(")[0]


def _form(type: str) -> tuple[bool, bool]:
    """Types of one form, such as float and double, mean the same to a kernel."""
    try:
        kind = parse_idl_type(type)
    except ValueError:
        return False, False
    return any(part.is_sequence for part in (kind, *kind.parts)), kind.holds_operands
