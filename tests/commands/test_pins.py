"""`check` fails a wrong check, and says which checks the cases do not pin."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from opspec.project import BUNDLED

WRONG = {
    "conv2d": ("inputChannels === filterInputChannels", "inputChannels >= filterInputChannels"),
    "slice": ("!strides.includes(0)", "!strides.includes(0) && strides.every((s, i) => s <= sizes[i])"),
    "softmax": ("require: axis < input.shape.length", "require: axis < input.shape.length && axis < 4"),
    "pad": ("endingPadding.length === input", "endingPadding.length >= input"),
}
MINE = """format: 1
ops:
  rowOf:
    description: Takes one row.
    formula: output[0, j] = input[row, j]
    category: Tensor manipulation
    result: The row.
    arguments:
      input: {description: The matrix.}
      row: {type: "[EnforceRange] unsigned long", description: Which row.}
    operands:
      input: {types: [float32], ranks: 2}
      output: {types: same as input, ranks: 2, shape: "[1, input.shape[1]]"}
    checks:
      - {require: "row < input.shape[0]"}
    decomposition: return builder.slice(input, [row, 0], [1, input.shape[1]]);
    tolerance: 0
    cases:
      - {name: the first, arguments: {input: [[1, 2], [3, 4], [5, 6]], row: 0}, expect: [[1, 2]]}
      - {name: far past the end, arguments: {input: {shape: [3, 2]}, row: 9}, throws: TypeError}
"""


@pytest.fixture
def edit(tmp_path):
    def write(op, old, new):
        folder = Path(shutil.copytree(BUNDLED / "opdefs", tmp_path / "opdefs"))
        (path,) = folder.rglob(f"{op}.yaml")
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")
        return folder

    return write


@pytest.mark.parametrize("op", WRONG)
def test_a_wrong_check_fails(cli, edit, op):
    assert cli("check", op, "--opdefs", edit(op, *WRONG[op])).status == 1


def test_the_kernel_shows_a_loose_check_by_itself(cli, edit):
    folder = edit("slice", "starts[axis] + sizes[axis] <= size", "starts[axis] + sizes[axis] <= size + 1")
    assert "the kernel: it needs a box within the input" in cli("check", "slice", "--opdefs", folder).out


def test_every_bundled_op_with_checks_promises_its_pins(model):
    ops = model.with_proposals([]).ops.values()
    assert [op.name for op in ops if op.definition.checks and not op.definition.pinned] == []


def test_an_author_is_given_the_cases_that_pin_a_check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("opspec.yaml").write_text("format: 1\n")
    Path("opdefs").mkdir()
    (path := Path("opdefs/mine.yaml")).write_text(MINE)
    outcome = cli("check", "rowOf")
    assert outcome.status == 0, outcome.out + outcome.err
    assert "mine.yaml:15: warning: rowOf: its cases do not pin this check" in outcome.out
    cases = re.findall(r"if the check is right, add: (.*)", outcome.out)
    assert sorted("throws" in case for case in cases) == [False, True]
    path.write_text(MINE + "".join(f"      - {case}\n" for case in cases))
    assert cli("check", "rowOf", "--strict").status == 0


def test_an_op_on_one_line_is_not_blamed_for_steps_that_are_no_checks(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("opspec.yaml").write_text("format: 1\n")
    Path("opdefs").mkdir()
    Path("opdefs/mine.yaml").write_text(json.dumps(yaml.safe_load(MINE)))
    outcome = cli("check", "rowOf")
    assert outcome.status == 0 and "one line" in outcome.out and "can not build" not in outcome.out
