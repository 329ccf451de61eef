import json

import pytest
import yaml

SPEC = """\
<script type=idl>
enum MLOperandDataType { "float32", "float16", "int32" };
enum MLBlendMode { "soft", "hard" };
dictionary MLOperatorOptions { USVString label = ""; };
dictionary MLBlendOptions : MLOperatorOptions { double alpha = 1; MLBlendMode mode = "soft"; };
interface MLGraphBuilder {
  MLOperand blend(MLOperand a, optional MLBlendOptions options = {});
  MLOperand cast(MLOperand input, MLOperandDataType dataType, optional MLOperatorOptions options = {});
};
dictionary MLBlendSupportLimits { MLTensorLimits a; MLTensorLimits output; };
dictionary MLSingleInputSupportLimits { MLTensorLimits input; MLTensorLimits output; };
dictionary MLOpSupportLimits { MLBlendSupportLimits blend; MLSingleInputSupportLimits cast; };
</script>
<table><caption>Tensor limits for {{MLGraphBuilder/blend()}}</caption>
  <tr><td>{{a}}<td>"float32", "float16"<td>"float32"<td>1 to N<td>1 to 5
  <tr><td>*output*<td>same as {{a}}<td>"float32"<td>same as {{a}}<td>1 to 5
</table>
<table><caption>Tensor limits for {{MLGraphBuilder/cast()}}</caption>
  <tr><td>{{input}}<td>any<td>"int32"<td>N<td>0 to 5
  <tr><td>*output*<td>any<td>"int32"<td>same as {{input}}<td>0 to 5
</table>
"""

NEW_OP = """
<script type=idl>
enum MLPickOrder { "on", "1e3" };
dictionary MLPickOptions : MLOperatorOptions { MLPickOrder order = "1e3"; MLOperand mask; float gap = 1e-7; };
partial interface MLGraphBuilder {
  sequence<MLOperand> pick(MLOperand input, [EnforceRange] unsigned long k,
                           optional MLPickOptions options = {});
};
dictionary MLPickLimits {
  MLTensorLimits input; MLTensorLimits mask; MLTensorLimits output0; MLTensorLimits output1; boolean isStable;
};
partial dictionary MLOpSupportLimits { MLPickLimits pick; };
</script>
<table><caption>Tensor limits for {{MLGraphBuilder/pick()}}</caption>
  <tr><td>{{input}}<td>any<td>"float32"<td>1 to N<td>1 to 4
  <tr><td>{{MLPickOptions/mask}}<td>"int32"<td>"int32"<td>1<td>1
  <tr><td>*outputs[0]*<td>same as {{input}}<td>"float32"<td>same as {{input}}<td>1 to 4
  <tr><td>*outputs[1]*<td>"int32", "float32"<td>"int32"<td>same as {{input}}<td>1 to 4
</table>
"""

DEFINITIONS = """\
format: 1
enums: {MLOperandDataType: [float32, float16, int32], MLBlendMode: [soft, hard]}
dictionaries:
  MLOperatorOptions:
    inherits: null
    members: {label: {type: USVString, default: "", description: A name.}}
  MLBlendOptions:
    members:
      alpha: {type: double, default: 1, description: A share.}
      mode: {type: MLBlendMode, default: soft, description: How.}
ops:
  blend:
    description: Blends.
    formula: a
    arguments: {a: {description: A tensor.}}
    options: MLBlendOptions
    supportLimits: MLBlendSupportLimits
    operands:
      a: {types: [float32, float16], requiredTypes: [float32], ranks: 1 to N}
      output: {types: same as a, ranks: same as a, shape: a.shape}
    checks: [{require: options.alpha >= 0}]
    decomposition: return builder.cast(a, a.dataType);
    tolerance: 0
    cases: [{name: one, arguments: {a: [1]}, options: {alpha: 2}, expect: [1]}]
  cast:
    description: Casts.
    formula: x
    arguments: {input: {description: A tensor.}, dataType: {type: MLOperandDataType, description: A type.}}
    operands:
      input: {types: any, requiredTypes: [int32]}
      output: {types: any, requiredTypes: [int32], ranks: same as input, typeFrom: dataType}
    tolerance: 0
"""


@pytest.fixture
def project(tmp_path, cli, monkeypatch):
    (tmp_path / "defs").mkdir()
    (tmp_path / "defs" / "blend.yaml").write_text(DEFINITIONS)
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return cli(*arguments, "--opdefs", tmp_path / "defs")

    def imported(text, status=0, name="next"):
        (tmp_path / "index.bs").write_text(text)
        run.outcome = run("import", "index.bs", "--proposal", name)
        assert run.outcome.status == status, run.outcome
        assert run("drift", "index.bs", "--proposal", name).status == status
        return yaml.safe_load((tmp_path / "spec" / name / "changes.yaml").read_text())

    run.imported = imported
    return run


def edited(*pairs):
    text = SPEC
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def blend(**changes):
    return {"ops": {"blend": changes}}


def options(**members):
    return {"dictionaries": {"MLBlendOptions": {"members": members}}}


@pytest.mark.parametrize(
    ("edits", "changes"),
    [
        ((), {}),
        (("alpha = 1", "alpha = 0.5"), options(alpha={"default": 0.5})),
        (("double alpha", "float alpha"), options(alpha={"type": "float"})),
        (("double alpha", "double share"), options(share={"renames": "alpha"})),
        (('"hard"', '"firm"'), {"enums": {"MLBlendMode": {"firm": {"renames": "hard"}}}}),
        ((', "hard"', ""), {"enums": {"MLBlendMode": {"remove": ["hard"]}}}),
        (
            ("MLBlendOptions", "MLMixOptions"),
            {"dictionaries": {"MLMixOptions": {"renames": "MLBlendOptions"}}},
        ),
        (("blend", "blend2d"), {"ops": {"blend2d": {"renames": "blend"}}}),
        (('"int32" }', '"int32", "bfloat16" }'), {"enums": {"MLOperandDataType": {"add": ["bfloat16"]}}}),
        (('"float32", "float16"<td>', "any<td>"), blend(operands={"a": {"types": "any"}})),
        (
            ("1 to N", "2 to 3", "1 to 5", "2"),
            blend(operands={"a": {"ranks": "2 to 3", "requiredRanks": 2}, "output": {"requiredRanks": 2}}),
        ),
        (
            ("MLOperand a", "MLOperand x", "{{a}}", "{{x}}", "Limits a;", "Limits x;"),
            blend(arguments={"x": {"renames": "a"}}),
        ),
        (
            ("double alpha = 1;", ""),
            options(alpha=None) | blend(checks={"remove": ["options.alpha >= 0"]}, declaredOnly=True),
        ),
        (
            ('"hard"', '"hard", "even"'),
            {"enums": {"MLBlendMode": {"add": ["even"]}}} | blend(declaredOnly=True),
        ),
        (
            ("blend(", "blend(long n, "),
            blend(
                arguments={"n": {"type": "long", "description": "To be written.", "before": "a"}},
                declaredOnly=True,
            ),
        ),
        (
            ("  MLOperand cast(", "  // ", "MLSingleInputSupportLimits cast;", ""),
            {"ops": {"cast": None, "blend": {"decomposition": None, "declaredOnly": True}}},
        ),
    ],
)
def test_writes_the_least_change_after_which_nothing_differs(project, edits, changes):
    assert project.imported(edited(*edits)) == {"format": 1, **changes}


def test_a_new_op_is_declared_but_not_executed(project):
    pick = project.imported(SPEC + NEW_OP)["ops"]["pick"]
    assert pick["declaredOnly"] and list(pick["operands"]) == ["input", "mask", "output0", "output1"]
    assert "Declared but not executed: pick" in project.outcome.out
    checked = project("check", "pick")
    assert checked.status == 0 and "declared but not executed" in checked.out


def test_the_old_decomposition_of_a_declared_op_is_not_searched(project):
    project.imported(edited('"hard"', '"hard", "even"'), name="even")
    checked = project("check", "blend")
    assert checked.status == 0 and "by search" not in checked.out


def test_a_later_import_builds_on_an_earlier(project, tmp_path):
    project.imported(SPEC + NEW_OP)
    later = project.imported(SPEC + NEW_OP.replace("1e-7", "0.5"), name="later")
    assert later == {"format": 1, "dictionaries": {"MLPickOptions": {"members": {"gap": {"default": 0.5}}}}}
    assert yaml.safe_load((tmp_path / "spec/later/proposal.yaml").read_text())["buildsOn"] == ["next"]


def test_what_no_definition_can_say_is_listed_and_the_rest_is_imported(project):
    text = edited("alpha = 1;", "alpha = 2; octet small;", '"int32" }', '"int32", "int3" }')
    assert project.imported(text, status=1) == {"format": 1, **options(alpha={"default": 2})}
    left = json.loads(project("drift", "index.bs", "--proposal", "next", "--json").out)["differences"]
    assert [it["subject"] for it in left] == ["MLBlendOptions.small", 'MLOperandDataType."int3"']
    assert "2 differences could not be imported" in project.outcome.out


def test_an_entry_that_the_definitions_refuse_is_left_out(project):
    text = SPEC + "<xmp class=idl>partial interface MLGraphBuilder { MLOperand zeros(long n); };</xmp>"
    assert project.imported(text, status=1) == {"format": 1}
    assert "zeros is left as it was" in project.outcome.out


def test_nothing_is_overwritten_or_half_written(project, tmp_path):
    project.imported(SPEC)
    (tmp_path / "prose.bs").write_text("No IDL.")
    for file, name, cause in [
        ("index.bs", "next", "exists already"),
        ("index.bs", "../Next", "will not do"),
        ("prose.bs", "other", "has no IDL"),
    ]:
        outcome = project("import", file, "--proposal", name)
        assert outcome.status == 2 and cause in outcome.err
    assert [path.name for path in (tmp_path / "spec").iterdir()] == ["next"]


def test_a_type_that_the_tables_keep_from_an_op(project):
    text = edited('"int32" };', '"int32", "int4" };').replace("<td>any", '<td>"float32", "float16", "int32"')
    changes = project.imported(text)
    assert changes["dataTypes"] == {"int4": {"ops": []}} and "ops" not in changes
