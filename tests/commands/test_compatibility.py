"""The two promises of site/compatibility.md."""

import doctest
import json
import re
from pathlib import Path

import pytest

import opspec
from opspec.building import load_documents
from opspec.cli import command_names, make_parser
from opspec.manual.command_reference import arguments, subcommands
from opspec.project import BUNDLED, Project
from opspec_evidence.mending import Mending
from opspec_model.project.backends import Measured, as_data

STORED = Path(__file__).parent / "data" / "format-1"
ON_BACKEND = {"backend", "version", "device", "driver", "activations"}
# Every flag is promised, so none may come or go unnoticed.
FLAGS = {
    "audit": "against baseline write-baseline deep seed save-cases backend out wpt json format",
    "bench": "wpt upstream json write",
    "build": "out wpt format",
    "check": "proposal wpt deep no-search seed save-cases backend strict json format",
    "coverage": "wpt out page op json format",
    "drift": "proposal baseline write-baseline json format",
    "experiment": "wpt upstream models torch-python backend write check json",
    "explain": "proposal type case file accumulator json",
    "import": "proposal",
    "init": "workflow",
    "model": "inputs backend max-runs repeats public models torch-python write json",
    "new": "op proposal",
    "probe": "page import refit op mode write name title onnxruntime-web json",
    "propose": "upstream wpt out no-check overwrite format open yes branch remote repo base",
    "refresh": "check format",
    "review": "base accept wpt out backend json format",
    "run": "proposal via backend spec accumulator supports json",
    "schema": "write",
    "serve": "port",
    "site": "out wpt upstream format",
    "wpt": "repository ref into",
}


def table_under(heading):
    """What stands in backticks in each row, by the row's first cell."""
    page = (BUNDLED / "site" / "compatibility.md").read_text(encoding="utf-8")
    section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(.+?)` \|(.*)\|$", section, re.M)
    return {name: set(re.findall(r"`(.+?)`", cell)) for name, cell in rows}


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


@pytest.fixture
def in_stored_project(monkeypatch):
    monkeypatch.chdir(STORED)


def test_the_commands_have_exactly_the_promised_flags():
    flags = {
        name: {flag for action in arguments(parser) for flag in action.option_strings}
        for name, parser in subcommands(make_parser(command_names())).items()
    }
    assert flags == {name: {f"--{flag}" for flag in words.split()} for name, words in FLAGS.items()}


def test_python_has_two_public_names_and_its_page_runs():
    assert sorted(opspec.__all__) == ["Accumulator", "evaluate"]
    page = (BUNDLED / "site" / "python.md").read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried and not failed


@pytest.mark.parametrize(
    ("row", "words", "absent"),
    [
        # The keys of a diagnostic, which a good check has none of.
        (
            "check",
            ["check", "cube"],
            {"severity", "file", "notes", "message", "run", "--backend", *ON_BACKEND},
        ),
        ("run", ["run", "cases.json"], {"--backend", *ON_BACKEND}),
        # This file has no steps, whose entries have a status.
        (
            "audit",
            ["audit", "audited.bs", "--against", "audited.bs"],
            {"--against", "status", "--backend", "calls", "disagreements"},
        ),
        ("explain", ["explain", "cube", "[3]"], set()),
        ("probe", ["probe"], {"--page", "page"}),
    ],
)
def test_json_has_the_promised_keys(cli, in_stored_project, row, words, absent):
    outcome = cli(*words, "--json")
    assert outcome.status == 0, outcome.err
    assert table_under("JSON keys")[row] - absent - keys_in(json.loads(outcome.out)) == set()


def test_a_check_on_a_backend_has_the_promised_keys(needs, cli, in_stored_project):
    needs("onnx", "onnxruntime")
    found = json.loads(cli("check", "cube", "--no-search", "--backend", "onnxruntime-cpu", "--json").out)
    assert ON_BACKEND - keys_in(found) == set()


def test_drift_has_the_promised_keys(cli, tmp_path):
    spec = tmp_path / "index.bs"
    spec.write_text("<pre class=idl>\ninterface MLGraphBuilder { MLOperand relu(MLOperand x); };\n</pre>\n")
    outcome = cli("drift", spec, "--json")
    assert outcome.status == 1, outcome.err
    document = json.loads(outcome.out)
    with_baseline = {"--baseline", "setAside"}
    assert table_under("JSON keys")["drift"] - {*document, *document["differences"][0]} == with_baseline


def test_a_probe_has_the_promised_keys(cli, needs):
    needs("onnx", "onnxruntime")
    record = json.loads(cli("probe", "onnxruntime-cpu", "--op", "reduceSum", "--json").out)
    assert table_under("JSON keys")["probe BACKEND"] - {*record, *record["ops"]["reduceSum"]} == set()
    assert as_data(Measured.model_validate(record)) == record


def test_stored_definitions_cases_and_baselines_open(cli, in_stored_project):
    assert cli("check", "cube", "--wpt", "cases.json").status == 0
    assert cli("audit", "audited.bs").status == 1
    assert cli("audit", "audited.bs", "--baseline", "baseline.yaml").status == 0


def test_a_stored_proposal_and_backend_records_open(in_stored_project):
    (document,) = load_documents(Project.find(), ["cube"])
    source, warnings = document.page()
    assert "near 40.3" in source.text and "MLOperand cube(" in source.text and not warnings
    assert {"sample-measured", "sample-documented"} <= {record["backend"] for record in document.backends}


def test_a_stored_probe_run_opens_although_its_probes_are_gone(cli, in_stored_project):
    assert "answers none of the probes" in cli("probe", "--import", "probe-run.json", "--op", "matmul").err


@pytest.fixture
def in_later_project(monkeypatch):
    """Its files are as the release 732923c read and wrote them."""
    monkeypatch.chdir(STORED.with_name("release-732923c"))


def test_stored_changes_open_whole(in_later_project):
    model = Project.find().model
    assert model.enums["MLPaddingMode"] == ["constant", "edge", "mirror"]
    assert {"transposeA", "aTranspose"} & model.op("gemm").options.keys() == {"transposeA"}
    assert model.op("linear").options["beta"].description == "What is added last."
    assert "softsign" not in model.ops and "hint" in model.op("triangular").options
    assert "options.groups <= 1024" in [check.require for check in model.op("conv2d").definition.checks]
    assert set(model.op("matmul").limits["a"].types) == {"float32", "float16", "int32"}


def test_stored_edits_open_whole(cli, in_later_project, tmp_path):
    mended = tmp_path / "index.bs"
    mended.write_text(Mending(Project.find().model, "sample", Path("index.bs")).after.file.text, "utf-8")
    assert "[=Assert=]: |axis| is less than" in mended.read_text("utf-8")
    document = json.loads(cli("audit", mended, "--json").out)
    assert [part["name"] for part in document["functions"] + document["algorithms"] if part["findings"]] == [
        "elu"
    ]


def test_a_stored_audit_baseline_sets_each_finding_aside(cli, in_later_project):
    assert cli("audit", "index.bs").status == 1
    outcome = cli("audit", "index.bs", "--baseline", "audit-baseline.yaml", "--json")
    document = json.loads(outcome.out)
    reasons = {
        (part["name"], finding.get("reason"))
        for part in document["functions"] + document["algorithms"]
        for finding in part["findings"]
    }
    assert document["warnings"] == []
    # That release saw elu's wrong default as drift alone, so its audit baseline has no entry for it.
    assert reasons == {("relu", "planted for the test"), ("softmax", "planted for the test"), ("elu", None)}


def test_a_stored_drift_baseline_sets_each_entry_aside(cli, in_later_project):
    outcome = cli("drift", "index.bs", "--baseline", "drift-baseline.yaml", "--json")
    set_aside = {(entry["subject"], entry["reason"]) for entry in json.loads(outcome.out)["setAside"]}
    assert set_aside == {
        ("MLEluOptions.alpha", "planted for the test"),
        ("MLGraphBuilder.gemm", "planted for the test"),
    }
