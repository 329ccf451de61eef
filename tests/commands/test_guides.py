"""Follows the tutorial and the guides, outside the checkout.

A `yaml` or `python` block is a whole file, and a `diff` block an edit, of the path that ends the text above
it. In the output of a `console` block, … stands for any text. GitHub is a local folder, whose repositories
hold the patcher's small spec in the place of WebNN's.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from opspec.project import BUNDLED

BLOCK = re.compile(r"(?:`(?P<path>[^`\s]+)`:\n\n)?^```(?P<kind>\w+)\n(?P<body>.*?)^```", re.S | re.M)
SMALL_SPEC = Path(__file__).parents[1] / "gen/patch/data/index.bs"


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def edited(text, diff):
    for hunk in diff.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != sign) for sign in "+-")
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


@pytest.fixture
def github(tmp_path, monkeypatch):
    """The Working Group's repository, a fork of it, and a `gh` that notes its arguments."""
    folder = tmp_path / "github"
    (upstream := folder / "webmachinelearning/webnn").mkdir(parents=True)
    (folder / "config").write_text(
        "[user]\nname = A Tester\nemail = tester@example.org\n"
        f'[url "{folder.as_posix()}/"]\ninsteadOf = https://github.com/\n'
    )
    (folder / "gh").write_text(f'#!/bin/sh\necho "$@" > "{folder}/gh.log"\n')
    (folder / "gh").chmod(0o755)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    shutil.copy(SMALL_SPEC, upstream)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"], ["clone", ".", folder / "YOU/webnn"]):
        output_of("git", "-C", upstream, *words)
    return folder


@pytest.fixture
def follow(github, tmp_path, cli, monkeypatch):
    """`follow(page)` does what the page says, and returns the commands that failed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        line, _, target = line.partition(" > ")
        program, *words = shlex.split(line)
        if program == "cd":
            monkeypatch.chdir(*words)
            return 0, ""
        if program == "opspec":
            with monkeypatch.context() as patch:
                patch.setattr(sys, "stderr", sys.stdout)
                outcome = cli(*words)
            # Progress is shown only on a slow machine.
            return outcome.status, re.sub(r"^.*: \d+ of \d+\n", "", outcome.out, flags=re.M)
        printed = output_of(sys.executable if program == "python" else program, *words)
        if target:
            Path(target).write_text(printed, "utf-8")
        return 0, "" if target else printed

    def follow(page):
        failed = []
        for block in BLOCK.finditer((BUNDLED / "site" / page).read_text("utf-8")):
            kind, body = block["kind"], block["body"]
            if kind in ("yaml", "python", "diff"):
                path = Path(block["path"])
                path.write_text(edited(path.read_text("utf-8"), body) if kind == "diff" else body, "utf-8")
            for session in re.split(r"^\$ ", body, flags=re.M)[1:] if kind == "console" else ():
                line, shown = session.split("\n", 1)
                status, printed = run(line)
                failed += [line] if status else []
                if not re.fullmatch(".*".join(map(re.escape, re.split("…\n?", shown))), printed, re.S):
                    assert printed == shown, line
        return failed

    return follow


def test_every_page_with_a_transcript_is_followed_here():
    pages = [path for path in (BUNDLED / "site").glob("*.md") if "```console" in path.read_text("utf-8")]
    source = Path(__file__).read_text("utf-8")
    assert pages and [path.name for path in pages if f'follow("{path.name}")' not in source] == []


def test_the_tutorial(follow):
    assert follow("tutorial.md") == ["opspec check rmsNormalization"]
    page = Path("build/rms-normalization/index.html").read_text("utf-8")
    for text in (re.sub(r"<[^>]*>", "", page), Path("../webnn/index.bs").read_text("utf-8")):
        assert "MLOperandDataType accumulatorType;" in text
        assert "const x = widen" in text


def test_checking_a_spec_in_ci(follow, cli):
    assert follow("guide-ci.md") == []
    spec = Path("index.bs")
    spec.write_text(spec.read_text("utf-8").replace("builder.reshape(input,", "builder.nil(input,"), "utf-8")
    assert cli("review").status == 1


def test_changing_an_op_and_sending_that_from_a_fork(follow, github):
    assert follow("guide-change.md") + follow("guide-fork.md") == []
    pushed = output_of("git", "-C", github / "YOU/webnn", "diff", "HEAD", "integer-matmul", "--", "index.bs")
    assert re.search(r'^\+.*"int32"', pushed, re.M)
    assert "--repo webmachinelearning/webnn --head YOU:integer-matmul" in (github / "gh.log").read_text()


def test_adding_an_option(follow):
    assert follow("guide-option.md") == []
    patch = Path("kit/spec.patch").read_text("utf-8")
    assert re.search(r"^\+ +MLNumber maxValue;", patch, re.M)
    assert "Plain formula: min(max(0, x), maxValue)" in patch


def test_adding_an_op_a_primitive_and_a_data_type(follow):
    assert follow("guide-add.md") == []


def test_testing_a_model(follow, needs):
    needs("onnx", "onnxruntime")
    assert follow("models.md") == []
