"""Lists the differences between two models that have the same names for the same things."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from opspec_model.changes.kinds import Added, Aspect, Change, Changed, Removed, Reordered
from opspec_model.changes.op_comparison import OpComparison
from opspec_model.changes.overlay.leftovers import said_at
from opspec_model.definitions.model import Model, Op
from opspec_model.definitions.schema import Dictionary
from opspec_model.definitions.surface import Surface, surface_of
from opspec_model.errors import Location
from opspec_model.values.data_types import DATA_TYPE_ENUM


class ModelComparison:
    def __init__(self, before: Model, old: Surface, after: Model) -> None:
        self.before, self.after = before, after
        self.old, self.new = old, surface_of(after)

    def changes(self) -> Iterator[Change]:
        yield from self._enums()
        yield from self._dictionaries()
        yield from self._shared()
        old_ops, new_ops = (model.ops | model.emulations for model in (self.before, self.after))
        for name in sorted(old_ops.keys() | new_ops.keys()):
            at = self.at("ops", name)
            if name not in old_ops:
                yield Added("op", name, at=at)
            elif name not in new_ops:
                yield Removed("op", name, at=at)
            else:
                yield from OpComparison(old_ops[name], new_ops[name]).changes()

    def at(self, section: str, name: str, *keys: str) -> Location:
        """Return where a changes file says so, or else where the key stands or stood."""
        if said := said_at(self.after.definitions, section, name, *keys):
            return said
        models = (self.after, self.before)
        entry = next(found for model in models if (found := model.definitions.section(section).get(name)))
        return entry.node.at(*keys)

    @cached_property
    def _users(self) -> dict[str, Op]:
        """An op that uses each dictionary and enum, which is a changed op if there is one."""
        users: dict[str, Op] = {}
        for model in (self.after, self.before):
            surface = surface_of(model)
            for op in sorted(
                model.ops.values(), key=lambda op: ("ops", op.name) not in self.after.definitions.changed
            ):
                for name in surface.names_used_by(op):
                    users.setdefault(name, op)
        return users

    def _user(self, name: str) -> tuple[Op, str | None]:
        """An op for whose sake a dictionary or an enum comes or goes, and the shared option behind that."""
        op = self._users.get(name) or next(iter(self.after.ops.values()))
        model = op.model
        is_written = name in model.definitions.dictionaries or name == op.definition.support_limits
        return op, None if is_written or name in model.enums else next(iter(op.shared_options), None)

    def _origin(self, name: str, *keys: str) -> dict[str, Any]:
        definitions = self.after.definitions
        for section in ("dictionaries", "enums"):
            is_written = name in definitions.section(section) or name in self.before.definitions.section(
                section
            )
            if is_written and (said_at(definitions, section, name) or name in self.new.names):
                return {"at": self.at(section, name, *keys)}
        for option, entry in (self.before.shared_options | self.after.shared_options).items():
            if any(member.type == name and member.members for member in entry.limits_members.values()):
                return {"at": self.at("sharedOptions", option, "limitsMembers"), "shared": option}
        op, shared = self._user(name)
        if shared:
            return {"at": self.at("sharedOptions", shared), "shared": shared}
        if not said_at(definitions, "ops", op.name) and (
            said := said_at(definitions, "dictionaries", op.definition.options)
        ):
            return {"at": said}
        return {"at": self.at("ops", op.name, *(["operands", *keys[1:2]] if keys else ["supportLimits"]))}

    def _enums(self) -> Iterator[Change]:
        old, new = dict(self.old.enums), dict(self.new.enums)
        if DATA_TYPE_ENUM in self.before.enums and DATA_TYPE_ENUM in self.after.enums:
            old[DATA_TYPE_ENUM], new[DATA_TYPE_ENUM] = (
                model.enums[DATA_TYPE_ENUM] for model in (self.before, self.after)
            )
        yield from (Removed("enum", name, **self._origin(name)) for name in old if name not in new)
        for name, values in new.items():
            if name not in old:
                yield Added("enum", name, **self._origin(name))
                continue
            node = self.after.definitions.enums[name].node
            had, has = set(old[name]), set(values)
            yield from (
                Removed("enum value", name, value, at=self.at("enums", name))
                for value in old[name]
                if value not in has
            )
            yield from (
                Added("enum value", name, value, at=node.at(index))
                for index, value in enumerate(values)
                if value not in had
            )
            if [value for value in old[name] if value in has] != [value for value in values if value in had]:
                yield Reordered("enum", name, at=self.at("enums", name))

    def _dictionaries(self) -> Iterator[Change]:
        old, new = self.old.dictionaries, self.new.dictionaries
        yield from (Removed("dictionary", name, **self._origin(name)) for name in old if name not in new)
        for name, dictionary in new.items():
            if name not in old:
                yield Added("dictionary", name, **self._origin(name))
            elif dictionary != old[name]:
                yield from self._members(name, old[name], dictionary)

    def _members(self, name: str, old: Dictionary, new: Dictionary) -> Iterator[Change]:
        if old.inherits != new.inherits:
            yield Changed(
                "inheritance", name, old=old.inherits, new=new.inherits, **self._parent_origin(name, new)
            )
        aspect: Aspect = "limits member" if name in self.new.limits else "option"
        for key in old.members | new.members:
            was, now = old.members.get(key), new.members.get(key)
            if was is None or now is None:
                yield (Added if now else Removed)(
                    aspect, name, key, old=was, new=now, **self._member_origin(name, key)
                )
            else:
                for field in (field for field in type(now).model_fields if field != "proposal"):
                    values = getattr(was, field), getattr(now, field)
                    if values[0] != values[1] or isinstance(values[0], bool) != isinstance(values[1], bool):
                        yield Changed(
                            _MEMBER_ASPECTS[field],
                            name,
                            key,
                            old=values[0],
                            new=values[1],
                            **self._member_origin(name, key, field),
                        )

    def _parent_origin(self, name: str, new: Dictionary) -> dict[str, Any]:
        for option, entry in self.after.shared_options.items():
            if new.inherits and new.inherits in (taker.inherits for taker in entry.ops.values()):
                return {"at": self.at("sharedOptions", option, "ops"), "shared": option}
        return self._origin(name, "inherits")

    def _member_origin(self, dictionary: str, member: str, *keys: str) -> dict[str, Any]:
        for model in (self.after, self.before):
            written = model.definitions.dictionaries.get(dictionary)
            if written and member in written.value.members:
                return {"at": self.at("dictionaries", dictionary, "members", member, *keys)}
            for name, option in model.shared_options.items():
                if member == name or member in option.limits_members:
                    return {"at": self.at("sharedOptions", name, *keys), "shared": name}
        return self._origin(dictionary, "members", member)

    def _shared(self) -> Iterator[Change]:
        old, new = (_sections(model) for model in (self.before, self.after))
        for name in old | new:
            if old.get(name) != new.get(name):
                yield Changed(
                    "section", name, old=old.get(name), new=new.get(name), at=self.at("sections", name)
                )
        old, new = (_algorithms(model) for model in (self.before, self.after))
        for name in old | new:
            was, now = old.get(name), new.get(name)
            if not (was and now and (was.algorithm, was.checks) == (now.algorithm, now.checks)):
                yield Changed(
                    "shared option", name, old=was, new=now, at=self.at("sharedOptions", name), shared=name
                )


_MEMBER_ASPECTS: dict[str, Aspect] = {
    "type": "member type",
    "default": "default",
    "description": "member description",
    "domain": "domain",
}


def _sections(model: Model) -> dict[str, Any]:
    used = {op.definition.section for op in model.ops.values()}
    return {name: entry.value for name, entry in model.definitions.sections.items() if name in used}


def _algorithms(model: Model) -> dict[str, Any]:
    return {
        name: option for name, option in model.shared_options.items() if option.algorithm and option.checks
    }
