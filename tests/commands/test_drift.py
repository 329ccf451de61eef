import json
import os
from pathlib import Path

import pytest

from opspec_gen.drift import find_drift
from opspec_gen.render import idl
from opspec_model.errors import InputError

# What the IDL that .ci/webref.sh pins has that the definitions lack, as (subject, change).
LATER_UPSTREAM_CHANGES = []

SPEC = """\
<pre class=idl>
[Exposed=Window] interface MLGraphBuilder {
  constructor(MLContext context);
  Promise&lt;MLGraph> build(MLNamedOperands outputs);
};
dictionary MLContextOptions { boolean accelerated = true; };
dictionary MLOperatorOptions { USVString label = ""; };
dictionary MLOpSupportLimits { MLTensorLimits input; };
</pre>
<!-- <script type=idl>partial interface MLGraphBuilder { MLOperand withdrawn(); };</script> -->
<script type="idl">
enum MLBlendMode { "hard", "soft" };

dictionary MLBlendOptions : MLOperatorOptions {
  // The share of a.
  double alpha = 1.0;
  MLBlendMode mode = "soft";
  MLOperand   bias;
};
partial interface MLGraphBuilder {
  MLOperand blend(MLOperand a,
                  sequence<[EnforceRange] unsigned long> axes,
                  optional MLBlendOptions options = {});
};
dictionary MLBlendSupportLimits { MLTensorLimits a; MLTensorLimits bias; MLTensorLimits output; };
partial dictionary MLOpSupportLimits { MLBlendSupportLimits blend; };
</script>
<table class=data link-for="MLGraphBuilder/blend(a, axes, options)">
  <caption>Tensor limits for {{MLGraphBuilder/blend()}}</caption>
  <thead><tr><th>operand<th>types<th>required<th>ranks<th>required</tr></thead>
  <tr>
    <td>{{a}}</td>
    <td>{{MLOperandDataType/"float16"}}, {{MLOperandDataType/"float32"}}</td>
    <td>{{MLOperandDataType/"float32"}}</td>
    <td>1 to [=/any rank|N=]</td>
    <td>1 to 5</td>
  </tr>
  <tr><td>{{MLBlendOptions/bias}}<td>[=/same type as|same as=] {{a}}<td>"float32"<td>[=/any rank|N=]<td>0 to 5
  <tr><td>*output*<td>same as {{a}}<td>"float32"<td>[=/same rank as|same as=] {{a}}<td>1 to 5
</table>
"""

DEFINITIONS = """\
format: 1
enums: {MLBlendMode: [soft, hard]}
dictionaries:
  MLOperatorOptions:
    inherits: null
    members: {label: {type: USVString, default: "", description: A name.}}
  MLBlendOptions:
    members:
      alpha: {type: double, default: 1, description: A share.}
      bias: {description: An offset.}
      mode: {type: MLBlendMode, default: soft, description: How.}
ops:
  blend:
    description: Blends.
    formula: a
    arguments:
      a: {description: A tensor.}
      axes: {type: "sequence<[EnforceRange] unsigned long>", description: Axes.}
    options: MLBlendOptions
    supportLimits: MLBlendSupportLimits
    operands:
      a: {types: [float32, float16], requiredTypes: [float32], ranks: 1 to N}
      bias: {types: same as a}
      output: {types: same as a, ranks: same as a}
    tolerance: 0
"""


@pytest.fixture
def drift(tmp_path, cli):
    (tmp_path / "defs").mkdir()
    (tmp_path / "defs" / "blend.yaml").write_text(DEFINITIONS)

    def run(text, *flags, encoding="utf-8"):
        (tmp_path / "my spec.bs").write_text(text, encoding=encoding)
        return cli("drift", tmp_path / "my spec.bs", "--opdefs", tmp_path / "defs", *flags)

    return run


def test_layout_order_and_comments_are_no_difference(drift):
    for outcome in (drift(SPEC), drift(SPEC.replace("\n", " \r\n"), encoding="utf-16")):
        assert outcome.status == 0
        assert outcome.out.endswith("no difference in 11 IDL members and 3 rows of limits\n")


@pytest.mark.parametrize(
    ("old", "new", "subject", "change", "line"),
    [
        ("alpha = 1.0", "alpha = 0.5", "MLBlendOptions.alpha", "changed", 16),
        ("double alpha", "float alpha", "MLBlendOptions.alpha", "changed", 16),
        ("MLOperand   bias", "required MLOperand bias", "MLBlendOptions.bias", "changed", 18),
        ("MLOperand   bias;", "MLOperand bias; long beta;", "MLBlendOptions.beta", "added", 18),
        ("double alpha = 1.0;", "", "MLBlendOptions.alpha", "removed", 14),
        ('"hard", ', "", 'MLBlendMode."hard"', "removed", 12),
        ('"hard", ', '"hard", "even", ', 'MLBlendMode."even"', "added", 12),
        ("MLBlendSupportLimits {", "MLBlendSupportLimits : Other {", "MLBlendSupportLimits", "changed", 25),
        ("[EnforceRange] ", "", "MLGraphBuilder.blend", "changed", 21),
        ("MLOperand a,", "MLOperand input,", "MLGraphBuilder.blend", "changed", 21),
        ("  MLOperand blend(", "  sequence<MLOperand> blend(", "MLGraphBuilder.blend", "changed", 21),
        ("= {});", "= {}); MLOperand blend(MLOperand a);", "MLGraphBuilder.blend", "changed", 23),
        ("= {});", "= {}); MLOperand mix(MLOperand a);", "MLGraphBuilder.mix", "added", 23),
        ("MLBlendSupportLimits blend;", "", "MLOpSupportLimits.blend", "removed", 8),
        ("MLTensorLimits bias; ", "", "MLBlendSupportLimits.bias", "removed", 25),
        ('{{MLOperandDataType/"float16"}}, ', "", "blend.a: allowed data types", "changed", 33),
        ('<td>{{MLOperandDataType/"float32"}}', '<td>"int8"', "blend.a: required data types", "changed", 34),
        ("1 to [=/any rank|N=]", "1 to 4", "blend.a: allowed ranks", "changed", 35),
        ("<td>1 to 5</td>", "<td>1 to 6</td>", "blend.a: required ranks", "changed", 36),
        ("<td>same as {{a}}", "<td>same as {{bias}}", "blend.output: allowed data types", "changed", 39),
        ("</table>", "<tr><td>{{b}}<td>any<td>any<td>1<td>1</table>", "blend.b", "added", 40),
        (SPEC.split("\n")[37], "", "blend.bias", "removed", 28),
        ("Tensor limits for", "Examples of", "blend: tensor limits", "removed", 21),
    ],
)
def test_finds_each_kind_of_change(drift, old, new, subject, change, line):
    assert SPEC.count(old) == 1
    outcome = drift(SPEC.replace(old, new), "--json")
    assert outcome.status == 1
    found = [(d["subject"], d["change"], d["line"]) for d in json.loads(outcome.out)["differences"]]
    assert found == [(subject, change, line)]


def test_a_new_ops_dictionary_is_reported_with_it(drift):
    added = "partial interface MLGraphBuilder { MLOperand mix(MLMix m); }; dictionary MLMix { long n; };"
    differences = json.loads(drift(f"{SPEC}<xmp class='idl'>{added}</xmp>", "--json").out)["differences"]
    assert [d["subject"] for d in differences] == ["MLGraphBuilder.mix", "MLMix"]


@pytest.mark.parametrize(("number", "status"), [("(bigint or\n unrestricted double)", 0), ("double", 1)])
def test_the_type_of_a_number_is_compared(drift, number, status):
    outcome = drift(f"{SPEC}<xmp class='idl'>typedef {number} MLNumber;</xmp>")
    assert (outcome.status, "MLNumber differs" in outcome.out) == (status, bool(status))


def test_a_difference_points_to_the_projects_proposals_that_are_not_named(drift, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("init")
    for name in ("half", "other"):
        (tmp_path / "spec" / name).mkdir(parents=True)
        (tmp_path / "spec" / name / "proposal.yaml").write_text("{format: 1, title: T, summary: S}")
    changed = SPEC.replace("alpha = 1.0", "alpha = 0.5")
    assert "name it: --proposal half\n    it also has other\n" in drift(changed).out
    assert "name it: --proposal other\n" in drift(changed, "--proposal", "half").out
    assert "--proposal" not in drift(SPEC).out


def test_shows_both_sides_and_both_places(drift):
    changed = SPEC.replace("alpha = 1.0", "alpha = 0.5")
    head, spec, ours, place, _ = drift(changed).out.splitlines()
    assert head.endswith("my spec.bs:16: error: MLBlendOptions.alpha differs")
    assert spec.endswith("double alpha = 0.5") and ours.endswith("double alpha = 1")
    assert place.endswith("blend.yaml:9")
    annotation = drift(changed, "--format", "github").out
    assert ",line=16::" in annotation and "MLBlendOptions.alpha differs" in annotation


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Only prose.", "has no IDL for MLGraphBuilder"),
        (SPEC.replace("double alpha = 1.0;", "double = ;"), "my spec.bs:16: error: is not Web IDL"),
    ],
)
def test_refuses_what_it_cannot_read(drift, text, message):
    outcome = drift(text)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_an_unreadable_table_does_not_hide_the_idl(drift):
    outcome = drift(SPEC.replace("    <td>1 to 5</td>\n", "").replace("alpha = 1.0", "alpha = 0.5"))
    assert outcome.status == 1 and "MLBlendOptions.alpha differs" in outcome.out
    assert "my spec.bs:32: error: a row of tensor limits has 5 cells, not 4" in outcome.out


def test_an_older_table_is_compared_in_the_columns_that_it_has(drift):
    older = (
        SPEC[: SPEC.index("<table")]
        + """<table id=constraints-blend link-for="MLGraphBuilder/blend(a), MLGraphBuilder/mix(a, b)">
      <caption>Constraints for blending operations</caption>
      <thead><tr><th>input operand<th>[=/allowed data types=]<th>[=/allowed ranks=]</tr></thead>
      <tr><td>{{a}}<td>"float16", "float32"<td>1 or greater
      <tr><td>{{MLBlendOptions/bias}}<td>specified as part of operation steps<td>[=/any rank|N=]
      <tr><td>{{b}}<td>any<td>1
      <tr><td>*output*<td>[=/same as=] {{a}}<td>2
    </table><xmp class=idl>partial interface MLGraphBuilder { MLOperand mix(MLOperand b); };</xmp>"""
    )
    found = [(it["subject"], it["spec"]) for it in json.loads(drift(older, "--json").out)["differences"]]
    assert found[1:] == [("blend.output: allowed ranks", "2")] and found[0][0] == "MLGraphBuilder.mix"


@pytest.mark.parametrize("name", ["known.yaml", "known.json"])
def test_a_baseline_sets_aside_just_what_it_lists(drift, tmp_path, name):
    path = tmp_path / name
    changed = SPEC.replace("alpha = 1.0", "alpha = 0.5").replace("1 to [=/any rank|N=]", "2")
    assert drift(changed, "--baseline", path, "--write-baseline").status == 0
    path.write_text(path.read_text().replace("not reviewed yet", "agreed in review"))
    moved = drift("\n\n" + changed, "--baseline", path)
    assert moved.status == 0 and moved.out.endswith("the baseline sets 2 aside\n")

    further = changed.replace("alpha = 0.5", "alpha = 2")
    outcome = drift(further, "--baseline", path, "--json")
    report = json.loads(outcome.out)
    assert outcome.status == 1 and [it["spec"] for it in report["differences"]] == ["double alpha = 2"]
    assert [(it["spec"], it["reason"]) for it in report["setAside"]] == [("2", "agreed in review")]
    assert "warning: MLBlendOptions.alpha no longer has this difference" in outcome.err

    before, written = path.read_text(), drift(further, "--baseline", path, "--write-baseline")
    if path.suffix == ".json":
        assert (written.status, path.read_text()) == (2, before) and "remove it" in written.err
        return
    entries, _, retired = path.read_text().partition("# No longer found: ")
    assert [entries.count(reason) for reason in ("agreed in review", "not reviewed yet")] == [1, 1]
    assert retired == "MLBlendOptions.alpha: agreed in review\n"
    assert drift(SPEC, "--baseline", path).status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2\n", "known.yaml:1"),
        ("format: 1\nfindings: []\n", "known.yaml:2"),
        ("format: 1\ndifferences:\n  - subject: MLNumber\n", "reason"),
    ],
)
def test_a_bad_baseline_is_refused_and_kept(drift, tmp_path, text, message):
    (path := tmp_path / "known.yaml").write_text(text)
    outcome = drift(SPEC, "--baseline", path, "--write-baseline")
    assert outcome.status == 2 and message in outcome.err and path.read_text() == text


def test_a_baseline_must_be_named_and_exist(drift, tmp_path):
    assert "needs --baseline" in drift(SPEC, "--write-baseline").err
    assert "no such file" in drift(SPEC, "--baseline", tmp_path / "absent.yaml").err


def test_a_missing_file_is_an_input_error(model, tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        find_drift(model, tmp_path / "absent.idl")


def test_an_adopted_proposal_can_be_named(model, cli, tmp_path):
    path = tmp_path / "adopted.idl"
    path.write_text(idl.whole(model.with_proposals(["accumulation-precision"])))
    assert "MLSummingOptions is not in the definitions" in cli("drift", path).out
    assert cli("drift", path, "--proposal", "accumulation-precision").status == 0


def test_the_definitions_match_the_published_idl(model):
    if "OPSPEC_WEBREF_IDL" not in os.environ:
        pytest.skip("needs @webref/idl: source .ci/webref.sh")
    today = model.with_proposals([])
    drift = find_drift(today, Path(os.environ["OPSPEC_WEBREF_IDL"], "webnn.idl"))
    assert [(d.subject, d.change) for d in drift.differences] == LATER_UPSTREAM_CHANGES
    assert len(today.ops) == 95
