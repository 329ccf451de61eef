"""Splices keep the accumulation proposal's figures current. These tests do so for what it says in words."""

import ml_dtypes
import numpy as np
import pytest

from opspec.project import BUNDLED
from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.bounds import error_bound
from opspec_evidence import conformance
from opspec_model.project.backends import load_backends
from opspec_model.project.proposal import load_proposal


@pytest.fixture(scope="module")
def evidence():
    return load_proposal("accumulation-precision", [BUNDLED / "spec"]).evidence


@pytest.fixture(scope="module")
def measured():
    return {it["backend"]: it for it in load_backends(BUNDLED / "opdefs") if it["evidence"] == "measured"}


def runs_of(model):
    return {run["name"]: run for run in model["runs"]}


def test_the_backends(measured):
    ops = {name: record["ops"] for name, record in measured.items()}
    assert {op["accumulator"] for op in ops["onnxruntime-cpu"].values()} == {"float32"}
    assert ops["onnxruntime-webgpu-nvidia"]["reduceL2"]["range"] == "float16"
    assert {"float16", "float32"} <= {op["accumulator"] for op in ops["onnxruntime-webgpu-nvidia"].values()}
    assert ops["litert-gpu-nvidia"]["matmul"]["casts"] == "ignored"
    ignoring = {name for name in ops if any(op["casts"] == "ignored" for op in ops[name].values())}
    assert ignoring == {"litert-gpu", "litert-gpu-nvidia"}
    widened = {name: op["conformance"] for name, op in ops["litert-gpu-float32-nvidia"].items()}
    assert [name for name, it in widened.items() if it["passed"] < it["cases"]] == ["cumulativeSum"]
    assert all(it["layerNormalization"]["accumulator"] != "float16" for it in ops.values())


def test_cublas(measured):
    default, strict = (measured[name]["ops"]["matmul"]["conformance"] for name in ("cublas", "cublas-strict"))
    assert (default["passed"], strict["passed"]) == (default["cases"] - 1, strict["cases"])
    timings = measured["cublas-strict"]["timings"]
    times = timings["milliseconds"]
    assert len(set(timings["shape"].split("×"))) == 1
    assert times["float32"] < 1.1 * times["float16"] < times["castsTf32"] < times["casts"]


def test_the_unmodified_models(evidence):
    rows = evidence["models"]["results"]
    for row in rows:
        plain, widened = (runs_of(row)[name] for name in ("float16", "float32-sums"))
        if plain["nonFinite"] or plain["relativeError"] > 0.5:
            assert (row["name"][:7], row["backend"]) == ("SmolLM2", "onnxruntime-webgpu") and widened[
                "relativeError"
            ] > 0.5
            assert {(it["kind"], it["op"]) for it in row["overflows"]} == {("tensor", "Pow")}
        elif row["backend"] == "onnxruntime-webgpu":
            assert widened["relativeError"] < plain["relativeError"] / 2
    timed = [row for row in rows if row["backend"] == "onnxruntime-webgpu" and not row["isSoftware"]]
    assert {row["device"] for row in timed} == {"NVIDIA H200"}
    [whisper] = [row for row in timed if row["name"] == "whisper-tiny"]
    runs = runs_of(whisper)
    assert {it["op"] for it in whisper["needsFloat32"]} == {"MatMul"}
    assert len(whisper["needsFloat32"]) < whisper["summingNodes"] / 4
    assert runs["float32"]["relativeError"] < runs["float32-sums"]["relativeError"]
    assert runs["float32"]["milliseconds"] == pytest.approx(runs["needed-sums"]["milliseconds"], rel=0.1)
    assert {it["op"] for row in rows for it in row["needsFloat32"]} <= {"MatMul", "Gemm", "Conv"}
    [openvino] = [row for row in rows if row["backend"] == "openvino"]
    assert openvino["casts"] == "ignored" and openvino["driver"].endswith("bf16")
    assert all(row["casts"] != "ignored" for row in rows if row is not openvino)


def test_the_language_models(evidence):
    models = evidence["language-model"]["models"]
    assert [model["name"].split("/")[1] for model in models] == ["SmolLM2-135M-Instruct", "distilgpt2"]
    for model in models:
        runs = runs_of(model)
        broken = runs["float16-normalizations"]
        assert broken["firstOverflow"]["cause"] == "accumulator"
        assert broken["perplexity"] > 10 * model["perplexity"]
        for name in ("float32-normalizations", "float16-matmuls"):
            assert runs[name]["perplexity"] == pytest.approx(model["perplexity"], rel=0.01)
        assert runs["float16-matmuls"]["top1Agreement"] < 1
    smol = runs_of(models[0])
    assert smol["rescaled"]["perplexity"] == pytest.approx(models[0]["perplexity"], rel=0.01)
    assert smol["squares-float32"]["perplexity"] > 10 * models[0]["perplexity"]


def test_the_examples_of_float16():
    assert np.float16(2049) == 2048 and np.float16(1e-12) == 0
    with np.errstate(over="ignore"):
        assert np.isinf(np.float16(300**2 + 400**2))
    # TF32 has float32's exponents and ten bits of fraction.
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert not (halves[np.isfinite(halves)].astype(np.float32).view(np.uint32) % 2**13).any()


def test_a_float16_sum_often_stays_within_the_bound_for_float32():
    terms = np.random.default_rng(0).normal(size=(2, 200, 1024)).astype(np.float16).astype(float).prod(axis=0)
    errors = abs(np.add.accumulate(terms.astype(np.float16), axis=1)[:, -1] - terms.sum(axis=1))
    bounds = ((1 + 2**-23) ** (2 * 1024) - 1) * abs(terms).sum(axis=1)
    assert (errors < bounds).mean() > 0.5
    assert bounds[0] == pytest.approx(error_bound(1024, abs(terms[0]).sum(), "float32", "float64"), rel=1e-3)


def test_a_tensor_core_needs_an_extra_bit_for_every_exact_sum():
    # The products are 2^24, −1 and 16 − 2^24, and float32 holds the sum of any of them.
    a, b = np.float16([[4096, -1, -4092]]), np.float16([[4096], [1], [4100]])
    modes = (Accumulator.parse(f"float32,aligned=4,bits={bits},toward-zero") for bits in (23, 24))
    assert [sums.dot(a, b, mode).item() for mode in modes] == [16, 15]


def test_a_winograd_convolution_in_float32_can_miss_an_exact_sum():
    # The first output of F(4, 3), on small whole numbers.
    d, g = np.float32([0, 1, 1, 2048, 2048]), np.float32([1, 1, -1])
    inputs = np.float32(
        [[4, 0, -5, 0, 1], [0, -4, -4, 1, 1], [0, 4, -4, -1, 1], [0, -2, -1, 2, 1], [0, 2, -1, -2, 1]]
    )
    filters = np.float32([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4]])
    assert ((inputs @ d).astype(float) * (filters @ g)).sum() / 24 == d[:3] @ g == 0
    assert np.float16(np.cumsum((inputs @ d) * (filters @ g / np.float32(24)))[-1]) != 0


def test_bfloat16_holds_every_input_of_the_cases(model):
    inputs = (it.array for case in conformance.generate(model) for it in case.graph.inputs.values())
    assert all((x.astype(ml_dtypes.bfloat16).astype(x.dtype) == x).all() for x in inputs)
