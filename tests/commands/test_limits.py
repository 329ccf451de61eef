"""site/limits.md, and the refusals that no reader's own tests show."""

import re

import pytest

from opspec.project import BUNDLED
from opspec_check.formats import case_files, json_cases
from opspec_check.runtime import engine, expressions, references, sandbox
from opspec_check.search import lab
from opspec_gen.render import bikeshed, confinement
from opspec_model.files import text as files
from opspec_model.sources import yaml_reader
from opspec_model.sources.bikeshed import idl
from opspec_model.values import graph
from opspec_model.workers import deadline
from opspec_model.workers.pool import Stopped, isolated

UNITS = {"MiB": 2**20, "GiB": 2**30}


def test_the_page_states_the_limits_of_the_code():
    page = (BUNDLED / "site/limits.md").read_text("utf-8")
    rows = re.findall(r"^\| ([^|]+) \| ([\d,]+) ?(\w*) \|", page, re.M)
    assert {name: int(figure.replace(",", "")) * UNITS.get(unit, 1) for name, figure, unit in rows} == {
        "A YAML file": yaml_reader.MAX_YAML_BYTES,
        "Nesting in YAML": yaml_reader.MAX_DEPTH,
        "Values in a YAML file": yaml_reader.MAX_VALUES,
        "A Bikeshed file": files.MAX_BIKESHED_BYTES,
        "Web IDL in a file": idl.MAX_IDL_CHARACTERS,
        "Any other file": files.MAX_FILE_BYTES,
        "Cases in a JSON file": case_files.MAX_CASES,
        "Nesting in a case's arguments": json_cases.MAX_ARGUMENT_DEPTH,
        "Elements of a tensor": graph.MAX_ELEMENTS,
        "Rank of a tensor": graph.MAX_RANK,
        "A snippet's time": deadline.MAX_SNIPPET_SECONDS,
        "A snippet's memory": engine.MAX_ENGINE_BYTES,
        "A snippet's tensors": sandbox.MAX_TENSOR_BYTES,
        "A snippet's builder calls": sandbox.MAX_OPERATIONS,
        "Those, in a search or an audit": lab.MAX_OPERATIONS,
        "A reference's elements": references.MAX_ELEMENTS,
        "An expression's time": expressions.MAX_SECONDS,
        "A template's time": confinement.MAX_TEMPLATE_SECONDS,
        "A template's memory": confinement.MAX_TEMPLATE_BYTES,
        "Bikeshed's time": bikeshed.MAX_BIKESHED_SECONDS,
    }
    assert f"each {yaml_reader.CHARACTERS_A_VALUE} characters" in page


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "input: [-2, 0, 3]",
            "input: {data: 1, shape: [20000, 20000]}",
            "a tensor of shape [20000, 20000] is past",
        ),
        ("format: 1", "format: '1'", "write 'format: 1', with a bare number"),
        ("formula: alpha × |x|", "formula:", "ops.myOp.formula has no value"),
    ],
)
def test_a_definition_is_refused_at_its_line(tmp_path, cli, monkeypatch, old, new, cause):
    monkeypatch.chdir(tmp_path)
    cli("init")
    cli("new", "op", "myOp")
    path = tmp_path / "opdefs/myOp.yaml"
    above, below = path.read_text("utf-8").split(old)
    path.write_text(above + new + below, "utf-8")
    refused, line = cli("check", "myOp"), above.count("\n") + 1
    assert (refused.status, f"myOp.yaml:{line}: error: {cause}" in refused.err) == (2, True), refused.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" " * (files.MAX_BIKESHED_BYTES + 1), "larger than the limit of 8 MiB"),
        (f"<script type=idl>typedef {'sequence<' * 2000}long{'>' * 2000} T;</script>", "nested too deeply"),
        ("<script type=idl>\n<table>" * 20_000, "never closed"),
        ("<script type=idl>\n<table>" * 20_000 + "</script>", "is this block closed?"),
    ],
    ids=["size", "nesting", "unclosed", "closed late"],
)
def test_a_bikeshed_file_is_refused(tmp_path, cli, text, cause):
    (tmp_path / "index.bs").write_text(text)
    refused = cli("drift", tmp_path / "index.bs")
    assert (refused.status, cause in refused.err) == (2, True), refused.err


def test_a_file_of_too_many_cases_is_refused(tmp_path, cli):
    (tmp_path / "many.json").write_text(str([[]] * (case_files.MAX_CASES + 1)))
    refused = cli("run", tmp_path / "many.json")
    assert (refused.status, "many.json: error: holds more than" in refused.err) == (2, True), refused.err


def test_lack_of_memory_is_no_traceback(cli, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    assert isolated(exhaust) == Stopped("there is not enough memory for it")
    monkeypatch.setattr("opspec.project.load_catalog", exhaust)
    assert cli("check").err == "error: there is not enough memory for this input\n"
