"""The last 25 commits to index.bs have 15 about ops. Each is written as a changes.yaml, if it can be.

The patch is made for the real file on one side of the commit, and compared with the real file on the other.
"""

import re
import subprocess
from pathlib import Path

import pytest

from opspec.project import BUNDLED
from opspec_check.calls.generation import generate
from opspec_check.calls.oracle import Oracle
from opspec_check.step_trials.verdicts import essence
from opspec_model import load_model
from opspec_model.sources.bikeshed.spec import Spec
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsStop

WRITTEN = Path(__file__).with_name("replay")
IN_REVERSE = ["07d09bb", "7b26b6e", "f60439f", "0f6cae2", "b5f427b", "a3e8163", "d23b701"]
FORWARD = ["a4a7eb6", "32a1770", "91745cf", "94bcacb", "a4e0745"]
NOT_WRITTEN = ["c515210", "db1e51c", "e281c95"]
LEFT_OVER = {"d23b701": ["IDL of MLGraphBuilder.constant"]}
# These change prose or snippets, or repeat a table in a step, so no run tells their two sides apart.
SAME_BEHAVIOUR = {"a4a7eb6", "32a1770", "91745cf", "94bcacb"}
MANIFESTS = {"91745cf": "replaces: [gru, lstm, squeeze, unsqueeze]", "a4e0745": "buildsOn: [before]"}


def facts_of(spec):
    facts = {f"IDL of {name}": definition.head for name, definition in spec.idl.items()}
    for name, definition in spec.idl.items():
        facts |= {
            f"IDL of {name}.{key}": [it.text for it in found] for key, found in definition.members.items()
        }
    for op, tables in spec.limits_tables.items():
        for name, row in tables[0].rows.items():
            facts[f"limits of {op}.{name}"] = [set(cell.split(", ")) for cell in row.cells]
    return facts


def conduct(steps, call):
    try:
        return essence(steps.run(call))
    except StepsStop as stop:
        return essence(stop)


def differences(one, other, models):
    ours, theirs = facts_of(one), facts_of(other)
    found = [key for key in sorted(ours.keys() | theirs.keys()) if ours.get(key) != theirs.get(key)]
    left, right = Interpreter(one), Interpreter(other)
    changed = [one.section(name).span for name in sections_changed(one, other)]
    edited = [op for op in left.ops if any(span.holds(one.methods[op].span.start) for span in changed)]
    for op in (op for op in edited if left.digest(op) != right.digest(op)):
        assert not (left.unread(op) or right.unread(op))
        calls = [call for model in models for call in generate(Oracle(model, model.op(op)))]
        found += [f"steps of {op}"] * any(conduct(left, call) != conduct(right, call) for call in calls)
    return found


def sections_changed(before, after):
    def texts(spec):
        leaves = [it for it in spec.sections if it.id.startswith(("api-mlgraphbuilder-", "emulation-"))]
        return {it.id: spec.text[slice(*it.span)].split() for it in leaves}

    return {name for name, text in texts(before).items() if texts(after).get(name) != text}


@pytest.mark.parametrize("commit", IN_REVERSE + FORWARD)
def test_the_patch_does_what_the_commit_did(commit, cli, spec_at, tmp_path, monkeypatch):
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    for name, file in (("replay", f"{commit}.yaml"), ("before", f"{commit}-before.yaml")):
        if (WRITTEN / file).exists():
            (folder := tmp_path / "spec" / name).mkdir(parents=True)
            (folder / "changes.yaml").write_bytes((WRITTEN / file).read_bytes())
            more = MANIFESTS.get(commit, "") if name == "replay" else ""
            (folder / "proposal.yaml").write_text(f"format: 1\ntitle: T\nsummary: S\n{more}\n")
    monkeypatch.chdir(tmp_path)
    sides = [spec_at(f"{commit}~"), spec_at(commit)]
    path, goal = reversed(sides) if commit in IN_REVERSE else sides
    start, goal = Spec.read(path), Spec.read(goal)

    outcome = cli("propose", "replay", "--upstream", path, "--out", tmp_path / "kit", "--no-check")
    assert outcome.status == 0 and "replaced by printed ones" not in outcome.err, outcome.err
    subprocess.run(["git", "apply", tmp_path / "kit/spec.patch"], cwd=path.parent, check=True)
    patched = Spec.read(path)

    changed = load_model([BUNDLED / "opdefs"], [BUNDLED / "spec", tmp_path / "spec"])
    models = [changed.with_proposals([]), changed.with_proposals(["replay"])]
    assert differences(patched, goal, models) == LEFT_OVER.get(commit, [])
    if commit in SAME_BEHAVIOUR:
        assert sections_changed(start, patched) >= sections_changed(start, goal) > set()
    else:
        assert differences(start, goal, models)


def test_the_manual_has_the_count(upstream):
    log = subprocess.check_output(
        ["git", "log", "-25", "--format=%h", "--abbrev=7", "c515210", "--", "index.bs"],
        cwd=upstream,
        text=True,
    )
    commits = IN_REVERSE + FORWARD + NOT_WRITTEN
    assert len(set(commits) & set(log.split())) == 15
    page = (BUNDLED / "site/results.md").read_text(encoding="utf-8")
    assert re.search(r"For (\d+) of those", page)[1] == str(len(IN_REVERSE + FORWARD) - len(LEFT_OVER))
    assert all(commit in page for commit in [*NOT_WRITTEN, *LEFT_OVER])
