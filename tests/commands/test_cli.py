import io
import re
import shlex
from pathlib import Path

import pytest

from opspec import console
from opspec.cli import command_names, make_parser
from opspec.overview import GROUPS
from opspec.project import BUNDLED, Project
from opspec_model.errors import Diagnostic, Location


@pytest.mark.parametrize("name", command_names())
def test_every_command_has_help_and_takes_opdefs(cli, name):
    outcome = cli(name, "--help")
    assert outcome.status == 0
    assert "--opdefs" in outcome.out


@pytest.mark.parametrize("example", [example for group in GROUPS.values() for example in group.values()])
def test_every_command_names_a_flag_that_it_does_not_know(cli, example):
    outcome = cli(*shlex.split(example)[1:], "--bogus")
    assert outcome.status == 2 and "unrecognized arguments: --bogus" in outcome.err


def test_a_probe_has_one_source(cli):
    outcome = cli("probe", "--refit", "litert-cpu", "onnxruntime-cpu")
    assert outcome.status == 2 and "only one of BACKEND, --page, --import and --refit" in outcome.err


def test_the_help_groups_every_command_with_an_example_that_parses(cli):
    examples = {name: example for group in GROUPS.values() for name, example in group.items()}
    assert sorted(examples) == command_names()
    parser = make_parser(command_names())
    for name, example in examples.items():
        assert parser.parse_args(shlex.split(example)[1:]).parser.prog.startswith(f"opspec {name}")
    assert re.findall(r"^  (\w+)  ", cli("--help").out, re.M)[:3] == ["check", "build", "propose"]


def test_an_unknown_command_gets_a_suggestion(cli):
    outcome = cli("chekc")
    assert (outcome.status, outcome.out) == (2, "")
    assert "did you mean 'check'?" in outcome.err


def test_a_bad_definition_is_status_2_with_its_place(cli, opdefs):
    (opdefs / "bad.yaml").write_text("format: 1\nopps: {}\n")
    outcome = cli("check", "relu", "--opdefs", opdefs, "tanh")
    assert outcome.status == 2
    assert outcome.err.endswith("bad.yaml:2: error: unknown key 'opps'; did you mean 'ops'?\n")


def test_a_project_is_found_from_below_and_lies_over_the_bundled_definitions(tmp_path, monkeypatch):
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    (tmp_path / "opdefs").mkdir()
    monkeypatch.chdir(tmp_path / "opdefs")
    assert Project.find().opdefs_folders == [BUNDLED / "opdefs", tmp_path / "opdefs"]


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("text", "a,b.yaml:3: error: 100%\\n::stop\n    \\x1b[2J\n    : :warning::x\n"),
        (
            "github",
            "::error file=a%2Cb.yaml,line=3::a,b.yaml:3: 100%25\\n::stop%0A\\x1b[2J%0A: :warning::x\n",
        ),
    ],
)
def test_text_from_a_file_stays_text(format, expected):
    stream = io.StringIO()
    place = Location(Path("a,b.yaml"), 3)
    console.show(Diagnostic("100%\n::stop", place, ("\x1b[2J", "::warning::x")), format, stream)
    assert stream.getvalue() == expected


def test_colour_is_for_terminals_only(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert console.paint("x", "error", Terminal()) == "\x1b[1;31mx\x1b[0m"
    assert console.paint("x", "error", io.StringIO()) == "x"
    monkeypatch.setenv("NO_COLOR", "1")
    assert console.paint("x", "error", Terminal()) == "x"
