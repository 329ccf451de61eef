"""The review of the JavaScript decompositions that an edit touches."""

from collections.abc import Callable, Iterator
from itertools import zip_longest

from opspec_check.audit.functions import FunctionsAudit, audit_functions
from opspec_check.review.edits import Edits
from opspec_check.review.items import Instance, Item, Site
from opspec_check.search.plan import USUAL_DEPTH
from opspec_model import Model
from opspec_model.errors import Diagnostic
from opspec_model.sources import javascript
from opspec_model.values.wording import plural
from opspec_model.workers.progress import Progress


def review_snippets(
    edits: Edits, model: Callable[[], Model], progress: Progress
) -> tuple[list[Item], list[Diagnostic]]:
    """Return a fault for each way in which a snippet does worse, and notes on what else became of them."""
    old, new = edits.old.spec, edits.new.spec
    pairs = zip_longest(*([block.code for block in spec.scripts] for spec in (old, new)), fillvalue="")
    if all(a == b or javascript.same_code(a, b) for a, b in pairs):
        return [], []
    audit = audit_functions(model(), new, old, {}, USUAL_DEPTH, 0, progress, runs_unchanged=False)
    assert audit.changes
    items, notes = [], list(_notes(audit))
    for finding in audit.changes.broken:
        if finding.function in edits.new.ops and finding.function not in model().ops:
            message = f"not judged: the snippet of {finding.function}, since opspec has no kernel for that op"
            notes.append(Diagnostic(message, finding.location, severity="note"))
            continue
        line = _edited_line(edits, finding.location.line or 1)
        kind = f"{finding.kind} in {finding.data_type}" if finding.data_type else finding.kind
        what = f"its snippet does worse ({kind}): {finding.what}"
        example = Instance(finding.function, what, finding.call, remark=finding.outcome, case=finding.case)
        site = Site(line, (), " ".join(new.text.split("\n")[line - 1].split()))
        items.append(Item("fault", site, (example,), "mend the snippet; a fault cannot be accepted"))
    return items, notes


def _notes(audit: FunctionsAudit) -> Iterator[Diagnostic]:
    """Say what became of each edited snippet that does no worse."""
    changes = audit.changes
    assert changes
    broken = {finding.function for finding in changes.broken}
    for report in (x for x in audit.reports if x.name in changes.edited and x.name not in broken):
        if fault := next((x for x in report.findings if x.kind in ("invalid", "wrong")), None):
            message = (
                f"not judged in full: the snippet of {report.name} was faulty already, which may hide a slip"
            )
            yield Diagnostic(message, fault.location, (fault.message,), "note")
        else:
            mended = sum(finding.function == report.name for finding in changes.fixed)
            message = f"the snippet of {report.name} does no worse on the inputs that were tried"
            yield Diagnostic(
                message + (f", and the edit mends {plural(mended, 'fault')}" if mended else ""),
                report.location,
                (),
                "note",
            )
    for function in changes.removed:
        yield Diagnostic(f"the snippet of {function.name} is gone", function.location, (), "note")


def _edited_line(edits: Edits, line: int) -> int:
    """Return the nearest line of code that is new, or that stands where one was removed."""
    file = edits.new.spec.file
    blocks = [range(*(file.line_index(offset) for offset in block.span)) for block in edits.new.spec.scripts]
    edited = (index for _, new in edits.line_runs for index in new or [new.start])
    in_code = (index + 1 for index in edited if any(block.start <= index <= block.stop for block in blocks))
    return min(in_code, key=lambda other: abs(other - line), default=line)
