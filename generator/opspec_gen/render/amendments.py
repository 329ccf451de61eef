"""What a proposal does to existing ops, as Bikeshed source: member lists, and steps that come and go."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from opspec_gen.render import changed_idl
from opspec_gen.render.prose import Prose, op_link
from opspec_gen.render.sections import Sections, blocks
from opspec_model import Op, Ranks
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import OF_LIMITS, Added, Change, Changed, Removed, Selector
from opspec_model.definitions.limits import is_output
from opspec_model.definitions.schema import SharedCheck
from opspec_model.sources.bikeshed.markup import Markup, listed
from opspec_steps.print.method import Steps
from opspec_steps.print.shared_options import calling_step, validated_by_algorithm
from opspec_steps.print.stringifier import excusing_unused
from opspec_steps.tree import ReturnStep, VariableTerm


def amended_names(changes: Changes, among: Collection[str]) -> list[str]:
    """Return the types in `among` that are new for existing ops or that gain members."""
    return [
        name
        for name in (*changes.added_members, *changed_idl.names_for_existing_ops(changes))
        if name in among
    ]


def member_lists(sections: Sections, changes: Changes, dictionaries: list[str]) -> Markup:
    """A member that many dictionaries gain is defined once, for all of them."""
    owners: dict[tuple[str, ...], list[str]] = {}
    shared_options = changes.after.shared_options
    common = {
        *shared_options,
        *(name for option in shared_options.values() for name in option.limits_members),
    }
    for dictionary in dictionaries:
        members = changes.added_members.get(dictionary) or sections.surface.dictionaries[dictionary].members
        for name, member in members.items():
            is_own = dictionary in changes.new_names and name not in common
            owners.setdefault((name, member.description, dictionary * is_own), []).append(dictionary)
    groups: dict[tuple[str, ...], list[str]] = {}
    for (name, *_), shared in owners.items():
        groups.setdefault(tuple(sorted(shared)), []).append(name)
    return blocks(
        _member_list(sections, list(shared), names, changes.new_names) for shared, names in groups.items()
    )


def _member_list(sections: Sections, dictionaries: list[str], names: list[str], new: list[str]) -> Markup:
    if len(dictionaries) == 1:
        is_whole = dictionaries[0] in new and set(names) == set(
            sections.surface.dictionaries[dictionaries[0]].members
        )
        return sections.members(dictionaries[0], None if is_whole else names)
    # In a sentence: Bikeshed cannot give a term of a list to several dictionaries.
    owners = ", ".join(dictionaries)
    return blocks(
        f'{len(dictionaries)} dictionaries have the new member <dfn dict-member for="{owners}">'
        f"{name}</dfn>. {sections.prose.of_member(dictionaries[0], name)}"
        for name in names
    )


def new_algorithms(changes: Changes) -> list[str]:
    """Return the shared options whose algorithm is new, or has other steps."""
    old, new = changes.renamed.shared_options, changes.after.shared_options
    return [
        name
        for name in validated_by_algorithm(changes.after)
        if name not in validated_by_algorithm(changes.renamed)
        or (old[name].algorithm, old[name].checks) != (new[name].algorithm, new[name].checks)
    ]


def with_new_table(changes: Changes) -> list[Op]:
    """Return existing ops whose table of limits reads otherwise."""
    names = {change.owner for change in changes.of((Added, "operand"), (Removed, "operand"), "operands")}
    in_table = (change for change in changes.of(*OF_LIMITS) if not change.matches(*_OUTSIDE_THE_TABLE))
    names |= {change.owner for change in in_table if not change.follows}
    return [op for name, op in changes.after.ops.items() if name in names or changes.changes_presence(op)]


_OUTSIDE_THE_TABLE: tuple[Selector, ...] = ("shape", "type from")


@dataclass(frozen=True)
class StepChanges:
    """Says which steps of one existing op come and go. The indices are those of its checks."""

    op: Op
    old: Op
    calls: list[str]
    """The shared options whose algorithms it now calls."""
    checks: list[int]
    old_checks: list[int]
    operands: list[str]
    typed: list[str]
    """The operands that could have any data type, and no longer can."""
    ranked: list[str]
    shapes: list[str]
    is_whole: bool
    """Whether so many steps change that all are shown."""

    def __bool__(self) -> bool:
        return self.is_whole or any(
            [self.calls, self.checks, self.old_checks, self.operands, self.typed, self.ranked, self.shapes]
        )


def step_changes(changes: Changes) -> list[StepChanges]:
    existing = (op for name, op in changes.after.ops.items() if name in changes.renamed.ops)
    return [found for op in existing if (found := _step_changes(changes, op))]


def _step_changes(changes: Changes, op: Op) -> StepChanges:
    def of(*wanted: Selector) -> list[Change]:
        return [change for change in changes.of(*wanted) if change.owner == op.name]

    old, checks = changes.renamed.op(op.name), op.definition.checks
    gained = op.options.keys() - old.options.keys()
    added = {change.new_index for change in of((Added, "check"), (Changed, "check"))}
    added |= {index for index, check in enumerate(checks) if gained and gained & op.names_in([check.require])}
    calls = {
        n: called.option for n in added if isinstance(called := checks[n], SharedCheck) and called.algorithm
    }
    removed = [change.old_index for change in of((Removed, "check"))]
    removed += [change.old_index for change in of((Changed, "check")) if change.new_index not in calls]
    new_rows = [name for name in op.limits if name not in old.limits]
    retyped = (
        change for change in of("allowed types") if change.old.is_any_type and not change.old.same_type_as
    )
    reranked = (
        change
        for change in of("allowed ranks")
        if change.old.ranks == Ranks() and not change.old.same_rank_as
    )
    return StepChanges(
        op,
        old,
        calls=[option for option in calls.values() if option not in old.shared_options],
        checks=sorted(added - calls.keys()),
        old_checks=sorted(removed),
        operands=[name for name in new_rows if name in op.inputs],
        typed=[change.name for change in retyped if change.name in op.inputs and not change.follows],
        ranked=[change.name for change in reranked if change.name in op.inputs],
        shapes=[change.name for change in of("shape")] + [row for row in new_rows if op.limits[row].shape],
        is_whole=changes.changes_presence(op),
    )


def changed_steps(sections: Sections, changes: Changes) -> Markup:
    """Ops whose steps change in the same way share the text."""
    found, old_prose = step_changes(changes), Prose(changes.renamed, sections.upstream)
    parts = [
        _calling_step(sections, option, [amendment.op for amendment in found if option in amendment.calls])
        for option in dict.fromkeys(option for amendment in found for option in amendment.calls)
    ]
    alike: dict[tuple[str, ...], list[StepChanges]] = {}
    for change in found:
        plain = _algorithms(Prose(changes.after, sections.upstream), old_prose, change)
        alike.setdefault(tuple(line for what, _, steps in plain for line in (what, *steps)), []).append(
            change
        )
    for group in alike.values():
        op, whose = group[0].op, listed(op_link(amendment.op) for amendment in group)
        for what, title, steps in _algorithms(sections.prose, old_prose, group[0]):
            names = dict.fromkeys([*op.definition.arguments, *group[0].old.definition.arguments, "options"])
            given = [name for name in names if f"|{name}|" in "".join(steps)]
            title = title.format(whose) + (
                f", given {listed(f'|{name}|' for name in given)}:" if given else ":"
            )
            parts.append(sections.algorithm(title, excusing_unused(steps, given), what.format(op.name)))
    return blocks(parts)


def _calling_step(sections: Sections, option: str, ops: list[Op]) -> Markup:
    whose = op_link(ops[0]) if len(ops) == 1 else f"each of the {len(ops)} operations that take `{option}`"
    title = (
        f"The method steps of {whose} gain this step, given its first operand |input| and its |options|, "
        "before the graph connections are made:"
    )
    step = calling_step(sections.model, option, ops[0].options_dictionary, VariableTerm("input"))
    return sections.algorithm(
        title, sections.prose.steps((step,)), f"steps of the operations that take {option}"
    )


def _algorithms(prose: Prose, old_prose: Prose, change: StepChanges) -> Iterator[tuple[str, str, list[str]]]:
    """Yield a name, a title and steps for each algorithm. The first two have a place for the op."""
    old, new = Steps(old_prose.model, change.old), Steps(prose.model, change.op)
    if change.is_whole:
        yield "steps of {}", "The {} method steps become these", prose.steps(new.whole())
        return
    inputs = [name for name in change.shapes if not is_output(name)]
    if lost := old.checks(change.old_checks) + old.operand_shapes(inputs):
        yield "steps that {} loses", "The {} method steps no longer make these checks", old_prose.steps(lost)
    gained = new.operand_limits(change.operands)
    gained += tuple(step for name in change.typed for step in new.types_of(name))
    gained += tuple(step for name in change.ranked for step in new.ranks_of(name))
    if gained := gained + new.checks(change.checks) + new.operand_shapes(inputs):
        title = "The {} method steps gain these steps, before the graph connections are made"
        yield "steps that {} gains", title, prose.steps(gained)
    for row in (name for name in change.shapes if is_output(name) and change.op.limits[name].shape):
        steps, shape = Steps(prose.model, change.op).output_shape(row)
        title = f"The shape of the *{row}* of {{}} is now the result of these steps"
        yield f"shape of the {row} of {{}}", title, prose.steps((*steps, ReturnStep(shape)))
