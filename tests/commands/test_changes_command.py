"""What the commands see of a project's changes files, on the bundled definitions."""

import json
import re

import pytest

from opspec.project import BUNDLED, Project
from opspec_gen.render.document import Document
from opspec_model.project.json_schema import json_schema
from opspec_model.project.proposal import load_proposal
from opspec_model.sources.yaml_reader import read_yaml

RENAMES = """\
format: 1
enums:
  MLInputOperandLayout: {first: {renames: nchw}, channels-last: {renames: nhwc}}
  MLRecurrentNetworkActivation: {ramp: {renames: relu}, logistic: {renames: sigmoid}}
dictionaries:
  MLGemmOptions: {members: {transposeA: {renames: aTranspose}}}
  MLLayerNormalizationOptions: {members: {gamma: {renames: scale}}}
ops:
  dot: {renames: matmul, arguments: {left: {renames: a}}}
"""
NARROW_TYPES = """\
format: 1
enums: {MLOperandDataType: {add: [bfloat16, int4]}}
ops:
  quantizeLinear:
    operands: {input: {types: {add: [bfloat16]}}, zeroPoint: {types: {add: [int4]}}}
    cases:
      add:
        - name: four bits
          dataType: bfloat16
          arguments: {input: [-40, 3, 40], scale: [2], zeroPoint: {data: [1], dataType: int4}}
          expect: [-8, 3, 7]
          tolerance: 0
"""


@pytest.fixture
def propose(tmp_path, monkeypatch):
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        folder = tmp_path / "spec" / name
        folder.mkdir(parents=True)
        (folder / "proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
        (folder / "changes.yaml").write_text(text, encoding="utf-8")
        return folder / "changes.yaml"

    return write


def test_renamed_ops_pass_their_own_cases_and_wpts(cli, propose, make_case, case_file):
    propose("names", RENAMES)
    matrices = [
        {"data": data, "descriptor": {"shape": [2, 1], "dataType": "float32"}} for data in ([1, 2], [3, 4])
    ]
    product = {"data": [11], "descriptor": {"shape": [1, 1], "dataType": "float32"}}
    case = make_case(
        "gemm", *matrices, expect=product, options={"aTranspose": True}, source="gemm.https.any.js"
    )
    ops = ["dot", "gemm", "layerNormalization", "instanceNormalization", "gruCell"]
    outcome = cli("check", *ops, "--wpt", case_file(case), "--no-search", "--json")
    report = json.loads(outcome.out)
    assert (outcome.status, sorted(report["ops"])) == (0, sorted(ops))
    assert {it["status"] for it in report["cases"] if it["origin"] == "wpt"} == {"passed"}
    assert "as code" not in outcome.out + outcome.err


def test_rival_proposals_need_a_name(cli, propose):
    for name, alpha in (("a", 2), ("b", 3)):
        propose(
            name,
            f"format: 1\ndictionaries:\n  MLEluOptions:\n    members:\n      alpha: {{default: {alpha}}}\n",
        )
    refused = cli("explain", "elu")
    [shown] = re.findall(r"```text\n(.*)\n", (BUNDLED / "site/changes.md").read_text("utf-8"))
    assert (refused.status, refused.err.splitlines()[0]) == (2, shown)
    explained = json.loads(cli("explain", "elu", "--proposal", "b", "--json").out)
    assert float(explained["options"]["alpha"]["default"]) == 3
    assert Project.find().today.op("elu").options["alpha"].default == 1


def test_the_examples_of_the_manual_and_of_the_starter_apply_and_fit_the_schema(
    cli, propose, needs, tmp_path
):
    needs("jsonschema")
    from jsonschema import Draft7Validator

    page = (BUNDLED / "site/changes.md").read_text("utf-8")
    examples = [text.removeprefix("format: 1\n") for text in re.findall(r"```yaml\n(.*?)```", page, re.S)]
    paths = [propose(f"example-{index}", "format: 1\n" + text) for index, text in enumerate(examples)]
    cli("new", "proposal", "starter")
    starter = tmp_path / "spec/starter/changes.yaml"
    validator = Draft7Validator(json_schema("changes", Project().data_types))
    validator.validate(read_yaml(starter).value)
    starter.write_text(re.sub(r"(?m)^  # (?!A name)", "  ", starter.read_text("utf-8")), "utf-8")
    project = Project.find()
    for path in [*paths, starter, BUNDLED / "spec/accumulation-precision/changes.yaml"]:
        validator.validate(read_yaml(path).value)
        changes = load_proposal(path.parent.name, project.spec_folders).changes(project.today)
        assert changes.items and not changes.of("other key")
    for wrong in ({"ops": {"elu": {"tolerence": 1}}}, {"enums": {"MLPaddingMode": {"ad": ["wrap"]}}}):
        assert not validator.is_valid({"format": 1, **wrong})


def test_the_released_accumulation_key_means_what_the_proposal_says(model, propose, tmp_path):
    (tmp_path / "opdefs").mkdir()
    released = BUNDLED / "tests/commands/data/released-opdefs/accumulation.yaml"
    (tmp_path / "opdefs/accumulation.yaml").write_bytes(released.read_bytes())
    own = Project.find().model
    assert own.definitions.shared_options["accumulatorType"].node.path.name == "accumulation.yaml"
    [theirs], [ours] = own.shared_options.values(), model.shared_options.values()
    assert theirs == ours.model_copy(update={"templates": ours.proposal})
    assert own.dictionaries == model.dictionaries


def test_an_op_that_sums_may_get_a_dictionary_of_its_own(propose):
    propose(
        "start",
        """\
format: 1
dictionaries:
  MLStartOptions: {inherits: MLReduceOptions, members: {start: {type: double, description: A start.}}}
ops: {reduceSum: {options: MLStartOptions}, reduceMax: {options: MLStartOptions}, l2Pool2d: null}
""",
    )
    ops = Project.find().model.ops
    gained = {
        name: [it for it in ("start", "accumulatorType") if it in op.options] for name, op in ops.items()
    }
    assert gained["reduceSum"] == ["start", "accumulatorType"]
    assert (gained["reduceMax"], gained["reduceMean"]) == (["start"], ["accumulatorType"])


def test_a_removed_check_spares_the_cases_of_the_other_checks(cli, propose):
    check = "input.shape.every((size, axis) => starts[axis] + sizes[axis] <= size)"
    propose("p", "format: 1\nops: {slice: {checks: {remove: ['" + check + "']}}}")
    outcome = cli("check", "slice", "--no-search", "--json")
    statuses = {it["name"]: it["status"] for it in json.loads(outcome.out)["cases"]}
    assert (outcome.status, statuses.pop("past the end")) == (0, "skipped")
    assert "a stride of 0" in statuses and set(statuses.values()) == {"passed"}


def test_a_new_default_leaves_the_caveats_as_they_are_printed(propose):
    folder = propose("p", "format: 1\ndictionaries: {MLEluOptions: {members: {alpha: {default: 2}}}}").parent
    changes = load_proposal("p", [folder.parent]).changes(Project.find().model)
    assert changes.of("default") and not changes.of("caveats")


def test_decompositions_take_new_narrow_types(cli, propose):
    propose("p", NARROW_TYPES)
    outcome = cli("check", "quantizeLinear", "--no-search", "--json")
    assert outcome.status == 0 and "four bits" in {it["name"] for it in json.loads(outcome.out)["cases"]}


def test_a_proposal_of_yaml_alone_has_a_page(propose):
    folder = propose("p", "format: 1\nops: {flip: {renames: reverse}}").parent
    source, _ = Document(load_proposal("p", [folder.parent]), Project.find().model).page()
    assert "# Changes #" in source.text and "flip" in source.text
