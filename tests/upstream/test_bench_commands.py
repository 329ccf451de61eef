"""The benchmark of every command, whose made-up inputs go into the real specification."""

from opspec.cli import command_names
from opspec_evidence.bench import commands


def test_every_command_is_timed_and_takes_its_made_up_input(upstream, needs, tmp_path):
    needs("onnx", "onnxruntime")
    timed = commands._commands(tmp_path, 1, upstream / "index.bs") + commands._without_input(tmp_path)
    assert {command.label for command in timed} == set(command_names()) - {"bench"}
    # The manual's own tests build the site, which takes a minute.
    assert all(command.measure().seconds > 0 for command in timed if command.label != "site")
