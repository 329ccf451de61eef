"""What `check` says of printed steps and of checks, for an op that the generator has never seen."""

from dataclasses import replace

import pytest

from opspec.project import BUNDLED
from opspec_check.calls.witnesses import witnesses
from opspec_check.check import printed_steps
from opspec_check.check.jobs import check
from opspec_gen.render.executable import executable_text
from opspec_model import load_model
from opspec_model.values.wording import show_call

FOLD = """format: 1
ops:
  fold:
    description: Gives a vector rows.
    formula: y[i, j] = x[i × width + j]
    arguments:
      input: {description: A vector.}
      width: {type: "[EnforceRange] unsigned long", description: The length of a row.}
    operands:
      input: {types: [float32], ranks: 1}
      output: {types: same as input, ranks: 2, shape: "[input.shape[0] / width, width]"}
    checks:
CHECKS
    decomposition: return builder.reshape(input, [input.shape[0] / width, width]);
    tolerance: 0
"""
PINS = """    cases:
      - {name: a row, arguments: {input: {shape: [1]}, width: 1}, expect: {shape: [1, 1]}}
      - {name: the widest, arguments: {input: {shape: [2000]}, width: 1000}, expect: {shape: [2, 1000]}}
      - {name: no width, arguments: {input: {shape: [4]}, width: 0}, throws: TypeError}
      - {name: too wide, arguments: {input: {shape: [1001]}, width: 1001}, throws: TypeError}
      - {name: a rest, arguments: {input: {shape: [5]}, width: 2}, throws: TypeError}
"""
SOUND = ("width > 0", "width <= 1000", "input.shape[0] % width === 0")


@pytest.fixture
def fold(tmp_path):
    def load(*checks):
        listed = "\n".join(f"      - require: {it}" for it in checks)
        (tmp_path / "fold.yaml").write_text(
            FOLD.replace("CHECKS", listed) + PINS * (checks == SOUND), encoding="utf-8"
        )
        return load_model([BUNDLED / "opdefs", tmp_path], [])

    return load


def verdict_of(model, misprint=("", "")):
    def printed(model, ops):
        source = executable_text(model, ops)
        assert misprint[0] in source.text
        return replace(source, text=source.text.replace(*misprint))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(printed_steps, "executable_text", printed)
        (verdict,) = check(model, ["fold"]).steps
    return verdict.status, [(it.severity, it.location.line, it.message) for it in verdict.diagnostics]


def test_sound_checks_pass_and_a_misprint_fails_at_its_line_in_the_definition(fold):
    model = fold(*SOUND)
    assert verdict_of(model) == ("passed", [])
    status, ((severity, line, message),) = verdict_of(model, ("greater than 1000", "greater than 1001"))
    assert (status, severity, line) == ("failed", "error", 14) and "accepts" in message


def test_a_check_that_refuses_one_size_alone_is_tried_at_that_size(fold):
    model = fold(*SOUND, "input.shape[0] !== 777")
    assert not any("no call fails" in message for _, _, message in verdict_of(model)[1])
    assert verdict_of(model, ("777", "778"))[0] == "failed"


@pytest.mark.parametrize(
    ("checks", "status", "expected"),
    [
        ((*SOUND, "width < 2000"), "passed", ("warning", 16, "no call fails this check")),
        ((*SOUND, "width > 2000"), "passed", ("warning", 16, "refuses every call")),
        ((*SOUND, "String(width).length < 3"), "skipped", ("warning", 16, "code")),
        (SOUND[:2], "failed", ("error", 11, "shape")),
    ],
)
def test_a_check_that_is_amiss_is_named(fold, checks, status, expected):
    found, diagnostics = verdict_of(fold(*checks))
    assert found == status
    assert any(it[:2] == expected[:2] and expected[2] in it[2] for it in diagnostics), diagnostics


def test_each_check_has_a_smallest_call_and_a_valid_neighbour(fold):
    model = fold(*SOUND)
    found = witnesses(model, model.op("fold"))
    assert [show_call(it.refused) for it in found.values()] == [
        "fold(float32 [1], 0)",
        "fold(float32 [1001], 1001)",
        "fold(float32 [1], 2)",
    ]
    assert found[1].is_alone and found[1].valid.arguments["input"].shape == (1001,)
    assert 1001 % found[1].valid.arguments["width"] == 0 and found[1].valid.arguments["width"] <= 1000


def test_many_ops_are_printed_in_parts_so_that_no_text_passes_a_files_limits(model, monkeypatch):
    monkeypatch.setattr("opspec_check.check.printed_steps.OPS_PRINTED_TOGETHER", 2)
    names, printed = ["abs", "relu", "tile"], []

    def printer(model, ops):
        printed.append(len(ops))
        return executable_text(model, ops)

    monkeypatch.setattr(printed_steps, "executable_text", printer)
    report = check(model, names, search=None)
    assert printed == [2, 1]
    assert sorted((it.name, it.status) for it in report.steps) == [(name, "passed") for name in names]
