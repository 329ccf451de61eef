"""Invalid calls are cases in the definitions. This holds them to the checks, and adds what YAML cannot."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from opspec import evaluate
from opspec.project import Project
from opspec_check.numerics.conversion import cast_number
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.calls import convert_call
from opspec_check.runtime.descriptors import describe
from opspec_check.runtime.errors import KernelError, ResultMismatch, TooLarge
from opspec_check.runtime.kernels.table import Context
from opspec_model import Model
from opspec_model.definitions.schema import SharedCheck
from opspec_model.definitions.snippets import snippet_of
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import InputError
from opspec_model.values.invalid_call import InvalidCall

MODEL = Project().model
OPS = MODEL.ops | MODEL.emulations
# Without these, the rule that every operand has valid dimensions refuses the same calls.
RESTATED = "isDimension"
# Without these, a later check reads a size that is not there, and refuses the same calls.
GUARDS = {("concat", 1), ("split", 0), ("batchNormalization", 0)}
# A case of 8193 inputs is too long to write, so it is below. So are those of a proposal's shared option.
COUNTS_INPUTS = "isTensorCount(inputs.length)"


def f(*shape):
    return np.ones(shape, "float32")


def i(*shape):
    return np.zeros(shape, "int32")


def u(*shape):
    return np.zeros(shape, "uint8")


def refusal(model, case):
    try:
        describe(model, case.graph.call)
    except InvalidCall as error:
        return error
    except (ResultMismatch, InputError):
        pass
    return None


def without_check(op, index):
    checks = op.definition.checks[:index] + op.definition.checks[index + 1 :]
    entry = MODEL.definitions.ops[op.name]
    entry = replace(entry, value=entry.value.model_copy(update={"checks": checks}))
    return Model(replace(MODEL.definitions, ops={op.name: entry}))


def test_every_output_has_a_shape():
    assert [op.name for op in OPS.values() if not all(row.shape for row in op.outputs.values())] == []


def test_each_check_refuses_a_case_that_nothing_else_does_unless_it_is_implied():
    written, held = set(), set()
    for op in OPS.values():
        cases = [case for case in own_cases(op) if case.graph.expected_error]
        for index, check in enumerate(op.definition.checks):
            if check.require == COUNTS_INPUTS or isinstance(check, SharedCheck):
                continue
            key = str(op.node.at("checks", index))
            written.add(key)
            refused = [case for case in cases if refusal(MODEL, case).check == index]
            is_implied = RESTATED in check.require or (op.name, index) in GUARDS
            if any(is_implied or not refusal(without_check(op, index), case) for case in refused):
                held.add(key)
    assert written - held == set()


@pytest.mark.parametrize(
    ("op", "arguments", "options", "cause"),
    [
        ("concat", [[f(1)] * 8193, 0], {}, "8192"),
        ("add", [f(2), f(3)], {}, "cannot be broadcast"),
        ("pow", [f(2), i(2)], {}, "b is int32, but a is float32"),
        ("logicalNot", [i(2)], {}, "must be uint8"),
        ("triangular", [f(2)], {}, "its rank must be 2 to N"),
        ("gatherElements", [f(2, 2), i(2)], {}, "has the rank 1, but input has 2"),
        ("matmul", [f(3, 4), f(3, 5)], {}, r"must have \[4, 5\]"),
        ("softmax", [f(2), 1], {}, "`axis < input.shape.length` does not hold"),
        ("argMin", [f(2), 0], {"outputDataType": "uint32"}, "int32 or int64"),
        ("elu", [f(2)], {"alpha": np.inf}, "finite"),
        ("reshape", [f(2), [-1]], {}, "range"),
        ("cast", [f(2), "float64"], {}, "dataType"),
        ("pad", [f(2), [1], [1]], {"mode": "symmetric"}, "one of"),
        ("gruCell", [f(1, 1), f(3, 1), f(3, 1), f(1, 1), 1], {"activations": ["relu", "gelu"]}, "one of"),
        ("cumulativeSum", [i(2), 0], {"accumulatorType": "float32"}, "input that is not float16 or float32"),
        ("softmax", [f(2), 0], {"accumulatorType": "int32"}, "`accumulatorType` is not float16 or float32"),
    ],
)
def test_a_refusal_names_its_cause(op, arguments, options, cause):
    with pytest.raises(TypeError, match=f"^{op}: .*{cause}"):
        evaluate(op, *arguments, **options)


LONG = np.broadcast_to(np.uint8(0), [2**26])
PIXEL = f(1, 1, 1, 1)
TOO_LARGE = [
    ("add", [LONG, u(4, 1)], {}),
    ("where", [LONG, u(4, 1), u()], {}),
    ("concat", [[LONG] * 4, 0], {}),
    ("expand", [f(1), [2**15, 2**15]], {}),
    ("reshape", [f(1), [1] * 100], {}),
    ("unsqueeze", [f(1), range(100)], {}),
    ("pad", [f(1), [2**30], [0]], {}),
    ("tile", [f(1, 1), [2**15, 2**15]], {}),
    ("gather", [f(1, 2**14), i(2**14)], {}),
    ("gatherND", [f(1, 2**14), i(2**14, 1)], {}),
    ("resample2d", [PIXEL], {"scales": [2**15, 2**15]}),
    ("matmul", [f(2**15, 4), f(4, 2**15)], {}),
    ("conv2d", [PIXEL, PIXEL], {"padding": [2**14] * 4}),
    ("convTranspose2d", [f(1, 1, 2, 2), PIXEL], {"strides": [2**15] * 2}),
    ("averagePool2d", [PIXEL], {"padding": [2**14] * 4}),
]


@pytest.mark.parametrize(("op", "arguments", "options"), TOO_LARGE, ids=[row[0] for row in TOO_LARGE])
def test_a_huge_output_is_refused_before_it_is_allocated(op, arguments, options):
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="past the limit"):
            evaluate(op, *arguments, **options)
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("data_type", MODEL.data_types)
def test_clamp_compares_its_bounds_after_the_cast(data_type):
    numbers = [-np.inf, -(2**63) + 1, -300, -30, -2.5, -1.5, -0.5, np.nan, 1.5, 2.5, 2048, 2049, 1e5, 1e30]
    x = np.zeros([], data_type)
    for low, high in itertools.product(numbers, numbers):
        if cast_number(low, data_type) > cast_number(high, data_type):
            with pytest.raises(TypeError, match="above"):
                evaluate("clamp", x, minValue=low, maxValue=high)
        else:
            assert evaluate("clamp", x, minValue=low, maxValue=high).dtype == data_type


def test_decompositions_of_summing_ops_fit_the_specs_80_columns(model):
    ops = [op for op in model.ops.values() if op.definition.accumulates and op.definition.decomposition]
    assert [line for op in ops for line in snippet_of(model, op).text.split("\n") if len(line) > 80] == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("slice", [f(4), [2], [3]]),
        ("slice", [f(4), [0], [1], {"strides": []}]),
        ("split", [f(4), [1, 2]]),
        ("conv2d", [f(1, 1, 3, 3), f(1, 1, 2, 2), {"padding": [0] * 5}]),
        ("conv2d", [f(1, 1, 3, 3), f(1, 1, 2, 2), {"dilations": [0, 1]}]),
        ("maxPool2d", [f(1, 1, 3, 3), {"strides": [1, 1, 1]}]),
        ("resample2d", [f(1, 1, 2, 2), {"axes": [2, 2]}]),
        ("gru", [f(3, 1, 2), f(1, 3, 2), f(1, 3, 1), 2, 1]),
        ("gruCell", [f(1, 2), f(3, 2), f(3, 1), f(1, 1), 1, {"activations": []}]),
        ("dequantizeLinear", [u(1), f(2), u(2)]),
    ],
)
def test_a_kernel_refuses_a_call_that_has_no_result(name, values):
    builder = Builder(MODEL)
    operands = [builder.input(x) if isinstance(x, np.ndarray) else x for x in values]
    call = convert_call(op := MODEL.op(name), operands, MODEL.enums)
    with pytest.raises(KernelError, match="its kernel cannot compute"):
        builder.kernels.of(op).run(call, Context("float32", "float32", None, False))
