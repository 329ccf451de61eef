"""The difference between two models, and renames."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import Removed
from opspec_model.changes.overlay import code
from opspec_model.definitions.surface import surface_of
from opspec_model.errors import InputError

# One change each, as a path and a value, and the records that it alone must give.
SINGLE_CHANGES = {
    "ops.shift.description": ("Moves.", "description changed: shift"),
    "ops.shift.formula": ("y", "formula changed: shift"),
    "ops.shift.notes": (["A note."], "prose changed: shift.notes"),
    "ops.shift.category": ("Movement", "placement changed: shift.category"),
    "ops.shift.tolerance": (4, "tolerance changed: shift"),
    "ops.shift.reference": ("return input.data;", "reference changed: shift"),
    "ops.shift.declaredOnly": (True, "checking changed: shift.declaredOnly"),
    "ops.shift.arguments.steps.type": ("long", "argument type changed: shift.steps"),
    "ops.shift.arguments.steps.description": ("Far.", "argument description changed: shift.steps"),
    "ops.shift.cases.remove": (["fills"], "cases changed: shift"),
    "ops.shift.checks.add": ([{"require": "steps != 7"}], "check added: shift (steps != 7)"),
    "ops.shift.sizes.half": ("length / 2", "size changed: shift.half"),
    "ops.shift.operands.output.shape": ("[length]", "shape changed: shift.output"),
    "ops.twice.operands.input.ranks": ("1 to 2", "allowed ranks changed: twice.input"),
    "ops.twice.operands.output.requiredRanks": ("1", "required ranks changed: twice.output"),
    "ops.twice.decomposition": ("return scaled(builder, input, 2);", "decomposition changed: twice"),
    "ops.copy.operands.output.requiredTypes": (["float32"], "required types changed: copy.output"),
    "ops.copy.arguments.axis": ({"type": "long", "description": "An axis."}, "argument added: copy.axis"),
    "ops.copy.returns": ("sequence<MLOperand>", "returns changed: copy"),
    "enums.MLShiftMode.add": (["edge"], "enum value added: MLShiftMode.edge"),
    "dictionaries.MLShiftOptions.members.gain.domain": ("positive", "domain changed: MLShiftOptions.gain"),
    "dictionaries.MLShiftOptions.members.gain.type": ("float", "member type changed: MLShiftOptions.gain"),
    "dictionaries.MLShiftOptions.members.fill": (
        {"type": "double", "description": "A fill."},
        "option added: MLShiftOptions.fill",
    ),
}


def as_file(values):
    document = {}
    for path, value in values.items():
        *parents, last = path.split(".")
        inner = document
        for key in parents:
            inner = inner.setdefault(key, {})
        inner[last] = value
    return "\n".join(f"{key}: {json.dumps(value)}" for key, value in document.items())


def summaries(changes):
    return sorted(change.summary for change in changes.items)


@settings(max_examples=25)
@given(st.sets(st.sampled_from(sorted(SINGLE_CHANGES))))
def test_any_set_of_changes_gives_exactly_their_records(changed, paths):
    changes = changed(as_file({path: SINGLE_CHANGES[path][0] for path in sorted(paths)}))
    assert summaries(changes) == sorted(SINGLE_CHANGES[path][1] for path in paths)
    assert all(change.at.path.name == "changes.yaml" for change in changes.items)
    assert len(Changes(changes.after, changes.before).items) == len(paths)


DEBRIS = [None, [], {}, "x", 0, ["x"], {"add": "x"}, {"remove": [{}]}, {"add": [None]}, {"renames": "gain"}]
PREFIXES = sorted({".".join(path.split(".")[:count]) for path in SINGLE_CHANGES for count in range(1, 7)})


@settings(max_examples=25)
@given(st.sampled_from(PREFIXES), st.sampled_from(DEBRIS))
def test_a_damaged_change_applies_or_is_refused_at_its_line(changed, path, debris):
    try:
        changed(as_file({path: debris})).items  # noqa: B018
    except InputError as refusal:
        assert (refusal.location.path.name, refusal.location.line) == ("changes.yaml", 2)


def test_a_check_that_takes_anothers_place_is_a_changed_one(changed):
    text = "ops: {shift: {checks: {add: [{require: steps <= length, replaces: 'steps < input.shape[0]'}]}}}"
    [change] = changed(text).of("check", "check message")
    assert (change.title, change.new_index) == ("check changed", 0)
    assert (change.old.require, change.new.require) == ("steps < input.shape[0]", "steps <= length")


def test_a_changed_helper_changes_the_decompositions_that_use_it(changed):
    changes = changed("helpers: {scaled: 'function scaled(builder, x) { return x; }'}")
    assert (summaries(changes), changes.replaced) == (
        ["decomposition changed: twice"],
        [changes.after.op("twice")],
    )


def test_renames_are_carried_through_and_give_one_record_each(changed):
    changes = changed("""
        enums:
          MLShiftMode: {circular: {renames: wrap}}
        dictionaries:
          MLRollOptions:
            renames: MLShiftOptions
            members:
              factor: {renames: gain}
        ops:
          roll:
            renames: shift
            arguments:
              count: {renames: steps}
        """)
    assert summaries(changes) == [
        "argument renamed: roll.count (from steps)",
        "dictionary renamed: MLRollOptions (from MLShiftOptions)",
        "enum value renamed: MLShiftMode.circular (from wrap)",
        "op renamed: roll (from shift)",
        "option renamed: MLRollOptions.factor (from gain)",
    ]
    roll = changes.after.op("roll")
    written = roll.definition
    assert [check.require for check in written.checks] == ["count < input.shape[0]", "options.factor !== 0"]
    assert written.description == "Moves `input` by `count`, times `factor`."
    assert roll.options["mode"].description == "What enters. `circular` is what left."
    assert [case.options for case in written.cases[:2]] == [{"factor": 2}, {"mode": "circular"}]
    assert "builder.roll(x, 0, {factor: gain, mode: 'circular'})" in changes.after.helpers["scaled"].value
    assert (roll.original.name, roll.old_name("count"), roll.old_name("factor")) == ("shift", "steps", "gain")
    assert roll.old_value("mode", "circular") == "wrap"
    assert (changes.old_op("roll").name, changes.after.op("copy").original) == ("shift", None)


def test_a_renamed_operand_leaves_a_shared_dictionary_and_a_local_name_gives_way(changed):
    assert summaries(changed("ops: {copy: {arguments: {x: {renames: input}}}}")) == [
        "argument renamed: copy.x (from input)",
        "dictionary added: MLCopySupportLimits",
        "limits dictionary changed: copy",
    ]
    rename = "{arguments: {x: {renames: input}}}"
    everywhere = changed(f"family: {rename}\nops: {{copy: {{}}, shift: {{}}, twice: {{}}}}")
    assert summaries(everywhere)[3:] == ["limits member renamed: MLSingleInputSupportLimits.x (from input)"]
    after = changed(f"ops: {{twice: {rename}}}").after
    twice, limits = after.op("twice"), surface_of(after).limits
    assert twice.definition.decomposition == "const x1 = x;\nreturn scaled(builder, x1, 2);\n"
    assert list(limits[twice.limits_dictionary].members) == ["x", "output"]
    assert list(limits[after.op("copy").limits_dictionary].members) == ["input", "output"]


def test_a_check_may_be_removed_in_its_old_spelling(changed):
    changes = changed("""
        dictionaries: {MLShiftOptions: {members: {g: {renames: gain}}}}
        ops: {shift: {checks: {remove: [options.gain !== 0]}}}
        """)
    assert [change.old.require for change in changes.of((Removed, "check"))] == ["options.g !== 0"]


@pytest.mark.parametrize(
    ("has_new", "text", "expected"),
    [
        (
            True,
            "const {a = 1, c} = options; options?.a + x.a",
            "const {b: a = 1, c} = options; options?.b + x.a",
        ),
        (True, "builder.other(x, options)", "builder.other(x, {...options, a: options.b})"),
        (False, "builder.own(x, {...options, c})", "builder.own(x, {...options, b: options.a, c})"),
        (
            False,
            "const o = {a}; builder.own(x, o); options.a",
            "const o = {b: a}; builder.own(x, o); options.a",
        ),
        (True, "builder.other(x, {a: 'é', c: options['a']})", "builder.other(x, {a: 'é', c: options['b']})"),
    ],
)
def test_an_option_is_renamed_only_where_it_is_that_option(has_new, text, expected):
    def takes_new(callee, position):
        return callee == "builder.own" if position == 1 else None

    assert code.with_option_renamed(text, "a", "b", has_new, takes_new) == expected
