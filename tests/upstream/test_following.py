"""drift and import on real revisions of the specification."""

import json


def test_drift_reads_the_older_tables(cli, spec_at):
    outcome = cli("drift", spec_at("7bd2ae3"), "--json")
    subjects = {it["subject"] for it in json.loads(outcome.out)["differences"]}
    assert outcome.status == 1 and "resample2d.input: allowed data types" in subjects
    assert not [it for it in subjects if it.startswith("conv2d") or "required" in it]


def test_nothing_differs_after_importing_an_edited_spec(cli, spec_at, tmp_path, monkeypatch):
    path = spec_at()
    text = path.read_text().replace("aTranspose", "transposeA").replace("roundEven", "roundToEven")
    path.write_text(text.replace('"reflection"\n}', '"reflection", "wrap"\n}').replace("= 1e-5", "= 1e-6"))
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    monkeypatch.chdir(tmp_path)
    outcome = cli("import", path, "--proposal", "next")
    assert outcome.status == 0 and "Declared but not executed: pad\n" in outcome.out
    assert (cli("drift", path).status, cli("drift", path, "--proposal", "next").status) == (1, 0)
    assert cli("check", "gemm", "roundToEven", "batchNormalization", "--no-search").status == 0
