"""Say what an edit of a specification changes, and whether it brings in a fault.

The text is compared with its earlier version, so no project or baseline is needed. A fault always fails. A
change, and steps that could not be run, fail unless they are accepted.
"""

import argparse
import os
from contextlib import nullcontext
from pathlib import Path

from opspec import console
from opspec.description import DESCRIPTION_VARIABLE, accepted_in, names_in
from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec.written_tests import published_tests, save_tests
from opspec_check.backends.browser import open_browser
from opspec_check.backends.registry import BROWSER_BACKENDS
from opspec_check.review.items import COLUMNS
from opspec_check.review.result import review
from opspec_model.errors import InputError, Location
from opspec_model.files.git import Repository
from opspec_model.sources.bikeshed.spec import Spec

_NAME_A_BASE = ("name the earlier text with --base REV or --base FILE",)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path("index.bs"), metavar="FILE.bs", help="default: index.bs"
    )
    parser.add_argument(
        "--base",
        metavar="REV|FILE",
        help="the earlier text (default: the merge base with the default branch)",
    )
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        metavar="NAME,…",
        help="methods and algorithms that are meant to change, or all; so are those that a line "
        f"'Changes: …' names in the variable {DESCRIPTION_VARIABLE}",
    )
    parser.add_argument(
        "--wpt", type=Path, metavar="PATH", help="a WPT checkout: say which of its tests notice each change"
    )
    parser.add_argument(
        "--out",
        type=OutputFolder,
        metavar="DIR",
        help="write tests that pass on the new text and fail on the old",
    )
    parser.add_argument(
        "--backend", metavar="NAME", help=f"say which text a browser follows: {', '.join(BROWSER_BACKENDS)}"
    )
    parser.add_argument("--json", action="store_true", help="print the results as one document")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    spec = Spec.read(args.file)
    base, base_name = _base(args.file, args.base)
    accepted = {name for listed in args.accept for name in names_in(listed)}
    accepted |= accepted_in(os.environ.get(DESCRIPTION_VARIABLE, ""))
    # The edit under review could also change a project's own definitions, so those are left out.
    bundled = Project(base_opdefs=project.base_opdefs)
    wpt = published_tests(args.wpt) if args.wpt else None
    # The browser starts first, so that a missing one costs no review.
    with nullcontext() if args.backend is None else open_browser(args.backend) as browser:
        result = review(
            spec, base, lambda: bundled.widest_model, accepted, console.progress, wpt, bool(args.out)
        )
        if browser:
            result.ask(browser)

    first, *others = result.summary()
    lines = [f"Against {base_name}: {first}", *others]
    lines += [f"The browser is {browser.name} {browser.identity}.", *browser.cautions()] if browser else []
    lines += [save_tests(args.out, "review", result.written, args.wpt)] if args.out else []
    if args.format == "github":
        console.job_summary.tabulate(lines, COLUMNS, result.rows())
    return console.report(args, result.as_json, result.diagnostics(), lines, result.has_failed)


def _base(file: Path, named: str | None) -> tuple[Spec, str]:
    """Return the earlier text, and how to speak of it."""
    if named and Path(named).exists() and not Path(named).is_dir():
        return Spec.read(Path(named)), named
    file = file.resolve()
    repository = Repository(file.parent, "a base that is no file")
    if not repository.succeeds("rev-parse", "--git-dir"):
        if named:
            raise InputError(f"'{named}' is no file, and {file.name} is in no git repository")
        raise InputError("is in no git repository", Location(file), _NAME_A_BASE)
    if named:
        if not (commit := repository.commit_of(named)):
            raise InputError(
                f"'{named}' is neither a file nor a commit", notes=("a shallow clone may lack it",)
            )
    elif not (branch := repository.default_branch()):
        raise InputError("its repository has no branch main or master", Location(file), _NAME_A_BASE)
    elif not (commit := repository.answer("merge-base", "HEAD", branch)):
        notes = ("if this is a shallow clone, run: git fetch --unshallow", *_NAME_A_BASE)
        raise InputError(f"HEAD and {branch} have no commit in common", Location(file), notes)
    short = commit[:7]
    spec = Spec.of_text(Path(f"{short}:{file.name}"), repository.text_at(commit, file.name))
    return spec, named or f"{short}, the merge base with {branch}"
