"""What the audit of one op's steps found."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from opspec_check.formats.json_writer import spell_case
from opspec_model.errors import Diagnostic, Location
from opspec_model.values.graph import Call, Case
from opspec_model.values.wording import show_call
from opspec_steps.run.outcomes import Unread
from opspec_steps.solve.answers import Agreement

type StepsKind = Literal["crashes", "accepts", "rejects", "shape", "type", "wiring", "value"]

STEPS_KINDS: tuple[StepsKind, ...] = ("crashes", "shape", "type", "rejects", "accepts", "wiring", "value")
MARK_LENGTH = 3
_LONGEST = 160
_HOW_TO_REWORD = 'reword it in one of the forms that the manual lists under "How steps are read"'


@dataclass(frozen=True)
class StepsFinding:
    op: str
    kind: StepsKind
    cause: str
    """The cause tells it from the op's other findings: a step's text, or a rule that no step enforces."""
    what: str
    location: Location
    call: Call | None = field(default=None, compare=False)
    """The smallest call that shows the fault. It is None if no run is needed, or no case can state it."""
    outcome: str = ""
    """What the steps do with that call, and what is right."""
    case: Case | None = field(default=None, compare=False)
    step: str = ""
    """The text at `location`."""
    behind: int | None = None
    """The line of a slip that stops the call sooner, so that this fault shows only once that is mended."""
    marks: frozenset[str] = frozenset()
    """A short digest of each call that shows it, together with what the steps do with that call."""
    sequence: str = ""
    """If the method is no op, this script shows the fault, and `call` is None."""

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.cause

    @property
    def example(self) -> str:
        once = f" (once the step on line {self.behind} is mended)" if self.behind else ""
        called = brief_call(self.call) if self.call else self.sequence
        return f"{called} {self.outcome}".rstrip() + once if called else ""

    @property
    def message(self) -> str:
        return "; ".join(filter(None, (self.what, self.example)))

    def diagnostic(self, prefix: str = "") -> Diagnostic:
        notes = (
            self.step and f"| {abridged(self.step)}",
            self.example and f"smallest {'call' if self.call else 'script'}: {self.example}",
        )
        kind = "faulty text" if self.kind == "crashes" and not self.example else self.kind
        return Diagnostic(
            f"{prefix}{self.op}: {kind}: {self.what}", self.location, tuple(filter(None, notes))
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "message": self.message,
            "line": self.location.line,
            "cause": self.cause,
            "call": brief_call(self.call) if self.call else self.sequence or None,
            "behind": self.behind,
            "accepted": False,
            "case": self.case and spell_case(self.case),
        }


@dataclass(frozen=True)
class StepsReport:
    name: str
    location: Location
    unread: Unread | None = None
    findings: tuple[StepsFinding, ...] = ()
    calls: int = 0
    """How many calls were run and judged."""
    digest: str = ""
    """The digest covers all the text that the op's steps reach."""
    proposals: tuple[str, ...] = ()
    """The steps were held to these proposals' definition of the op."""
    remarks: tuple[Diagnostic, ...] = ()
    outlived: frozenset[int] = frozenset()
    """The lines that use a variable after its block has ended, where every path has declared it."""
    algorithms_run: frozenset[int] = frozenset()
    """The lines of the algorithms that had been run when this report was made."""
    unreached: tuple[int, ...] = ()
    """Among the algorithms that are no op's, the lines of the steps that no sequence of calls has reached."""
    proof: Agreement | None = None
    """How the steps compare with the printed ones, if the solver was asked."""

    @property
    def is_executed(self) -> bool:
        return self.unread is None and self.calls > 0

    @property
    def passed(self) -> bool:
        return self.is_executed and not self.findings

    def unread_diagnostic(self) -> Diagnostic:
        assert self.unread
        message = f"{self.name}: unread: opspec cannot read this step, so the method was not run"
        notes = (f"| {abridged(self.unread.sentence)}", _HOW_TO_REWORD)
        return Diagnostic(message, Location(self.unread.path, self.unread.line), notes)

    def diagnostics(self) -> Iterator[Diagnostic]:
        yield from [self.unread_diagnostic()] if self.unread else ()
        yield from (finding.diagnostic() for finding in self.findings)
        yield from self.remarks

    def as_json(self) -> dict[str, Any]:
        unread = self.unread and {"line": self.unread.line, "sentence": self.unread.sentence}
        return (
            {
                "name": self.name,
                "line": self.location.line,
                "status": "executed" if self.is_executed else "unread",
                "findings": [finding.as_json() for finding in self.findings],
                "calls": self.calls,
                "proposals": list(self.proposals),
                "unreached": list(self.unreached),
            }
            | ({"unread": unread} if unread else {})
            | ({"proof": self.proof} if self.proof else {})
        )


def mark_of(text: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest())[:MARK_LENGTH].decode()


def abridged(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def brief_call(call: Call) -> str:
    """A list of thousands of items is shown by its length."""
    long = {name: value for name, value in call.values.items() if isinstance(value, list) and len(value) > 16}
    text = show_call(call.with_values({name: items[:2] for name, items in long.items()}))
    return text + "".join(f", but with {len(items):,} items in {name}," for name, items in long.items())
