"""What was released at 01e9fcb. Nothing here may be removed or changed; later releases only add."""

import inspect
import json
import subprocess
from dataclasses import fields
from pathlib import Path

import pytest

import opspec
from opspec.cli import command_names, make_parser
from opspec.manual.command_reference import arguments, subcommands
from opspec.project import BUNDLED
from opspec_evidence.probe.harnesses import PROBED_OPS
from opspec_evidence.probe.suite import build_suite

RELEASE = "01e9fcb504a58c2f7cb0acd14c71579e54ae359e"
DATA = Path(__file__).parent / "data"

FLAGS = {
    "audit": "against baseline write-baseline deep seed save-cases json format",
    "bench": "wpt json",
    "build": "out wpt format",
    "check": "wpt deep no-search seed save-cases strict json format",
    "drift": "proposal json format",
    "experiment": "wpt upstream models torch-python write check json",
    "explain": "type case file accumulator json",
    "init": "workflow",
    "new": "proposal",
    "probe": "page import op write name onnxruntime-web json",
    "propose": "upstream out no-check overwrite format open yes branch remote base",
    "refresh": "check format",
    "run": "via accumulator supports json",
    "schema": "write",
    "serve": "port",
    "site": "out wpt format",
    "wpt": "repository ref into",
}
FINDING = "kind dataType cause line operation message call accepted case"
# By command, then by the path to some objects. A star stands for every item or value.
KEYS = {
    "check cube relu --wpt ../released-cases.json": {
        "": "format status summary reasons ops cases search toleranceDifferences diagnostics",
        "summary": "passed failed expectedToFail skipped",
        "reasons": "expectedToFail skipped",
        "ops.cube": "kernel decomposition",
        "ops.*.*": "passed failed expectedToFail skipped",
        "cases.*": "name origin ops via status distance reason",
        "search.*": "name line trials findings passed",
        "toleranceDifferences.*": "name ops stated defined honoured",
        "toleranceDifferences.*.stated": "metric value",
        "diagnostics.*": "severity file line message notes",
    },
    "run ../released-cases.json": {
        "cases.*": "name status message outputs",
        "cases.*.outputs.*": "data descriptor",
        "cases.*.outputs.*.descriptor": "shape dataType",
    },
    "audit audited.bs --against audited.bs": {
        "": "functions limits warnings fixed broken removed",
        "functions.*": "name line role findings",
        "functions.*.findings.*": FINDING,
        "functions.*.findings.*.case": "name tolerance graph",
        "functions.*.findings.*.case.graph": "inputs operators expectedOutputs",
    },
    "drift ../released.idl": {
        "": "compared differences",
        "compared": "members rows",
        "differences.*": "kind subject change spec definitions line definedAt",
    },
    "explain cube [3]": {
        "": "op definedAt signature options limits tolerance snippet caveats run",
        "run": "inputs steps firstOverflow outputs against error",
        "run.steps.*": "op call file line code overflowed underflowed values",
        "run.outputs.*": "name dataType shape data unrounded ulp worstIndex",
        "run.against.*": "distance tolerance passes",
    },
    "probe": {"": "installed records"},
}


def reach(value, path):
    found = [value]
    for key in filter(None, path.split(".")):
        if key == "*":
            found = [item for it in found for item in (it.values() if isinstance(it, dict) else it)]
        else:
            found = [it[key] for it in found]
    return found


@pytest.fixture
def in_stored_project(monkeypatch):
    monkeypatch.chdir(DATA / "format-1")


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    parser = subcommands(make_parser(command_names()))[command]
    present = {flag for action in arguments(parser) for flag in action.option_strings}
    assert {f"--{flag}" for flag in FLAGS[command].split()} <= present
    assert "--opdefs" in parser.format_help()


@pytest.mark.parametrize("command", KEYS)
def test_json_keys(cli, in_stored_project, command):
    document = json.loads(cli(*command.split(), "--json").out)
    for path, keys in KEYS[command].items():
        objects = reach(document, path)
        assert objects, path
        assert all(set(keys.split()) <= found.keys() for found in objects), path


def test_spellings_of_statuses(cli, in_stored_project):
    ran = json.loads(cli("run", "../released-cases.json", "--json").out)["cases"]
    assert {case["name"]: case["status"] for case in ran} == {
        "right": "pass",
        "wrong": "fail",
        "open": "ran",
        "refused": "error",
        "old": "skipped",
    }
    checked = json.loads(cli("check", "relu", "--wpt", "../released-cases.json", "--json").out)["cases"]
    assert {c["name"]: c["status"] for c in checked if (c["origin"], c["via"]) == ("file", "kernel")} == {
        "right": "passed",
        "wrong": "failed",
        "open": "skipped",
        "refused": "failed",
        "old": "skipped",
    }


def test_python_names():
    parameters = inspect.signature(opspec.evaluate).parameters
    assert list(parameters) == ["op", "arguments", "accumulator", "options"]
    released = ["format", "order", "rounding", "fused", "flush", "lanes", "block", "inner", "aligned_bits"]
    assert [field.name for field in fields(opspec.Accumulator)][: len(released)] == released
    assert opspec.Accumulator.parse("float32,blocks=4,inner=float16").name == "float32,blocks=4,inner=float16"


def test_a_sample_of_the_released_definitions(cli):
    folder = ("--opdefs", DATA / "released-opdefs")
    assert cli("check", *folder).status == 0
    gemm = json.loads(cli("explain", "gemm", "--json", *folder).out)
    assert gemm["options"]["accumulatorType"]["proposal"] == "accumulation-precision"
    assert gemm["accumulates"].startswith("the products, their sum")
    assert [caveat["kind"] for caveat in gemm["caveats"]] == ["overflow", "inaccurate"]


def test_all_the_released_definitions(cli, tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE, "opdefs"], cwd=BUNDLED, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the project's git history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path, check=True)
    outcome = cli("build", "--opdefs", tmp_path / "opdefs", "--out", tmp_path / "build")
    assert outcome.status == 0, outcome.out + outcome.err
    assert outcome.out.count("so its printed steps cannot be run") == 1
    assert (tmp_path / "build" / "accumulation-precision" / "index.html").is_file()


def test_saved_probe_runs_still_find_their_probes(model):
    """A saved run names each probe by its digest."""
    released = set((DATA / "released-probes.txt").read_text().split())
    assert len(released) == 228 and released <= {probe.digest for probe in build_suite(model, PROBED_OPS)}
