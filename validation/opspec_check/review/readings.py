"""What can be said of an edited method without running it."""

from collections import Counter
from collections.abc import Iterator

from opspec_check.review.blame import Trace, blame
from opspec_check.review.edits import Edits
from opspec_check.review.items import Instance, Item, Site
from opspec_check.step_trials.findings import abridged

MEND_THE_STEP = "mend the step; a fault cannot be accepted"


def new_slips(edits: Edits, name: str, title: str, is_new: bool, found: list[Item]) -> Iterator[Item]:
    """Yield the new faults of wording, such as an undefined variable, at lines where `found` has no fault."""
    faulty = {item.site.line for item in found if item.kind == "fault"}
    lines_now = (
        () if is_new else ((fault.cause, edits.line_now(fault.line)) for fault in edits.old.faults(name))
    )
    known, faults = Counter(lines_now), edits.new.faults(name)
    moved = [fault for fault in faults if (fault.cause, fault.line) not in known]
    spare = Counter(cause for cause, _ in known.elements()) - Counter(
        x.cause for x in faults if x not in moved
    )
    for fault in moved:
        if spare[fault.cause]:
            spare[fault.cause] -= 1
            continue
        site = blame(edits, name, Trace(), Trace((fault.line,)))
        if site.line in faulty:
            continue
        yield Item("fault", site, (Instance(title, at_line(fault.cause, fault.line, site)),), MEND_THE_STEP)


def at_line(cause: str, line: int, site: Site) -> str:
    return cause if line == site.line else f"{cause} (line {line})"


def unread(edits: Edits, name: str, title: str, is_new: bool) -> Item | None:
    """Return the result for a method that cannot be run in both texts."""
    now, before = edits.new.unread(name), None if is_new else edits.old.unread(name)
    if now:
        site = blame(edits, name, Trace(), Trace((now.line,)))
        what = at_line("opspec cannot read a step, so the method was not run", now.line, site)
        quoted = "" if site.line == now.line else f"it reads: {abridged(now.sentence)}"
        advice = "word the step as other steps are worded"
    elif before:
        site = blame(edits, name, Trace((before.line,)), Trace())
        what = "opspec cannot read a step of the base, so there is nothing to compare with"
        quoted, advice = (
            f"it read: {abridged(before.sentence)}",
            "",
        )
    else:
        return None
    return Item("unchecked", site, (Instance(title, what, remark=quoted),), advice)
