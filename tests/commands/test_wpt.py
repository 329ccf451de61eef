"""`opspec wpt`, against a repository made here."""

import subprocess

import pytest

TEST_FILE = "webnn/conformance_tests/abs.https.any.js"


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(
        ["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def commit(repository, files):
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    git(repository, "add", ".")
    git(repository, "commit", "-m", "More")


@pytest.fixture
def origin(tmp_path):
    repository = tmp_path / "the origin"
    repository.mkdir()
    git(repository, "init")
    git(repository, "config", "uploadpack.allowFilter", "true")
    others = ["webnn/resources/utils.js", "webnn/validation_tests/a.https.any.js", "css/a.html", "README"]
    commit(repository, {TEST_FILE: "// one"} | {name: f"// {name}" for name in others})
    git(repository, "tag", "first")
    commit(repository, {TEST_FILE: "// two"})
    return repository


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "opspec" / "wpt"


def test_the_clone_is_shallow_and_sparse(cli, origin, cache):
    assert cli("wpt", "path").status == 2
    outcome = cli("wpt", "fetch", "--repository", origin)
    assert (outcome.status, outcome.out) == (0, f"{cache}\n")
    assert cli("wpt", "path").out == outcome.out
    assert sorted(path.name for path in cache.iterdir()) == [".git", "webnn"]
    assert (cache / "webnn/validation_tests/a.https.any.js").exists()
    assert (cache / "webnn/resources/utils.js").exists()
    assert git(cache, "rev-list", "--count", "HEAD") == "1\n"
    assert git(cache, "rev-list", "--objects", "--missing=print", "HEAD").count("?") == 2


def test_fetching_again_renews_it(cli, origin, cache):
    for flags, text in ((["--ref", "first"], "// one"), ([], "// two")):
        assert cli("wpt", "fetch", "--repository", origin, *flags).status == 0
        assert (cache / TEST_FILE).read_text() == text


def test_a_failure_keeps_the_old_clone(cli, origin, cache):
    cli("wpt", "fetch", "--repository", origin)
    outcome = cli("wpt", "fetch", "--repository", origin, "--ref", "absent")
    assert outcome.status == 2
    assert "absent" in outcome.err
    assert (cache / TEST_FILE).read_text() == "// two"
    assert list(cache.parent.iterdir()) == [cache]


def test_nothing_of_the_user_is_replaced(cli, origin, cache):
    assert "not a clone that opspec made" in cli("wpt", "fetch", "--repository", origin, "--into", origin).err
    cli("wpt", "fetch", "--repository", origin)
    (cache / TEST_FILE).write_text("// mine")
    assert "has changes" in cli("wpt", "fetch", "--repository", origin).err
    assert (cache / TEST_FILE).read_text() == "// mine"


def test_a_repository_without_webnn_is_refused(cli, origin, cache):
    git(origin, "rm", "-r", "webnn")
    commit(origin, {})
    assert "has no folder webnn/conformance_tests" in cli("wpt", "fetch", "--repository", origin).err
    assert not cache.exists()
