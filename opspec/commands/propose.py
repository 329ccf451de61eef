"""Write a pull request kit for the WebNN specification.

The kit is spec.patch, pr.md, decision.md and new WPT files. The checkout is only read, unless --open is
given. If upstream has moved, or the patched text would differ from the definitions, nothing is written.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

from opspec import console
from opspec.checking import run_check, show_report
from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec.proposing.edited_text import EditedText
from opspec.proposing.passable_cases import PassableCases
from opspec.proposing.validation_tests import KitTests
from opspec.proposing.verification import Verifier
from opspec.written_tests import published_tests, takes_one_test
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.cases.runner import Runner
from opspec_check.runtime.builder import Builder
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.edits import SpecFile
from opspec_gen.patch.kit import DESCRIPTION, PATCH, Kit, make_kit
from opspec_gen.patch.plan import plan_patch
from opspec_gen.patch.pull_request import WEBNN, Checkout, PullRequest
from opspec_gen.patch.selection import MISSING, CaseSource
from opspec_gen.patch.validation import validation_files
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files.git import CommandFailed
from opspec_model.files.outputs import generated_folder
from opspec_model.project.proposal import Proposal, load_proposal
from opspec_model.sources.bikeshed.spec import source_in
from opspec_model.values.graph import Case, Tolerance
from opspec_model.values.invalid_call import InvalidCall


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="PROPOSAL", help="a folder under spec/")
    parser.add_argument(
        "--upstream", type=Path, required=True, metavar="CHECKOUT", help="the folder of the spec's index.bs"
    )
    parser.add_argument(
        "--out", type=OutputFolder, required=True, metavar="DIR", help="where to write the kit"
    )
    parser.add_argument(
        "--wpt",
        type=Path,
        metavar="PATH",
        help="the WPT checkout that the tests are for (default: today's WPT)",
    )
    parser.add_argument(
        "--no-check", action="store_true", help="do not check the ops first, nor search the edited functions"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace a function even if upstream has changed it"
    )
    console.add_format_argument(parser)
    group = parser.add_argument_group("opening the pull request")
    group.add_argument("--open", action="store_true", help="commit on a new branch, push it, open a draft")
    group.add_argument("--yes", action="store_true", help="do not ask first")
    group.add_argument("--branch", metavar="NAME", help="the new branch (default: the proposal's name)")
    group.add_argument("--remote", metavar="NAME", help="the remote to push to (default: origin)")
    group.add_argument(
        "--repo",
        metavar="OWNER/NAME",
        help=f"the one to merge into (default: the remote upstream, or {WEBNN})",
    )
    group.add_argument("--base", metavar="NAME", help="the branch to merge into (default: gh's choice)")


def run(args: argparse.Namespace, project: Project) -> int:
    for flag in ("yes", "branch", "remote", "repo", "base"):
        if getattr(args, flag) and not args.open:
            raise InputError(f"--{flag} has a meaning only with --open")
    project = project.only([args.name])
    proposals = partial(load_proposal, folders=project.spec_folders)
    proposal, path = proposals(args.name), _source_of(args.upstream)
    is_older = bool(args.wpt) and takes_one_test(args.wpt)
    repository = Checkout(path.parent) if args.open else None
    # The commit goes on top of HEAD, so that is the text to patch, whatever the work tree holds.
    file = SpecFile(path, repository.committed_text(path.name)) if repository else SpecFile.read(path)
    verifier = Verifier()
    draft = plan_patch(file, project.model, args.name, proposals, args.overwrite, verifier.judge_for)
    if draft.mismatches:
        _show(args, draft.mismatches)
        print("The patch cannot be made for this revision. Nothing was written.", file=sys.stderr)
        return 2
    edited = EditedText(draft)
    if faults := verifier.faults(draft) or edited.faults(searches=not args.no_check):
        _show(args, [*draft.notes, *faults])
        print("The patched text is not what the definitions say. Nothing was written.", file=sys.stderr)
        return 1
    names = [op.name for op in draft.changes.ops]
    if names and not args.no_check and (report := run_check(project.model, names)).status:
        show_report(report, args.format, sys.stderr)
        return report.status
    kit = _write_kit(args, project, proposal, draft, is_older)
    if repository is None:
        return 0
    try:
        return _open(args, _pull_request(args, repository, proposal, draft, kit))
    except CommandFailed as failure:
        _show(args, [Diagnostic(failure.args[0], notes=failure.args[1:])])
        return 1


def _source_of(upstream: Path) -> Path:
    if not upstream.exists():
        raise InputError("there is no such folder", Location(upstream))
    if upstream.is_dir() and not (upstream / "index.bs").is_file():
        raise InputError("has no index.bs; name a checkout of webmachinelearning/webnn", Location(upstream))
    return source_in(upstream)


def _write_kit(
    args: argparse.Namespace,
    project: Project,
    proposal: Proposal,
    draft: Draft,
    is_older_wpt: bool,
) -> Kit:
    model = project.model
    written, missing = KitTests(draft), {}
    if proposal.manifest.missing_tests:
        published = published_tests(args.wpt) if args.wpt else None
        missing = validation_files(written.missing(published), "steps", published or ())
        if not args.wpt:
            message = f"{MISSING}/ has a whole suite of tests; give --wpt to keep only those that WPT lacks"
            written.warnings.append(Diagnostic(message, severity="note"))
    fair = PassableCases(model)
    cases = CaseSource(
        model,
        _accumulator_cases(draft),
        partial(_tolerance, model),
        fair.passable,
        partial(_failing, draft.changes.before),
        written.of_changes(),
        missing,
        is_older_wpt,
    )
    kit = make_kit(draft, proposal, cases, project.backends_for(proposal))
    with generated_folder(args.out, "propose", removes_stale=True) as stage:
        for name, text in kit.files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text, encoding="utf-8", newline="")
    warnings = [*kit.warnings, *written.warnings, *fair.warnings]
    if draft.file.is_utf16:
        message = "is UTF-16, which git cannot patch; save it as UTF-8 before you apply the patch"
        warnings.append(Diagnostic(message, Location(draft.file.path), severity="warning"))
    tests = list(args.out.glob("wpt*/*.any.js"))
    if stale := sorted(path for path in tests if path.relative_to(args.out).as_posix() not in kit.files):
        message = f"is not part of this kit{f', nor are {len(stale) - 1} more' if stale[1:] else ''}"
        warnings.append(Diagnostic(message, Location(stale[0]), severity="warning"))
    _show(args, [*draft.notes, *warnings])
    documents = ", ".join(name for name in kit.files if name != PATCH and "/" not in name)
    listed = f"{PATCH} (+{kit.added} -{kit.removed}), {documents}, WPT files ({len(tests) - len(stale)})"
    print(console.printable(f"{args.out}: {listed}"))
    return kit


def _accumulator_cases(draft: Draft) -> list[Case]:
    """Only a proposal with the accumulator option needs the evidence package."""
    if draft.model.accumulation is None:
        return []
    from opspec_evidence import conformance

    return list(conformance.generate(draft.model))


def _failing(model: Model, cases: list[Case]) -> list[Case]:
    results = Runner(model).run_all([(case, ("kernel",)) for case in cases])
    return [
        case for case, result in zip(cases, results, strict=True) if result.verdicts[0].status != "passed"
    ]


def _tolerance(model: Model, case: Case) -> Tolerance:
    try:
        call = Builder(model).bind_written(case.graph.call)
    except InvalidCall as error:
        raise InputError(f'the case "{case.name}" is no valid call: {error}', case.locate()) from None
    return tolerance_of([call], next(iter(case.graph.expected.values())).data_type)


def _pull_request(
    args: argparse.Namespace, repository: Checkout, proposal: Proposal, draft: Draft, kit: Kit
) -> PullRequest:
    manifest, title = proposal.manifest, " ".join(proposal.manifest.title.split())
    files = {draft.file.path.name: draft.file.patched(draft.edits)}
    files |= {
        f"proposals/{proposal.name}/{name}": text
        for name, text in kit.files.items()
        if name not in (PATCH, DESCRIPTION)
    }
    message = "\n\n".join(filter(None, [title, manifest.summary.strip(), manifest.issue])) + "\n"
    remote, branch = args.remote or "origin", args.branch or proposal.name
    target = args.repo or repository.hosted_name("upstream") or WEBNN
    return PullRequest(
        repository, target, remote, branch, args.base, title, message, args.out / DESCRIPTION, files
    )


def _open(args: argparse.Namespace, request: PullRequest) -> int:
    request.check()
    for line in ["This will:", *request.describe()]:
        print(console.printable(line), flush=True)
    if not (args.yes or _agrees()):
        print("Nothing was committed or pushed. Answer y, or give --yes.", file=sys.stderr)
        return 1
    print(console.printable(request.open()))
    return 0


def _agrees() -> bool:
    try:
        return input("Go ahead? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _show(args: argparse.Namespace, diagnostics: list[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        console.show(diagnostic, args.format, sys.stderr)
