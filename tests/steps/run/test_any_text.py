"""No text breaks the reader or the interpreter: it is unread, or it runs to a result or a stop."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from opspec_steps.read import patterns
from opspec_steps.run.outcomes import StepsStop

VALUES = st.recursive(
    st.sampled_from(
        [
            "|a|",
            "|axis|",
            "|options|",
            "|x|",
            "it",
            "0",
            "-1",
            "2.5",
            "1e308",
            "Infinity",
            "NaN",
            "true",
            "failure",
            "null",
            "« »",
            "[=this=]",
            '"float32"',
            "|a|'s shape",
            "|options|.{{MLMixOptions/sizes}}",
            "its allowed ranks",
            "a new {{MLOperand}}",
        ]
    ),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "{} + {}",
                "{} / {}",
                "{} % {}",
                "pow({}, {})",
                "floor({})",
                "{}[{}]",
                "« {}, {} »",
                "{}'s size",
                "{}'s rank",
                "{}'s shape",
                "(the range {} to {})",
                "(a clone of {})",
                "(the sum of {})",
                "(the result of [=stretching=] {} and {})",
                "(the result of [=casting=] {} to {})",
                "{}'s maximum value",
                "(the last {} items of {})",
                "max({}, {})",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=4,
)
SENTENCES = st.builds(
    str.format,
    st.sampled_from(
        [
            "Let |x| be {}.",
            "Set {} to {}.",
            "Append {} to {}.",
            "Return {}.",
            "Add {} to {}.",
            "Let « |x|, |y| » be {}.",
            "If {} is {}, then throw a {{{{TypeError}}}}.",
            "If any item in {} is less than {}, return |a|.",
            "If {} contains {}, continue.",
            "If {} contains duplicate values, return |b|.",
            "If {} exists, return {}.",
            "For each |x| of {}, set |y| to {}.",
            "Otherwise, sort {}.",
            "Remove {} from {}.",
        ]
    ),
    VALUES,
    VALUES,
)
MARKUP = st.sampled_from(
    [
        *"\n|[]=«»(){}.,:*<>\"'",
        *("\n1. ", "\n    1. ", "\n: ", "\n:: ", "\n- ", "<dl class=switch>", "</dl>", "<div class=note>"),
        *("[=", "=]", "<dfn>", "</dfn>", "</details>", "If ", "Otherwise", " and ", "any of ", "|a|", " is "),
    ]
)


def exercise(interpreter, call):
    interpreter.faults("mix"), interpreter.digest("mix"), interpreter.share_read()
    with suppress(StepsStop):
        assert all(type(size) is int for output in interpreter.run(call).outputs for size in output.shape)


@settings(max_examples=120)
@given(st.lists(SENTENCES, min_size=1, max_size=2))
def test_any_sentence_of_the_grammar_ends_in_a_result_or_a_stop(steps, mix, sentences):
    exercise(steps("".join(f"1. {it}\n" for it in ["Let |x| be « 1, 2 ».", *sentences])), mix(sizes=[1, 2]))


@settings(max_examples=80)
@given(st.lists(MARKUP | SENTENCES | st.text("aé٣²\t\x00\u2028 1", max_size=3), max_size=10))
def test_no_markup_breaks_the_reader(steps, mix, pieces):
    exercise(steps("1. " + "".join(pieces)), mix())


def test_a_sentence_that_is_too_long_or_too_deep_is_unread(steps):
    for value in ("1 + " * patterns.MAX_WORDS + "1", "(" * 280 + "1" + ")" * 280):
        assert steps(f"1. Return {value}.").unread("mix").line == 3
    nested = "".join(f"{' ' * depth}1. If |axis| is 1:\n" for depth in range(200))
    assert steps(nested + " " * 200 + "1. Return |a|.").unread("mix")


def test_a_sentence_that_doubles_at_each_level_is_unread(steps):
    for level in ("(1 if {} is 1 or 2, or 3 otherwise)", "(|a|[{}] if it is 1 or it is 2, or 3 otherwise)"):
        value = "|axis|"
        for _ in range(25):
            value = level.format(value)
        assert steps(f"1. Return {value}.").unread("mix").line == 3


def test_the_longest_sum_that_is_read_runs(steps, mix):
    interpreter = steps(f"1. Let |out| be « {'1 + ' * 60}1 ».")
    assert interpreter.run(mix()).outputs[0].shape == (61,)
    for terms in (150, 250, 295):
        exercise(steps(f"1. Return {'1 + ' * terms}1."), mix())
