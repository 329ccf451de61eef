"""Plays every sequence on a text, and makes a report for each method that is no op."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from opspec_check.core_trials.player import Mishap, Player
from opspec_check.core_trials.scripts import MAIN, CallSequence
from opspec_check.core_trials.sequences import sequences, shortened
from opspec_check.step_trials.findings import StepsFinding, StepsReport, mark_of
from opspec_check.step_trials.text import StepsText, unrun_report
from opspec_model import Model
from opspec_model.errors import Diagnostic
from opspec_steps.read.interfaces import all_views
from opspec_steps.run.frames import Reached
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import CONSTRUCTOR, Routine
from opspec_steps.tree import Statement, SwitchStep, parts_of


def title_of(steps: Interpreter, name: str) -> str:
    """Leave the interface out of a method's name, unless another has such a member too."""
    interface, _, member = name.rpartition(".")
    others = (other.rpartition(".")[2] for other in (*steps.library.core, *steps.ops) if other != name)
    return interface if member == CONSTRUCTOR else name if member in others else member


def core_digest(text: StepsText) -> str:
    """Digest all the text that the sequences can depend on."""
    library = text.steps.library
    digests = {name: text.steps.digest(name) for name in library.core}
    return hashlib.sha256(repr((digests, library.slots, all_views(text.spec))).encode()).hexdigest()


@dataclass
class CoreTrial:
    text: StepsText
    model: Model
    seed: int = 0
    _reached: Reached = field(default_factory=set)
    _loose_lines: set[int] = field(default_factory=set)
    _calls: Counter[str] = field(default_factory=Counter)

    def reports(self) -> list[StepsReport]:
        steps, mishaps = self.text.steps, dict[Mishap, CallSequence]()
        for script in sequences(self.seed):
            if mishap := self._play(script, counts=True):
                mishaps.setdefault(mishap, script[: mishap.played])
        core = steps.library.core
        # One fault early in the main script keeps most steps from running, which is then no news.
        is_blocked = self._play(MAIN) is not None or any(map(steps.unread, core))
        findings: dict[str, list[StepsFinding]] = {name: [] for name in core}
        for mishap, script in _distinct(mishaps).items():
            # A fault of an op is in that op's own report.
            if mishap.method in core:
                findings[self._owner(mishap)].append(self._finding(mishap, script))
        claimed: set[Routine] = set()
        return [self._report(name, findings[name], claimed, is_blocked) for name in core]

    def _play(self, script: CallSequence, counts: bool = False) -> Mishap | None:
        player = Player(self.model, self.text.steps, self._loose_lines)
        mishap = player.play(script)
        self._reached.update(player.reached if counts else ())
        self._calls.update(player.called if counts else ())
        return mishap

    def _owner(self, mishap: Mishap) -> str:
        """Queued steps may crash while a later call waits for them. They belong to their own method."""
        steps = self.text.steps
        names = (mishap.method, *steps.library.core)
        holding = (
            name
            for name in names
            for algorithm in steps.algorithms(name)
            for step in algorithm.walk()
            if step.line == mishap.line
        )
        return next(holding, mishap.method)

    def _finding(self, mishap: Mishap, script: CallSequence) -> StepsFinding:
        # A value is right only after all the actions before it.
        if mishap.kind != "value":
            script = shortened(script, lambda shorter: self._play(shorter) == mishap)
        owner = self._owner(mishap)
        location = self.text.at(mishap.line or mishap.heading or self.text.steps.line_of(owner))
        step = self.text.sentence(location) if mishap.line else ""
        cause = step or mishap.what.removeprefix("no step refuses this call, although ")
        shown, marks = "; ".join(map(str, script)), frozenset([mark_of(f"{mishap.what} {script[-1]}")])
        return StepsFinding(
            title_of(self.text.steps, owner),
            mishap.kind,
            cause,
            mishap.what,
            location,
            step=step,
            marks=marks,
            sequence=shown,
        )

    def _report(
        self, name: str, found: list[StepsFinding], claimed: set[Routine], is_blocked: bool
    ) -> StepsReport:
        """Return one method's report. An algorithm that several methods reach goes with the first."""
        steps, title, report = self.text.steps, title_of(self.text.steps, name), unrun_report(self.text, name)
        own = [routine for routine in steps.reached(name) if routine not in claimed | steps.reached_by_ops]
        claimed.update(own)
        lines, crashed = (
            {line for routine in own for line in routine.sentences},
            {finding.location for finding in found},
        )
        static = (finding for finding in report.findings if finding.location not in crashed)
        found = [
            *found,
            *(
                replace(finding, op=title)
                for finding in static
                if finding.location.line in lines | {report.location.line}
            ),
        ]
        has_run = report.location.line in steps.lines_run
        if not (has_run or is_blocked) and steps.library.core[name][0].interface:
            cause = "its steps cannot be audited, since none of opspec's sequences calls it"
            found.append(
                StepsFinding(
                    title, "crashes", cause, cause, report.location, marks=frozenset([mark_of(report.digest)])
                )
            )
        missed = (
            ()
            if is_blocked or not has_run
            else (line for routine in own for line in self._unreached(routine.parsed.body))
        )
        return replace(
            report,
            name=title,
            findings=tuple(sorted(found, key=lambda finding: finding.location.line or 0)),
            calls=self._calls[name] or int(has_run),
            remarks=tuple(self._loose_remarks(lines)),
            algorithms_run=steps.lines_run,
            unreached=tuple(dict.fromkeys(missed)),
        )

    def _unreached(self, body: Iterable[Statement]) -> Iterator[int]:
        """Yield the line of each statement that never ran, but not those of its substeps."""
        for statement in body:
            inner = [part for part in parts_of(statement) if isinstance(part, Statement)]
            if id(statement) not in self._reached:
                yield statement.line
            elif isinstance(statement, SwitchStep):
                yield from self._unreached(
                    step for case in inner for step in parts_of(case) if isinstance(step, Statement)
                )
            else:
                yield from self._unreached(inner)

    def _loose_remarks(self, lines: set[int]) -> Iterator[Diagnostic]:
        if loose := sorted(lines & self._loose_lines):
            message = "this asks an input or a constant for its [[operator]], which no step has set"
            notes = ("opspec takes it to have an operator with no inputs, as the editors mean it",)
            yield Diagnostic(message, self.text.at(loose[0]), notes, "note")


def _distinct(mishaps: dict[Mishap, CallSequence]) -> dict[Mishap, CallSequence]:
    """Keep one mishap for each fault of a step, however many methods lead to it."""
    first = {(mishap.line, mishap.what) if mishap.line else mishap: mishap for mishap in reversed(mishaps)}
    return {mishap: script for mishap, script in mishaps.items() if mishap in first.values()}
