"""A whole number of 2^53 or more is a BigInt only for a parameter that takes one."""

import json

import pytest

from opspec.project import Project
from opspec_check.formats.case_files import load_cases
from opspec_check.formats.graph_script import graph_statements
from opspec_check.formats.json_writer import spell_case
from opspec_gen.render import idl
from opspec_gen.render.executable import executable_text
from opspec_model.definitions.yaml_cases import own_cases

CHANGES = """\
format: 1
dictionaries:
  MLEluOptions: {members: {alpha: {default: 100000000000000000000}}}
  MLPadOptions: {members: {value: {default: 9223372036854775807}}}
ops:
  elu:
    checks: [{require: options.alpha < 1000000000000000000000}]
    cases:
      add: [{name: large, arguments: {input: [1]}, options: {alpha: 100000000000000000000}, expect: [1]}]
"""


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (folder := root / "spec/large").mkdir(parents=True)
    (root / "opspec.yaml").write_text("format: 1\n")
    (folder / "proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
    (folder / "changes.yaml").write_text(CHANGES)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        return Project.find().model


@pytest.mark.parametrize(
    ("op", "options", "in_script", "in_json"),
    [
        ("elu", {"alpha": 10**20}, "{alpha: 1e+20}", {"alpha": 1e20}),
        ("elu", {"alpha": {"bigint": "1"}}, "{alpha: 1n}", {"alpha": {"bigint": "1"}}),
        ("transpose", {"permutation": [2**64]}, "[1.8446744073709552e+19]", {"permutation": [2.0**64]}),
        ("clamp", {"minValue": 2**53 + 1}, "9007199254740993n", {"minValue": {"bigint": str(2**53 + 1)}}),
    ],
)
def test_in_a_json_case(model, make_case, case_file, op, options, in_script, in_json):
    [case] = load_cases([case_file(make_case(op, [1], options=options))], model).cases
    assert in_script in graph_statements(case.graph, str)[-1]
    assert json.dumps(in_json) in json.dumps(spell_case(case))


def test_in_a_definitions_case(changed):
    [*_, case] = own_cases(changed.op("elu"))
    assert "{alpha: 1e+20}" in "".join(graph_statements(case.graph, str))


def test_in_a_default(changed):
    assert "double alpha = 1e+20;" in idl.whole(changed)
    assert "MLNumber value = 9223372036854775807;" in idl.whole(changed)


def test_in_a_step(changed):
    assert "1000000000000000000000," in executable_text(changed, [changed.op("elu")]).text
