"""Proposals that add a data type or make an operand optional, on the bundled definitions.

The expected floats follow from the OFP8 and MX definitions: E4M3 ends at 448, E5M2 at 57344 and E2M1 at 6.
Those of quantizeLinear follow from ONNX's formula, saturate(x / scale + zeroPoint).
"""

import json
from textwrap import dedent

import numpy as np
import pytest

import opspec
from opspec.project import Project
from opspec.proposing.contrast import Contrast
from opspec_model.changes.difference import Changes
from opspec_model.values.graph import Tensor

FLOAT8 = """
    enums:
      MLOperandDataType: {add: [float8e4m3]}
    ops:
      dequantizeLinear:
        operands: {input: {types: {add: [float8e4m3]}}}
        cases:
          add:
            - name: keeps fractions
              dataType: float8e4m3
              arguments: {input: [0.625, -448], scale: [2], zeroPoint: [0.125]}
              expect: [1, -896.25]
      quantizeLinear:
        operands: {zeroPoint: {types: {add: [float8e4m3]}}}
        cases:
          add:
            - name: keeps fractions and saturates
              arguments:
                input: [1, 0.6, 2000, -Infinity, NaN]
                scale: [2]
                zeroPoint: {data: [0], dataType: float8e4m3}
              expect: [0.5, 0.3125, 448, -448, NaN]
              tolerance: 0
    """
OPTIONAL = """
    dictionaries:
      MLQuantizeLinearOptions:
        members: {outputDataType: {type: MLOperandDataType, default: uint8, description: A type.}}
    ops:
      dequantizeLinear:
        arguments: {zeroPoint: {optional: true}}
        cases:
          add: [{name: symmetric, dataType: int8, arguments: {input: [-128], scale: [0.5]}, expect: [-64]}]
      quantizeLinear:
        options: MLQuantizeLinearOptions
        arguments: {zeroPoint: {optional: true}}
        operands: {output: {typeFrom: outputDataType}}
        cases:
          add:
            - {name: unsigned, arguments: {input: [300, -4], scale: [0.5]}, expect: [255, 0]}
            - name: signed
              arguments: {input: [300, -4], scale: [0.5]}
              options: {outputDataType: int8}
              expect: {dataType: int8, data: [127, -8]}
      prelu:
        arguments: {slope: {optional: true, whenAbsent: 0.25}}
        sizes: {outputShape: "slope === undefined ? input.shape : broadcast(input.shape, slope.shape)"}
        cases: {add: [{name: no slope, arguments: {input: [-4, 2]}, expect: [-1, 2]}]}
    """


@pytest.fixture
def propose(tmp_path, monkeypatch):
    """`propose(TEXT)` makes a project whose one changes file has TEXT from line 2."""
    monkeypatch.chdir(tmp_path)

    def write(text):
        (folder := tmp_path / "spec/p").mkdir(parents=True, exist_ok=True)
        (tmp_path / "opspec.yaml").write_text("format: 1\n")
        (folder / "proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
        (folder / "changes.yaml").write_text(f"format: 1\n{dedent(text).lstrip()}\n")

    return write


def adding(name, entry=None):
    stated = f"\ndataTypes: {{{name}: {entry}}}" if entry else ""
    return f"enums: {{MLOperandDataType: {{add: [{name}]}}}}{stated}"


@pytest.mark.parametrize(
    ("name", "entry", "expected"),
    [
        ("float8e4m3", None, [448, -448, 448, 1.25, "NaN"]),
        ("float8e4m3", "{overflow: nan}", ["NaN", "NaN", 448, 1.25, "NaN"]),
        ("float8_e4m3fn", None, ["NaN", "NaN", 448, 1.25, "NaN"]),
        ("float8e5m2", None, [57344, -57344, 448, 1.25, "NaN"]),
        ("bf8", "{format: float8_e5m2, overflow: infinity}", ["Infinity", "-Infinity", 448, 1.25, "NaN"]),
    ],
)
def test_a_cast_overflows_as_the_type_says(cli, propose, make_case, case_file, name, entry, expected):
    propose(adding(name, entry))
    case = make_case("cast", [1e6, "-Infinity", 464, 1.3, "NaN"])
    case["graph"]["operators"][0]["arguments"].append({"dataType": name})
    [result] = json.loads(cli("run", case_file(case), "--json").out)["cases"]
    assert result["outputs"]["y"] == {"data": expected, "descriptor": {"shape": [5], "dataType": name}}


def test_evaluate_knows_the_working_groups_name():
    assert opspec.evaluate("cast", np.float32([1000]), "float8e4m3").astype(float).tolist() == [448]


def test_quantization_to_a_float_passes_every_check(cli, propose, either_start):
    propose(FLOAT8)
    assert (outcome := cli("check", "quantizeLinear", "dequantizeLinear")).status == 0, outcome


def test_a_renamed_zero_point_is_carried_into_the_float_case(cli, propose):
    propose(f"""
        {adding("float8e4m3")}
        ops:
          quantizeLinear:
            arguments: {{offset: {{renames: zeroPoint}}}}
            operands: {{offset: {{types: {{add: [float8e4m3]}}}}}}
        """)
    assert (outcome := cli("check", "quantizeLinear")).status == 0, outcome


def test_a_type_can_be_for_chosen_ops(cli, propose, make_case, case_file):
    propose(
        adding("int4", "{ops: [identity]}") + "\nops: {reverse: {operands: {input: {types: {add: int4}}}}}"
    )
    ops = ("identity", "reverse", "transpose")
    cases = case_file(*(make_case(op, [-8, 7], data_type="int4", name=op) for op in ops))
    statuses = [case["status"] for case in json.loads(cli("run", cases, "--json").out)["cases"]]
    assert statuses == ["ran", "ran", "error"]


def test_optional_operands_pass_every_check(cli, propose):
    propose(OPTIONAL)
    assert (outcome := cli("check", "quantizeLinear", "dequantizeLinear", "prelu")).status == 0, outcome


def test_a_patch_is_held_to_the_old_calls_that_lack_a_new_optional_operand(propose, tmp_path):
    propose("""
        ops:
          softmax:
            arguments: {bias: {type: MLOperand, optional: true, whenAbsent: 0, description: A bias.}}
            operands: {bias: {types: same as input}}
            supportLimits: MLSoftmaxSupportLimits
        """)
    model = Project(tmp_path).model
    changes = Changes(model.with_proposals([]), model.with_proposals(["p"]))
    contrast, x = Contrast(changes, changes.after.op("softmax")), Tensor("float32", (2,))
    assert contrast.in_new_names({"input": x, "axis": 0}) == {"input": x, "axis": 0}
    assert contrast.in_new_names({"input": x}) is None


def test_a_snippet_may_pass_undefined_but_not_null(cli, propose):
    text = "ops:\n  relu: {decomposition: 'return builder.prelu(input, %s, {label: \"a\"});'}\n  prelu:\n"
    text += "    arguments: {slope: {optional: true, whenAbsent: 0}}\n"
    text += "    sizes: {outputShape: 'slope ? broadcast(input.shape, slope.shape) : input.shape'}"
    propose(text % "undefined")
    assert "output: float32 [2] = [0, 3]" in cli("explain", "relu", "input=-2,3").out
    propose(text % "null")
    outcome = cli("explain", "relu", "input=-2,3")
    assert "slope must be an MLOperand, not null" in outcome.out + outcome.err


def test_a_json_case_may_skip_to_its_options(cli, propose, make_case, case_file):
    propose(OPTIONAL)
    expect = {"data": [-8], "descriptor": {"shape": [1], "dataType": "int8"}}
    case = make_case("quantizeLinear", [-4], [0.5], options={"outputDataType": "int8"}, expect=expect)
    for via in ("kernel", "decomposition"):
        assert "1 passed" in cli("run", case_file(case), "--via", via).out


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (adding("fp8"), 2, "nothing says which numbers the type 'fp8' holds"),
        (adding("fp8", "{overflow: nan}"), 3, "'fp8' lacks the key 'format'"),
        (adding("fp8", "{format: e4m3}"), 3, "should be 'bfloat16', 'float8_e4m3fn'"),
        (adding("fp8", "{format: float8_e5m2, overflow: clamp}"), 3, "'saturate', 'infinity' or 'nan'"),
        (adding("float8e4m3", "{overflow: infinity}"), 3, "float8_e4m3fn has no infinity"),
        (adding("float8e4m3", "{format: float8_e5m2}"), 3, "stands for the format float8_e4m3fn"),
        (adding("float8e4m3, float8_e4m3fn"), 2, "both have the format float8_e4m3fn"),
        (adding("int4", "{overflow: saturate}"), 3, "the overflow of int4 is fixed"),
        (adding("int4", "{ops: [reshap]}"), 3, "there is no op 'reshap'; did you mean 'reshape'?"),
        (adding("int4", "{ops: [relu]}"), 3, "no operand of relu takes 'any'"),
        (adding("int4", "{op: [cast]}"), 3, "unknown key 'op'; did you mean 'ops'?"),
        ("dataTypes: {int4: {ops: []}}", 2, "'int4' is not a data type"),
        ("ops: {cast: {operands: {input: {types: {add: [int4]}}}}}", 2, "'int4' is not a data type"),
        ("ops: {relu: {arguments: {input: {optional: true}}}}", 2, "is the first operand of relu"),
        ("ops: {softmax: {arguments: {axis: {optional: true}}}}", 2, "only an MLOperand can be optional"),
        ("ops: {quantizeLinear: {arguments: {scale: {optional: true}}}}", 2, "in front of 'zeroPoint'"),
        ("ops: {prelu: {arguments: {slope: {optional: true}}}}", 2, "which a call of prelu may leave out"),
    ],
)
def test_a_bad_change_is_shown_at_its_line(cli, propose, text, line, cause):
    propose(text)
    outcome = cli("check", "relu")
    assert outcome.status == 2 and f"changes.yaml:{line}: error:" in outcome.err and cause in outcome.err
