"""drift and import on real revisions of the specification."""


def test_nothing_differs_after_importing_an_edited_spec(cli, spec_copy, tmp_path, monkeypatch):
    path = spec_copy()
    text = path.read_text().replace("aTranspose", "transposeA").replace("roundEven", "roundToEven")
    path.write_text(text.replace('"reflection"\n}', '"reflection", "wrap"\n}').replace("= 1e-5", "= 1e-6"))
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    monkeypatch.chdir(tmp_path)
    outcome = cli("import", path, "--proposal", "next")
    assert outcome.status == 0 and "Declared but not executed: pad\n" in outcome.out
    assert (cli("drift", path).status, cli("drift", path, "--proposal", "next").status) == (1, 0)
    assert cli("check", "gemm", "roundToEven", "batchNormalization", "--no-search").status == 0
