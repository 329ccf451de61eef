"""Splices keep the proposals' figures current. These tests do so for what the prose says in words."""

import pytest

from opspec.project import BUNDLED
from opspec_model.backends import load_backends
from opspec_model.proposal import load_proposal


@pytest.fixture(scope="module")
def measured():
    records = load_backends(BUNDLED / "opdefs")
    return {record["backend"]: record["ops"] for record in records if record["evidence"] == "measured"}


def test_what_is_said_of_the_backends(measured):
    assert {op["accumulator"] for op in measured["onnxruntime-cpu"].values()} == {"float32"}
    assert measured["litert-gpu"]["matmul"]["casts"] == "ignored"
    assert measured["litert-gpu-float32"]["matmul"]["accumulator"] == "float32"
    assert {measured["onnxruntime-webgpu"][op]["range"] for op in ("reduceL2", "reduceMean")} == {"float16"}
    for ops in measured.values():
        assert ops.get("layerNormalization", {}).get("accumulator") != "float16"
    gemm = measured["cublas"]["gemm"]
    assert gemm["accumulator"] == "float16"
    assert gemm["conformance"]["passed"] == gemm["conformance"]["cases"] > 0


def test_what_is_said_of_the_language_models():
    models = load_proposal("accumulation-precision", [BUNDLED / "spec"]).evidence["language-model"]["models"]
    assert [model["name"].split("/")[1] for model in models] == ["SmolLM2-135M-Instruct", "distilgpt2"]
    for model in models:
        runs = {run["name"]: run for run in model["runs"]}
        broken = runs["float16-normalizations"]
        assert (broken["firstOverflow"]["cause"], broken["nonFinitePositions"]) == ("accumulator", 0)
        assert broken["perplexity"] > 10 * model["perplexity"]
        for name in ("float32-normalizations", "casts", "float16-matmuls", "float16-matmuls-tensor-core"):
            assert runs[name]["firstOverflow"] is None
            assert runs[name]["perplexity"] == pytest.approx(model["perplexity"], rel=0.01)


def test_what_is_said_of_the_stable_forms():
    proposal = load_proposal("stable-decompositions", [BUNDLED / "spec"])
    manifest, audit = proposal.manifest, proposal.evidence["audit"]
    assert set(manifest.replaces) == manifest.digests.keys() == manifest.beside_plain.keys()
    today = {function["name"]: function["findings"] for function in audit["functions"]}
    for function in audit["proposed"]["functions"]:
        assert "overflow" in {finding["kind"] for finding in today[function["name"]]}
        inexact = [it for it in today[function["name"]] + function["findings"] if not it["oursPasses"]]
        assert {(it["dataType"], it["kind"]) for it in inexact} <= {("float32", "inaccurate")}
    [new] = [it["findings"] for it in audit["proposed"]["functions"] if it["name"] == "reduceLogSumExp"]
    assert {it["right"] for it in new if it["gives"] == "NaN"} == {"-Infinity", "Infinity"}
