"""Wrong decompositions that the default check once passed."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from opspec.project import BUNDLED
from opspec_check.search.driver import search_ops
from opspec_evidence.bench._mutations import Mutant
from opspec_evidence.bench.mutants import catcher
from opspec_model import load_model

DATA = Path(__file__).with_name("data")
WRONG = json.loads((DATA / "wrong-decompositions.json").read_text("utf-8"))


@pytest.mark.parametrize("entry", WRONG, ids=[entry["fault"] for entry in WRONG])
def test_the_default_check_fails_a_subtly_wrong_decomposition(model, entry):
    op, old = model.op(entry["op"]), r"\s+".join(map(re.escape, entry["old"].split()))
    texts = {op.name: op.definition.decomposition}
    texts |= {name: model.helpers[name].value for name in model.helpers_of(op)}
    (name,) = [name for name, text in texts.items() if re.search(old, text)]
    assert catcher(model, Mutant(name, "", "", "", re.sub(old, entry["new"], texts[name])))


@pytest.fixture(scope="module")
def with_new_ops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opdefs")
    for path in DATA.glob("*.yaml"):
        shutil.copy(path, folder)
    return load_model([BUNDLED / "opdefs", folder])


def test_a_result_that_breaks_the_declared_shape_is_a_finding(with_new_ops):
    (report,) = search_ops(with_new_ops, [with_new_ops.op("scaledAbs")])
    (finding,) = [finding for finding in report.findings if finding.kind == "wrong"]
    assert (finding.cause, finding.trial.arrays[0].shape) == ("shape", (1, 1, 1))


def test_a_large_query_and_key_overflow(with_new_ops):
    (report,) = search_ops(with_new_ops, [with_new_ops.op("scaledDotProductAttention")])
    assert ("overflow", "float32", "overflow") in {finding.key for finding in report.findings}
    assert not report.passed


def test_a_quotient_past_24_bits_is_found_without_its_caveat(model):
    op = model.op("quantizeLinear")
    bare = replace(op, definition=op.definition.model_copy(update={"caveats": []}))
    (report,) = search_ops(model, [bare])
    warnings = [it.message for it in report.diagnostics() if it.severity == "warning"]
    assert any("inaccurate in float32: div(" in message for message in warnings)
