import json
import shutil
import sys

import pytest

from opspec_evidence.experiments import language_model
from opspec_evidence.language_model.scenarios import SCENARIOS


@pytest.fixture
def models(tiny, tmp_path):
    """The tiny models, under the names of the real ones."""
    for kind, name in zip(("llama", "gpt2"), language_model.MODELS, strict=True):
        shutil.copytree(tiny / kind, tmp_path / "my modèls" / name.split("/")[1])
    return tmp_path / "my modèls"


@pytest.fixture
def python(tmp_path):
    """Stands in for a Python with transformers: it answers with what that gave for the tiny model."""
    path = tmp_path / "python"
    path.write_text('#!/bin/sh\ncp "$3/transformers.npz" "$5"\n')
    path.chmod(0o755)
    return path


@pytest.fixture
def experiment(cli, models, python):
    return lambda python=python: cli(
        "experiment", "language-model", "--models", models, "--torch-python", python
    )


def edit_config(models, **changes):
    path = models / "SmolLM2-135M-Instruct/config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_it_reports_each_scenario_that_a_model_can_run(experiment):
    outcome = experiment()
    assert outcome.status == 0, outcome.err
    llama, gpt2 = json.loads(outcome.out)["models"]
    assert [run["name"] for run in llama["runs"]] == [scenario.name for scenario in SCENARIOS]
    assert {run["lowering"] for run in gpt2["runs"]} == {"layerNormalization", "casts"}
    for study in (llama, gpt2):
        errors = {run["name"]: run["rmsLogitError"] for run in study["runs"]}
        assert study["check"]["largestLogitError"] < 2e-5 < errors["float32"] < errors["float16"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rms_norm_eps": 1.0}, "so it is not this model"),
        ({"model_type": "bert"}, "config.json: error: model_type must be llama or gpt2"),
        ({"num_hidden_layers": 3}, "lacks 'model.layers.2.input_layernorm.weight'"),
        ({"num_key_value_heads": 5}, "does not fit our graph: reshape"),
    ],
)
def test_it_refuses_a_model_that_the_graph_does_not_compute(experiment, models, changes, message):
    edit_config(models, **changes)
    outcome = experiment()
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_it_names_a_damaged_or_missing_file(experiment, models, file):
    path = models / "SmolLM2-135M-Instruct" / file
    path.write_text("{ damaged")
    damaged = experiment()
    path.unlink()
    for outcome in (damaged, experiment()):
        assert outcome.status == 2 and str(path) in outcome.err


def test_it_says_what_to_install(cli, experiment, python, monkeypatch):
    assert "cannot run" in experiment(python.with_name("absent")).err
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    assert '--torch-python or, in a clone of opspec, run: pip install ".[model]"' in experiment().err

    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    outcome = cli("experiment", "language-model")
    assert outcome.status == 2 and "needs huggingface_hub; in a clone" in outcome.err
