"""The lists of data types that steps spell out, which repeat the tables of limits."""

import re

from opspec_gen.patch import steps
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.tables import in_order_of
from opspec_model import Limits, Op
from opspec_model.changes.kinds import Change, Changed
from opspec_model.sources import javascript
from opspec_model.sources.bikeshed.markup import data_type
from opspec_model.sources.bikeshed.text import Span
from opspec_model.values.data_types import find_type
from opspec_steps.read.algorithms import Algorithm, SourceStep

_TYPE = r'\{\{MLOperandDataType/"\w+"\}\}'
_LIST = rf"« *{_TYPE}(?:, *{_TYPE})* *»"
_PARAMETER = "allowedDataTypes"


def update_type_lists(draft: Draft, change: Change) -> None:
    """A list that this misses, or that other ops still need, is left to the repair of the steps."""
    spec, op = draft.spec, draft.model.op(change.owner)
    own, home = steps.algorithm_of(spec, op.name), steps.home_of(spec, op.name)
    if change.follows or change.new.same_type_as or change.name not in op.inputs:
        return
    if own is not home and any(parameter.name == _PARAMETER for parameter in home.parameters):
        if change.name == next(iter(op.inputs)):
            rewrite_call(draft, op, own, home)
        return
    alike = {
        other.owner
        for other in draft.changes.of("allowed types")
        if (other.name, set(other.new.types)) == (change.name, set(change.new.types))
    }
    pattern = rf"\|{change.name}\|'s \[=MLOperand/dataType=\] is not ((?:one of )?(?:{_LIST}|{_TYPE}))"
    for step in home.steps:
        users = _users(draft, op.name, step)
        for found in spec.search_all(pattern, step.whole):
            is_old = set(re.findall(r'"(\w+)"', found[1])) == set(change.old.types)
            if is_old and op.name in users and alike.issuperset(users) and not change.new.is_any_type:
                draft.replace(Span(*found.span(1)), f"one of {_spelled(change.new, found[1])}")


def changed_list(change: Change) -> tuple[list[str], list[str]] | None:
    """Return the old and the new data types of a check that differs only in its list of them."""
    rests, lists = [], []
    for check in (change.old, change.new):
        words = [
            (javascript.text_of(token), token.type)
            for token in javascript.tokens(javascript.parse(check.require))
        ]
        lists.append([word for word, kind in words if kind == "string_fragment" and find_type(word)])
        rests.append([word for word, _ in words if word not in (*lists[-1], ",", "'", '"')])
    return (lists[0], lists[1]) if all(lists) and lists[0] != lists[1] and rests[0] == rests[1] else None


def update_checked_list(draft: Draft, change: Change, old: list[str], new: list[str]) -> None:
    alike = {
        change.owner for change in draft.changes.of((Changed, "check")) if changed_list(change) == (old, new)
    }
    for step in steps.home_of(draft.spec, change.owner).steps:
        if change.owner in (users := _users(draft, change.owner, step)) and alike.issuperset(users):
            for found in draft.spec.search_all(_LIST, step.whole):
                if set(re.findall(r'"(\w+)"', found[0])) == set(old):
                    listed = in_order_of(found[0], ", ".join(map(data_type, new)))
                    draft.replace(Span(*found.span()), f"« {listed} »")


def _users(draft: Draft, op: str, step: SourceStep) -> list[str]:
    """Return the ops that reach an outermost step of the op's home."""
    return steps.ops_under(step) or steps.sharers_of(draft.spec, op)


def rewrite_call(draft: Draft, op: Op, own: Algorithm, home: Algorithm) -> None:
    """Return the arguments with which a method calls the algorithm that it shares."""
    if found := draft.spec.search(rf'given ("{op.name}".*)\.$', own.span):
        draft.replace(Span(*found.span(1)), call_arguments(op, home, found[1]))


def call_arguments(op: Op, home: Algorithm, old: str) -> str:
    first, arguments = next(iter(op.inputs.values())), [f'"{op.name}"']
    for parameter in home.parameters[1:]:
        if parameter.name == _PARAMETER:
            arguments += [] if first.is_any_type else [_spelled(first, old)]
        elif parameter.name in (*op.definition.arguments, "options"):
            arguments.append(f"|{parameter.name}|")
    return f"{', '.join(arguments[:-1])}, and {arguments[-1]}"


def _spelled(row: Limits, old: str) -> str:
    return f"« {in_order_of(old, ', '.join(map(data_type, row.types)))} »"
