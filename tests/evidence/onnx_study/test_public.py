"""The stored results of the public models."""

import json
import shutil

import numpy as np
import pytest

from opspec.project import BUNDLED
from opspec_evidence.onnx_study import public
from opspec_model.errors import InputError

ROWS = json.loads((BUNDLED / public.EVIDENCE).read_text("utf-8"))["results"]


def test_the_findings_of_the_page_follow_from_the_evidence():
    on_gpu = {row["name"]: row for row in ROWS if row["backend"] == "onnxruntime-webgpu"}
    assert [row["verdict"] for row in on_gpu.values()] == ["sum-rounding"] * 3 + ["tensor-overflow"]
    assert {each["op"] for each in on_gpu["SmolLM2-135M-Instruct"]["overflows"]} == {"Pow"}
    times = {run["name"]: run["milliseconds"] for run in ROWS[0]["runs"]}
    assert not ROWS[0]["isSoftware"] and times["float32-sums"] > times["float32"]


def test_storing_a_row_replaces_that_row_alone(tmp_path):
    (tmp_path / public.EVIDENCE).parent.mkdir(parents=True)
    shutil.copy(BUNDLED / public.EVIDENCE, tmp_path / public.EVIDENCE)
    changed = ROWS[0] | {"summingNodes": 12345}
    public.store(changed, tmp_path)
    assert json.loads((tmp_path / public.EVIDENCE).read_text("utf-8"))["results"] == [changed, *ROWS[1:]]


def test_an_export_that_differs_from_pytorch_is_refused(tmp_path):
    np.save(tmp_path / "expected.npy", np.ones(4, "f4"))
    with pytest.raises(InputError, match=r"is 1\.0% from PyTorch"):
        public.provenance("resnet-50", tmp_path, {"logits": np.full(4, 1.01, "f4")})


def test_a_failed_export_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match="the export of resnet-50 failed"):
        public.export("resnet-50", tmp_path / "resnet-50", shutil.which("false"))
    assert not list(tmp_path.iterdir())
