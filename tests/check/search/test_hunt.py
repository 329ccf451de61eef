"""Whole searches of functions with known faults."""

import math

import pytest

TANH = """const twice = b.mul(x, c(2));
const power = b.exp(twice);
return b.div(b.sub(power, c(1)), b.add(power, c(1)));"""


def test_each_fault_is_found_once_shrunk_and_blamed(find):
    findings = {finding.key: finding for finding in find("tanh", TANH)}
    assert findings.keys() == {
        ("wrong", "float32", "value with Infinity"),
        ("overflow", "float16", "overflow"),
        ("overflow", "float32", "overflow"),
        ("inaccurate", "float16", "rounding"),
        ("inaccurate", "float32", "rounding"),
    }
    # exp(2x) passes 65504 at x = 5.55.
    overflow = findings["overflow", "float16", "overflow"]
    assert (overflow.call, overflow.operation, overflow.location.line) == ("tanh([6])", "exp", 3)
    assert overflow.error["actual"] == "NaN"
    assert overflow.error["expected"] == pytest.approx(math.tanh(6))
    rounding = findings["inaccurate", "float32", "rounding"]
    error = rounding.error
    assert rounding.operation == "exp" and error["ulp"] > 16
    assert error["absoluteError"] == pytest.approx(
        abs(error["actual"] - math.tanh(rounding.trial.arrays[0].item()))
    )
    assert "ULP" in rounding.message and "off by" in rounding.message


def test_a_harmless_overflow_is_not_blamed_for_a_later_one(find):
    body = "const unused = b.exp(b.abs(x));\nreturn b.div(b.mul(b.relu(x), c(4)), c(4));"
    finding = next(f for f in find("relu", body) if f.key == ("overflow", "float16", "overflow"))
    assert (finding.operation, finding.location.line) == ("mul", 3)


def test_a_single_bad_float16_is_found(find):
    (finding,) = find(
        "relu", "return x.dataType === 'float16' ? b.where(b.equal(x, c(1234)), c(0), b.relu(x)) : b.relu(x);"
    )
    assert (finding.kind, finding.data_type, finding.call) == ("wrong", "float16", "relu([1234])")


def test_a_long_axis_shrinks_to_the_shortest_that_fails(find):
    body = "return b.softmax(x.shape[axis] > 1500 ? b.slice(x, [], []) : x, axis);"
    assert [finding.trial.size for finding in find("softmax", body)] == [1501]


def test_two_ignored_options_are_two_findings(find):
    findings = find("hardSigmoid", "return b.hardSigmoid(x);")
    assert [finding.cause for finding in findings] == ["value with alpha", "value with beta"]


@pytest.mark.parametrize(
    ("op", "body", "kind", "shown"),
    [
        ("relu", "b.relu(x);", "invalid", "returns undefined"),
        ("relu", "for (;;) b.relu(x);", "invalid", "more than"),
        ("relu", "return b.max(x, b.constant('float32', 0));", "invalid", "float16"),
        ("relu", "return b.reshape(b.relu(x), x.shape.length ? x.shape : [1]);", "wrong", "relu(0)"),
        ("softmax", "return b.softmax(x, x.shape.length - 1);", "wrong", ", 0)"),
        (
            "layerNormalization",
            "options.scale.shape; return b.layerNormalization(x, options);",
            "invalid",
            "TypeError",
        ),
        (
            "gruCell",
            "return b.gruCell(...[...arguments].slice(1, -1), {...options, layout: 'zrn'});",
            "wrong",
            "given layout",
        ),
        ("reduceL2", "return b.sqrt(b.reduceSum(b.mul(x, x), options));", "overflow", "mul(300, 300)"),
    ],
)
def test_the_quick_search_finds_typical_faults(find, op, body, kind, shown):
    messages = [finding.message.replace("-", "") for finding in find(op, body) if finding.kind == kind]
    assert any(shown in message for message in messages), messages


@pytest.mark.parametrize(
    ("op", "body"),
    [
        ("relu", "return b.max(c(0), x);"),
        ("relu", "return b.where(b.greater(x, c(0)), x, c(0));"),
        ("leakyRelu", "return b.where(b.lesser(x, c(0)), b.mul(x, c(options.alpha)), x);"),
        ("softsign", "return b.div(x, b.add(c(1), b.abs(x)));"),
        (
            "hardSigmoid",
            "return b.clamp(b.add(b.mul(x, c(options.alpha)), c(options.beta)), {minValue: 0, maxValue: 1});",
        ),
        (
            "clamp",
            "return b.min(b.max(x, c(options.minValue ?? -Infinity)), c(options.maxValue ?? Infinity));",
        ),
    ],
)
def test_no_false_alarm(find, op, body):
    assert [finding.message for finding in find(op, body)] == []


def test_a_wrong_formula_is_not_called_inaccurate_too(find):
    assert [finding.kind for finding in find("softplus", "return b.exp(x);")] == ["wrong"]


def test_a_call_of_several_lines_is_blamed_at_its_first(find):
    for body in ("b.softmax(\nx,\naxis + 9);", "b.softmax(\nb.neg(x),\naxis);"):
        assert {finding.location.line for finding in find("softmax", f"return {body}")} == {2}
