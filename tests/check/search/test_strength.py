"""Faults that take a particular input, and what a caveat may not excuse."""

import shutil

import pytest

from opspec.project import BUNDLED
from opspec_check.search.driver import search_ops
from opspec_evidence.bench.mutants import catcher, subtle_mutants
from opspec_model import load_model


@pytest.fixture
def edited(tmp_path):
    def search(op, file, *pairs):
        path = shutil.copytree(BUNDLED / "opdefs", tmp_path / "opdefs") / file
        text = path.read_text("utf-8")
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new, 1)
        path.write_text(text, "utf-8")
        model = load_model([tmp_path / "opdefs"])
        [report] = search_ops(model, [model.op(op)])
        return {(finding.kind, finding.data_type) for finding in report.findings if not finding.accepted}

    return search


@pytest.mark.parametrize(
    ("op", "body", "kind"),
    [
        ("relu", "return b.where(b.equal(x, c(0.8137)), c(0), b.max(x, c(0)));", "wrong"),
        ("reduceL1", "return b.reduceSum(x.shape.includes(613) ? x : b.abs(x), options);", "wrong"),
        ("reduceL1", "return b.reduceSum(x.shape.length > 10 ? x : b.abs(x), options);", "wrong"),
        (
            "reduceSumSquare",
            "const y = b.cast(x, 'float32'); return b.cast(b.reduceSum(b.mul(y, y), options), x.dataType);",
            "inaccurate",
        ),
    ],
    ids=["a value", "a size", "a rank", "an integer past 2**24"],
)
def test_the_search_finds_a_fault_at(find, op, body, kind):
    assert kind in {finding.kind for finding in find(op, body)}


def test_an_infinity_for_the_largest_number_is_a_finding(find):
    # Only float16's largest number, 65504, is doubled and halved.
    body = """const y = b.softplus(x);
    return x.dataType === 'float16' ? b.where(b.equal(x, c(65504)), b.mul(b.mul(y, c(2)), c(0.5)), y) : y;"""
    assert [(finding.kind, finding.data_type) for finding in find("softplus", body)] == [
        ("overflow", "float16")
    ]


def test_a_caveat_without_a_largest_error_does_not_excuse_a_lost_result(edited):
    spoiled = """const big = builder.constant('float32', steps > 4 && input.dataType === 'float32' ? 1e9 : 0);
        return (x, [h, c]) => builder.lstmCell(x, w, r, h, c, hiddenSize, cellOptions)
          .map((state) => builder.sub(builder.add(state, big), big));"""
    old = "return (x, [h, c]) =>\n          builder.lstmCell(x, w, r, h, c, hiddenSize, cellOptions);"
    assert ("inaccurate", "float32") in edited("lstm", "recurrent/lstm.yaml", (old, spoiled))


def test_a_variance_that_cancels_at_a_large_mean_is_found(edited):
    pair = "builder.mul(centered, centered)", "builder.mul(centered, x)"
    assert ("inaccurate", "float32") in edited("layerNormalization", "normalization/normalization.yaml", pair)


def test_an_option_that_overrides_another_is_tried_with_each_of_its_values(edited):
    pair = (
        "moves = options.outputSizes ?",
        "moves = options.outputSizes && options.outputShapeRounding === 'floor' ?",
    )
    assert ("wrong", "float32") in edited("l2Pool2d", "pooling/pool2d.yaml", pair)


def test_each_subtle_mutant_still_fits_and_those_behind_a_long_condition_are_caught(model):
    mutants = subtle_mutants(model)
    hidden = [it for it in mutants if it.kind == "subtle" and it.function in ("prelu", "reduceLogSum")]
    assert len(mutants) == 50 and [catcher(model.with_proposals([]), it) for it in hidden] == ["search"] * 2
