"""What existing ops gain from a proposal, as Bikeshed source: member lists and validation steps."""

from collections.abc import Collection

from opspec_gen.render import idl
from opspec_gen.render.markup import Markup, listed
from opspec_gen.render.prose import op_link
from opspec_gen.render.sections import Sections, blocks
from opspec_gen.render.steps import Steps
from opspec_model import Op
from opspec_model.changes import Changes


def amended_names(changes: Changes, among: Collection[str]) -> list[str]:
    """Of `among`, the types that are new for existing ops or that gain members."""
    return [name for name in (*changes.added_members, *idl.names_for_existing_ops(changes)) if name in among]


def member_lists(sections: Sections, changes: Changes, dictionaries: list[str]) -> Markup:
    """A member that many dictionaries gain is defined once, for all of them."""
    owners: dict[tuple[str, str], list[str]] = {}
    for dictionary in dictionaries:
        members = changes.added_members.get(dictionary) or sections.surface.dictionaries[dictionary].members
        for name, member in members.items():
            owners.setdefault((name, member.description), []).append(dictionary)
    groups: dict[tuple[str, ...], list[str]] = {}
    for (name, _), shared in owners.items():
        groups.setdefault(tuple(sorted(shared)), []).append(name)
    return blocks(_member_list(sections, list(shared), names) for shared, names in groups.items())


def _member_list(sections: Sections, dictionaries: list[str], names: list[str]) -> Markup:
    if len(dictionaries) == 1:
        return sections.members(dictionaries[0], names)
    # In a sentence: Bikeshed cannot give a term of a list to several dictionaries.
    owners = ", ".join(dictionaries)
    return blocks(
        f'{len(dictionaries)} dictionaries have the new member <dfn dict-member for="{owners}">'
        f"{name}</dfn>. {sections.prose.of_member(dictionaries[0], name)}"
        for name in names
    )


def added_steps(sections: Sections, changes: Changes) -> Markup:
    return blocks(
        [
            _accumulator_step(sections, changes),
            *(_option_steps(sections, changes, op) for op in changes.extended),
        ]
    )


def _accumulator_step(sections: Sections, changes: Changes) -> str:
    if not changes.accumulating:
        return ""
    title = (
        f"The method steps of each of the {len(changes.accumulating)} operations that sum gain this step, "
        "given its first operand |input| and its |options|, before the graph connections are made:"
    )
    step = f"1. {sections.accumulator_step(changes.accumulating[0], 'input')}"
    return sections.algorithm(title, [step], "steps of the operations that sum")


def _option_steps(sections: Sections, changes: Changes, op: Op) -> str:
    accumulator = changes.after.accumulation and changes.after.accumulation.option
    gained = [
        name for name in op.options if name not in changes.before.op(op.name).options and name != accumulator
    ]
    steps = Steps(sections.prose, op).for_options(gained)
    if not steps:
        return ""
    given = [f"|{name}|" for name in (*op.definition.arguments, "options") if f"|{name}|" in "".join(steps)]
    title = f"The {op_link(op)} method steps gain these steps, before the graph connections are made"
    title += f", given {listed(given)}:" if given else ":"
    table = sections.limits_table(op) if op.inputs.keys() & gained else ""
    return blocks([table, sections.algorithm(title, steps, f"steps that {op.name} gains")])
