"""The command, around a stand-in for the experiments' work. Their own tests check the stored results."""

import json

import pytest

from opspec_evidence.experiments import discrimination, ones


@pytest.fixture(autouse=True)
def runs(monkeypatch, tmp_path):
    """Outside the checkout. It lists the experiments that ran."""
    ran = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ones, "run", lambda model: ran.append("ones") or {"sum": 2048})
    monkeypatch.setattr(discrimination, "run", lambda model, wpt=None: {"wpt": wpt and wpt.name})
    return ran


def test_it_lists_the_experiments(cli):
    summaries = json.loads(cli("experiment", "--json").out)
    assert {"ones", "language-model"} <= summaries.keys() and all(summaries.values())
    assert [line.split()[0] for line in cli("experiment").out.splitlines()] == list(summaries)


def test_it_prints_one_result_or_several_by_name(cli):
    assert json.loads(cli("experiment", "ones").out) == {"format": 1, "sum": 2048}
    assert json.loads(cli("experiment", "ones", "discrimination", "--wpt", "my cases").out) == {
        "ones": {"format": 1, "sum": 2048},
        "discrimination": {"format": 1, "wpt": "my cases"},
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("one", "did you mean 'ones'"),
        ("--check", "name the experiments"),
        ("ones audit", "needs --upstream"),
        ("ones discrimination --check", "needs --wpt"),
        ("ones --write", "would change the bundled proposal"),
    ],
)
def test_a_bad_call_is_explained_before_anything_runs(cli, runs, words, message):
    outcome = cli("experiment", *words.split())
    assert (outcome.status, runs) == (2, [])
    assert message in outcome.err


def test_a_projects_own_evidence_is_written_and_compared(cli, tmp_path):
    cli("init")
    assert cli("experiment", "ones", "--write").status == 2
    folder = tmp_path / "spec" / ones.PROPOSAL
    folder.mkdir(parents=True)
    (folder / "proposal.yaml").write_text("format: 1\n")
    assert [cli("experiment", "ones", flag).status for flag in ("--write", "--check")] == [0, 0]

    stored = folder / "evidence" / "ones.json"
    stored.write_text(stored.read_text().replace("2048", "4096"))
    outcome = cli("experiment", "ones", "--check")
    assert outcome.status == 1
    assert "ones.json:3: error" in outcome.out and 'stored: "sum": 4096' in outcome.out
