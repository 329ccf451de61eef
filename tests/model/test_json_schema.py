import pytest

from opspec.project import BUNDLED, Project
from opspec_gen import starters
from opspec_model import load_model
from opspec_model.errors import InputError
from opspec_model.project.json_schema import RECORDS, json_schema
from opspec_model.project.loader import yaml_files
from opspec_model.sources.yaml_reader import parse_yaml, read_yaml

PLAIN = """\
format: 1
ops:
  twice:
    description: Doubles.
    formula: 2x
    arguments: {input: {description: A tensor.}}
    operands:
      input: {types: [float32], ranks: 1 to N}
      output: {types: same as input}
    tolerance: 1
    cases: [{name: one, dataType: float32, arguments: {input: [1]}, expect: [2]}]
"""
FAMILY = """\
format: 1
family:
  description: Scales.
  arguments: {input: {description: A tensor.}}
  operands: {input: {types: [float32]}, output: {types: same as input}}
  tolerance: 1
ops:
  twice: {formula: 2x, operands: {input: {ranks: 2}}}
  thrice: {formula: 3x, cases: [{name: one, arguments: {input: [1]}, expect: [3]}]}
"""
MANIFEST = "format: 1\ntitle: A title\nsummary: A summary.\nbuildsOn: [a-base]\n"


@pytest.fixture(scope="module")
def validators(needs):
    needs("jsonschema")
    from jsonschema.validators import validator_for

    schemas = {kind: json_schema(kind, Project().data_types) for kind in RECORDS}
    for schema in schemas.values():
        validator_for(schema).check_schema(schema)
    return {kind: validator_for(schema)(schema) for kind, schema in schemas.items()}


def test_every_bundled_file_is_valid(validators):
    files = {
        "definitions": [path for path in yaml_files(BUNDLED / "opdefs") if "backends" not in path.parts],
        "proposal": list(BUNDLED.glob("spec/*/proposal.yaml")),
    }
    for kind, paths in files.items():
        assert paths
        for path in paths:
            validators[kind].validate(read_yaml(path).value)


def test_the_starters_are_valid(validators, model, tmp_path):
    files = starters.op_files(tmp_path, model, "twice", "null") | starters.proposal_files(
        tmp_path, model, "1"
    )
    for kind, name in (("definitions", "opdefs/twice.yaml"), ("proposal", "spec/1/proposal.yaml")):
        validators[kind].validate(parse_yaml(files[tmp_path / name], tmp_path).value)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (PLAIN, "format: 1\n", ""),
        (PLAIN, "format: 1", "format: 2"),
        (PLAIN, "ops:", "op:"),
        (PLAIN, "twice:", "two-times:"),
        (PLAIN, "tolerance:", "tolerence:"),
        (PLAIN, "tolerance: 1", "tolerance: {fp16: 1}"),
        (PLAIN, "    formula: 2x\n", ""),
        (PLAIN, "{description: A tensor.}", "{}"),
        (PLAIN, "[float32]", "[float23]"),
        (PLAIN, "same as input", "like input"),
        (PLAIN, "1 to N", "1-4"),
        (PLAIN, "dataType: float32", "dataType: half"),
        (PLAIN, "    tolerance", "    proposal: My Proposal\n    tolerance"),
        (FAMILY, "description: Scales", "descripton: Scales"),
        (FAMILY, "  tolerance: 1\n", ""),
        (FAMILY, "formula: 2x, ", ""),
        (FAMILY, "ranks: 2", "rank: 2"),
        (FAMILY, "[float32]", "[float23]"),
        (FAMILY, ", expect: [3]", ""),
    ],
    ids=lambda value: {PLAIN: "plain", FAMILY: "family"}.get(value),
)
def test_it_rejects_what_the_loader_rejects(validators, tmp_path, text, old, new):
    path, folders = tmp_path / "op.yaml", [BUNDLED / "opdefs/shared", tmp_path]
    path.write_text(text)
    load_model(folders)
    validators["definitions"].validate(read_yaml(path).value)
    path.write_text(text.replace(old, new))
    with pytest.raises(InputError):
        load_model(folders)
    assert not validators["definitions"].is_valid(read_yaml(path).value)


@pytest.mark.parametrize(
    ("old", "new"),
    [("title: A title\n", ""), ("buildsOn", "builds_on"), ("[a-base]", "a-base"), ("a-base", "A_base")],
)
def test_it_rejects_a_faulty_manifest(validators, tmp_path, old, new):
    texts = (MANIFEST, MANIFEST.replace(old, new))
    assert [validators["proposal"].is_valid(parse_yaml(t, tmp_path).value) for t in texts] == [True, False]
