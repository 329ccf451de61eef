"""`--open`, against a bare repository in a temporary folder and a stand-in for gh."""

import io
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

WEBNN = "webmachinelearning/webnn"


def git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True).stdout.decode()


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@dataclass
class Setup:
    checkout: Path
    remote: Path
    tools: Path

    def state(self):
        """All that --open has to leave alone."""
        views = [
            ("status", "--porcelain"),
            ("diff",),
            ("diff", "--cached"),
            ("stash", "list"),
            ("rev-parse", "HEAD"),
        ]
        return [git(self.checkout, *view) for view in [*views, ("branch", "--show-current")]]

    def branches(self):
        return [git(folder, "for-each-ref", "refs/heads") for folder in (self.checkout, self.remote)]

    @property
    def gh_arguments(self):
        log = self.tools / "gh.log"
        return log.read_text().splitlines() if log.exists() else None


@pytest.fixture
def setup(small, tmp_path, monkeypatch):
    checkout, remote, tools = tmp_path / "the checkout", tmp_path / "remote.git", tmp_path / "bin"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    script(tools / "gh", f'printf "%s\\n" "$@" > "{tools}/gh.log"; echo https://example.org/pull/1')
    (tmp_path / "gitconfig").write_text("[user]\nname = A Tester\nemail = tester@example.org\n")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # Nothing else is on the PATH, so that a real gh can never run.
    monkeypatch.setenv("PATH", str(tools))
    git(tmp_path, "init", "--bare", "-b", "main", remote)
    git(tmp_path, "init", "-b", "main", checkout)
    (checkout / "index.bs").write_text(small.text, encoding="utf-8")
    (checkout / "notes.txt").write_text("notes\n")
    git(checkout, "add", ".")
    git(checkout, "commit", "-m", "Start")
    git(checkout, "remote", "add", "origin", remote)
    git(checkout, "push", "origin", "main")
    return Setup(checkout, remote, tools)


@pytest.fixture
def open_request(propose, setup, tmp_path):
    return lambda *words: propose(
        "stable", "--upstream", setup.checkout, "--out", tmp_path / "kit", "--open", *words
    )


def test_it_commits_pushes_and_opens_a_draft_around_uncommitted_work(open_request, setup, small, tmp_path):
    (setup.checkout / "notes.txt").write_text("staged\n")
    git(setup.checkout, "add", "notes.txt")
    (setup.checkout / "index.bs").write_text(
        small.edited("function softplus(", "function mine("), encoding="utf-8"
    )
    (setup.checkout / "untracked.txt").write_text("new\n")
    before = setup.state()
    outcome = open_request("--yes", "--base", "main")
    assert outcome.status == 0 and outcome.out.endswith("https://example.org/pull/1\n")
    assert setup.state() == before and "uncommitted changes stay" in outcome.out
    assert git(setup.remote, "rev-parse", "stable", "stable~") == git(
        setup.checkout, "rev-parse", "stable", "main"
    )
    assert git(setup.remote, "show", "stable:index.bs") == small.patched("stable")
    assert git(setup.remote, "diff", "--name-only", "main", "stable").split() == [
        "index.bs",
        "proposals/stable/decision.md",
        "proposals/stable/wpt/softplus-stable.tentative.https.any.js",
    ]
    text = ["--title", "Stable snippets", "--body-file", str(tmp_path / "kit/pr.md")]
    assert setup.gh_arguments == [
        "pr",
        "create",
        "--draft",
        "--repo",
        WEBNN,
        "--head",
        "stable",
        "--base",
        "main",
        *text,
    ]


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("n\n", 1), ("\n", 1), ("", 1)])
def test_it_shows_what_it_will_do_and_asks(open_request, setup, monkeypatch, answer, status):
    git(setup.checkout, "commit", "--allow-empty", "-m", "Private idea")
    before = setup.branches()
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    outcome = open_request()
    shown = outcome.out.split("Go ahead?")[0]
    assert all(
        part in shown for part in ("new branch 'stable'", str(setup.remote), "Private idea", "--draft")
    )
    assert outcome.status == status
    assert (setup.branches() == before) == (setup.gh_arguments is None) == bool(status)


@pytest.mark.parametrize(
    ("prepare", "words", "message"),
    [
        (lambda s: (s.tools / "gh").unlink(), [], "needs GitHub's command line"),
        (lambda s: git(s.checkout, "branch", "stable"), [], "already has a branch 'stable'"),
        (lambda s: git(s.remote, "branch", "stable", "main"), [], "origin already has a branch 'stable'"),
        (lambda s: None, ["--remote", "orign"], "did you mean 'origin'?"),
        (lambda s: None, ["--branch", "a..b"], "not a name that git allows"),
    ],
)
def test_what_cannot_work_is_refused_beforehand(open_request, setup, prepare, words, message):
    prepare(setup)
    before = setup.branches()
    outcome = open_request("--yes", *words)
    assert outcome.status == 2 and message in outcome.err
    assert setup.branches() == before and setup.gh_arguments is None


def test_a_rejected_push_leaves_no_branch_and_can_be_tried_again(open_request, setup):
    hook = setup.remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    script(hook, "echo closed today >&2; exit 1")
    before = setup.branches()
    outcome = open_request("--yes")
    assert outcome.status == 1 and "closed today" in outcome.err
    assert setup.branches() == before and setup.gh_arguments is None
    hook.unlink()
    assert open_request("--yes").status == 0


def test_a_branch_that_appears_meanwhile_is_not_overwritten(open_request, setup, monkeypatch):
    theirs = git(setup.remote, "commit-tree", "-m", "Theirs", "-p", "main", "main^{tree}").strip()
    monkeypatch.setattr("builtins.input", lambda _: git(setup.remote, "branch", "stable", theirs) + "y")
    assert open_request().status == 1
    assert git(setup.remote, "rev-parse", "stable").strip() == theirs


def test_when_gh_fails_it_says_how_to_finish(open_request, setup):
    script(setup.tools / "gh", "echo not logged in >&2; exit 4")
    outcome = open_request("--yes", "--branch", "topic/x")
    assert outcome.status == 1 and "topic/x" in setup.branches()[1]
    assert (
        "not logged in" in outcome.err
        and f"gh pr create --draft --repo {WEBNN} --head topic/x" in outcome.err
    )


def test_a_checkout_with_crlf_commits_the_repositorys_own_line_ends(open_request, setup, small):
    git(setup.checkout, "config", "core.autocrlf", "true")
    (setup.checkout / "index.bs").write_bytes(small.text.replace("\n", "\r\n").encode())
    assert open_request("--yes").status == 0
    assert git(setup.remote, "show", "stable:index.bs") == small.patched("stable")


def test_a_folder_that_is_no_checkout(open_request, setup):
    shutil.rmtree(setup.checkout / ".git")
    outcome = open_request("--yes")
    assert outcome.status == 2 and "needs a git checkout" in outcome.err


@pytest.mark.parametrize(
    ("origin", "upstream", "flags", "wanted"),
    [
        ("https://example.org/ann/webnn.git", None, [], f"--repo {WEBNN} --head ann:stable"),
        ("git@example.org:ann/webnn", "https://example.org/wg/ml", [], "--repo wg/ml --head ann:stable"),
        (
            "ssh://git@example.org/Ann/webnn.git/",
            None,
            ["--repo", "ann/webnn"],
            "--repo ann/webnn --head stable",
        ),
        (f"https://example.org/{WEBNN}", None, [], f"--repo {WEBNN} --head stable"),
    ],
)
def test_the_plan_names_the_target_and_a_forks_owner(open_request, setup, origin, upstream, flags, wanted):
    # git itself goes on using the folder.
    git(setup.checkout, "config", f"url.{setup.remote}.insteadOf", origin)
    git(setup.checkout, "remote", "set-url", "origin", origin)
    if upstream:
        git(setup.checkout, "remote", "add", "upstream", upstream)
    outcome = open_request("--yes", *flags)
    assert f"pull request against {wanted.split()[1]}" in outcome.out
    assert wanted in " ".join(setup.gh_arguments)


def test_an_organizations_fork_is_refused_before_the_push(open_request, setup):
    origin = "https://example.org/acme/webnn.git"
    git(setup.checkout, "config", f"url.{setup.remote}.insteadOf", origin)
    git(setup.checkout, "remote", "set-url", "origin", origin)
    script(setup.tools / "gh", '[ "$*" = "api users/acme --jq .type" ] && echo Organization')
    before = setup.branches()
    outcome = open_request("--yes")
    assert (outcome.status, setup.branches()) == (2, before)
    assert "an organization owns, and acme is one" in outcome.err


@pytest.mark.parametrize("branch", ["HEAD", "main/more", "v1", "origin/main", "theirs", "refs/heads/x"])
def test_a_name_that_clashes_is_refused_before_the_push(open_request, setup, branch):
    git(setup.checkout, "tag", "v1")
    git(setup.remote, "branch", "theirs/work", "main")
    before = setup.branches()
    assert open_request("--yes", "--branch", branch).status == 2
    assert (setup.branches(), setup.gh_arguments) == (before, None)
