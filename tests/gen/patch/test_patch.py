import re
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opspec_gen.drift import find_drift
from opspec_gen.patch.edits import SpecFile
from opspec_gen.render.bikeshed import run_bikeshed
from opspec_model.definitions.snippets import snippet_of
from opspec_model.errors import InputError
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import Edit, Span, TextFile

ACCUMULATION = "accumulation-precision"
PROPOSALS = [ACCUMULATION, "stable", "mean", "options"]


def diff_of(draft):
    return draft.file.diff(draft.edits, "index.bs")


def changed_lines(patch):
    return [line for line in patch.split("\n")[3:] if line[:1] in ("+", "-")]


def between(text, start, end):
    return text[text.index(start) :].split(end)[0]


def idl_drift(model, text, tmp_path):
    (tmp_path / "index.bs").write_text(text, encoding="utf-8")
    return [d.subject for d in find_drift(model, tmp_path / "index.bs").differences if d.kind == "idl"]


def test_the_option_takes_all_its_edits(small):
    text = small.patched(ACCUMULATION)
    matmul = between(text, "### matmul", "\n### ")
    for edit in [
        "dictionary MLMatmulOptions : MLOperatorOptions {\n  MLOperandDataType accumulatorType;\n};",
        "matmul(MLOperand a, MLOperand b, optional MLMatmulOptions options = {});",
        "MLMatmulSupportLimits : MLBinarySupportLimits {\n  MLAccumulatorLimits accumulatorTypes;\n};",
        "  MLMatmulSupportLimits matmul;",
        "dfn-for=MLMatmulOptions>\n    : <dfn>accumulatorType</dfn>",
        "dfn-for=MLMatmulSupportLimits>\n    : <dfn>accumulatorTypes</dfn>",
        "<dfn>options</dfn>: an {{MLMatmulOptions}}.",
        "\n    1. If |options|.{{MLMatmulOptions/accumulatorType}} [=map/exists=] and",
    ]:
        assert edit in matmul
    gemm = between(text, "### gemm", "\n### ")
    assert "alpha = 1.0;\n  MLOperandDataType accumulatorType;\n};" in gemm
    assert "About alpha.\n\n    : <dfn>accumulatorType</dfn>\n    ::\n        The least" in gemm
    assert "{{MLGemmOptions/alpha}} to |a|'s [=MLOperand/dataType=]." in gemm
    build = between(text, "### build", "\n### ")
    assert build.index("Let |operators|") < build.index("NotSupportedError") < build.index("Let |graph|")
    assert (
        text.index("{#algorithms-casting}") < text.rindex("{#accumulation}") < text.index("## Miscellaneous")
    )


def test_ops_that_do_not_sum_gain_nothing(small):
    text = small.patched(ACCUMULATION)
    for start, end in [("### Element-wise", "\n### "), ('<script type="idl">\nenum', "</script>")]:
        assert between(text, start, end) == between(small.text, start, end)
    for start, end in [("dictionary MLReduceOptions", "};"), (">reduceMax(|input|", "</div>")]:
        assert between(text, start, end) == between(small.text, start, end)
    assert "reduceMax(MLOperand input, optional MLReduceOptions options" in text
    assert "  MLSingleInputSupportLimits reduceMax;" in text
    assert "{{MLReduceSummingOptions}}, or an {{MLReduceOptions}} for {{MLGraphBuilder/reduceMax()}}." in text
    assert "accumulatorType" in between(text, ">reduceSum(|input|", "</div>")


def test_a_signature_that_grows_too_long_is_wrapped(small):
    wrapped = (
        "reduceSumSquare(MLOperand input,\n" + " " * 28 + "optional MLReduceSummingOptions options = {});"
    )
    assert wrapped in small.patched(ACCUMULATION)


@pytest.mark.parametrize("names", [[ACCUMULATION], ["options"], [ACCUMULATION, "mean"], PROPOSALS[::-1]])
def test_the_patched_idl_is_that_of_the_proposed_model(small, names, tmp_path):
    proposed = small.model.with_proposals(names)
    assert idl_drift(proposed, small.text, tmp_path)
    # relu's definition names dictionaries that only the proposal `options` gives a use.
    left = idl_drift(proposed, small.patched(*names), tmp_path)
    assert [subject for subject in left if "options" in names or "relu" not in subject.lower()] == []


def test_every_kind_of_patch_builds_without_a_warning(small, tmp_path):
    (tmp_path / "index.bs").write_text(
        small.patched("mean", "options", "stable", ACCUMULATION), encoding="utf-8"
    )
    html, diagnostics = run_bikeshed(tmp_path / "index.bs")
    assert diagnostics == []
    assert 'id="dom-mlmatmuloptions-accumulatortype"' in html


def test_independent_patches_apply_in_either_order(small, git_apply):
    names = [ACCUMULATION, "stable"]
    patches = [diff_of(small.plan(name)) for name in names]
    results = {git_apply(small.text, *order) for order in permutations(patches)}
    assert results == {small.patched(*order) for order in permutations(names)}
    assert len(results) == 1


def test_a_new_op_brings_the_option_for_itself_alone(small):
    draft = small.plan("mean")
    text = draft.file.patched(draft.edits)
    titles = re.findall(r"^### (.*) ### \{#api-mlgraphbuilder", text, re.M)
    assert titles[titles.index("matmul") :][:3] == ["matmul", "reduceAverage", "Reduction operations"]
    assert "{{MLGraphBuilder/reduceMax()}},\n    {{MLGraphBuilder/reduceAverage()}}\n" in text
    assert "## Accumulation ##" in text and "NotSupportedError" in between(text, "### build", "\n### ")
    assert text.count("MLOperandDataType accumulatorType;") == 1
    assert "builder.matmul" not in text
    assert any("for reduceAverage() alone" in note.message for note in draft.notes)


def test_a_new_op_does_not_repeat_what_upstream_has(small):
    text = small.patched(ACCUMULATION, "stable", "mean")
    for once in (
        "## Accumulation ##",
        "dictionary MLSummingSupportLimits",
        "function widen(",
        "support the acc",
    ):
        assert between(text, "## Builder", "\0").count(once) == (2 if once == "support the acc" else 1)


def test_new_options_on_existing_ops(small):
    text = small.patched("options")
    relu = between(text, "### relu", "\n### ")
    assert any("reduceL1() gains an option" in note.message for note in small.plan("options").notes)
    assert "keepDimensions = false;\n  unsigned long stride = 1;\n};" in text
    assert "<dfn>options</dfn>: an {{MLReluOptions}}." in relu
    assert relu.index("<td>{{input}}") < relu.index("<td>{{MLReluOptions/cap}}") < relu.index("<td>*output*")
    assert relu.index("{{MLReluOptions/mode}} is") < relu.index("*Connect:*") < relu.index("then add it to")


def test_an_op_without_a_function_gets_one(small):
    text = small.patched("stable", text=small.text.replace("function reduceSumSquare(", "function other("))
    section = between(text, "### Reduction operations", "#### Range")
    assert "The behavior of the {{MLGraphBuilder/reduceSumSquare()}} operation" in section
    assert "function reduceSumSquare(" in section and "function square(" in section


def test_replaced_functions_are_the_tested_text(small):
    text = small.patched("stable")
    found = Spec(TextFile(Path("index.bs"), text)).declarations
    functions = {function.name: re.sub(r"(?m)^    ", "", function.code) for function in found}
    assert len(functions) == len(found)
    ours = snippet_of(small.model, small.model.op("reduceSumSquare"))
    assert functions["reduceSumSquare"] == ours.function.text
    assert functions["widen"] == ours.helpers["widen"].text
    assert "// Plain formula: f(x) * 1\n    function reduceSumSquare(" in text
    assert "function widen(" in between(text, "{#emulation-helpers}", "\0")
    # What served only the old functions goes; what others need, or what is documented, stays.
    assert "square" not in functions and "Stale" not in text
    assert "builder.abs(x)" in functions["magnitude"] and "squeeze" in functions
    assert "magnitude2(builder, widen(" in functions["softplus"] and "length < 1" in functions["magnitude2"]
    softplus = between(text, "### softplus", "\nAlgorithms")
    assert "    The behavior of this operation can be [EMULATED]" in softplus
    assert "length &lt; 1" in softplus and "near 0 comes out too low" in softplus
    assert "[[#emulation-helpers|widen()]]" in softplus
    assert "#### Range #### {#range}" in text and "##### Why ##### {#range-why}" in text


@pytest.mark.parametrize(
    ("name", "message", "line"),
    [
        (ACCUMULATION, "MLGemmOptions already has accumulatorType", "accumulatorType;"),
        ("stable", "softplus() is already the proposal's decomposition", "function softplus("),
        ("stable", "already has the section 'range'", "#### Range"),
        ("mean", "MLGraphBuilder already has reduceAverage()", "MLOperand reduceAverage("),
        ("options", "MLReduceOptions already has stride", "stride = 1;"),
    ],
)
def test_a_change_that_upstream_has_is_pointed_out(small, name, message, line):
    text = small.patched(name)
    [found] = [mismatch for mismatch in small.plan(name, text).mismatches if mismatch.message == message]
    assert line in text.split("\n")[found.location.line - 1]


BYSTANDER = "MLOperand gemm3(MLOperand a, optional MLGemmOptions options = {});\n  MLOperand gemm("


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            ACCUMULATION,
            "MLOperand matmul(",
            "MLOperand matMul(",
            "no method matmul(); did you mean 'matMul'?",
        ),
        (ACCUMULATION, "matmul(MLOperand a,", "matmul(MLOperand x,", "matmul() takes x, b, options here"),
        (ACCUMULATION, "MLBinarySupportLimits matmul", "MLOther matmul", "matmul() uses MLOther here"),
        (ACCUMULATION, "MLOperand gemm(", BYSTANDER, "gemm3() also uses MLGemmOptions"),
        (ACCUMULATION, "dfn-for=MLGemmOptions", "dfn-for=MLOther", "dfn-for=MLGemmOptions>"),
        (ACCUMULATION, "for=MLGraphBuilder>gemm(", "for=MLOther>gemm(", "found no algorithm"),
        (ACCUMULATION, "Let |operators| be", "Let |nodes| be", "build() has no step 'Let |operators| be'"),
        (ACCUMULATION, "{#algorithms-casting}", "{#casts}", "no section has the id 'algorithms-casting'"),
        (
            ACCUMULATION,
            "dictionary MLTensorLimits",
            "dictionary MLMatmulOptions",
            "MLMatmulOptions is already",
        ),
        ("mean", "dictionary MLOperatorOptions", "dictionary MLBase", "the IDL has no MLOperatorOptions"),
    ],
)
def test_an_upstream_that_has_moved_is_refused(small, name, old, new, message):
    mismatches = small.plan(name, small.edited(old, new)).mismatches
    assert any(message in mismatch.message for mismatch in mismatches), mismatches


@settings(max_examples=20)
@given(
    name=st.sampled_from(PROPOSALS),
    places=st.lists(st.integers(0, 10**6), max_size=6),
    newline=st.sampled_from(["\n", "\r\n"]),
    bom=st.sampled_from(["", "\ufeff"]),
    ends_with_newline=st.booleans(),
)
def test_unrelated_edits_upstream_do_not_change_the_patch(
    small, git_apply, name, places, newline, bom, ends_with_newline
):
    parts = re.split(r"(?m)^(?=<script type=idl>|<table|<details open algorithm>)", small.text)
    decoy = "Über \u2028 \x0c <!-- dictionary MLGemmOptions { long x; }; <dfn method>gemm( -->\n\n"
    for place in places:
        parts[1 + place % (len(parts) - 1)] = decoy + parts[1 + place % (len(parts) - 1)]
    text = "".join(parts)
    text = bom + (text if ends_with_newline else text.rstrip()).replace("\n", newline)
    draft = small.plan(name, text)
    assert draft.mismatches == []
    result = git_apply(text, diff_of(draft))
    assert result == draft.file.patched(draft.edits)
    assert result.count("\n") == result.count(newline) and result.startswith(bom + "<pre")
    plain = result.removeprefix(bom).replace(newline, "\n").replace(decoy, "")
    assert plain.rstrip() == small.patched(name).rstrip()


@settings(max_examples=40)
@given(name=st.sampled_from(PROPOSALS), start=st.integers(0, 560), count=st.integers(1, 12))
def test_a_damaged_upstream_gives_a_whole_patch_or_a_reason(small, name, start, count):
    lines = small.text.split("\n")
    try:
        draft = small.plan(name, "\n".join(lines[:start] + lines[start + count :]))
    except InputError as reason:
        assert reason.location.line
        return
    if not draft.mismatches:
        marks = ("accumulatorType", "// Plain formula", "stride", "MLReluOptions", "### reduceAverage")
        added, usual = ("".join(changed_lines(diff_of(one))) for one in (draft, small.plan(name)))
        assert [mark in added for mark in marks] == [mark in usual for mark in marks]
        assert added.count("<dfn") == usual.count("<dfn")


@given(
    lines=st.lists(st.sampled_from(["a\n", "b\n", "\n", "é\n"]), min_size=1, max_size=25),
    last=st.sampled_from(["", "z"]),
    cuts=st.lists(st.integers(0, 60), min_size=2, max_size=10),
    texts=st.lists(st.text("ab\n", max_size=4), min_size=5, max_size=5),
    newline=st.sampled_from(["\n", "\r\n"]),
    bom=st.sampled_from(["", "\ufeff"]),
)
def test_git_reads_any_diff_as_its_edits(git_apply, lines, last, cuts, texts, newline, bom):
    text = "first\n" + "".join(lines) + last
    cuts = sorted(min(cut + 1, len(text)) for cut in cuts)
    edits = [Edit(Span(*pair), new) for *pair, new in zip(cuts[::2], cuts[1::2], texts, strict=False)]
    expected = text
    for edit in reversed(edits):
        expected = expected[: edit.span.start] + edit.text + expected[edit.span.end :]
    file = SpecFile(Path("index.bs"), bom + text.replace("\n", newline))
    assert file.patched(edits) == bom + expected.replace("\n", newline)
    if expected != text and changed_lines(patch := file.diff(edits, "index.bs")):
        assert git_apply(bom + text.replace("\n", newline), patch) == file.patched(edits)


@pytest.mark.parametrize("tag", ['<script id=a type="idl">', "<SCRIPT data-x='>' type = 'idl'>"])
def test_idl_is_found_whatever_else_its_tag_has(small, tag):
    assert "<script type=idl>" in small.text
    patched = small.patched(ACCUMULATION, text=small.text.replace("<script type=idl>", tag))
    assert patched.replace(tag, "<script type=idl>") == small.patched(ACCUMULATION)
