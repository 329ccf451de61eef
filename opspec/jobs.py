"""The check and the build, as several commands run them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TextIO

from opspec import console
from opspec.project import Project
from opspec_model import Model, Op
from opspec_model.errors import Diagnostic, Location

if TYPE_CHECKING:
    from opspec_check.verify.check.report import CheckReport
    from opspec_check.verify.check.steps_records import PrintedSteps
    from opspec_gen.render.document import Document
    from opspec_gen.render.output import Built
    from opspec_model.bikeshed.spec import Spec


def run_check(
    model: Model,
    ops: Sequence[str] = (),
    wpt: Sequence[Path] = (),
    search: Literal["quick", "deep"] | None = "quick",
    seed: int = 0,
) -> "CheckReport":
    """Check, with progress on standard error. `report.status` is the exit status."""
    from opspec_check.formats.case_files import load_cases
    from opspec_check.verify.check.jobs import check

    for name in ops:
        model.op(name)
    files = load_cases(wpt, model, ops=ops)
    explained = any(problem.severity == "error" for problem in files.problems)
    if wpt and not explained and all(case.skip_reason for case in files.cases):
        files.problems.append(Diagnostic("--wpt found no case to run", Location(wpt[0])))
    return check(
        model,
        ops,
        files,
        search=search,
        seed=seed,
        progress=console.progress,
        print_steps=partial(print_steps, model),
    )


def print_steps(model: Model, ops: Sequence[Op]) -> "PrintedSteps":
    from opspec_check.verify.check.steps_records import PrintedSteps
    from opspec_gen.render.executable import executable_text
    from opspec_gen.render.steps import unprintable

    def excuses(op: Op) -> list[Diagnostic]:
        found = unprintable(model, [op])
        if not all(row.shape for row in op.outputs.values()):
            message = f"{op.name} states no shape for its output, so its printed steps cannot be run"
            found.append(Diagnostic(message, op.node.at("operands"), ("give the row a 'shape'",), "note"))
        return found

    return PrintedSteps(executable_text(model, ops), excuses)


def rest_of_webnn(model: Model, spec: "Spec") -> "Spec | None":
    """For a file that only extends MLGraphBuilder: the algorithms and the IDL that it takes for granted."""
    from opspec_gen.render.executable import executable_text
    from opspec_model.bikeshed.spec import BUILDER, Spec
    from opspec_model.bikeshed.text import TextFile

    if BUILDER not in spec.idl or not spec.idl[BUILDER].is_partial:
        return None
    ops = [op for name, op in model.ops.items() if name in spec.methods]
    return Spec(TextFile(Path("opspec's shared algorithms"), executable_text(model, ops).text))


def show_report(report: "CheckReport", format: str = "text", stream: TextIO | None = None) -> None:
    for diagnostic in report.diagnostics:
        console.show(diagnostic, format, stream)
    *details, total = report.summary()
    for line in details:
        print(console.printable(line), file=stream)
    print(console.paint(total, "error" if report.status else "success", stream), file=stream)


def load_documents(project: Project, names: Sequence[str] = ()) -> list["Document"]:
    """With no names, every proposal."""
    from opspec_gen.render.document import Document
    from opspec_model.proposal import find_proposals, load_proposal

    chosen = dict.fromkeys(names or find_proposals(project.spec_folders))
    proposals = [load_proposal(name, project.spec_folders) for name in chosen]
    return [Document(proposal, project.model, project.backends_for(proposal)) for proposal in proposals]


def build_proposals(project: Project, names: Sequence[str], out: Path, today: Model | None = None) -> "Built":
    """The build without the check. With names, the IDL and the limits hold only those proposals.

    With `today`, that model's operator chapter is built too.
    """
    from opspec_gen.render.output import build

    documents = load_documents(project, names)
    applied = [name for document in documents for name in document.changes.after.proposals]
    return build(project.model.with_proposals(applied) if names else project.model, documents, out, today)
