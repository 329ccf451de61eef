"""What each phrasing means. |a| is [2, 3, 4], |b| is [3, 4], |axis| is 1 and `sizes` is [5, 0, 5]."""

import pytest

from opspec_steps.run.outcomes import StepsThrow

SHAPE = "|a|'s [=MLOperand/shape=]"
SIZES = "|options|.{{MLMixOptions/sizes}}"
BIAS = "|options|.{{MLMixOptions/bias}}"
MODE = "|options|.{{MLMixOptions/mode}}"

# Each is (true, false).
CONDITIONS = [
    ("|axis| is 1", "|axis| is not 1"),
    ("|axis| is not equal to zero", "|axis| equals 0"),
    ("|axis| does not equal 2", "|axis| differs from 1"),
    ("|axis| is greater than or equal to 1", "|axis| is greater than 1"),
    ("|axis| is less or equal to 1", "|axis| is smaller than 1"),
    ("|axis| is at least 1", "|axis| is at most 0"),
    ("|axis| is 1 or greater", "|axis| exceeds 1"),
    ("|axis| &lt; 2", "|axis| ≥ 2"),
    ("0 ≤ |axis| < 2", "|axis| != 1"),
    ("|axis| is 1 or 2", "|axis| is not 0, 1, or 2"),
    ("|axis| is neither 0 nor 2", "|axis| is either 0 or 2"),
    ("|axis| is less than 0 or greater than 0", "|axis| is greater than 0 and less than 1"),
    ("|axis| is less than 0 or is odd", "|axis| is even"),
    ("|axis| is in [=the range=] 0 to 1, inclusive", "|axis| is in [=the range=] 0 to 1, exclusive"),
    ("|axis| is outside the range 2 to 5", "|axis| is not between 1 and 3, inclusive"),
    ("|axis| is one of « 0, 1 »", "|axis| is one of 2, 3 or 4"),
    (f'{MODE} is one of "soft", "hard"', f'{MODE} is {{{{MLMixMode/"hard"}}}}'),
    ("12 is divisible by 4", "12 is not a multiple of 4"),
    ("4 is exactly divisible into 12", "12 evenly divides 4"),
    ("true", "false"),
    ("« 2, 0, 1 » is a permutation of the range 0 to 3, exclusive", f"{SIZES} is sorted"),
    ('|options|["{{MLMixOptions/sizes}}"] exists', "|options|.bias exists"),
    ("|b|.{{MLOperand/shape}} is « 3, 4 »", "the number of elements in |b| is 2"),
    ("7 / 2 is not an integer", "7 / 2 is 3"),
    ("|a|'s [=MLOperand/rank=] is 3", "the [=MLOperand/rank=] of |b| is 3"),
    ("|a|'s data type is the same as |b|'s data type", "|a| has the same shape as |b|"),
    ("|a|'s rank and |b|'s rank are not both equal to 3", "|a|'s rank and |b|'s rank are equal"),
    ("both |a|'s rank and |b|'s rank are greater than 1", "neither |a|'s rank nor |b|'s rank is 2"),
    ("either |a|'s rank or |b|'s rank is 2", "|a|'s rank or |b|'s rank is less than 2"),
    ("the rank of any of |a| or |b| is 2", "the rank of each of |a| and |b| is 2"),
    (f"the rank of any of {BIAS} (if it exists), and |b| is 2", f"any of |axis|, {BIAS} (if it exists) is 2"),
    (f"{SHAPE} is [=list/equal=] to « 2, 3, 4 »", f"{SHAPE} [=list/equals=] « 2, 3 »"),
    (f"any [=list/item=] in {SIZES} is 0", f"all items of {SIZES} are 5"),
    (f"every item in {SHAPE} is a [=valid dimension=]", f"no item in {SIZES} is 0"),
    (f"{SIZES}'s items are not greater than 0", f"{SHAPE}'s items are not greater than 0"),
    (f"{SIZES} contains 0", f"{SIZES} does not [=list/contain=] 5"),
    (f"{SIZES} contains duplicate values", f"{SHAPE} has duplicates"),
    (f"{SIZES} contains an item greater than 4", f"{SIZES} [=list/is empty=]"),
    (
        f"any item in {SIZES} is less than the corresponding item in {SHAPE}",
        f"any item in {SIZES} is equal to the item at the same index in {SHAPE}",
    ),
    (f"{SIZES} [=map/exists=] and its [=list/size=] is 3", f"{BIAS} exists and its rank is 3"),
    (f"{BIAS} does not exist or its rank is 3", f"{BIAS} exists, and if its rank is 3, or if its rank is 2"),
    (f"{SIZES}'s size is 2, or if any of its items is 0", f"{SIZES} is given and it does not contain 0"),
    (f"{SHAPE}[0] is less than its shape[1]", "|a|'s rank is 2 or it is greater than 3"),
    ("|axis| is 1 or |axis| is 2 and |axis| is 3", "(|axis| is 1 or |axis| is 2) and |axis| is 3"),
    ("|axis| is 0, |axis| is 2, or |axis| is 1", "|axis| is 1, |axis| is odd, and |axis| is 2"),
    ("neither |axis| is 0 and |axis| is 1, nor |axis| is 2", "it is not the case that |axis| is 1"),
    (f"{SIZES} is a [=sequence=]<{{{{unsigned long}}}}>", f"{SIZES} is an {{{{unsigned long}}}}"),
    ("2147483647 is a [=valid dimension=]", "2147483648 is a [=valid dimension=]"),
    ("|a| is [=stretchable=] to « 2 »", "|a|'s shape is [=stretchable=] to « 1 »"),
    (f"[=stretching a shape=] given {SHAPE} and 1 returns failure", f"[=stretch-op=]({SHAPE}, 2) fails"),
    (
        "[=MLGraphBuilder/validating operand=] with [=this=] and each of |a| and |b| returns true",
        f"[=validating operand=] with [=this=] and any of |a|, |b|, and {BIAS} (if it exists) returns false",
    ),
    ("|a|'s dataType is one of its [=/allowed data types=]", "|b|'s rank is not its [=/allowed rank=]"),
    (
        '"int32" is output tensor\'s [=/allowed data types=] (according to [this table](#tensor-limits-mix))',
        "|a|'s rank is one of its allowed ranks (according to [this table](#tensor-limits-other))",
    ),
]

VALUES = [
    ("1 + 2 * 3 - 4", 3),
    ("( 1 + 2 ) \u00d7 3", 9),
    ("10 - 3 - 2", 5),
    ("floor( 7 / 2 ) + ceil(7 / 2)", 7),
    ("⌊ -7 / 2 ⌋", -4),
    ("7 divided by 2, rounded up", 4),
    ("-7 % 3", -1),
    ("-7 modulo 3", 2),
    ("2<sup>|axis| + 2</sup> - 1", 7),
    ("pow(2, 62) * 3 / 3 + 1", 2**62 + 1),
    ("floor(5 * |options|.{{MLMixOptions/scale}})", 2),
    ("min(max(9, 2), 4, 6)", 4),
    ("the maximum of |a|'s rank and |b|'s rank", 3),
    ("the sum of 1, 2, and 3", 6),
    (f"the sum of {SIZES}'s [=list/items=]", 10),
    (f"the product of all items in {SHAPE}", 24),
    (f"the number of items in {SIZES}", 3),
    (f"{SHAPE}[|a|'s rank - 1]", 4),
    (f"the last item of {SHAPE}", 4),
    ('"uint8"\'s maximum value', 255),
    ('the result of [=casting=] 300.5 to "uint8"', 255),
    ('the result of [=casting=] 2049 to "float16"', 2048),
    ("the result of subtracting 2 from |b|'s element count", 10),
    ("1 if |axis| is 0, or 2 otherwise", 2),
    ("1 if |axis| is 0, 5 if |axis| is 1, and 2 otherwise", 5),
    (f"{SIZES}[0] if it is not empty, or 1 otherwise", 5),
    (f"{BIAS}'s rank if it exists, otherwise 7", 7),
]

LISTS = [
    ("[=the range=] 1 to 3, exclusive", (1, 2)),
    ("[=the range=] from 1 to 3, inclusive", (1, 2, 3)),
    ("« »", ()),
    ("a new empty [=/list=]", ()),
    (f"a [=list/clone=] of {SHAPE} with the last 2 items [=list/removed=]", (2,)),
    (f"the last 2 items of {SHAPE}", (3, 4)),
    (f"the reversed sequence of all indices for {SHAPE}", (2, 1, 0)),
    (f"the concatenation of {SHAPE} and « 9 »", (2, 3, 4, 9)),
    ("a list of |b|'s rank items, all equal to 1", (1, 1)),
    (f"a list of |size| + 1 for each |size| of {SHAPE}", (3, 4, 5)),
    (f"the result of [=stretching=] {SHAPE} and 9", (2,)),
    (f"the result of running the [=stretch-op|stretching steps=] given {SHAPE}, 3, and 9", (6,)),
]

# Each acts on |out|, a clone of [2, 3, 4].
ACTIONS = [
    ("[=list/Append=] 9 to |out|.", (2, 3, 4, 9)),
    ("[=list/Append=] « 8, 9 » to |out|.", (2, 3, 4, 8, 9)),
    ("[=list/Prepend=] 9 to |out|.", (9, 2, 3, 4)),
    ("[=list/Extend=] |out| with |b|'s shape.", (2, 3, 4, 3, 4)),
    ("[=list/Insert=] 9 into |out| before index 1.", (2, 9, 3, 4)),
    ("[=list/Remove=] the item at index |axis| from |out|.", (2, 4)),
    ("[=list/Remove=] 4 from |out|.", (2, 3)),
    ("Reverse the order of the items in |out|.", (4, 3, 2)),
    ("Swap |out|[0] and |out|[1].", (3, 2, 4)),
    ("Set |out|[0] and |out|[1] to 1.", (1, 1, 4)),
    ("Add to |out|[0] the value of |axis|.", (3, 3, 4)),
    ("Increment |out|[0] by 2, and multiply |out|[1] by 2.", (4, 6, 4)),
    ("Let |x| be 7 and |y| be 8. Set |out| to « |y|, |x| ».", (8, 7)),
    ("Let « <var ignore>x</var>, |y|, |z| » be |out|. Set |out| to « |z|, |y| ».", (4, 3)),
    ("While |out|'s size is less than 5, [=list/prepend=] 1 to |out|.", (1, 1, 2, 3, 4)),
    ("For each |i| in the range 0 to 2, exclusive, set |out|[|i|] to |i|.", (0, 1, 4)),
    ("If |axis| is 0, set |out| to « ». Otherwise, set |out| to « 1 ».", (1,)),
    ("If |axis| is 1, then set |out| to « 5 »; otherwise set |out| to « 1 ».", (5,)),
    ("Throw a {{TypeError}} unless |axis| is 1.", (2, 3, 4)),
    ("Set |out| to « 1 ». Note: this is a vector.", (1,)),
]


@pytest.mark.parametrize(("true", "false"), CONDITIONS)
def test_conditions(steps, mix, true, false):
    throw = "then [=exception/throw=] a {{TypeError}}."
    with pytest.raises(StepsThrow) as thrown:
        steps(f"1. If {false}, {throw}\n1. If {true}, {throw}").run(mix(sizes=[5, 0, 5]))
    assert (thrown.value.error, thrown.value.line) == ("TypeError", 4)


@pytest.mark.parametrize(("phrase", "value"), VALUES)
def test_values(steps, mix, phrase, value):
    result = steps(f"1. Let |x| be {phrase}.\n1. Let |out| be « |x| ».").run(mix(sizes=[5, 0, 5]))
    assert result.outputs[0].shape == (value,)


@pytest.mark.parametrize(("phrase", "shape"), LISTS)
def test_lists(steps, mix, phrase, shape):
    assert steps(f"1. Let |out| be {phrase}.").run(mix()).outputs[0].shape == shape


@pytest.mark.parametrize(("sentence", "shape"), ACTIONS)
def test_actions(steps, mix, sentence, shape):
    result = steps(f"1. Let |out| be a [=list/clone=] of {SHAPE}.\n1. {sentence}").run(mix())
    assert result.outputs[0].shape == shape


@pytest.mark.parametrize(
    "sentence",
    [
        "Make the shape fit.",
        "If |a| looks odd, then throw a {{TypeError}}.",
        "Let |x| be 1. Double it if need be.",
        "Let |x| be the result of [=guessing a shape=] given |a|.",
        "Let |x| be any of |a| or |b|.",
        "If its size is 1, then throw a {{TypeError}}.",
        "If |axis| is 1, then:",
        "Switch on |axis|:",
        "*If the shapes differ:*",
        "Let |x| be `axis + 1`.",
        "",
    ],
)
def test_what_fits_no_pattern_is_unread(steps, sentence):
    unread = steps(f"1. {sentence}\n1. Return |a|.").unread("mix")
    assert (unread.line, unread.sentence) == (3, sentence)
