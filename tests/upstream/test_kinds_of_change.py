"""One proposal with many kinds of change, on the real specification."""

import json
import subprocess
from pathlib import Path

CHANGES = Path(__file__).with_name("many-changes.yaml")


def test_they_are_made_locally_and_the_result_builds(cli, spec_copy, complaints, tmp_path, monkeypatch):
    (folder := tmp_path / "spec/many").mkdir(parents=True)
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    (folder / "proposal.yaml").write_text("format: 1\ntitle: T\nsummary: S\n")
    (folder / "changes.yaml").write_bytes(CHANGES.read_bytes())
    monkeypatch.chdir(tmp_path)
    path = spec_copy()
    # The new shapes of gelu and pad exercise the patch alone: no kernel computes them.
    outcome = cli("propose", "many", "--upstream", path, "--out", "kit", "--no-check")
    assert outcome.status == 0 and "replaced by printed ones" not in outcome.err, outcome.err
    assert "not verified" not in outcome.err
    subprocess.run(["git", "apply", tmp_path / "kit/spec.patch"], cwd=path.parent, check=True)
    assert cli("drift", path, "--proposal", "many").status == 0
    assert complaints(path) == ""
    assert "old limits of the argument input of resample2d()" in outcome.err
    text = path.read_text(encoding="utf-8")
    assert "- *sigmoid*: Compute the" in text and text.count("function sigmoid(") == 1
    assert text.count('{{MLOperandDataType/"uint4"}}\n    </th>') == 2
    # Upstream never checks the default axes, which a tensor of rank 3 does not have.
    graph = {
        "inputs": {"x": {"descriptor": {"shape": [1, 2, 2], "dataType": "float32"}}},
        "operators": [{"name": "resample2d", "arguments": [{"input": "x"}], "outputs": "y"}],
        "expectedError": "TypeError",
    }
    (tmp_path / "rank.json").write_text(json.dumps({"cases": [{"name": "rank 3", "graph": graph}]}))
    assert cli("run", "rank.json", "--via", "steps", "--spec", path).status == 0
