"""The polyfill on today's WebNN, against the option itself on the proposed WebNN."""

import json
from pathlib import Path

import numpy as np
import pytest

from opspec import Accumulator
from opspec.project import Project
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.errors import SnippetError
from opspec_check.runtime.sandbox import Script
from opspec_evidence.conformance import generate
from opspec_gen.render.option_scripts import POLYFILL, option_script
from opspec_model.definitions.snippets import Source
from opspec_model.definitions.support import support_limits
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Location
from opspec_model.values.graph import Tensor
from opspec_model.values.js_values import Special

PROPOSED = Project().model.with_proposals(["accumulation-precision"])
TODAY = PROPOSED.with_proposals([])
SUMMING = [name for name, op in PROPOSED.ops.items() if op.definition.accumulates]
HALF = Profile(Accumulator("float16"))
WIDE = {"accumulatorType": "float32"}

# A browser's two interfaces, over the sandbox's builder.
BROWSER = """
class MLContext { opSupportLimits() { return JSON.parse(LIMITS); } }
class MLGraphBuilder { constructor(host) { this.host = host; } }
for (const name of Object.keys(JSON.parse(LIMITS))) {
  MLGraphBuilder.prototype[name] = function (...values) { return this.host[name](...values); };
}
const context = new MLContext();
const original = MLGraphBuilder.prototype.matmul;
const assert = (holds, what) => { if (!holds) throw new Error(what); };
function call(host, name, ...values) {
  accumulatorPolyfill.install(context);
  return new MLGraphBuilder(host)[name](...values);
}
function callWithPolicy(host, accumulationPrecision, name, ...values) {
  accumulatorPolyfill.install(context);
  return accumulatorPolyfill.applyPolicy(new MLGraphBuilder(host), {accumulationPrecision})[name](...values);
}
"""


def page(model, extra="", limits=None):
    limits = json.dumps(json.dumps(limits or support_limits(model)))
    polyfill = option_script(PROPOSED, "accumulatorType", POLYFILL)
    text = "\n".join([f"const LIMITS = {limits};", BROWSER, polyfill, extra])
    return Script(Source.written_at(text, Location(Path("page.js"), 1)), strict=True)


OLD_BROWSER, NEW_BROWSER = page(TODAY), page(PROPOSED)


def bits(result):
    return [(output.data_type, output.shape, output.data.tobytes()) for output in as_list(result)]


def native(name, values_on, profile=HALF):
    builder = Builder(PROPOSED, profile)
    return bits(builder.call(name, *values_on(builder)))


def polyfilled(name, values_on, profile=HALF, policy=None, browser=OLD_BROWSER):
    builder = Builder(PROPOSED if browser is NEW_BROWSER else TODAY, profile)
    function, head = ("callWithPolicy", [policy, name]) if policy else ("call", [name])
    return bits(browser.run(function, builder, head + values_on(builder), TODAY.op(name).returns_sequence))


def call_of(call, options):
    """The values of a call, with these options in place of its accumulatorType."""
    call = call.without("accumulatorType").with_values(options)

    def values_on(builder):
        given = call.mapped(lambda _, tensor: builder.input(tensor.array))
        return [*given.arguments.values(), given.options]

    return values_on


def random_calls(name, data_type):
    """Each own case of the op on random data, as it is and with every optional operand."""
    op, random = TODAY.op(name), np.random.default_rng(7)
    for case in (case for case in own_cases(op) if case.graph.needs_values):
        call = case.graph.call.without("accumulatorType")
        call = call.with_arrays(random.uniform(0.1, 2, x.shape).astype(data_type) for x in call.arrays)
        yield call
        bound = Builder(TODAY).bind_written(call)
        shapes = {key: row.shape for key, row in op.inputs.items() if row.shape and key not in call.values}
        more = {key: random.normal(size=bound.evaluate(shape)) for key, shape in shapes.items()}
        yield call.with_values({key: Tensor.of(x.astype(data_type)) for key, x in more.items()})


@pytest.fixture(scope="module")
def long_sums():
    """The conformance cases, on which a float16 accumulator shows."""
    return [case.graph.call for case in generate(PROPOSED)]


@pytest.mark.parametrize("name", SUMMING)
def test_equals_the_native_option_bit_for_bit(name):
    operands_seen = set()
    for call in random_calls(name, "float16"):
        for requested in (WIDE, {"accumulatorType": "float16"}, {}):
            values_on = call_of(call, requested)
            assert polyfilled(name, values_on) == native(name, values_on)
        builder = Builder(PROPOSED)
        operands_seen |= {key for key, _ in builder.bind(PROPOSED.op(name), values_on(builder)).operands}
    assert operands_seen == set(TODAY.op(name).inputs)


@pytest.mark.parametrize("name", SUMMING)
def test_long_sums_need_a_backend_that_honours_casts(name, long_sums):
    deaf = Profile(Accumulator("float16"), honours_input_type=False)
    mine = [call for call in long_sums if call.op == name]
    assert mine
    for call in mine:
        asking, silent = call_of(call, WIDE), call_of(call, {})
        wanted = native(name, asking)
        assert polyfilled(name, asking) == wanted
        assert polyfilled(name, silent, policy="high") == wanted
        assert polyfilled(name, silent, policy="default") == native(name, silent) != wanted
        assert polyfilled(name, asking, deaf) != wanted == native(name, asking, deaf)


def ones(*types, options=WIDE):
    return lambda builder: [*(builder.input(np.ones((2, 2), kind)) for kind in types), options]


def test_float32_input_is_left_as_it_is():
    builder = Builder(TODAY, HALF, observer=(events := []).append)
    OLD_BROWSER.run("call", builder, ["matmul", *ones("float32", "float32")(builder)])
    assert [event.method for event in events] == ["matmul"]


@pytest.mark.parametrize(
    ("name", "values_on"),
    [
        ("matmul", ones("float16", "float16", options={"accumulatorType": "int32"})),
        ("matmul", ones("float16", "float16", options={"accumulatorType": "double"})),
        ("matmul", ones("float16", "float16", options={"accumulatorType": Special.NULL})),
        ("matmul", ones("float16", "float32")),
        ("matmul", ones("float32", "float16")),
        ("matmul", lambda builder: [ones("float16")(builder)[0], 3.0, WIDE]),
        ("gemm", ones("float16", "float16", options=WIDE | {"c": Special.NULL})),
        ("reduceSum", ones("int32")),
        ("reduceSum", ones("float16", options=WIDE | {"axes": [5]})),
    ],
)
def test_throws_a_type_error_where_the_native_option_does(name, values_on):
    for browser in (OLD_BROWSER, NEW_BROWSER):
        with pytest.raises(SnippetError, match=r"^TypeError"):
            polyfilled(name, values_on, browser=browser)


def test_the_policy_spares_integers_and_yields_to_the_call(long_sums):
    integers = ones("int32", options={})
    assert polyfilled("reduceSum", integers, policy="high") == native("reduceSum", integers)
    call = next(call for call in long_sums if call.op == "matmul")
    narrow, silent = call_of(call, {"accumulatorType": "float16"}), call_of(call, {})
    assert polyfilled("matmul", narrow, policy="high") == native("matmul", narrow)
    wanted = native("matmul", call_of(call, WIDE))
    assert polyfilled("matmul", silent, policy="high", browser=NEW_BROWSER) == wanted
    with pytest.raises(SnippetError, match="TypeError: accumulationPrecision is highest"):
        polyfilled("matmul", silent, policy="highest")


def run_assertions(model, body, limits=None):
    builder = Builder(model)
    script = page(model, f"function test(host, x) {{ {body}; return x; }}", limits)
    script.run("test", builder, [builder.input(np.ones((2, 2), "float16"))])


def test_reports_the_limits_that_a_native_implementation_would():
    wanted = json.dumps(json.dumps(support_limits(PROPOSED), separators=(",", ":")))
    run_assertions(
        TODAY,
        f"""assert(accumulatorPolyfill.install(context).length === {len(SUMMING)}, 'installs');
        assert(JSON.stringify(context.opSupportLimits()) === {wanted}, 'limits');
        assert(accumulatorPolyfill.install(context).length === 0, 'installs twice')""",
    )


def test_does_not_report_float32_where_the_op_lacks_it():
    limits = support_limits(TODAY)
    limits["matmul"]["a"]["dataTypes"] = ["float16"]
    run_assertions(
        TODAY,
        """accumulatorPolyfill.install(context);
        const reported = JSON.stringify(context.opSupportLimits().matmul.accumulatorTypes);
        assert(reported === '{"float16":["float16"],"float32":[]}', reported)""",
        limits,
    )


def test_leaves_a_native_implementation_alone():
    run_assertions(
        PROPOSED,
        """assert(accumulatorPolyfill.install(context).length === 0, 'installs');
        assert(MLGraphBuilder.prototype.matmul === original, 'wraps')""",
    )


def test_reads_inherited_options_and_changes_none():
    run_assertions(
        TODAY,
        """const inherited = Object.freeze(Object.create({axes: [0], accumulatorType: 'float32'}));
        assert(String(call(host, 'reduceSum', x, inherited).shape) === '2', 'axes');
        call(host, 'gemm', x, x, Object.freeze({c: x, accumulatorType: 'float32'}))""",
    )


def test_does_not_cast_where_the_context_declines_float32():
    limits = support_limits(PROPOSED)
    limits["matmul"]["accumulatorTypes"] = {"float16": ["float16"], "float32": []}
    body = """const {matmul} = MLGraphBuilder.prototype;
        assert(accumulatorPolyfill.install(context).length === 0, 'installs');
        assert(MLGraphBuilder.prototype.matmul === matmul, 'wraps matmul');
        assert(context.opSupportLimits().matmul.accumulatorTypes.float32.length === 0, 'reports float32')"""
    run_assertions(PROPOSED, body, limits)
