"""The review of one file against its earlier version.

These are faults, if the base did not have them:
- A step crashes, or contradicts Infra.
- An output has an invalid dimension, type or number of elements, or the steps change an input's descriptor.
- An operand is not validated against the builder, or is not connected to the operator.
- The IDL, the table of limits and the steps are at odds.
- The IDL names an undefined type, declares a member twice, or has a default that its enum lacks.
- A snippet does worse on some input.

A call has changed if it throws another error, gives other outputs, or records another operator. A default
that the steps now spell out for the operator counts as a change too.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from opspec_check.backends.browser import Browser
from opspec_check.review.core import CoreReview
from opspec_check.review.edits import Edits
from opspec_check.review.in_browser import asked_of
from opspec_check.review.interfaces import review_idl
from opspec_check.review.items import Item, ItemKind, merged
from opspec_check.review.ops import OpReview, Reviewed
from opspec_check.review.prose import unjudged_lines
from opspec_check.review.snippets import review_snippets
from opspec_check.review.testing import ChangeTesting
from opspec_gen.patch.validation import WrittenTest
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location, did_you_mean
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.wording import plural
from opspec_model.workers.pool import finish_each
from opspec_model.workers.progress import Progress, silent
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.answers import Agreement
from opspec_steps.solve.path import BOUNDS

_KEYS: dict[ItemKind, str] = {"fault": "faults", "change": "changes", "unchecked": "unchecked"}
_MOST_NAMES = 6
_MOST_STRETCHES = 12


@dataclass
class Review:
    path: Path
    edits: Edits
    methods: list[Reviewed]
    items: list[Item]
    notes: list[Diagnostic]
    unjudged: list[range]
    accepted: Collection[str] = ()
    written: dict[str, list[WrittenTest]] = field(default_factory=dict)

    def ask(self, browser: Browser) -> None:
        self.items = [asked_of(browser, self.edits, item) for item in self.items]

    @property
    def has_failed(self) -> bool:
        return not all(item.is_accepted(self.accepted) for item in self.items)

    def diagnostics(self) -> Iterator[Diagnostic]:
        yield from self.notes
        if self.unjudged:
            yield Diagnostic(
                self.unjudged_sentence(), Location(self.path, self.unjudged[0].start), (), "note"
            )
        yield from self._idle_names()
        yield from (item.diagnostic(self.path, item.is_accepted(self.accepted)) for item in self.items)

    def unjudged_sentence(self) -> str:
        shown = [
            f"{x.start}–{x[-1]}" if len(x) > 1 else str(x.start) for x in self.unjudged[:_MOST_STRETCHES]
        ]
        more = f" and {len(self.unjudged) - len(shown)} more places" if self.unjudged[len(shown) :] else ""
        noun = "line" if len(self.unjudged) == len(self.unjudged[0]) == 1 else "lines"
        return f"not judged: the edit at {noun} {', '.join(shown)}{more} is not a step; read it yourself"

    def _idle_names(self) -> Iterator[Diagnostic]:
        names = {name for item in self.items for name in (*item.methods, *item.site.names)}
        for name in sorted(set(self.accepted) - names - {"all"}):
            message = f"'{name}' is accepted, but no change of it was found{did_you_mean(name, names)}"
            yield Diagnostic(message, Location(self.path), severity="warning")

    def rows(self) -> list[list[str]]:
        return [item.row(item.is_accepted(self.accepted)) for item in self.items]

    def summary(self) -> list[str]:
        counts = {kind: sum(item.kind == kind for item in self.items) for kind in _KEYS}
        accepted = sum(item.is_accepted(self.accepted) for item in self.items)
        tally = f"{plural(counts['change'], 'change')}, {plural(counts['fault'], 'fault')}"
        tally += f", {counts['unchecked']} unchecked" if counts["unchecked"] else ""
        lines = [tally + (f"; {accepted} accepted." if accepted else ".")]
        if same := self._names("same", True):
            lines.append(f"Every call of {same} behaves as before (proved {BOUNDS}).")
        if narrowed := self._names("differs", True):
            lines.append(
                f"Each call of {narrowed} that changes is like one of those shown (proved {BOUNDS})."
            )
        if searched := self._names("searched", False):
            lines.append(f"Generated calls show no change in {searched}. That is a search, and no proof.")
        if open_ended := self._names("differs", False):
            lines.append(f"Other calls of {open_ended} were searched, so more may change than is shown.")
        return (
            lines
            if self.methods or self.items or self.notes
            else [f"{lines[0]} No step, limit or signature is edited."]
        )

    def _names(self, status: Agreement, is_complete: bool) -> str:
        chosen = (
            x for x in self.methods if (x.status, x.is_complete) == (status, is_complete) and x.is_paired
        )
        faulty = {name for item in self.items if item.kind != "change" for name in item.methods}
        names = [method.name for method in chosen if method.name not in faulty]
        return ", ".join(names) if len(names) <= _MOST_NAMES else f"{len(names)} methods"

    def as_json(self) -> dict[str, Any]:
        return {
            **{
                key: [
                    item.as_json(item.is_accepted(self.accepted)) for item in self.items if item.kind == kind
                ]
                for kind, key in _KEYS.items()
            },
            "compared": [{"algorithm": x.name, "status": x.status} for x in self.methods if x.status],
            "notJudged": [{"line": lines.start, "lastLine": lines[-1]} for lines in self.unjudged],
            "notes": [{"line": x.location and x.location.line, "message": x.message} for x in self.notes],
        }


def review(
    spec: Spec,
    base: Spec,
    model: Callable[[], Model],
    accepted: Collection[str] = (),
    progress: Progress = silent,
    wpt: Sequence[Path] | None = None,
    writes_tests: bool = False,
) -> Review:
    """`model` loads the definitions once. They are needed only for advice, for snippets and for values."""
    edits = Edits(Interpreter(base), Interpreter(spec))
    if not any(steps.library.routines or steps.spec.scripts for steps in (edits.old, edits.new)):
        raise InputError(
            "has no algorithm and no snippet, so there is nothing to review", Location(spec.file.path)
        )
    core, ops = CoreReview(edits, model), edits.ops()
    if len(ops) > 2:
        model()  # The workers then inherit it.
    with progress("comparing", len(ops)) as advance:
        done = finish_each(
            lambda op: OpReview(edits, op, model).run(), ops, "{} could not be compared", advance
        )
    methods = list(done.values())
    methods += core.run() if core.is_needed else []
    of_snippets, notes = review_snippets(edits, model, progress)
    of_snippets = [replace(item, is_of_snippet=True) for item in of_snippets]
    items = merged([*review_idl(edits), *(item for method in methods for item in method.items), *of_snippets])
    judged = {
        place.site.line
        for name in (*ops, *core.names)
        for place in edits.reaching(name)
        if place.kind == "idl"
    }
    unjudged = unjudged_lines(edits, judged | {item.site.line for item in items})
    found = Review(spec.file.path, edits, methods, items, notes, unjudged, accepted)
    if items and (wpt is not None or writes_tests):
        testing = ChangeTesting(edits, model(), items, progress)
        if wpt is not None:
            testing.run_existing(wpt)
        if writes_tests:
            testing.write()
        found.items, found.written = testing.tested_items(), testing.written
        found.notes += testing.problems
    return found
