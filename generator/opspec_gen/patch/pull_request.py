"""Commits files on a new branch, pushes it and opens a draft pull request.

The commit is built in an index of its own, so the work tree, the index and the current branch
stay as they are.
"""

import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.files.git import CommandFailed, Repository

WEBNN = "webmachinelearning/webnn"
_HOSTED = re.compile(r"(?:(?:https?|ssh)://[^/]+/|[^/:]{2,}:)([\w.-]+/[^/]+?)(?:\.git)?/?")


class Checkout(Repository):
    """A repository with a commit, on top of which a proposal can be committed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "--open")
        try:
            self.head = self.git("rev-parse", "--verify", "HEAD")
        except CommandFailed:
            raise InputError("--open needs a git checkout with a commit", Location(folder)) from None
        self.prefix = self.git("rev-parse", "--show-prefix")

    def hosted_name(self, remote: str) -> str | None:
        """Return OWNER/NAME, if there is such a remote and it is on a code host."""
        # As configured, and as `insteadOf` rewrites it: either may be the one that names the host.
        questions: list[tuple[str, ...]] = [
            ("config", f"remote.{remote}.{key}") for key in ("pushurl", "url")
        ]
        questions.append(("remote", "get-url", "--push", "--", remote))
        urls = (self.git(*words) for words in questions if self.succeeds(*words))
        return next((found[1] for url in urls if (found := _HOSTED.fullmatch(url))), None)

    def committed_text(self, name: str) -> str:
        """Return a file of the folder as HEAD has it."""
        try:
            return self.run(["git", "cat-file", "blob", f"{self.head}:{self.prefix}{name}"]).decode()
        except (CommandFailed, UnicodeDecodeError):
            raise InputError("--open needs it committed, as UTF-8", Location(self.folder / name)) from None

    def commit(self, files: dict[str, str], message: str) -> str:
        """Return a commit on top of HEAD that no branch names yet."""
        with tempfile.TemporaryDirectory() as scratch:
            index = str(Path(scratch) / "index")
            self.git("read-tree", self.head, GIT_INDEX_FILE=index)
            for name, text in files.items():
                blob = self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=text.encode())
                mode = self.git("ls-tree", self.head, "--", name)[:6] or "100644"
                entry = f"{mode},{blob},{self.prefix}{name}"
                self.git("update-index", "--add", "--cacheinfo", entry, GIT_INDEX_FILE=index)
            tree = self.git("write-tree", GIT_INDEX_FILE=index)
        # Unlike `git commit`, commit-tree does not read this setting.
        signs = self.git("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
        return self.git(
            "commit-tree", *(["-S"] if signs else []), "-p", self.head, tree, stdin=message.encode()
        )


@dataclass(frozen=True)
class PullRequest:
    repository: Checkout
    target: str
    """The repository that is asked to merge, as gh names it."""
    remote: str
    branch: str
    base: str | None
    title: str
    message: str
    body: Path
    files: dict[str, str]

    def check(self) -> None:
        """Check everything that can be known to fail, before anything is done."""
        repository, here = self.repository, Location(self.repository.folder)
        if shutil.which("gh") is None:
            raise InputError("--open needs GitHub's command line, gh, on the PATH (https://cli.github.com)")
        remotes = repository.git("remote").split("\n")
        if self.remote not in remotes:
            hint = did_you_mean(self.remote, remotes) or "; name one with --remote"
            raise InputError(f"has no remote '{self.remote}'{hint}", here)
        if not re.fullmatch(r"([\w.:-]+/)?\w[\w.-]*/[\w.-]+", self.target):
            raise InputError(f"--repo takes OWNER/NAME, such as {WEBNN}, not '{self.target}'")
        is_allowed = repository.succeeds("check-ref-format", self._ref) and not self.branch.startswith(
            "refs/"
        )
        if self.branch.startswith("-") or self.branch in ("HEAD", "@") or not is_allowed:
            raise InputError(f"'{self.branch}' is not a name that git allows for a branch")
        if not repository.succeeds("var", "GIT_AUTHOR_IDENT"):
            raise InputError("git does not know who you are; set user.name and user.email", here)
        if clash := self._clash(repository.git("for-each-ref", "--format=%(refname)").split()):
            raise InputError(f"already has {clash}; name another with --branch", here)
        if clash := self._clash(
            repository.git("ls-remote", "--heads", "--tags", "--", self._url).split()[1::2]
        ):
            raise InputError(f"{self.remote} already has {clash}; name another with --branch")
        if (owner := self._fork_owner) and self._is_organization(owner):
            hints = (
                "push to a fork of your own with --remote NAME",
                "or leave out --open, and apply the kit",
            )
            message = (
                f"gh cannot open a pull request from a fork that an organization owns, and {owner} is one"
            )
            raise InputError(f"{message}; nothing was pushed", None, hints)

    def _is_organization(self, owner: str) -> bool:
        """If gh cannot say, the attempt goes ahead, and its failure says how to finish."""
        *host, _, _ = self.target.split("/")
        question = ["gh", "api", f"users/{owner}", "--jq", ".type", *(["--hostname", *host] if host else [])]
        try:
            return self.repository.run(question).strip() == b"Organization"
        except CommandFailed:
            return False

    def _clash(self, refs: list[str]) -> str | None:
        """Return a ref that has the branch's name, or a branch that is a folder of it or lies in it."""
        for ref in refs:
            _, kind, name = [*ref.split("/", 2), ""][:3]
            nests = f"{name}/".startswith(f"{self.branch}/") or self.branch.startswith(f"{name}/")
            if name == self.branch or (kind == "heads" and nests):
                return f"a {'branch' if kind in ('heads', 'remotes') else 'tag'} '{name}'"
        return None

    def describe(self) -> list[str]:
        repository = self.repository
        shown_url = re.sub(r"//[^/@]*@", "//", self._url)
        lines = [
            f"1. Commit on a new branch '{self.branch}', on top of {repository.head[:7]}:",
            *(f"     {name}" for name in self.files),
            f"2. Push that branch to {self.remote} ({shown_url}), without force.",
        ]
        if own := repository.git("log", "--format=%h %s", "-20", repository.head, "--not", "--remotes"):
            lines += ["   That also publishes these commits, which no remote has yet:"]
            lines += [f"     {line}" for line in own.split("\n")]
        lines += [
            f"3. Open a draft pull request against {self.target}:",
            f"     {shlex.join(self._gh_command)}",
        ]
        if repository.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"):
            lines += ["Your uncommitted changes stay where they are, and are not in the commit."]
        return lines

    def open(self) -> str:
        """Returns what gh prints: the pull request's address."""
        repository = self.repository
        commit = repository.commit(self.files, self.message)
        try:
            repository.git("push", "--no-follow-tags", "--", self.remote, f"{commit}:{self._ref}")
        except CommandFailed as failure:
            raise CommandFailed(
                f"the push to {self.remote} failed; no branch was made", *failure.args[1:]
            ) from None
        try:
            # The empty old value makes git refuse to move a branch that has appeared meanwhile.
            repository.git("update-ref", self._ref, commit, "")
            return repository.run(self._gh_command).decode(errors="replace").strip()
        except CommandFailed as failure:
            finish = f"to finish, run in the checkout: {shlex.join(self._gh_command)}"
            cause, *said = failure.args
            raise CommandFailed(f"the branch '{self.branch}' is pushed, but {cause}", *said, finish) from None

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def _url(self) -> str:
        return self.repository.git("remote", "get-url", "--push", "--", self.remote)

    @property
    def _fork_owner(self) -> str | None:
        """Who owns the repository that is pushed to, unless that is the target itself."""
        source = self.repository.hosted_name(self.remote)
        is_fork = source and not f"/{self.target}".lower().endswith(f"/{source}".lower())
        return source.partition("/")[0] if source and is_fork else None

    @property
    def _gh_command(self) -> list[str]:
        # gh finds a branch of a fork as OWNER:BRANCH, and one of the target itself by its bare name.
        head = f"{owner}:{self.branch}" if (owner := self._fork_owner) else self.branch
        base = ["--base", self.base] if self.base else []
        text = ["--title", self.title, "--body-file", str(self.body.resolve())]
        return ["gh", "pr", "create", "--draft", "--repo", self.target, "--head", head, *base, *text]
