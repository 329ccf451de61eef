"""What a proposal changes: the difference between the model without it and with it."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from opspec_model.changes.comparison import ModelComparison
from opspec_model.changes.kinds import (
    OF_DICTIONARIES,
    OF_ENUMS,
    OF_OPS,
    Added,
    Aspect,
    Change,
    Changed,
    Removed,
    Renamed,
    Selector,
)
from opspec_model.changes.overlay.renames import with_renames
from opspec_model.definitions.model import Model, Op
from opspec_model.definitions.schema import Member
from opspec_model.definitions.surface import Surface, limits_row, surface_of
from opspec_model.definitions.written import OWNER_KINDS, Rename

_RENAMED: dict[str, Aspect] = {
    "op": "op",
    "dictionary": "dictionary",
    "enum": "enum",
    "argument": "argument",
    "option": "option",
    "value": "enum value",
}


class Changes:
    def __init__(self, before: Model, after: Model, replaced: Iterable[str] = ()) -> None:
        self.before, self.after = before, after
        self.named = list(replaced)
        """The ops that its manifest lists under `replaces`."""
        self.renames = after.definitions.renames[len(before.definitions.renames) :]
        """They stand in the order in which they are made. Each has the names of its own time."""
        if self.renames:
            before = Model(with_renames(before.definitions, self.renames), before.proposals)
        self.renamed = before
        """The earlier model with the renames alone."""
        self.new_ops = [op for name, op in after.ops.items() if name not in before.ops]
        self.new_shared_options = [name for name in after.shared_options if name not in before.shared_options]
        old_ops = [op for name, op in after.ops.items() if name in before.ops]
        self.extended = [op for op in old_ops if op.options.keys() - before.ops[op.name].options.keys()]
        """Existing ops that gain any option."""
        old, new = surface_of(before), surface_of(after)
        self.new_enums = [name for name in new.enums if name not in old.enums]
        self.new_dictionaries = [name for name in new.options if name not in old.options]
        self.new_limits = [name for name in new.limits if name not in old.limits]

    @cached_property
    def items(self) -> list[Change]:
        """Every difference: renames first, then enums, dictionaries, and the ops by name."""
        found = [*self._renames(), *ModelComparison(self.renamed, self._old_surface, self.after).changes()]
        rewritten = {change.owner for change in found if change.matches("decomposition")}
        for op in (self.after.op(name) for name in self.named if name not in rewritten):
            text = op.definition.decomposition
            found.append(
                Changed("decomposition", op.name, old=text, new=text, at=op.node.at("decomposition"))
            )
        return found

    def of(self, *wanted: Selector) -> list[Change]:
        return [change for change in self.items if change.matches(*wanted)]

    def gaining(self, option: str) -> list[Op]:
        """Return the ops that take a shared option and did not before: existing ones, then new ones."""
        old = self.renamed.ops
        existing = (op for op in self.extended if option not in old[op.name].shared_options)
        return [op for op in (*existing, *self.new_ops) if option in op.shared_options]

    def changes_presence(self, op: Op) -> bool:
        """Whether an argument that the op had becomes optional, or required."""
        old = self.renamed.ops[op.name].definition.arguments if op.name in self.renamed.ops else {}
        return any(
            old.get(name, now).optional != now.optional for name, now in op.definition.arguments.items()
        )

    def old_op(self, name: str) -> Op:
        """Return an op of the later model, as the earlier one has it."""
        return self.before.op(replace(self.after.definitions, renames=self.renames).old_name("op", "", name))

    @cached_property
    def replaced(self) -> list[Op]:
        """Ops whose decompositions it replaces."""
        rewritten = (change.owner for change in self.of("decomposition") if change.new)
        return [self.after.op(name) for name in dict.fromkeys([*self.named, *rewritten])]

    def _renames(self) -> Iterator[Change]:
        for index, rename in enumerate(self.renames):
            owner, new = _last_names(rename, self.renames[index + 1 :])
            path = (owner, new) if rename.owner else (new, "")
            yield Renamed(_RENAMED[rename.kind], *path, old=rename.old, new=new, at=rename.at)
        yield from self._renamed_limits

    @cached_property
    def _renamed_limits(self) -> list[Change]:
        """An operand's rename is its member's too, unless the op leaves that dictionary."""
        found = {}
        places = {rename.new: rename.at for rename in self.renames if rename.kind in ("argument", "option")}
        for name, op in self.renamed.ops.items() if places else ():
            later, dictionary = self.after.ops.get(name), op.definition.support_limits
            if later and later.definition.support_limits == dictionary and op.definition.method:
                for old, new in zip(self.old_op(name).limits, op.limits, strict=True):
                    if old != new:
                        found[dictionary, new] = Renamed(
                            "limits member", dictionary, new, old=old, new=new, at=places[new]
                        )
        return list(found.values())

    @cached_property
    def _old_surface(self) -> Surface:
        """The earlier model's surface in the new names. Only here can its limits be renamed."""
        renamed = surface_of(self.renamed)
        if not self.renames:
            return renamed
        limits = dict(surface_of(self.before).limits)
        for change in self._renamed_limits:
            old = limits[change.owner]
            row = {change.name: limits_row(change.name)}
            members = (row if name == change.old else {name: member} for name, member in old.members.items())
            limits[change.owner] = old.model_copy(update={"members": dict(ChainMap(*members))})
        return replace(renamed, limits=limits)

    @property
    def new_names(self) -> list[str]:
        return [*self.new_enums, *self.new_dictionaries, *self.new_limits]

    @property
    def ops(self) -> list[Op]:
        """Every op that it adds or touches."""
        known = self.after.ops | self.after.emulations
        names = {change.owner for change in self.of(*OF_OPS) if not change.follows}
        names |= {change.owner for change in self.of("shape")}
        types = {
            change.owner
            for change in self.of(*OF_DICTIONARIES)
            if not change.matches((Removed, "dictionary"))
        }
        types |= {
            change.owner
            for change in self.of(*OF_ENUMS)
            if not (change.is_of_data_type and isinstance(change, Added))
        }
        surface = surface_of(self.after)
        names |= {
            name for name, op in self.after.ops.items() if types.intersection(surface.names_used_by(op))
        }
        touched = {
            *self.new_ops,
            *self.extended,
            *self.replaced,
            *(known[name] for name in names & known.keys()),
        }
        return sorted(touched, key=lambda op: op.name)

    @cached_property
    def added_members(self) -> dict[str, dict[str, Member]]:
        """Members that existing dictionaries gain, of options and of limits alike."""
        old, new = self._old_surface.dictionaries, surface_of(self.after).dictionaries
        added = {
            name: {key: member for key, member in new[name].members.items() if key not in old[name].members}
            for name in new
            if name in old
        }
        return {name: members for name, members in added.items() if members}

    def introduced_by(self, op: Op) -> list[str]:
        """The new enums and dictionaries that an op's section defines: it is the first new op to use them."""
        surface = surface_of(self.after)
        if op not in self.new_ops:
            return []
        earlier = [*self.extended, *self.new_ops[: self.new_ops.index(op)]]
        taken = {name for other in earlier for name in surface.names_used_by(other)}
        return [name for name in surface.names_used_by(op) if name in self.new_names and name not in taken]


def _last_names(rename: Rename, later: Iterable[Rename]) -> tuple[str, str]:
    owner, name = rename.owner, rename.new
    for other in later:
        if (other.kind, other.owner, other.old) == (rename.kind, owner, name):
            name = other.new
        elif (other.kind, other.old) == (OWNER_KINDS.get(rename.kind), owner):
            owner = other.new
    return owner, name
