"""Each adapter on its real runtime."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from opspec_check.backends.interface import Refused
from opspec_check.backends.worker import Worker
from opspec_evidence.probe.adapters import BACKENDS, backend_of
from opspec_evidence.probe.harnesses import PROBED_OPS
from opspec_evidence.probe.inference import judge
from opspec_evidence.probe.suite import build_suite, observe


@pytest.fixture(scope="module")
def probes(model):
    return build_suite(model, PROBED_OPS)


@pytest.fixture
def lavapipe():
    if "lvp_icd" not in os.environ.get("VK_ICD_FILENAMES", ""):
        pytest.skip("needs lavapipe: source .ci/backends.sh")


@pytest.fixture
def start(needs, model):
    @contextmanager
    def started(name):
        needs(*BACKENDS[name].needs)
        with Worker(BACKENDS[name].import_path) as worker:
            yield backend_of(name, model, worker)

    return started


def shortest(probes, op, casts=False):
    return [next(p for p in probes if p.op == op and p.casts == casts)]


def width(backend, probes):
    return judge(probes, observe(backend, probes)).accumulator


@pytest.mark.parametrize(
    ("name", "ops"),
    [
        ("onnxruntime-cpu", PROBED_OPS),
        ("openvino", PROBED_OPS),
        ("litert-cpu", (*PROBED_OPS[:6], "cumulativeSum", "averagePool2d", "softmax")),
    ],
)
def test_each_translation_computes_its_op(start, probes, name, ops):
    """Between casts, so that the answer does not depend on the processor."""
    with start(name) as backend:
        assert {op: width(backend, shortest(probes, op, casts=True)) for op in ops} == dict.fromkeys(
            ops, "float32"
        )


def test_onnxruntime_on_the_cpu_sums_matmul_in_float32(needs, cli):
    needs(*BACKENDS["onnxruntime-cpu"].needs)
    record = json.loads(cli("probe", "onnxruntime-cpu", "--op", "matmul", "--json").out)
    assert record["ops"]["matmul"]["accumulator"] == "float32"
    assert (
        record["ops"]["matmul"]["conformance"]["passed"]
        == record["ops"]["matmul"]["conformance"]["cases"]
        > 0
    )
    assert all(record[key] for key in ("version", "device", "driver", "date"))


@pytest.mark.parametrize(
    ("name", "with_casts"), [("onnxruntime-webgpu", "float32"), ("litert-gpu", "float16")]
)
def test_webgpu_sums_matmul_in_float16(start, lavapipe, probes, name, with_casts):
    with start(name) as backend:
        assert "llvmpipe" in backend.identity().device
        assert width(backend, shortest(probes, "matmul")) == "float16"
        assert width(backend, shortest(probes, "matmul", casts=True)) == with_casts


def test_a_fallback_to_the_cpu_is_refused(start, lavapipe, probes):
    with start("onnxruntime-webgpu") as backend, pytest.raises(Refused, match="fall back to the CPU"):
        backend.run(shortest(probes, "l2Pool2d")[0].graph)


@pytest.mark.skipif(sys.platform != "linux", reason="WebGPU runs on Vulkan only on Linux")
@pytest.mark.parametrize("name", ["onnxruntime-webgpu", "litert-gpu"])
def test_no_gpu_is_an_error_and_not_a_run_on_the_cpu(needs, cli, monkeypatch, tmp_path, name):
    needs(*BACKENDS[name].needs)
    for variable in ("VK_ICD_FILENAMES", "VK_DRIVER_FILES"):
        monkeypatch.setenv(variable, str(tmp_path / "no driver.json"))
    outcome = cli("probe", name, "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert "lavapipe" in outcome.err


def test_telemetry_stays_off(needs):
    needs("onnx", "onnxruntime", "openvino")
    script = """
import os, sys
from opspec_check.backends import onnxruntime, openvino
openvino.OpenVino()
print(os.environ["ORT_DISABLE_TELEMETRY"], "openvino_telemetry" in sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["1", "False"]


@pytest.mark.parametrize(("name", "expected"), [("cublas-strict", "float32"), ("cublas-float16", "float16")])
def test_cublas_follows_its_setting(gpu, start, probes, name, expected):
    plain = [p for p in probes if p.op == "matmul" and not p.is_case and not p.casts]
    with start(name) as backend:
        assert width(backend, plain) == expected
