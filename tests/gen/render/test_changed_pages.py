"""The page of a proposal that changes existing ops in many ways."""

import html
import re
import subprocess
import sys
from pathlib import Path

import pytest

from opspec.project import BUNDLED
from opspec_gen.render.dialects import Markdown
from opspec_gen.render.differences import ChangeWording
from opspec_gen.render.document import Document
from opspec_gen.render.ledger import Ledger
from opspec_gen.render.prose import Prose
from opspec_model.errors import Location
from opspec_model.project.loader import load_model
from opspec_model.project.proposal import load_proposal

FOLDERS = [BUNDLED / "spec", Path(__file__).with_name("spec")]


@pytest.fixture(scope="module")
def many():
    return Document(load_proposal("many", FOLDERS), load_model([BUNDLED / "opdefs"], FOLDERS))


@pytest.fixture(scope="module")
def page(many):
    source, warnings = many.page()
    assert warnings == []
    return source.text


def read(text):
    text = re.sub(r"\[=(?:[^\]=]*/)?([^\]]*?)=\]|\{\{(?:[^{}]*/)?([^{}]*)\}\}", r"\1\2", text)
    return " ".join(html.unescape(re.sub(r"<[^>]*>|[`|]", "", text.replace("</td>", " ¦"))).split())


@pytest.mark.parametrize(
    "shown",
    [
        "resample2d(): input ¦ Allowed types changed ¦ float32, float16, uint8, int8 ¦ "
        "float32, float16, uint8, int8, int32",
        "Allowed ranks changed ¦ 4 ¦ 3 to 4",
        "Allowed types changed ¦ any ¦ any, now with bfloat16",
        'MLOperandDataType ¦ Data type added ¦ — ¦ "bfloat16"',
        'MLPaddingMode ¦ Enum value added ¦ — ¦ "wrap"',
        'Enum value removed ¦ "relu" ¦ —',
        "Enum value renamed ¦ reflection ¦ mirror",
        "MLGemmOptions ¦ Option renamed ¦ aTranspose ¦ transposeA",
        "MLGemmOptions: beta ¦ Default changed ¦ 1 ¦ 0.5",
        "MLTriangularOptions: diagonal ¦ Option removed",
        "flip() ¦ Operation renamed ¦ reverse ¦ flip",
        "tile ¦ Operation removed",
        "relu(): scale ¦ Argument added ¦ — ¦ MLScale scale",
        "relu() ¦ Tolerance changed ¦ 0 ULP ¦ 3 ULP",
        "¦ Computes max(0, x) for each element",
        "MLOperand relu(MLOperand x, MLScale scale, optional MLOperatorOptions options = {});",
        "conv2d() method steps gain these steps, before the graph connections are made, given options: "
        "1. If options.groups is greater than 1024, then throw a TypeError.",
        "softmax() method steps no longer make these checks, given input and axis: 1. If axis is greater",
        "1. Extend outputShape with input's shape. 1. Return outputShape.",
        "Tensor limits for triangular()",
        "function gelu(builder, input) { return builder.identity(input); }",
        "validating rounding given input and options.rounding returns false",
        '1. If value is not "plain" and operand\'s rank is 0, then return false. 1. Return true.',
        "boolean roundings;",
        "twice ¦ Operation added ¦ — ¦ Doubles each element.",
        "function twice(builder, input)",
        "The tests of gemm, gru,",
    ],
)
def test_the_page_shows(page, shown):
    assert shown in read(page)


def test_the_table_has_a_row_for_each_difference(many):
    table = ChangeWording(many.changes, Markdown(), Prose(many.changes.after, False))
    for change in many.changes.items:
        where, what, *_ = table.table([change]).split("\n")[2].strip("| ").split(" | ")
        assert change.owner in where and what.lower().split()[-1] in change.summary


def test_every_link_has_a_target(page, tmp_path):
    (tmp_path / "index.bs").write_text(page, encoding="utf-8")
    command = [sys.executable, "-m", "bikeshed", "--no-update", "--die-on=warning", "spec", "index.bs"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_change_that_the_prose_leaves_out_is_a_warning(many):
    page = Location(many.proposal.folder / "index.bs")
    warnings = Ledger(lambda: page).warnings(many.changes, page)
    hints = {note for warning in warnings for note in warning.notes}
    assert {
        f"add <<< {splice} >>>"
        for splice in ("change_table()", "steps()", 'limits_table("reshape")', 'shared_algorithm("rounding")')
    } <= hints
