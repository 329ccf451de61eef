"""New data types and an optional operand, through the real specification and back."""

import subprocess

import yaml

CHANGES = """\
format: 1
enums:
  MLOperandDataType: {add: [float8e4m3, bf8]}
dataTypes:
  bf8: {format: float8_e5m2, overflow: infinity}
ops:
  quantizeLinear:
    arguments: {zeroPoint: {optional: true}}
    operands: {zeroPoint: {types: [uint8, int8, uint32, int32, float8e4m3]}}
"""
SQUARE = """\
  pow:
    arguments: {b: {optional: true, whenAbsent: 2}}
    sizes: {outputShape: "b ? broadcast(a.shape, b.shape) : a.shape"}
"""


def test_the_patch_builds_and_imports_as_it_was_written(cli, spec_copy, complaints, tmp_path, monkeypatch):
    (folder := tmp_path / "spec/narrow").mkdir(parents=True)
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    (folder / "proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
    (folder / "changes.yaml").write_text(CHANGES + SQUARE)
    monkeypatch.chdir(tmp_path)
    path = spec_copy()
    outcome = cli("propose", "narrow", "--upstream", path, "--out", "kit", "--no-check")
    assert outcome.status == 0, outcome.err
    subprocess.run(["git", "apply", tmp_path / "kit/spec.patch"], cwd=path.parent, check=True)
    text = path.read_text(encoding="utf-8")
    assert "If out of range or infinite, +/-448." in text and "If |zeroPoint| is given, then:" in text
    assert "The zero point tensor to add to each rescaled input value." in text
    assert complaints(path) == ""

    (other := tmp_path / "other").mkdir()
    (other / "opspec.yaml").write_text("format: 1\n")
    monkeypatch.chdir(other)
    assert cli("import", path, "--proposal", "back").status == 0
    imported = yaml.safe_load((other / "spec/back/changes.yaml").read_text())
    # The IDL does not say what pow() does without an exponent.
    power = imported["ops"].pop("pow")
    assert power["declaredOnly"] and power["arguments"] == {"b": {"optional": True}}
    assert imported == yaml.safe_load(CHANGES)
