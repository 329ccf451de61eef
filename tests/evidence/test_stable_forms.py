"""The activations on real runtimes, and what the proposal stable-decompositions says in words."""

import os
import re

import numpy as np
import pytest

from opspec.project import BUNDLED
from opspec_check.backends.registry import ONNX_BACKENDS
from opspec_check.numerics.distances import farthest
from opspec_check.real_runtimes.activation_errors import activation_errors
from opspec_check.real_runtimes.runners import runner_on
from opspec_check.search.lab import Lab
from opspec_check.search.subject import Subject
from opspec_evidence.experiments import stable_forms
from opspec_model.definitions.snippets import Source, snippet_of
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Location
from opspec_model.project.proposal import load_proposal
from opspec_model.values.graph import Call, Tensor

PROPOSAL = load_proposal(stable_forms.PROPOSAL, [BUNDLED / "spec"])
BACKED = PROPOSAL.manifest.backed_cases["reduceLogSumExp"]


@pytest.mark.parametrize("name", ONNX_BACKENDS)
def test_each_activation_is_within_2e_6_in_float32(model, needs, name):
    needs(*ONNX_BACKENDS[name].needs)
    if "webgpu" in name and "lvp_icd" not in os.environ.get("VK_ICD_FILENAMES", ""):
        pytest.skip("needs lavapipe: source .ci/backends.sh")
    with runner_on(name, model) as runner:
        errors = activation_errors(runner, model.ops.values())
    assert errors.keys() >= {"elu", "gelu", "sigmoid", "softmax", "softplus", "tanh"}
    assert {op: error for op, error in errors.items() if isinstance(error, str) or error > 2e-6} == {}
    assert errors["gelu"] > 0


def test_what_is_said_of_the_runtimes():
    for backend in PROPOSAL.evidence["stable-forms"]["backends"]:
        rows = {row["case"]: row for row in backend["reduceLogSumExp"]}
        assert {rows[name]["decomposition"]["status"] for name in BACKED} == {"passed"}
        failed = {name: row["kernel"] for name, row in rows.items() if row["kernel"]["status"] != "passed"}
        assert bool(failed) == (backend["name"] in ("onnxruntime-webgpu", "chromium"))
        assert "a fully masked row" not in failed
        if backend["name"] == "chromium":
            assert failed["an input whose exponential overflows"]["gives"].startswith("88.376")
            assert "88.376" in failed["sums the exponentials of each row"]["gives"]
        else:
            assert all("Infinity" in it["gives"] for it in failed.values())
        assert not failed or "an input whose exponential overflows" in failed


def test_each_submitted_test_names_a_sentence_and_each_sentence_has_one():
    sentences = re.findall(r'<span id="([\w-]+)">', (PROPOSAL.folder / "normative.bs").read_text("utf-8"))
    assert set(sentences) == set(BACKED.values())


def review_comment(_):
    return re.search(r"```js\n(.*?)```", (PROPOSAL.folder / "kit/review-957.md").read_text("utf-8"), re.S)[1]


def without_casts(model):
    """As the page tells a backend without float32 to write it."""
    text = snippet_of(model, model.op("reduceLogSumExp")).function.text
    limit = "input.dataType === 'float16' ? 65504 : 2 ** 128 - 2 ** 104"
    return text.replace("widen(builder, input)", "input").replace("2 ** 128 - 2 ** 104", limit)


@pytest.mark.parametrize("code", [review_comment, without_casts])
def test_the_requirement_can_be_met_in_float16_alone(model, code):
    op, here = model.op("reduceLogSumExp"), Location(PROPOSAL.folder)
    lab = Lab(model, Subject(op, Source.generated(code(model), here), here, is_foreign=True))

    def of(values):
        return lab.run(Call(op.name, {"input": Tensor.of(np.float16(values))}))[0].data

    for case in (case for case in own_cases(op) if case.name in BACKED):
        [expected] = case.graph.expected.values()
        [result] = lab.run(case.graph.call)
        assert farthest(result.data, expected.array, expected.data_type, "ULP").distance <= 2
    assert [of([-np.inf] * 2), of([np.inf, 1]), of([65504] * 32768)] == [-np.inf, np.inf, 65504]
    assert of([0] * 65536) == np.inf, "a longer group is exempt for this reason"
