"""What a proposal changes: the difference between the model without it and with it."""

from collections.abc import Iterable
from functools import cached_property

from opspec_model import Model, Op
from opspec_model.schema import Member
from opspec_model.surface import surface_of


class Changes:
    def __init__(self, before: Model, after: Model, replaced: Iterable[str] = ()) -> None:
        self.before, self.after = before, after
        self.replaced = [after.op(name) for name in replaced]
        """Ops whose decompositions it replaces."""
        self.new_ops = [op for name, op in after.ops.items() if name not in before.ops]
        self.adds_accumulation = after.accumulation is not None and before.accumulation is None
        old_ops = [op for name, op in after.ops.items() if name in before.ops]
        self.accumulating = [op for op in old_ops if op.definition.accumulates and self.adds_accumulation]
        """Existing ops that gain the accumulator option."""
        self.extended = [op for op in old_ops if op.options.keys() != before.ops[op.name].options.keys()]
        """Existing ops that gain any option."""
        old, new = surface_of(before), surface_of(after)
        self.new_enums = [name for name in new.enums if name not in old.enums]
        self.new_dictionaries = [name for name in new.options if name not in old.options]
        self.new_limits = [name for name in new.limits if name not in old.limits]

    @property
    def new_names(self) -> list[str]:
        return [*self.new_enums, *self.new_dictionaries, *self.new_limits]

    @property
    def ops(self) -> list[Op]:
        """Every op that it adds or touches."""
        return sorted({*self.new_ops, *self.extended, *self.replaced}, key=lambda op: op.name)

    @cached_property
    def added_members(self) -> dict[str, dict[str, Member]]:
        """Members that existing dictionaries gain, of options and of limits alike."""
        old, new = surface_of(self.before).dictionaries, surface_of(self.after).dictionaries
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
