"""One op before and after a proposal, and calls to ask both about."""

from functools import cached_property
from typing import Any

from opspec_check.calls.generation import BRIEF, THOROUGH, USUAL, generate
from opspec_check.calls.oracle import Oracle
from opspec_check.calls.slots import Values, key_of, operands_of
from opspec_gen.patch.reach import changes_of, new_names
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import UNPRINTED, Added, Changed, Renamed, Selector
from opspec_model.values.graph import Tensor

# These leave the sizes alone, so a few calls of each type say all.
_SLIGHT: tuple[Selector, ...] = (
    Renamed,
    "allowed types",
    "required types",
    *UNPRINTED,
)


class Contrast:
    def __init__(self, changes: Changes, op: Op) -> None:
        self.op, self.changes = op, changes_of(changes, op)
        self.new = Oracle(changes.after, op)
        self.old = None if op in changes.new_ops else Oracle(changes.before, changes.old_op(op.name))
        self._names = new_names(changes, op)
        self._values = {
            (name, change.old): change.name
            for change in self.changes
            if change.matches((Renamed, "enum value"))
            for name, parameter in op.parameters.items()
            if change.owner in parameter.idl_type.leaves()
        }
        self.effort = (
            BRIEF
            if all(
                change.shared or change.is_of_data_type or change.matches(*_SLIGHT) for change in self.changes
            )
            else USUAL
        )

    @cached_property
    def new_checks(self) -> set[int]:
        """The indices of the op's own checks that are added or changed."""
        fresh: tuple[Selector, ...] = ((Added, "check"), (Changed, "check"))
        return {change.new_index for change in self.changes if change.matches(*fresh) and not change.shared}

    @cached_property
    def old_calls(self) -> list[Values]:
        return [call.values for call in generate(self.old, self.effort)] if self.old else []

    @cached_property
    def calls(self) -> list[Values]:
        """The calls of both models, in the new names. The old ones find where a rule used to be."""
        own = [call.values for call in generate(self.new, self.effort)]
        if self.new_checks - {getattr(self.new.answer(values), "check", None) for values in own}:
            own += [call.values for call in generate(self.new, THOROUGH)]
        carried = filter(None, map(self.in_new_names, self.old_calls))
        return list({key_of(values): values for values in (*own, *carried)}.values())

    def in_new_names(self, values: Values) -> Values | None:
        """Return None if the call then lacks a required argument, or has an operand that nobody can make."""
        if any(tensor.data_type not in self.op.data_types for _, _, tensor in operands_of(values)):
            return None
        renamed = {self._names.get(name, name): value for name, value in values.items()}
        return _fitted(
            self.new, {name: _respelled(name, value, self._values) for name, value in renamed.items()}
        )

    def in_old_names(self, values: Values) -> Values | None:
        names = {new: old for old, new in self._names.items()}
        spellings = {(name, new): old for (name, old), new in self._values.items()}
        renamed = {
            names.get(name, name): _respelled(name, value, spellings) for name, value in values.items()
        }
        return _fitted(self.old, renamed) if self.old else None

    def with_old_types(self, values: Values) -> Values:
        """Give a call, in the old names, a type that the old model allows in place of each new one."""
        assert self.old
        old = self.old.op

        def retyped(name: str, tensor: Tensor) -> Tensor:
            allowed = old.limits[name].types
            return tensor if tensor.data_type in allowed else Tensor(allowed[0], tensor.shape)

        return old.call(values).mapped(retyped).values

    def with_old_ranks(self, values: Values) -> Values:
        """Add or drop leading sizes of a call, in the old names, wherever a rank is new."""
        assert self.old
        old = self.old.op

        def reshaped(name: str, tensor: Tensor) -> Tensor:
            ranks, rank = old.limits[name].ranks, len(tensor.shape)
            surplus = 0 if ranks.max is None else max(rank - ranks.max, 0)
            return Tensor(tensor.data_type, (1,) * (ranks.min - rank) + tuple(tensor.shape[surplus:]))

        return old.call(values).mapped(reshaped).values


def _respelled(name: str, value: Any, spellings: dict[tuple[str, str], str]) -> Any:
    if isinstance(value, list) and spellings:
        return [_respelled(name, item, spellings) for item in value]
    return spellings.get((name, value), value) if isinstance(value, str) else value


def _fitted(oracle: Oracle, values: Values) -> Values | None:
    """Leave out the parameters that an op lacks. Return None if the call lacks a required argument."""
    known = {name: value for name, value in values.items() if name in oracle.op.parameters}
    return known if known.keys() >= set(oracle.required) else None
