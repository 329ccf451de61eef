"""A snippet may use only the types that every browser must support."""

import pytest

RELU = "return builder.max(input, builder.constant(input.dataType, 0));"
THROUGH_INT64 = "builder.cast(builder.cast(builder.constant(input.dataType, 0), 'int64'), input.dataType)"


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (
            "elementwise/where.yaml",
            "builder.logicalNot(condition)",
            "builder.logicalNot(builder.identity(condition))",
            "where: the decomposition uses uint8 for the input of identity",
        ),
        # No case of where has int32 values, which where requires and relu does not.
        (
            "elementwise/where.yaml",
            "builder.expand(x, shape)",
            "builder.expand(x.dataType === 'int32' ? builder.relu(x) : x, shape)",
            "where: the decomposition uses int32 for the input of relu",
        ),
        (
            "activation/relu.yaml",
            RELU,
            f"return builder.max(input, {THROUGH_INT64});",
            "relu: the decomposition uses int64 for the output of cast",
        ),
    ],
)
def test_a_correct_snippet_fails_for_a_type_that_is_not_required(cli, opdefs, file, old, new, said):
    path = opdefs / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    outcome = cli("check", path.stem, "--no-search", "--opdefs", opdefs)
    assert outcome.status == 1 and said in outcome.out
    assert " 1 failed, " in outcome.out.splitlines()[-1]
