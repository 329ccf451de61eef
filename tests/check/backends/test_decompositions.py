"""Every decomposition's own cases on real runtimes, held to the list of known failures."""

import os

import pytest

from opspec_check.backends.registry import CASE_BACKENDS
from opspec_check.check.on_backend import check_on_backend
from opspec_check.real_runtimes.runners import runner_on
from opspec_check.real_runtimes.runtime_failures import label_of, runtime_failures
from opspec_model.definitions.yaml_cases import own_cases

# Its snippet needs Round, which the provider lacks.
UNTRIED = {"onnxruntime-webgpu": {"quantizeLinear"}}


@pytest.mark.parametrize("name", ["onnxruntime-cpu", "onnxruntime-webgpu", "chromium"])
def test_only_the_listed_cases_fail(needs, model, request, name):
    needs(*CASE_BACKENDS[name].needs)
    if name == "chromium":
        request.getfixturevalue("webnn_browser")
    if "webgpu" in name and "lvp_icd" not in os.environ.get("VK_ICD_FILENAMES", ""):
        pytest.skip("needs lavapipe: source .ci/backends.sh")
    ops = [op for op in model.ops.values() if op.definition.decomposition]
    cases = [case for op in ops for case in own_cases(op)]
    with runner_on(name, model) as runner:
        found = check_on_backend(runner, ops, [(case, ("decomposition",)) for case in cases])

    # An unlisted failure is an error, as is an inaccurate activation. A listed case that passes is a warning.
    assert [(it.message, it.notes[:1]) for it in found.diagnostics] == []
    assert all(isinstance(error, float) for error in found.activations.values())
    # Skips must not hide a snippet, or keep a listed case from being tried.
    tried = [case for case, verdict in found.verdicts if verdict.status != "skipped"]
    assert {op.name for op in ops} - {case.ops[0] for case in tried} == UNTRIED.get(name, set())
    listed = {label for it in runtime_failures() if name in it.backends for label in it.decomposition}
    assert {label for label in listed if ": " in label} <= set(map(label_of, tried))
