"""What a shared option needs of a patch, beyond its members and the steps of its ops."""

from opspec_gen.patch import steps
from opspec_gen.patch.draft import Draft
from opspec_model import Model
from opspec_model.changes.difference import Changes
from opspec_model.project.proposal import Proposal
from opspec_model.sources.bikeshed.spec import Spec
from opspec_steps.read.algorithms import algorithms_in


def introduce(draft: Draft, proposal: Proposal) -> list[str]:
    """Adds each option's step to build(), and returns the proposals whose normative text the patch carries.

    An option's text comes with whichever patch brings the first op that takes it.
    """
    changes, owners = draft.changes, {proposal.name: True}
    for name, option in draft.model.shared_options.items():
        if not (ops := changes.gaining(name)):
            continue
        is_own, place = name in changes.new_shared_options, _definition_of(draft, name)
        if is_own and place is not None:
            draft.note(f"the section on {name} is here already, and stays as it is", draft.file.at(place))
            owners[proposal.name] = False
        if place is not None or not (is_own or option.build_step):
            continue
        with draft.attempt():
            _extend_build(draft, option.build_step)
        if option.proposal and not is_own:
            names = ", ".join(f"{op.name}()" for op in ops)
            draft.note(f"upstream has no {name} yet; the patch defines it, for {names} alone")
            owners = {option.proposal: True} | owners
    absent = draft.model.definitions.accumulation if draft.model.accumulation is None else None
    if absent and (sums := [op for op in changes.new_ops if op.definition.accumulates]):
        advice = f"to give it {absent.option}, add 'buildsOn: [{absent.proposal}]'"
        draft.note(f"{sums[0].name}() sums; {advice}", proposal.node.at())
    return [name for name, is_carried in owners.items() if is_carried]


def _definition_of(draft: Draft, name: str) -> int | None:
    """Return where the spec has the option's own dictionary of limits, or its algorithm."""
    option, spec = draft.model.shared_options[name], draft.spec
    limits = (
        spec.dictionaries.get(member.type) for member in option.limits_members.values() if member.members
    )
    algorithms = (algorithm for algorithm in algorithms_in(spec) if option.algorithm in algorithm.names)
    return next((part.span.start for part in (*limits, *algorithms) if part), None)


def _extend_build(draft: Draft, step: str | None) -> None:
    if step is None:
        return
    for variable in (name for name in ("realm", "operators") if name in steps.variables_in(step)):
        steps.find(draft, "build", rf"Let \|{variable}\| be")
    making = steps.find(draft, "build", r"Let .* be a new \{\{MLGraph\}\}")
    steps.insert_before(draft, making, [f"1. {' '.join(step.split())}"])


def fitted(changes: Changes, spec: Spec) -> Changes:
    """Return the changes of a proposal that builds on the option, for a spec whose ops may not have it yet.

    Those ops stay as they are. A new op takes the option all the same, in dictionaries of its own.
    """
    if not (accumulation := changes.before.accumulation):
        return changes

    def lacks(dictionary: str | None, member: str) -> bool:
        ancestry = spec.ancestry(dictionary)
        return bool(ancestry) and not any(member in spec.own_members(name) for name in ancestry)

    new_ops = {op.name for op in changes.new_ops}

    def fit(model: Model) -> Model:
        definitions = model.definitions.copy()
        for op in (op for op in model.ops.values() if accumulation.option in op.shared_options):
            written, place = definitions.ops[op.name].node.value, op.node.place
            if op.name not in new_ops:
                name = op.name if op.name in spec.methods else definitions.old_name("op", "", op.name)
                if name not in spec.methods or lacks(spec.methods[name].options, accumulation.option):
                    definitions.rewrite("ops", op.name, written.without("accumulates"))
                continue
            accumulates, title = written["accumulates"], f"ML{op.name[0].upper()}{op.name[1:]}"
            if lacks(op.options_dictionary, accumulation.option):
                accumulates = accumulates.with_entry("options", f"{title}Options", place)
            if lacks(op.limits_dictionary, accumulation.limits_member):
                # Not by inheritance: the shared dictionary gains the same member when its own ops follow.
                accumulates = accumulates.without("supportLimits")
                written = written.with_entry("supportLimits", f"{title}SupportLimits", place)
            definitions.rewrite("ops", op.name, written.with_entry("accumulates", accumulates, place))
        return Model(definitions, model.proposals, lambda names: fit(model.with_proposals(names)))

    return Changes(fit(changes.before), fit(changes.after), changes.named)
