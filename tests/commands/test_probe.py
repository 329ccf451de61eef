import base64
import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence.probe.adapters import BACKENDS
from opspec_evidence.probe.backend import Emulator
from opspec_evidence.probe.results import as_yaml
from opspec_evidence.probe.saved_run import spell_observations
from opspec_evidence.probe.suite import build_suite, observe
from opspec_model.project.backends import load_backends
from opspec_model.sources.yaml_reader import parse_yaml


@pytest.fixture(scope="module")
def saved(model):
    """As the page would save a run of reduceSum on a backend that adds in pairs."""
    backend = Emulator(model, Profile(Accumulator.parse("float16,pairwise")))
    observations = observe(backend, build_suite(model, ["reduceSum"]))
    outputs = {
        digest: base64.b64encode(watched.tobytes()).decode() for digest, watched in observations.items()
    }
    described = {"version": "1e5", "device": "NPU: \x1b[31m\n# é", "driver": "no", "date": "2026-01-02"}
    return {"format": 1, "backend": "webnn-npu", "outputs": outputs, **described}


@pytest.fixture
def run_import(cli, tmp_path):
    def run(document, *flags):
        path = tmp_path / "my run.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding="utf-16")
        return cli("probe", "--import", path, "--op", "reduceSum", *flags)

    return run


def test_an_import_is_judged_shown_and_stored(run_import, saved, opdefs):
    outcome = run_import(saved, "--write", "--name", "my-npu", "--opdefs", opdefs)
    assert outcome.status == 0
    assert "\x1b" not in outcome.out
    assert outcome.out.split("\n")[-2].split()[:5] == [
        "reduceSum",
        "float16",
        "float16",
        "float16",
        "honoured",
    ]
    [stored] = [record for record in load_backends(opdefs) if record["backend"] == "my-npu"]
    assert stored == json.loads(run_import(saved, "--json", "--name", "my-npu").out)
    assert (stored["version"], stored["driver"]) == ("1e5", "no")
    assert stored["ops"]["reduceSum"]["mode"] == "float16,pairwise"


def test_stored_outputs_are_judged_again_with_a_new_mode(run_import, saved, model, cli, opdefs):
    backend = Emulator(model, Profile(Accumulator.parse("float16,blocks=7")))
    run = saved | spell_observations(observe(backend, build_suite(model, ["reduceSum"])))
    flags = "--json", "--opdefs", opdefs
    first = json.loads(run_import(run, "--write", "--name", "my-npu", "--title", "My\nNPU", *flags).out)
    assert (first["title"], first["ops"]["reduceSum"]["mode"]) == ("My NPU", None)

    again = cli("probe", "--refit", "my-npu", "--op", "reduceSum", "--mode", "float16,blocks=7", *flags)
    second = json.loads(again.out)
    assert second.pop("ops")["reduceSum"]["mode"] == "float16,blocks=7"
    assert second == {key: value for key, value in first.items() if key != "ops"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{}", "not a whole gzip file"),
        (gzip.compress(b'{"outputs": {}}')[:-9], "not a whole gzip file"),
        (gzip.compress(b"\xff\x00 text"), "not a file that the probe page saved"),
    ],
    ids=["plain", "cut short", "binary"],
)
def test_damaged_raw_outputs_are_explained(cli, tmp_path, content, message):
    (tmp_path / "run.json.gz").write_bytes(content)
    outcome = cli("probe", "--import", tmp_path / "run.json.gz")
    assert (outcome.status, message in outcome.err) == (2, True)


def test_a_run_in_which_nothing_ran_fails_and_is_not_stored(run_import, saved, opdefs):
    refused = saved | {"outputs": {}, "refusals": dict.fromkeys(saved["outputs"], "it would fall back")}
    outcome = run_import(refused, "--json", "--write", "--name", "my-npu", "--opdefs", opdefs)
    assert outcome.status == 1
    assert json.loads(outcome.out)["ops"]["reduceSum"]["accumulator"] == "unknown"
    assert "it would fall back" in outcome.err
    assert not list(opdefs.rglob("my-npu*"))


def test_a_refusal_needs_no_reason(run_import, saved):
    outcome = run_import(saved | {"outputs": {}, "refusals": dict.fromkeys(saved["outputs"], " ")})
    assert (outcome.status, "ran none of the probes" in outcome.err) == (1, True)


def test_outside_a_project_nothing_is_stored(run_import, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = run_import(saved, "--write", "--name", "my-npu")
    assert (outcome.status, outcome.out, "opspec init" in outcome.err) == (2, "", True)


@pytest.mark.parametrize(
    "text", ["1e5", "0o17", "0x1F", ".inf", "-.INF", ".5e3", "Null", "~", "<<", "a: #b", "é"]
)
def test_text_reads_back_from_a_record_as_text(text):
    assert parse_yaml(as_yaml({"device": text}), Path("record")).value == {"device": text}


def test_a_documented_record_cannot_be_shadowed(run_import, saved, opdefs):
    outcome = run_import(saved, "--write", "--name", "tensorrt", "--opdefs", opdefs)
    assert (outcome.status, "documented" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda saved: '{\n"format": ', "json:2: error: is not JSON"),
        (lambda saved: "[" * 100_000, "not a file that the probe page saved"),
        (lambda saved: {"ops": {}}, "not a file that the probe page saved"),
        (lambda saved: saved | {"format": 2}, "upgrade opspec"),
        (lambda saved: saved | {"backend": "../../escape"}, "its backend is none of"),
        (lambda saved: saved | {"backend": "../../escape", "title": "Mine"}, "its backend is none of"),
        (lambda saved: saved | {"date": "today"}, "date"),
        (lambda saved: saved | {"outputs": {"0123": "AAAA"}}, "answers none of the probes"),
        (lambda saved: saved | {"outputs": dict.fromkeys(saved["outputs"], "AAAA")}, "damaged"),
        (lambda saved: saved | {"outputs": dict.fromkeys(saved["outputs"], "é")}, "damaged"),
    ],
)
def test_a_bad_file_is_explained(run_import, saved, damage, message):
    outcome = run_import(damage(saved))
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("onnxruntime-gpu", "did you mean 'onnxruntime-"),
        ("openvino --op matmull", "did you mean 'matmul'"),
        ("openvino --op matmul --write", "add --name"),
        ("openvino --write --name ../x", "--name takes"),
        ("--refit cublass", "no raw outputs are stored for 'cublass'"),
        ("openvino --mode float17", "unknown accumulator"),
        ("--write", "need a BACKEND"),
        ("--onnxruntime-web here", "needs --page"),
    ],
)
def test_a_bad_call_is_explained(cli, words, message):
    outcome = cli("probe", *words.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_missing_backend_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(BACKENDS, "litert-gpu", replace(BACKENDS["litert-gpu"], needs=("not_installed",)))
    outcome = cli("probe", "litert-gpu")
    assert outcome.status == 2
    assert 'pip install ".[litert]"' in outcome.err
    assert 'needs pip install ".[litert]"' in cli("probe").out


def test_a_wrong_package_leaves_no_page(cli, needs, tmp_path):
    needs("onnx")
    outcome = cli("probe", "--page", tmp_path / "page", "--onnxruntime-web", tmp_path, "--op", "matmul")
    assert (outcome.status, "npm install" in outcome.err) == (2, True)
    assert list(tmp_path.iterdir()) == []
