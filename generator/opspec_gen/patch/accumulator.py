"""The accumulator option's steps. The terms that they link to are defined by its proposal's normative.bs."""

from opspec_gen.patch import steps
from opspec_gen.patch.draft import Draft
from opspec_gen.render.markup import data_type
from opspec_model import Model, Op
from opspec_model.bikeshed.spec import Spec
from opspec_model.bikeshed.text import Span
from opspec_model.changes import Changes

_BUILD_STEP = (
    "1. If [=this=].{{MLGraphBuilder/[[context]]}} does not [=MLContext/support the accumulator type=] of "
    "every [=operator=] in |operators|, then return [=a new promise=] in |realm| [=rejected=] with a "
    '"{{NotSupportedError}}" {{DOMException}}.'
)


def extend_build(draft: Draft) -> None:
    for variable in ("realm", "operators"):
        steps.find(draft, "build", rf"Let \|{variable}\| be")
    steps.insert_before(draft, steps.find(draft, "build", r"Let .* be a new \{\{MLGraph\}\}"), [_BUILD_STEP])


def extend_method(draft: Draft, op: Op) -> None:
    draft.spec.method(op.name)
    spec, own = draft.spec, steps.algorithm_of(draft.spec, op.name)
    spine = steps.spine(own)
    validating = (index for index, step in enumerate(spine[:-1]) if "validating operand" in step.text)
    place = spine[next(validating, -2) + 1]
    steps.insert_before(draft, place, [f"1. {draft.sections.accumulator_step(op)}"])

    # Casting alpha or epsilon to a float16 input's type would undo some of what the option asks for.
    cast = r"Set \|options\|\S+ to the result of \[=casting=\] \S+ to ((\|\w+\|)'s \[=MLOperand/dataType=\])"
    casts = [(step, found) for step in own.walk() if (found := spec.search(cast, step.span))]
    for _, found in casts:
        draft.replace(Span(*found.span(1)), "|workingDataType|")
    if casts:
        assert draft.model.accumulation
        option, wide = (
            draft.sections.prose.variable(op, draft.model.accumulation.option),
            data_type("float32"),
        )
        value = f"{wide} if {option} [=map/exists=] and {option} is {wide}, or {casts[0][1][1]} otherwise"
        steps.insert_before(draft, casts[0][0], [f"1. Let |workingDataType| be {value}."])

    siblings = [other for other in draft.changes.accumulating if _share_arguments(spec, op, other)]
    draft.insert_block(_after_arguments(draft, op), _accumulated_values(draft, siblings))


def _accumulated_values(draft: Draft, ops: list[Op]) -> str:
    """What the option covers, for the ops of one section."""
    sentences = [draft.sections.accumulated_values(op) for op in ops]
    return "\n".join(f"- {sentence}" for sentence in sentences) if len(ops) > 1 else sentences[0]


def _share_arguments(spec: Spec, op: Op, other: Op) -> bool:
    return other.name in spec.methods and spec.arguments(other.name) == spec.arguments(op.name)


def _after_arguments(draft: Draft, op: Op) -> int:
    """Past the arguments and whatever is attached to them."""
    end = draft.spec.arguments(op.name).span.end
    attached = draft.spec.search(r"\n\n+(?=\S)", Span(end, len(draft.spec.text)))
    return attached.end() if attached else end


def fitted(changes: Changes, spec: Spec) -> Changes:
    """The changes of a proposal that builds on the option, for a spec whose ops may not have it yet.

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
