"""Small graphs whose right answer is known from arithmetic, on the real runtimes."""

import dataclasses
import json
import os

import numpy as np
import pytest

from opspec_check.backends.registry import ONNX_BACKENDS
from opspec_check.backends.worker import Worker
from opspec_model.errors import InputError


def full(shape, value=1):
    return np.full(shape, value, np.float32)


@pytest.fixture(scope="module")
def cpu(onnx):
    with Worker(ONNX_BACKENDS["onnxruntime-cpu"].import_path) as worker:
        yield worker


@pytest.fixture(scope="module")
def webgpu(onnx, needs):
    if "lvp_icd" not in os.environ.get("VK_ICD_FILENAMES", ""):
        pytest.skip("needs lavapipe: source .ci/backends.sh")
    needs("onnxruntime_ep_webgpu")
    with Worker(ONNX_BACKENDS["onnxruntime-webgpu"].import_path) as worker:
        yield worker


@pytest.fixture
def study(save, cpu):
    from opspec_evidence.onnx_study.study import ModelStudy

    def run(backend, *model, **inputs):
        found = ModelStudy(*save(*model, **inputs), lambda step: None).run(backend, cpu, 1, 8).as_json()
        assert not [note for note in found["notes"] if "was left out" in note]
        found["errors"] = {run["name"]: run["relativeError"] for run in found["runs"]}
        found["text"] = " ".join(found["findings"] + found["notes"])
        return found

    return run


# In sequence, 4,096 ones sum to 2,048 in float16. The second product is exact, and so is innocent.
STALLS = "(float[N, 4096] x) => (float[N, 4] y) { long = MatMul(x, w)  y = MatMul(long, v) }"
STALLS_ON = {"weights": {"w": full((4096, 4)), "v": full((4, 4), 0.25)}, "x": full((4, 4096))}
# 300 fits float16, and its square does not.
SQUARES = "(float[4, 8] x) => (float[4, 1] y) { s = Mul(x, x)  m = ReduceMean<axes=[1]>(s)  y = Sqrt(m) }"


def test_the_one_sum_that_rounds_is_found(study, webgpu):
    found = study(webgpu, STALLS, **STALLS_ON)
    assert found["errors"] == {
        "float32": 0,
        "float16": 0.5,
        "needed-sums": 0,
        "float32-sums": 0,
        "emulated": 0,
    }
    assert (found["verdict"], found["casts"]) == ("sum-rounding", "honoured")
    assert found["needsFloat32"] == [{"node": "long", "op": "MatMul"}] and found["search"]["isMinimal"]
    assert found["overflows"] == found["kernelFaults"] == found["fellBack"] == []


def test_a_sum_that_overflows_is_found_although_the_output_is_finite(study, webgpu):
    graph = "(float[1, 4096] x) => (float[1, 1] y) { m = ReduceMean(x)  y = Reciprocal(m) }"
    found = study(webgpu, graph, x=full((1, 4096), 128))
    assert (found["verdict"], found["errors"]["float16"], found["errors"]["float32-sums"]) == (
        "sum-overflow",
        1,
        0,
    )
    assert found["overflows"] == [{"kind": "sum", "node": "m", "op": "ReduceMean", "largest": None}]
    assert found["needsFloat32"] == [{"node": "m", "op": "ReduceMean"}]


def test_float32_sums_do_not_mend_a_tensor(study, webgpu):
    found = study(webgpu, SQUARES, x=full((4, 8), 300))
    assert (found["verdict"], found["needsFloat32"]) == ("tensor-overflow", [])
    assert found["overflows"] == [{"kind": "tensor", "node": "s", "op": "Mul", "largest": 90000}]
    assert {run["name"]: run["nonFinite"] for run in found["runs"]}["float32-sums"] == 4


def test_a_backend_that_survives_an_overflowing_tensor_does_not_hide_it(study, cpu):
    found = study(cpu, SQUARES, x=full((4, 8), 300))
    assert (found["errors"]["float16"], found["errors"]["emulated"]) == (0, None)
    assert found["verdict"] == "tensor-overflow" and "does not show that float16 suffices" in found["text"]


def test_a_wrong_kernel_is_not_blamed_on_the_accumulator(study, webgpu):
    # Each output is a sum of at most two small integers.
    graph = "(float[1, 1, 2000] x) => (float[1, 1, ?] y) { y = ConvTranspose<strides=[2]>(x, w) }"
    x = np.random.default_rng(0).integers(-8, 8, (1, 1, 2000)).astype("f4")
    found = study(webgpu, graph, weights={"w": np.array([[[1, 2, 3, 4]]], "f4")}, x=x)
    assert found["errors"]["float16"] > 0.1 and found["errors"]["float32-sums"] == 0
    assert (found["verdict"], found["needsFloat32"]) == ("kernel-fault", [])
    assert found["kernelFaults"] == [{"node": "y", "op": "ConvTranspose"}]


def test_a_backend_that_drops_casts_proves_nothing(study, webgpu, onnx):
    class DropsCasts:
        def run_onnx(self, request):
            model = onnx.load_from_string(request.model)
            for node in model.graph.node:
                if node.name.startswith("opspec/widen/"):
                    node.attribute[0].i = onnx.TensorProto.FLOAT16
            return webgpu.run_onnx(dataclasses.replace(request, model=model.SerializeToString()))

    found = study(DropsCasts(), STALLS, **STALLS_ON)
    assert (found["verdict"], found["needsFloat32"]) == ("casts-ignored", [])
    assert (found["errors"]["float32-sums"], found["errors"]["emulated"]) == (0.5, 0)


def test_a_sum_in_a_subgraph_is_found_and_a_fallback_is_named(study, webgpu):
    graph = """(float[4, 4096] x, bool c) => (float[4, 4] y) {
        z = If(c) <then_branch = a () => (float[4, 4] t) { long = MatMul(x, w)  t = Max(long, long) },
                   else_branch = b () => (float[4, 4] e) { e = MatMul(x, w) }>
        y = Selu(z) }"""
    found = study(webgpu, graph, weights={"w": full((4096, 4))}, x=full((4, 4096)), c=np.array(True))
    assert found["needsFloat32"] == [{"node": "long", "op": "MatMul"}]
    assert {"node": "y", "op": "Selu"} in found["fellBack"]


def test_a_model_in_float16_already_is_compared_with_its_float32_form(study, webgpu):
    weights = {name: values.astype("f2") for name, values in STALLS_ON["weights"].items()}
    found = study(webgpu, STALLS.replace("float", "float16"), weights=weights, x=np.ones((4, 4096), "f2"))
    assert (found["errors"]["float16"], found["errors"]["float32-sums"]) == (0.5, 0)
    assert "float16 already" in found["text"]


def test_an_attention_mask_is_not_an_overflow(study, cpu):
    graph = """(float[2, 2] x) => (float[2, 2] y) {
        mask = Constant<value_floats=[0.0, -3e38]>()  masked = Add(x, mask)  y = Softmax(masked) }"""
    found = study(cpu, graph, x=full((2, 2), -100))
    assert (found["verdict"], found["overflows"]) == ("no-gain", [])


@pytest.mark.parametrize(
    ("x", "w", "place"), [(1e6, 1e-2, ("x", "input", 1e6)), (1e-2, 1e6, ("w", "constant", 1e6))]
)
def test_an_input_or_a_weight_can_be_the_tensor_that_overflows(study, cpu, x, w, place):
    found = study(
        cpu, "(float[1] x) => (float[1] y) { y = Mul(x, w) }", weights={"w": full(1, w)}, x=full(1, x)
    )
    assert [(each["node"], each["op"], each["largest"]) for each in found["overflows"]] == [place]


def test_outputs_that_are_integers_zero_or_partly_infinite(study, cpu):
    graph = """(float[3] x) => (int64[1] index, float[3] zero, float[3] log) {
        index = ArgMax(x)  zero = Sub(x, x)  log = Log(x) }"""
    # In float16 the last two are equal, and the first of equals wins.
    found = study(cpu, graph, x=np.array([0, 2048, 2048.5], "f4"))
    emulated = found["runs"][-1]
    assert emulated["outputs"]["index"] == 1 and emulated["outputs"]["zero"] == emulated["nonFinite"] == 0
    assert emulated["relativeError"] == emulated["outputs"]["log"] < 1e-3
    assert "'zero' is zero" in found["text"] and "'log' is not finite at 1 place" in found["text"]


def test_an_output_whose_shape_changes_is_not_called_infinite(study, cpu):
    graph = "(float[2] x) => (int64[1, ?] y) { d = Sub(x, w)  y = NonZero(d) }"
    # In float16 the two are equal.
    found = study(cpu, graph, weights={"w": full(2, 2048)}, x=full(2, 2048.5))
    assert found["runs"][-1]["hasOtherShape"] and "differs from the reference's in" in found["text"]


def test_an_old_model_whose_weights_are_inputs(study, cpu):
    graph = "(float[4, 4096] x, float[4096, 4] w) => (float[4, 4] y) { y = MatMul(x, w) }"

    def to_version_3(model):
        model.ir_version = 3

    found = study(cpu, graph, 7, {"w": full((4096, 4))}, to_version_3, x=np.ones((4, 4096)))
    assert (found["verdict"], found["casts"], found["summingNodes"]) == ("no-gain", "already-float32", 1)
    assert "from float64 to float32" in found["text"]


def test_what_the_converter_would_make_invalid_stays_float32(study, cpu):
    graph = """(float[2] x) => (float[2] y, float[1] mean, float[2] x) {
        w = DequantizeLinear(q, scale)  y, mean = LayerNormalization(x, w) }"""
    found = study(cpu, graph, weights={"q": np.ones(2, "i1"), "scale": full(())}, x=np.array([1, 3], "f4"))
    assert found["errors"]["float16"] < 1e-3 and "are not studied: 1 LayerNormalization" in found["text"]


def test_an_op_of_another_domain_gets_its_casts(study, cpu, onnx):
    graph = "(float[4, 4096] x) => (float[4, 4] y) { p = com.microsoft.FusedMatMul(x, w)  y = Softmax(p) }"

    def add_domain(model):
        model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))

    found = study(cpu, graph, 17, {"w": full((4096, 4))}, add_domain, x=full((4, 4096)))
    assert (found["summingNodes"], found["errors"]["float32-sums"]) == (2, 0)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = Log(x)", "gives no finite value"),
        ("y = Nonsense(x)", "does not run on ONNX Runtime's CPU provider"),
        ("y = MatMul(x, w)", "does not run on ONNX Runtime's CPU provider with the inputs of .*i.npz"),
    ],
)
def test_a_model_without_a_reference_is_refused(study, cpu, body, message):
    with pytest.raises(InputError, match=message):
        study(cpu, f"(float[N] x) => (float[M] y) {{ {body} }}", weights={"w": full((3, 3))}, x=full(2, -1))


def test_the_command_prints_a_report_and_its_progress(cli, save):
    model, inputs = save(SQUARES, x=full((4, 8), 300))
    outcome = cli("model", model, "--inputs", inputs, "--backend", "onnxruntime-cpu")
    assert outcome.status == 0 and "opspec model: float32 sums\n" in outcome.err
    assert "Tensors that overflow:\n  Mul  s  reaches 9e+04\n" in outcome.out


def test_the_command_prints_json_on_openvino(cli, save, needs):
    needs("openvino")
    model, inputs = save(STALLS, **STALLS_ON)
    found = json.loads(cli("model", model, "--inputs", inputs, "--backend", "openvino", "--json").out)
    runs = {run["name"]: run for run in found["runs"]}
    assert (runs["float32-sums"]["relativeError"], runs["float32-sums"]["nonFinite"]) == (0, 0)
    assert all(run["milliseconds"] > 0 for run in runs.values()) and found["notes"] == []


RANGE = """start = Constant<value = float {0}>()  limit = Constant<value = float {4}>()
    delta = Constant<value = float {1}>()  q = Range(start, limit, delta)  p = Mul(u, q)"""
RESIZE = 'scales = Constant<value = float[2] {1, 1}>()  p = Resize(u, "", scales)'


def branches(then, otherwise="p = Identity(u)"):
    return f"""If(c) <then_branch = a () => (float[2,4] p) {{ {then} }},
        else_branch = b () => (float[2,4] p) {{ {otherwise} }}>"""


@pytest.mark.parametrize(
    "body",
    [
        f"y = {branches(RANGE)}",
        f"y = {branches(RANGE, RANGE)}",
        f"y = {branches(RESIZE, RANGE)}",
        f"y = {branches('t = ' + branches(RANGE, RESIZE) + '  p = Neg(t)')}",
        f"y = {branches('t = ' + branches(RANGE) + '  z = Constant<value = int64 {1}>()  p = CumSum(t, z)')}",
    ],
    ids=["one branch", "both", "resize", "two deep", "after a subgraph"],
)
def test_a_subgraph_may_hold_an_op_that_stays_in_float32(study, cpu, body):
    graph = f"""(float[2,4] x, float[4,4] w) => (float[2,4] y) {{
        c = Constant<value = bool {{1}}>()  u = MatMul(x, w)  {body} }}"""
    found = study(cpu, graph, x=full((2, 4)), w=full((4, 4), 0.5))
    # Every value is a small whole number, which float16 holds exactly.
    assert {run["relativeError"] for run in found["runs"]} == {0}


def test_an_invalid_form_of_ours_is_not_blamed_on_the_backend(study, cpu, monkeypatch):
    from opspec_evidence.onnx_study import variants

    monkeypatch.setattr(variants, "_move_casts_inward", lambda _: None)
    graph = (
        f"(float[2,4] u) => (float[2,4] y) {{ c = Constant<value = bool {{1}}>()  y = {branches(RANGE)} }}"
    )
    with pytest.raises(InputError, match="opspec made invalid ONNX"):
        study(cpu, graph, u=full((2, 4)))
