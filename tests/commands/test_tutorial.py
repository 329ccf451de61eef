"""Follows site/tutorial.md, outside the checkout, with the patcher's small spec in the place of WebNN's.

A `yaml` block is a whole file, and a `diff` block an edit, of the path that ends the text above it.
In the output of a `console` block, … stands for any text.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from opspec.commands import build
from opspec.jobs import run_check
from opspec.project import BUNDLED

BLOCK = re.compile(r"(?:`(?P<path>[^`\s]+)`:\n\n)?^```(?P<kind>\w+)\n(?P<body>.*?)^```", re.S | re.M)
SMALL_SPEC = Path(__file__).parents[1] / "gen/patch/data/index.bs"


def edited(text, diff):
    for hunk in diff.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != sign) for sign in "+-")
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def test_the_tutorial_works_as_written(tmp_path, cli, monkeypatch):
    upstream = tmp_path / "webnn"
    subprocess.run(["git", "init", "--quiet", upstream], check=True)
    shutil.copy(SMALL_SPEC, upstream)
    monkeypatch.chdir(tmp_path)
    # `build` checks the bundled ops too, which other tests do.
    monkeypatch.setattr(build, "run_check", lambda model, wpt: run_check(model, ["rmsNormalization"], wpt))
    failed = []

    def run(line):
        program, *words = shlex.split(line)
        if program == "cd":
            monkeypatch.chdir(*words)
            return ""
        if program != "opspec":
            return subprocess.run([program, *words], check=True, capture_output=True, text=True).stdout
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stderr", sys.stdout)
            outcome = cli(*words)
        failed.extend([line] if outcome.status else [])
        # Progress is shown only on a slow machine.
        return re.sub(r"^.*: \d+ of \d+\n", "", outcome.out, flags=re.M)

    for block in BLOCK.finditer((BUNDLED / "site/tutorial.md").read_text("utf-8")):
        kind, body = block["kind"], block["body"]
        if kind in ("yaml", "diff"):
            path = Path(block["path"])
            path.write_text(body if kind == "yaml" else edited(path.read_text("utf-8"), body), "utf-8")
        for session in re.split(r"^\$ ", body, flags=re.M)[1:] if kind == "console" else ():
            line, shown = session.split("\n", 1)
            printed = run(line)
            if not re.fullmatch(".*".join(map(re.escape, re.split("…\n?", shown))), printed, re.S):
                assert printed == shown, line

    assert failed == ["opspec check rmsNormalization"]
    page = Path("build/rms-normalization/index.html").read_text("utf-8")
    for text in (re.sub(r"<[^>]*>", "", page), (upstream / "index.bs").read_text("utf-8")):
        assert "MLOperandDataType accumulatorType;" in text
        assert "const x = widen" in text
