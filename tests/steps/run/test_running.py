import pytest

from opspec_model.errors import InputError
from opspec_model.values.graph import Call, Tensor
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash, StepsLimit, StepsStop, StepsThrow

THROW = "then [=exception/throw=] a {{TypeError}}."


def outcome(interpreter, call, **options):
    """The output's shape, or the kind and line of the stop."""
    try:
        return interpreter.run(call, **options).outputs[0].shape
    except StepsStop as stop:
        return type(stop), stop.line


def test_switches_loops_notes_and_wrapped_lines(steps, mix):
    interpreter = steps("""
        1. *Calculate the output shape:*
            1. Let |out| be a new [=/list=].

                Issue(1): Is this right?

            1. [=list/For each=] |size| of
                |a|'s [=MLOperand/shape=]:
                <div class="note">
                    1. This is no step.
                </div>
                1. Switch on |options|.{{MLMixOptions/mode}}:
                    <dl class=switch>
                        : {{MLMixMode/"soft"}}
                        :: Do nothing.

                        : {{MLMixMode/"hard"}}
                        : {{MLMixMode/"even"}}
                        ::
                            1. If |size| is 3, then [=iteration/continue=].
                            1. If |size| is 5, then [=iteration/break=].
                    </dl>
                1. [=list/Append=] |size| to |out|.
        <!-- 1. Set |out| to « ». -->
    """)
    shapes = [outcome(interpreter, mix(a=(2, 3, 4, 5, 6), mode=mode)) for mode in ("soft", "hard", "even")]
    assert shapes == [(2, 3, 4, 5, 6), (2, 4), (2, 4)]
    assert interpreter.share_read()[0] == interpreter.share_read()[1]


def test_otherwise_belongs_to_the_if_at_its_own_level(steps, mix):
    interpreter = steps("""
        1. Let |out| be « 0 ».
        1. If |axis| is 0, then set |out| to « 10 ».
        1. Otherwise, if |axis| is less than 3:
            1. If |axis| is 1, then set |out| to « 11 ».
        1. Otherwise, if |axis| is 3, then set |out| to « 13 ».
        1. Otherwise:
            1. Set |out| to « 14 ».
    """)
    assert [outcome(interpreter, mix(axis=axis)) for axis in range(5)] == [(10,), (11,), (0,), (13,), (14,)]


def test_conditions_in_a_list_of_bullets(steps, mix):
    interpreter = steps(f"""
        1. If any of the following conditions are true, {THROW}
            * |axis| is 0.
            * |axis| is greater than 1 and |axis| is less than 3.
        1. Return |b|.
    """)
    assert [outcome(interpreter, mix(axis=axis)) == (3, 4) for axis in range(4)] == [False, True, False, True]


def test_a_pronoun_stands_for_what_the_step_around_it_found(steps, mix):
    interpreter = steps(f"""
        1. If |options|.{{{{MLMixOptions/bias}}}} [=map/exists=], then:
            1. If |a|'s rank is 1, {THROW}
            1. If |a|'s dataType is not equal to its dataType, {THROW}
            1. If its rank is not its [=/allowed rank=], {THROW}
        1. If |options|.{{{{MLMixOptions/sizes}}}} does not [=map/exist=], then set it to « 7 ».
        1. Otherwise, if any of its items is 0, {THROW}
        1. Let |out| be |options|.{{{{MLMixOptions/sizes}}}}.
    """)
    assert outcome(interpreter, mix(bias=Tensor("float32", (1, 1, 1)))) == (7,)
    assert outcome(interpreter, mix(bias=Tensor("int32", ()))) == (StepsThrow, 5)
    assert outcome(interpreter, mix(bias=Tensor("float32", (1, 1, 1, 1)))) == (StepsThrow, 6)
    assert outcome(interpreter, mix(sizes=[1, 0])) == (StepsThrow, 8)


def test_limits_come_from_the_linked_table(steps, mix):
    check = "1. If the dataType of any of |a| or |b| is not one of its [=/allowed data types=]"
    own = steps(f"{check} (according to [this table](#tensor-limits-mix)), {THROW}\n1. Return |b|.")
    pairs = [("float16", "float16"), ("float16", "float32"), ("uint8", "uint8")]
    assert [outcome(own, mix(types=it)) for it in pairs] == [(3, 4), (StepsThrow, 3), (StepsThrow, 3)]
    other = steps(f"{check} (according to [this table](#tensor-limits-other)), {THROW}\n1. Return |b|.")
    assert [outcome(other, mix(types=it)) for it in pairs[1:]] == [(StepsThrow, 3), (StepsCrash, 3)]


def test_descriptors_are_references_and_the_call_is_left_alone(steps, mix):
    interpreter = steps("""
        1. Let |outputs| be a new [=/list=].
        1. [=list/For each=] |size| of |options|.{{MLMixOptions/sizes}}:
            1. Let |part| be the result of [=creating an MLOperand=] given [=this=] and |b|'s descriptor.
            1. Set |part|'s [=MLOperand/shape=][0] to |size|.
            1. [=list/Append=] |part| to |outputs|.
        1. Append 1 to |options|.{{MLMixOptions/sizes}}.
        1. Return |outputs|.
    """)
    result = interpreter.run(call := mix(sizes=[8, 9]))
    assert [output.shape for output in result.outputs] == [(9, 4), (9, 4)]
    assert (result.is_sequence, result.shape_lines, result.type_lines) == (True, [6, 6], [5, 5])
    assert call.options == {"sizes": [8, 9]}


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("Let |x| be |axes|[0].", "|axes| is not defined"),
        ("Let |x| be |b|'s shape[2].", "index 2 is out of range for the list « 3, 4 »"),
        ("Let |x| be |b|'s shape[-1].", "index -1 is out of range"),
        ("Set |b|'s shape[3] to 1.", "index 3 is out of range"),
        ("Let |x| be |axis|'s size.", "a list is needed here, not the number 1"),
        ("Let |x| be |b|'s shape + 1.", "a number is needed here, not the list « 3, 4 »"),
        ("If |b|'s shape is 2, then return |a|.", "cannot be compared with the number 2"),
        ("Let |x| be |options|.{{MLMixOptions/sizes}}.", "sizes does not exist here"),
        ("If |options|.{{MLMixOptions/size}} exists, then return |a|.", "MLMixOptions has no member size"),
        ("Let « |x|, |y| » be |a|'s shape.", "2 items are needed here"),
        ("Let |x| be 1 / (|axis| - 1).", "divides by zero"),
        ("Let |x| be the result of [=creating an MLOperand=] given |a|.", "takes 2 arguments"),
        ("Let |x| be the result of [=stretching=] |a|'s shape, 1, 2 and 3.", "is given 4"),
        ("[=list/Append=] |axis|.", "no list is named"),
        ("[=Assert=]: |axis| is 0.", "the assertion does not hold"),
        ("Otherwise, return |a|.", 'follows no "If"'),
        ("If that returns failure, then return |a|.", "follows no result"),
        ("[=iteration/Break=].", "stands in no loop"),
        ("Return failure.", "returns failure, which is no operand"),
        ("Do nothing.", "end without returning"),
        ("Do something.", "cannot be read"),
    ],
)
def test_a_step_that_cannot_be_done_crashes(steps, mix, sentence, cause):
    with pytest.raises(StepsCrash) as crash:
        steps(f"1. Let |y| be 1.\n1. {sentence}").run(mix())
    assert crash.value.line == 4 and cause in crash.value.cause


def test_stops_say_how_they_came_about(steps, mix):
    interpreter = steps(f"""
        1. Let |out| be the result of [=stretching=] |a|'s shape and |axis|.
            1. If that returns failure, {THROW}
    """)
    with pytest.raises(StepsThrow) as thrown:
        interpreter.run(mix())
    with pytest.raises(StepsCrash) as crash:
        interpreter.run(mix(a=()))
    inner = next(it for it in interpreter.algorithms("mix") if "stretch" in it.names).steps[1].line
    assert (thrown.value.line, thrown.value.trail) == (4, (inner,))
    assert (crash.value.line, crash.value.callers) == (inner, (3,))
    assert outcome(interpreter, mix(), skipping={4}) == (StepsCrash, 5)


@pytest.mark.parametrize(
    "sentence",
    [
        "While true, do nothing.",
        "While |x| is positive, set |x| to |x| * |x|.",
        "While |x| is 2, extend |a|'s shape with |a|'s shape.",
        "Let |x| be the range 0 to 4294967296, exclusive.",
        "Let |x| be 9<sup>9<sup>99</sup></sup>.",
        "Let |x| be the result of [=spinning=] |x|.",
    ],
)
def test_a_run_without_end_is_stopped(steps, mix, sentence, monkeypatch):
    monkeypatch.setattr("opspec_steps.run.frames.MAX_STEPS", 5_000)
    spin = "\nTo <dfn>spin</dfn> |x|:\n1. Return the result of [=spinning=] |x|.\n"
    with pytest.raises(StepsLimit, match="limit of"):
        steps(f"1. Let |x| be 2.\n1. {sentence}\n1. Return |a|.", spin).run(mix())


@pytest.mark.parametrize(
    "values", [{"axis": -1}, {"mode": "loud"}, {"sizes": 3}, {"bias": 1}, {"scale": 1e300}]
)
def test_web_idl_refuses_a_call_before_any_step(steps, mix, values):
    with pytest.raises(StepsThrow) as thrown:
        steps("1. Return |a|.").run(mix(**values))
    assert thrown.value.by_idl and thrown.value.error == "TypeError"


def test_web_idl_converts_numbers_and_ignores_unknown_options(steps, mix):
    assert outcome(steps("1. Let |out| be « |axis| »."), mix(axis=2.9, unknown=1)) == (2,)


def test_a_run_can_go_on_past_a_fault(steps, mix):
    interpreter = steps(f"""
        1. If |axis| is 1, {THROW}
        1. Otherwise, set |b|'s shape to |sizes|.
        1. Return the result of [=creating an MLOperand=] given |b|.{{{{MLOperand/[[descriptor]]}}}}.
    """)
    call = mix(sizes=[6])
    assert outcome(interpreter, call) == (StepsThrow, 3)
    assert outcome(interpreter, call, skipping={3}) == (StepsCrash, 4)
    assert outcome(interpreter, call, skipping={3, 4}) == (StepsCrash, 5)
    assert outcome(interpreter, call, skipping={3}, mending=True) == (6,)


def test_faults_that_need_no_run(steps):
    interpreter = steps(f"""
        1. If |axis| is 9, then let |x| be |missing|.
        1. If |options|.{{{{MLOtherOptions/bias}}}} exists, {THROW}
        1. If |options|.{{{{MLMixOptions/label}}}} is "x" or |options|.scales exists, {THROW}
        1. If |a|'s rank is not its allowed rank (according to [this table](#tensor-limits-other)), {THROW}
        1. If |a|'s rank is not its allowed rank (according to [this table](#tensor-limits-gone)), {THROW}
        1. If |options|.{{{{MLMixOptions/mode}}}} is {{{{MLMixMode/"loud"}}}}, {THROW}
        1. Return the result of [=creating an MLOperand=] given |x|.
    """)
    assert [(fault.line, fault.kind) for fault in interpreter.faults("mix")] == [
        (3, "undefined"), (4, "dictionary"), (5, "undefined"), (6, "table"), (7, "table"), (8, "link"),
        (9, "arguments"), (9, "infra"),
    ]  # fmt: skip
    assert steps("1. Let |out| be « |axis| ».").faults("mix") == []


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1. Let |out| be « 2 ».\n1. [=list/Append=] « 3, 4 » to |out|.", 4, '"append" adds one item'),
        ("1. Let |out| be « 4 ».\n1. [=list/Prepend=] « 2, 3 » to |out|.", 4, '"prepend" adds one item'),
        (
            "1. Let |out| be « ».\n1. For each |i| in the range 0 to 2:\n    1. Set |out|[|i|] to |i| + 2.",
            5,
            "out of bounds",
        ),
        ("1. Set |out| to « 2, 3, 4 ».", 3, 'no "Let" declares it'),
        ("1. Let |out| be « 9 ».\n1. Let |out| be « 2, 3, 4 ».", 4, "declared a second time"),
        (
            "1. If |axis| is less than 9, then let |x| be 4.\n1. Let |out| be « 2, 3, |x| ».",
            4,
            "outside the block",
        ),
        (
            "1. For each |i| of « 4 »:\n    1. Let |x| be |i|.\n1. Let |out| be « 2, 3, |x| ».",
            5,
            "outside the block",
        ),
    ],
)
def test_what_contradicts_infra_is_a_fault_and_the_run_goes_on(steps, mix, text, line, cause):
    interpreter = steps(text)
    (fault,) = interpreter.faults("mix")
    assert (fault.line, fault.kind) == (line, "infra") and cause in fault.cause
    assert outcome(interpreter, mix()) == (2, 3, 4)


def test_a_variable_that_every_branch_declares_is_noted_apart(steps):
    interpreter = steps("1. If |axis| is 9, then let |out| be « 1 ».\n1. Otherwise, let |out| be « 2 ».")
    assert interpreter.faults("mix") == [] and len(interpreter.outlived("mix")) == 1


def test_any_other_index_past_the_end_crashes(steps, mix):
    assert outcome(steps("1. Let |out| be « 2 ».\n1. Set |out|[1] to 9."), mix()) == (StepsCrash, 4)


@pytest.mark.parametrize(("guarded", "lines"), [("other", []), ("mix", [4])])
def test_a_step_for_other_ops_may_name_their_options(steps, guarded, lines):
    interpreter = steps(f"""
        1. If |op| is one of "{guarded}", "third", then:
            1. If |options|.scales exists, {THROW}
        1. Let |op| be "mix".
    """)
    assert [fault.line for fault in interpreter.faults("mix")] == lines


def test_an_unread_helper_affects_only_the_ops_that_reach_it(steps):
    helper = "\nTo <dfn>guess</dfn> |x|:\n1. Think hard.\n"
    assert steps("1. Return |a|.", helper).unread("mix") is None
    interpreter = steps("1. If |axis| is 9, then return the result of [=guessing=] |a|.", helper)
    assert (interpreter.unread("mix").line, interpreter.share_read()) == (7, (1, 2))


def test_a_fallback_supplies_what_a_file_does_not_define(steps, spec_of, mix):
    text = "1. Let |out| be « 5 »."
    assert steps(text, helpers="").unread("mix").line == 4
    assert outcome(steps(text, helpers="", fallback=spec_of(steps.helpers, "shared.bs")), mix()) == (5,)


def test_a_method_without_steps_is_unread(spec_of):
    interpreter = Interpreter(spec_of(""))
    assert interpreter.ops == ["mix"] and "no numbered steps" in interpreter.unread("mix").sentence
    with pytest.raises(InputError, match="no method max"):
        interpreter.run(Call("max", {}))


def test_the_digest_follows_what_an_op_reaches(steps):
    text = "1. Let |out| be « 5 »."
    digest = steps(text).digest("mix")
    assert (
        steps("\n\n1.  Let |out|\n   be « 5 ».", "\nTo <dfn>idle</dfn>:\n1. Return.\n").digest("mix")
        == digest
    )
    assert steps(text.replace("5", "6")).digest("mix") != digest
    assert steps(text, helpers=steps.helpers.replace("a [=list/clone=] of ", "")).digest("mix") != digest
