"""`changes.yaml`: how it merges, what follows from it, and its errors."""

import re
from pathlib import Path

import pytest

from opspec_model.changes.kinds import Added
from opspec_model.definitions.support import support_limits
from opspec_model.definitions.surface import surface_of
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import InputError

SHIFT = Path(__file__).parent / "data" / "shift"


def case_names(op):
    return [case.name for case in op.definition.cases]


def test_maps_merge_null_removes_and_lists_are_edited(changed):
    changes = changed("""
        enums:
          MLShiftMode: {add: [mirror], remove: [wrap]}
        dictionaries:
          MLShiftOptions:
            members:
              gain: {default: null}
        ops:
          shift:
            operands:
              input: {types: {add: [int32], remove: [float16]}}
            checks:
              remove: ["steps<input.shape[0]"]
              add: [{require: steps > 0}]
          twice: null
        """)
    shift = changes.after.op("shift")
    assert changes.after.enums["MLShiftMode"] == ["zero", "mirror"]
    assert (shift.options["gain"].default, shift.options["gain"].type) == (None, "double")
    assert shift.limits["output"].types == ("float32", "int32")
    assert [check.require for check in shift.definition.checks] == ["options.gain !== 0", "steps > 0"]
    assert "twice" not in changes.after.ops
    assert changes.before.op("shift").limits["input"].types == ("float32", "float16")


def test_every_value_keeps_its_file_and_line(changed):
    node = (
        changed("""
        ops:
          shift:
            operands:
              input: {ranks: 1 to 3}
            checks:
              add:
                - require: steps > 0
        """)
        .after.op("shift")
        .node
    )
    places = [node.at("operands", "input", key) for key in ("ranks", "types")]
    places += [node.at("checks", index, "require") for index in (2, 1)]
    assert [(place.path.name, place.line) for place in places] == [
        ("changes.yaml", 5),
        ("ops.yaml", 29),
        ("changes.yaml", 8),
        ("ops.yaml", 34),
    ]


def test_a_new_type_is_allowed_by_any_but_required_nowhere(changed):
    changes = changed("""
        enums:
          MLOperandDataType: {add: [bfloat16]}
        ops:
          shift:
            operands:
              input: {types: {add: [bfloat16]}, ranks: 1 to 3}
            tolerance: {bfloat16: 3}
        """)
    for name in ("shift", "copy"):
        assert "bfloat16" in changes.after.op(name).limits["output"].types
    assert support_limits(changes.after) == support_limits(changes.before)
    tolerance = changes.after.op("shift").definition.tolerance
    assert (tolerance.for_type("bfloat16"), tolerance.for_type("float32")) == ("3", "1")
    assert str(changes.after.op("shift").limits["output"].ranks) == "1 to 3"


def test_required_limits_shrink_with_the_allowed_and_grow_when_told(changed):
    changes = changed("""
        ops:
          copy:
            operands:
              input: {types: {remove: [int32]}, ranks: 1 to 2}
          shift:
            operands:
              input: {types: {add: [int32]}, requiredTypes: {add: [int32]}}
        """)
    limits = support_limits(changes.after)
    assert limits["copy"]["output"] == {
        "dataTypes": ["float32", "float16"],
        "rankRange": {"min": 1, "max": 2},
    }
    assert limits["shift"]["input"]["dataTypes"] == ["float32", "float16", "int32"]


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        ("ops: {shift: {operands: {input: {types: [float32]}}}}", ["in float16"]),
        ("enums: {MLOperandDataType: {remove: [float16]}}", ["in float16"]),
        ("enums: {MLShiftMode: {remove: [wrap]}}", ["wraps"]),
        ("ops: {shift: {operands: {input: {types: {add: [int32]}}}}}", ["an integer"]),
        ("ops: {shift: {checks: {remove: ['steps < input.shape[0]']}}}", []),
        ("ops: {shift: {cases: {remove: [wraps]}}}", ["wraps"]),
        ("ops: {shift: {checks: {add: [{require: steps < 99}]}}}", []),
    ],
)
def test_a_case_goes_only_with_what_it_rests_on(changed, text, dropped):
    changes = changed(text)
    before, after = (case_names(model.op("shift")) for model in (changes.before, changes.after))
    assert [name for name in before if name not in after] == dropped


def test_a_case_keeps_the_default_that_it_relied_on(changed):
    after = changed("dictionaries: {MLShiftOptions: {members: {gain: {default: 5}}}}").after
    assert {case.options["gain"] for case in after.op("shift").definition.cases} == {1, 2}


def test_a_case_keeps_the_types_that_it_left_unsaid(catalog_of, tmp_path):
    ops = (
        (SHIFT / "ops.yaml")
        .read_text(encoding="utf-8")
        .replace("[float32, float16], ranks", "[int32], ranks")
    )
    (tmp_path / "ops.yaml").write_text(ops, encoding="utf-8")
    catalog = catalog_of(tmp_path, p="ops: {shift: {operands: {input: {types: {add: [float16]}}}}}")
    for proposals in ([], ["p"]):
        fills, _, in_float16, *_ = own_cases(catalog.model(frozenset(proposals)).op("shift"))
        assert [it.graph.call.values["input"].data_type for it in (fills, in_float16)] == ["int32"] * 2


def test_a_family_a_new_op_and_a_placed_argument(changed):
    changes = changed("""
        family:
          checks: {add: [{require: input.shape.length < 9}]}
        ops:
          copy: {}
          shift:
            arguments:
              axis: {type: long, description: The axis., before: steps}
          add:
            description: A new op, whose name is also a word of the format.
            formula: x
            arguments: {input: {description: A tensor.}}
            operands: {input: {types: any}, output: {types: same as input}}
            tolerance: 0
        """)
    assert [change.owner for change in changes.of((Added, "check"))] == ["copy", "shift"]
    assert list(changes.after.op("shift").definition.arguments) == ["input", "axis", "steps"]
    [new] = changes.new_ops
    assert (new.name, new.definition.proposal, len(new.definition.checks)) == ("add", "p", 1)


def test_a_shared_option_splits_dictionaries_and_brings_limits_and_a_check(changed):
    changes = changed("""
        sharedOptions:
          exact:
            type: boolean
            description: Whether to be exact.
            algorithm: validate exactness
            checks: [{require: "!value || operand.dataType === 'float32'"}]
            limitsMembers: {canBeExact: {type: boolean, description: Whether it can., required: false}}
            ops:
              shift: {supportLimits: MLExactLimits}
              copy: {options: MLCopyOptions, supportLimits: MLExactLimits}
        """)
    surface, ops = surface_of(changes.after), changes.after.ops
    assert [name for name, op in ops.items() if "exact" in op.options] == ["copy", "shift"]
    assert surface.options["MLCopyOptions"].inherits == "MLOperatorOptions"
    assert surface.limits["MLExactLimits"].inherits == "MLSingleInputSupportLimits"
    assert support_limits(changes.after)["copy"]["canBeExact"] is False
    assert ops["copy"].definition.checks[-1].require == (
        "options.exact === undefined || (!options.exact || input.dataType === 'float32')"
    )
    assert {change.shared for change in changes.items} == {"exact"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("op: {}", "unknown key 'op'; did you mean 'ops'?"),
        ("ops: {shfit: {tolerance: 2}}", "there is no op 'shfit'; did you mean 'shift'?"),
        (
            "ops: {shfit: {operands: {input: {types: {add: [int32]}}}}}",
            "no op 'shfit'; did you mean 'shift'?",
        ),
        ("ops: {shfit: null}", "there is no op 'shfit' to remove; did you mean 'shift'?"),
        ("ops: {shift: {tolerence: 2}}", "did you mean 'tolerance'?"),
        ("ops: {shift: {operands: {inptu: {ranks: 2}}}}", "no operand 'inptu'; did you mean 'input'?"),
        ("ops: {shift: {operands: {input: {types: {add: [in32]}}}}}", "did you mean 'int32'?"),
        ("ops: {copy: {operands: {input: {types: {add: [in32]}}}}}", "did you mean 'int32'?"),
        ("ops: {shift: {operands: {input: {types: {ad: [int32]}}}}}", "did you mean 'add'?"),
        ("ops: {shift: {operands: {input: {types: {remove: [int32]}}}}}", "has no 'int32' to remove"),
        ("ops: {shift: {operands: {input: {types: {add: [float16]}}}}}", "has 'float16' already"),
        ("ops: {shift: {operands: {output: {types: {add: [int32]}}}}}", "output follows input"),
        ("ops: {shift: {operands: {input: {requiredTypes: [int32]}}}}", "required but not allowed"),
        ("ops: {shift: {checks: {remove: [steps < 3]}}}", "shift has no check 'steps < 3' to remove"),
        ("ops: {shift: {checks: {add: [{require: options.gian > 0}]}}}", "did you mean 'gain'?"),
        ("ops: {shift: {cases: {remove: [warps]}}}", "did you mean 'wraps'?"),
        ("ops: {shift: {reference: null}}", "shift has no 'reference' to remove"),
        ("ops: {shift: {description: null}}", "lacks the key 'description'"),
        ("ops: {shift: {arguments: {steps: null}}}", "'steps' is removed, but shift still uses it"),
        ("ops: {shift: null}", "'shift' is removed, but twice still uses it"),
        ("ops: {copy: {renames: shift}}", "cannot be renamed to 'copy', which is in use"),
        ("ops: {roll: {renames: shift}, spin: {renames: shift}}", "has renamed it to 'roll'"),
        ("ops: {shift: {operands: {input: {types: []}}}}", "this allows no data type"),
        (
            "ops: {shift: {operands: {input: {types: {add: [bfloat16]}}}}}",
            "MLOperandDataType: {add: [bfloat16]}",
        ),
        ("enums: {MLOperandDataType: {add: [float8]}}", "did you mean 'float8e4m3' or 'float8e5m2'?"),
        ("ops: {twice: {sizes: {n: null}}}", "twice.sizes has no 'n' to remove"),
        ("ops: {roll: {renames: shfit}}", "there is no op 'shfit' to rename; did you mean 'shift'?"),
        ("ops: {shift: {renames: roll}}", "the new name comes first"),
        ("ops: {delete: {renames: shift}}", "has a meaning in JavaScript"),
        ("ops: {shift: {arguments: {length: {renames: steps}}}}", "'length', which is in use"),
        ("dictionaries: {MLShiftOptions: {members: {label: {renames: gain}}}}", "'label', which is in use"),
        ("dictionaries: {MLShiftOptions: {members: {gian: {default: 2}}}}", "did you mean 'gain'?"),
        ("dictionaries: {MLShiftOptions: {members: {gain: {default: high}}}}", "not a value of the type"),
        (
            "dictionaries: {MLShiftOptions: {members: {gain: null}}}",
            "'gain' is removed, but shift still uses",
        ),
        ("dictionaries: {MLShiftOption: {members: {}}}", "no op uses it; did you mean 'MLShiftOptions'?"),
        ("dictionaries: {MLShiftOptions: {members: {bias: {description: B.}}}}", "needs a row of limits"),
        ("enums: {MLShiftMod: {add: [edge]}}", "there is no enum 'MLShiftMod'; did you mean 'MLShiftMode'?"),
        ("enums: {MLShiftMode: {remove: [zero]}}", "the default of MLShiftOptions.mode still uses it"),
        ("enums: {MLShiftMode: {zero: {renames: wrap}}}", "'zero', which is in use"),
        ("enums: {MLShiftMode: null}", "'MLShiftMode' is removed"),
        ("enums: {MLOperandDataType: {add: [bfloat61]}}", "did you mean 'bfloat16'?"),
        ("enums: {MLOperandDataType: [int32]}", "leaves no data type for input of shift"),
        ("ops: {shift: {operands: {input: null}}}", "no operand 'input'"),
        ("ops: {shift: {supportLimits: MLShiftMode}}", "which is in use"),
        ("ops: {twice: }", "'twice' has no value; write null to remove it"),
        ("helpers: {scaled: null}", "'scaled' is removed, but twice still uses it"),
        ("family: {tolerance: 1}", "it names none"),
        ("sharedOptions: {x: {type: boolean, description: X., ops: [copy]}}", "name a new dictionary"),
        ("sharedOptions: {x: {type: boolean, description: X., ops: [shfit]}}", "did you mean 'shift'?"),
    ],
)
def test_a_bad_change_names_file_line_and_cause(changed, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as refusal:
        changed("# A comment.\n" + text)
    assert (refusal.value.location.path.name, refusal.value.location.line) == ("changes.yaml", 3)


def test_a_proposal_lies_over_those_that_it_builds_on(catalog_of):
    catalog = catalog_of(
        a="ops: {roll: {renames: shift}}",
        b=("a", "ops: {spin: {renames: roll, tolerance: 7}}"),
        c="ops: {copy: {tolerance: 2}}",
    )
    spin = catalog.model(frozenset({"b"})).op("spin")
    assert (spin.original.name, spin.definition.tolerance.default) == ("shift", "7")
    assert catalog.everything().op("copy").definition.tolerance.default == "2"
    assert catalog.everything(["b"]).op("copy").definition.tolerance.default == "0"
    assert "shift" in catalog.model(frozenset()).ops


def test_proposals_that_agree_or_do_not_meet_apply_together(catalog_of):
    model = catalog_of(
        a="enums: {MLShiftMode: {add: [edge]}}\n"
        "dictionaries: {MLShiftOptions: {members: {g: {renames: gain}}}}",
        b="enums: {MLShiftMode: {add: [edge, mirror]}}\n"
        "ops: {shift: {checks: {add: [{require: options.gain < 9}]}}}",
    ).everything()
    assert model.enums["MLShiftMode"] == ["zero", "wrap", "edge", "mirror"]
    assert model.op("shift").definition.checks[-1].require == "options.g < 9"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("ops: {shift: {tolerance: 2}}", "ops: {shift: {tolerance: 3}}"),
        ("ops: {twice: null}", "ops: {twice: {tolerance: 3}}"),
        ("ops: {roll: {renames: shift}}", "ops: {spin: {renames: shift}}"),
        ("ops: {roll: {renames: shift}}", "ops: {roll: {renames: copy}}"),
        (
            "ops: {shift: null, twice: null}",
            "dictionaries: {MLShiftOptions: {members: {gain: {default: 3}}}}",
        ),
        ("enums: {MLShiftMode: [zero]}", "enums: {MLShiftMode: {add: [edge]}}"),
        (
            "enums: {MLShiftMode: {remove: [wrap]}}",
            "dictionaries: {MLShiftOptions: {members: {mode: {default: wrap}}}}",
        ),
    ],
)
def test_a_conflict_names_both_lines(catalog_of, a, b):
    catalog = catalog_of(a=a, b="\n\n" + b)
    with pytest.raises(InputError, match="conflict") as refusal:
        catalog.everything()
    assert sorted(re.findall(r"(\w)/changes.yaml:(\d+)", str(refusal.value))) == [("a", "2"), ("b", "4")]
    assert catalog.everything(["a"]).proposals == {"a"}


def test_the_number_of_renames_is_limited(changed):
    with pytest.raises(InputError, match="limit of 200 renames"):
        changed("ops:\n" + "".join(f"  op{n + 1}: {{renames: op{n}}}\n" for n in range(201)))
