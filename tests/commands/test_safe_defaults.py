"""No command leaks a file, replaces an input or loses what someone wrote."""

import json
import os
import shutil
from pathlib import Path

import pytest

from opspec.cli import command_names, make_parser
from opspec.manual.command_reference import arguments, subcommands
from opspec.outputs import OutputFile, OutputFolder
from opspec.project import Project
from opspec.serve.rebuilder import Rebuilder
from opspec_gen.drift import Difference
from opspec_gen.drift_baseline import DriftBaseline, DriftEntry
from opspec_gen.render import confinement
from opspec_model.errors import InputError, Location
from opspec_model.files.text import staged_directory, write_text

SPEC = Path(__file__).parent / "data" / "release-732923c" / "index.bs"
PROPOSE = ["propose", "p", "--upstream", "../webnn", "--out"]
READERS = {
    "audit": ["audit", "../webnn/index.bs"],
    "bench": ["bench", "growth"],
    "build": ["build", "p"],
    "check": ["check", "relu"],
    "coverage": ["coverage", "../webnn/index.bs", "--op", "softmax"],
    "drift": ["drift", "../webnn/index.bs"],
    "experiment": ["experiment", "ones"],
    "explain": ["explain", "relu"],
    "import": ["import", "../webnn/index.bs", "--proposal", "q"],
    "new": ["new", "proposal", "q"],
    "probe": ["probe", "--page", "page"],
    "propose": [*PROPOSE, "kit"],
    "refresh": ["refresh"],
    "run": ["run", "cases.json"],
    "serve": ["serve", "p", "--port", "0"],
    "site": ["site"],
}
FILE_WRITERS = {"check": ["check", "relu", "--wpt"], "audit": ["audit", "../webnn/index.bs", "--against"]}
FOLDER_WRITERS = {
    "audit": (["audit", "../webnn/index.bs", "--backend", "chromium", "--out"], None),
    "build": (["build", "p", "--out"], "p/index.bs"),
    "coverage": ([*READERS["coverage"], "--out"], None),
    "model": (["model", "--public", "resnet-50", "--backend", "onnxruntime-cpu", "--models"], None),
    "probe": (["probe", "--op", "reduceSum", "--page"], "index.html"),
    "propose": (PROPOSE, "pr.md"),
    "review": (["review", "../webnn/index.bs", "--base", "../webnn/index.bs", "--out"], None),
    "site": (["site", "--out"], None),
    "wpt": (["wpt", "path", "--into"], None),
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, make_case):
    (tmp_path / "webnn").mkdir()
    shutil.copy(SPEC, tmp_path / "webnn")
    edit = {
        "algorithm": "softmax()",
        "why": "A slip.",
        "find": "than |input|",
        "replace": "than or equal to |input|",
    }
    files = {
        "opspec.yaml": "format: 1\n",
        "cases.json": json.dumps(make_case("relu", [-1], expect=[0])),
        "spec/p/proposal.yaml": "format: 1\ntitle: P\nsummary: It mends softmax.\n",
        "spec/p/edits.yaml": json.dumps({"format": 1, "edits": [edit]}),
        "spec/p/pr.md": "Written by hand.\n",
    }
    for name, text in files.items():
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).write_text(text)
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets/key.json").write_text('"the secret"')
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def quick_check(monkeypatch):
    """The check of every op is beside the point here."""
    from opspec.checking import run_check
    from opspec.commands import build

    monkeypatch.setattr(build, "run_check", lambda model, *_: run_check(model, ["relu"]))


def everything():
    return {path: path.read_bytes() for path in Path.cwd().parent.rglob("*") if path.is_file()}


def test_every_command_is_covered_here():
    types = {
        name: {action.type for action in arguments(parser)}
        for name, parser in subcommands(make_parser(command_names())).items()
    }
    # These five print nothing of a project's definitions or proposals but the names of its data types.
    assert set(types) - set(READERS) == {"init", "model", "review", "schema", "wpt"}
    assert {name for name in types if OutputFile in types[name]} == set(FILE_WRITERS)
    assert {name for name in types if OutputFolder in types[name]} == set(FOLDER_WRITERS)


@pytest.mark.parametrize("command", READERS)
def test_every_command_refuses_a_link_out_of_the_project(cli, command):
    Path("spec/p/images").symlink_to("../../../secrets")
    before, outcome = everything(), cli(*READERS[command])
    assert outcome.status == 2 and "spec/p/images: error: is a link to" in outcome.err
    assert everything() == before


@pytest.mark.parametrize(
    "link",
    [
        "spec/p/evidence/run.json",
        "spec/p/decision.md",
        "spec/p/images/a/b.png",
        "spec/q",
        "opdefs/x.yaml",
        "opdefs",
    ],
)
def test_a_link_is_found_wherever_it_lies(cli, link):
    Path(link).parent.mkdir(parents=True, exist_ok=True)
    Path(link).symlink_to(Path("../secrets" if "." not in link else "../secrets/key.json").resolve())
    outcome = cli("build", "p")
    assert outcome.status == 2 and f"{link}: error: is a link to" in outcome.err


def test_a_link_may_not_reach_a_hidden_file_or_leave_through_another_folder(cli):
    Path(".env").write_text("TOKEN=1")
    Path("spec/p/decision.md").symlink_to("../../.env")
    assert "which is hidden" in cli("build", "p").err
    Path("spec/p/decision.md").unlink()
    Path("assets").mkdir()
    Path("assets/key").symlink_to("../../secrets/key.json")
    Path("spec/p/images").symlink_to("../../assets")
    assert "spec/p/images/key: error: is a link to" in cli("build", "p").err


def test_a_link_within_the_project_is_followed(cli, quick_check):
    Path("assets").mkdir()
    Path("assets/a.svg").write_text("<svg/>")
    Path("assets/again").symlink_to(".")
    Path("spec/p/images").symlink_to("../../assets")
    assert cli("build", "p").status == 0
    assert [path.name for path in Path("build/p/images").iterdir()] == ["a.svg"]


def test_a_link_that_appears_while_serving_fails_the_next_build(tmp_path):
    rebuilder = Rebuilder(Project.find(), ["p"], tmp_path / "served")
    assert rebuilder.build()[0]
    Path("spec/p/images").symlink_to("../../../secrets")
    ok, (problem,) = rebuilder.build()
    assert not ok and "outside the project" in problem.message


@pytest.mark.parametrize("kind", ["include", "include-raw", "include-code"])
def test_bikeshed_includes_nothing_from_outside(cli, quick_check, kind):
    Path("spec/p/index.bs").write_text(
        f"# A # {{#a}}\n\n<pre class={kind}>\npath: {Path('../secrets/key.json').resolve()}\n</pre>\n"
    )
    outcome = cli("build", "p")
    assert outcome.status == 1 and "outside the source document" in outcome.out
    assert not Path("build").exists()


@pytest.mark.parametrize(
    ("splice", "cause"),
    [
        (
            "<<% for a in range(99999) %>><<% for b in range(99999) %>><<% endfor %>><<% endfor %>>",
            ":3: error: this splice passes",
        ),
        ("<<< (proposal.name | length + 8) ** 999999999 >>>", ":3: error: this splice passes"),
        ("<<< proposal.name * 10 ** 10 >>>", ":3: error: there is not enough memory"),
        ("<<< proposal.name * 10 ** 7 >>>", ": error: its splices print more than"),
    ],
)
def test_a_template_has_limits(cli, quick_check, monkeypatch, splice, cause):
    monkeypatch.setattr(confinement, "MAX_TEMPLATE_SECONDS", 2)
    Path("spec/p/index.bs").write_text(f"# A # {{#a}}\n\n{splice}\n")
    outcome = cli("build", "p")
    assert outcome.status == 2 and f"spec/p/index.bs{cause}" in outcome.err


@pytest.mark.parametrize("command", FILE_WRITERS)
@pytest.mark.parametrize(
    "spelling", ["cases.json", "spec/../cases.json", "soft.json", "hard.json", "opspec.yaml", "spec/p/pr.md"]
)
def test_a_file_of_output_replaces_no_input(cli, command, spelling):
    Path("soft.json").symlink_to("cases.json")
    os.link("cases.json", "hard.json")
    before, outcome = everything(), cli(*FILE_WRITERS[command], "cases.json", "--save-cases", spelling)
    assert outcome.status == 2 and "cannot be an output" in outcome.err
    assert everything() == before


@pytest.mark.parametrize("command", ["audit", "drift"])
def test_a_baseline_replaces_no_input(cli, command):
    before, outcome = (
        everything(),
        cli(command, "../webnn/index.bs", "--baseline", "opspec.yaml", "--write-baseline"),
    )
    assert outcome.status == 2 and everything() == before


@pytest.mark.parametrize("command", FOLDER_WRITERS)
@pytest.mark.parametrize("spelling", ["spec/p", "spec", "alias/p/new", "../project/spec/p/"])
def test_a_folder_of_output_lies_among_no_sources(cli, command, spelling):
    Path("alias").symlink_to("spec")
    before, outcome = everything(), cli(*FOLDER_WRITERS[command][0], spelling)
    assert outcome.status == 2 and "cannot be an output" in outcome.err
    assert everything() == before


@pytest.mark.parametrize("command", [name for name, (_, file) in FOLDER_WRITERS.items() if file])
def test_an_edited_or_foreign_output_is_kept(cli, quick_check, command):
    words, file = FOLDER_WRITERS[command]
    assert cli(*words, "out").status == 0
    Path("spec/p/pr.md").write_text("Reworded.\n")
    Path("spec/p/index.bs").write_text("# Reworded # {#a}\n")
    assert cli(*words, "out").status == 0
    assert command == "probe" or "Reworded" in Path("out", file).read_text("utf-8")

    Path("out", file).write_text("My own words.")
    before, edited = everything(), cli(*words, "out")
    assert edited.status == 2 and f"out/{file}: error: has been edited" in edited.err
    assert everything() == before
    Path(f"out/.opspec-{command}.json").unlink()
    assert cli(*words, "out").status == 2 and Path("out", file).read_text() == "My own words."


@pytest.mark.parametrize("words", [["check", "relu"], ["audit", "../webnn/index.bs"]], ids=FILE_WRITERS)
def test_saved_cases_replace_only_saved_cases(cli, words):
    found = Path("found.json")
    assert [cli(*words, "--save-cases", found).status for _ in range(2)].count(2) == 0
    found.write_text(edited := found.read_text().replace("found by opspec", "mine"))
    assert cli(*words, "--save-cases", found).status == 2 and found.read_text() == edited
    assert cli(*words, "--save-cases", "cases.json").status == 2


@pytest.mark.parametrize(
    ("command", "entry"), [("audit", "- function: softmax"), ("drift", "- subject: MLEluOptions.alpha")]
)
def test_rewriting_a_baseline_keeps_comments_and_reasons(cli, command, entry):
    path, spec = Path("known.yaml"), Path("../webnn/index.bs")
    words = (command, spec, "--baseline", path, "--write-baseline")
    cli(*words)
    text = (
        path.read_text()
        .replace("not reviewed yet", "'see #12'  # inline")
        .replace(entry, f"# above\n{entry}")
    )
    path.write_text(f"# first\n{text}# last\n")
    cli(*words)
    once = path.read_text()
    assert (
        once.startswith("# first\n") and once.endswith("# last\n") and f"# above\n# inline\n{entry}" in once
    )
    assert [once.count(it) for it in ("# inline", "see #12")] == [text.count("# inline")] * 2
    cli(*words)
    assert path.read_text() == once

    spec.write_text(
        spec.read_text().replace("than |input|", "than or equal to |input|").replace("alpha = 2", "alpha = 1")
    )
    cli(*words)
    assert entry not in path.read_text() and "# above" in path.read_text()
    assert path.read_text().count("see #12") == once.count("see #12")

    for nothing in ("", "Only prose.\n"):
        spec.write_text(nothing)
        before = everything()
        assert cli(*words).status == 2 and everything() == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_no_output_replaces_a_device_or_a_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    outcome = cli("check", "relu", "--save-cases", pipe)
    assert outcome.status == 2 and "a device, a pipe or a socket" in outcome.err
    with pytest.raises(InputError), staged_directory(tmp_path) as stage:
        (stage / "pipe").write_text("text")
    with pytest.raises(InputError):
        write_text(pipe, "text")
    assert pipe.is_fifo()


@pytest.mark.parametrize("reason", ["NaN", "+1e3", "Infinity", ".5", "1e5"])
def test_a_reason_that_looks_like_a_number_stays_text(tmp_path, reason):
    path, entry = tmp_path / "baseline.yaml", DriftEntry(subject="A.b", reason=reason)
    difference = Difference("idl", ("A", "b"), "long b", None, Location(path), None)
    DriftBaseline(((entry, Location(path)),)).write(path, [difference])
    assert DriftBaseline.read(path).entries[0][0].reason == reason
