"""An option that is declared once, in a dictionary that its ops' own come to extend."""

import shutil
from dataclasses import replace

import pytest

from opspec.project import Project

CHANGES = """\
format: 1
sharedOptions:
  exact:
    type: boolean
    description: Whether to round once.
    buildStep: If any of |operators| is exact, then take care.
    ops: {gemm: &parent {inherits: MLExactOptions}, softplus: *parent}
"""


@pytest.fixture(scope="module")
def exact(small, tmp_path_factory):
    root = shutil.copytree(small.root, tmp_path_factory.mktemp("exact") / "project")
    (root / "spec/exact").mkdir()
    (root / "spec/exact/proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
    (root / "spec/exact/changes.yaml").write_text(CHANGES)
    return replace(small, root=root, model=Project(root, root / "opdefs").only(["exact"]).model)


def test_it_is_declared_once_and_build_gains_its_step(exact):
    text = exact.patched("exact")
    assert text.count("boolean exact;") == text.count("<dfn>exact</dfn>") == 1
    assert "dictionary MLExactOptions : MLOperatorOptions {\n  boolean exact;\n};" in text
    assert "dictionary MLGemmOptions : MLExactOptions {" in text
    assert "softplus(MLOperand input, optional MLExactOptions options" in text
    assert "take care.\n    1. Let |graph| be" in text


def test_an_op_that_has_come_to_share_a_dictionary_does_not_inherit_it(exact):
    bystander = "MLOperand gemm3(MLOperand a, optional MLGemmOptions options = {});\n  MLOperand gemm("
    [mismatch] = exact.plan("exact", exact.edited("MLOperand gemm(", bystander)).mismatches
    assert "gemm3() also uses MLGemmOptions, so it would extend MLExactOptions" in mismatch.message


def test_a_second_patch_is_refused(exact):
    mismatches = exact.plan("exact", exact.patched("exact")).mismatches
    assert "MLGemmOptions already extends MLExactOptions" in [it.message for it in mismatches]
