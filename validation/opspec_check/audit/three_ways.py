"""Gives a browser the calls that cover a text, and finds where it, the text or a definition differs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Literal

from opspec_check.backends.browser import Browser, BrowserAnswer
from opspec_check.calls.generation import USUAL, generate
from opspec_check.calls.oracle import Oracle
from opspec_check.calls.shrink import cost, shrink
from opspec_check.calls.slots import Values, key_of
from opspec_check.coverage.existing import WatchedText
from opspec_check.coverage.faults import FaultJudge
from opspec_check.coverage.finder import CallFinder
from opspec_check.coverage.suites import OpSuite, is_portable
from opspec_check.coverage.trials import OpTrial
from opspec_check.formats.case_files import may_use
from opspec_check.real_runtimes.endings import CallEnding, by_browser, by_definition, by_steps, excuse_for
from opspec_model import Model
from opspec_model.values.graph import Call, Tensor
from opspec_model.workers.pool import finish_each
from opspec_model.workers.progress import Progress
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsLimit

type Side = Literal["text", "definition", "browser", "each"]
type _Asked = tuple[Call, CallEnding, CallEnding]
"""A call, with its endings by the text and by the definition."""


@dataclass(frozen=True)
class ThreeEndings:
    call: Call
    text: CallEnding
    definition: CallEnding
    browser: CallEnding
    answer: BrowserAnswer
    returns_list: bool

    @property
    def alone(self) -> Side | None:
        """The side that stands alone, or None if all agree."""
        if self.text == self.definition:
            return None if self.browser == self.text else "browser"
        return (
            "text"
            if self.browser == self.definition
            else "definition"
            if self.browser == self.text
            else "each"
        )

    @property
    def line(self) -> int | None:
        """That of the step to look at. None if the text accepts the call and its outputs are not in doubt."""
        others = (self.definition, self.browser)
        is_in_doubt = any(other.outputs and other != self.text for other in others)
        return self.text.line if is_in_doubt or not self.text.outputs else None

    @property
    def cause(self) -> Hashable:
        """Calls of several ops can share one, through an algorithm or a message that the ops share."""
        is_refused_alone = self.alone == "browser" and bool(self.text.outputs)
        rule = self.definition.cause if self.text.outputs else ""
        return (
            self.alone,
            self.line,
            rule,
            self.browser.cause if is_refused_alone or self.alone == "each" else "",
        )


@dataclass
class CallDisagreement:
    smallest: ThreeEndings
    ops: list[str]
    calls: int
    wpt_tests: list[str] | None = None
    """The names of the tests that make such a call. None if WPT was not given."""


@dataclass
class ThreeWays:
    model: Model
    steps: Interpreter
    browser: Browser
    progress: Progress
    compared: int = 0
    excused: Counter[str] = field(default_factory=Counter)
    """How many calls the browser refused for each reason that its own limits give."""
    disagreements: list[CallDisagreement] = field(default_factory=list)

    def __post_init__(self) -> None:
        known = (self.model.ops.get(name) for name in self.steps.ops if not self.steps.unread(name))
        ops = (op for op in known if op and not op.definition.declared_only)
        self._oracles = {
            op.name: Oracle(self.model, op) for op in ops if op.name in self.browser.support_limits
        }
        self._trial = cache(partial(OpTrial, self.steps))

    def compare(self, seed: int, wpt: Sequence[Path] | None) -> None:
        with self.progress("choosing calls", len(self._oracles)) as advance:
            done = finish_each(
                partial(self._covering, seed=seed),
                [*self._oracles],
                "no calls of {} could be chosen",
                advance,
            )
        groups: dict[Hashable, list[ThreeEndings]] = {}
        for asked in done.values():
            for found in self._answered(asked):
                self.compared += 1
                if excuse := self._excuse(found):
                    self.excused[excuse] += 1
                elif found.alone:
                    groups.setdefault(found.cause, []).append(found)
        with self.progress("shrinking calls", len(groups)) as advance:
            for group in groups.values():
                ops = list(dict.fromkeys(found.call.op for found in group))
                self.disagreements.append(CallDisagreement(self._smallest(group), ops, len(group)))
                advance()
        if wpt is not None:
            self._find_tests(wpt)

    def _covering(self, op: str, seed: int) -> list[_Asked]:
        """The written suite covers the text, and the generated calls cover the definition."""
        trial, judge = self._trial(op), FaultJudge(self.steps, op, self.model)
        suite = OpSuite(trial, CallFinder(self.steps, op).past_slips(), judge).choose()
        attempts = [*(choice.run.attempt for choice in suite.chosen), *suite.faults.values()]
        return list(self._asked([*attempts, *map(Attempt, generate(self._oracles[op], USUAL, seed))]))

    def _asked(self, attempts: Iterable[Attempt]) -> Iterator[_Asked]:
        """Leave out the calls that a browser may refuse for their size alone."""
        known = set[Hashable]()
        for attempt in (x for x in attempts if not x.misuses_builder):
            call = attempt.call.mapped(lambda _, x: Tensor(x.data_type, x.shape))
            oracle = self._oracles[call.op]
            if (values := oracle.values_of(call)) is None or (key := (call.op, key_of(values))) in known:
                continue
            known.add(key)
            answer, run = oracle.answer(values), self._trial(call.op).run(Attempt(call))
            if answer and is_portable(run) and not isinstance(run.conduct, StepsLimit):
                yield call, by_steps(run.conduct), by_definition(answer)

    def _answered(self, asked: Sequence[_Asked]) -> Iterator[ThreeEndings]:
        for (call, *endings), answer in zip(asked, self.browser.describe([x[0] for x in asked]), strict=True):
            if ending := by_browser(answer):
                yield ThreeEndings(
                    call, endings[0], endings[1], ending, answer, self.model.ops[call.op].returns_sequence
                )

    def _excuse(self, found: ThreeEndings) -> str | None:
        outputs = found.definition.outputs or found.text.outputs
        return excuse_for(self.browser, found.call, found.answer, outputs) if found.alone else None

    def _causes(self, attempts: Iterable[Attempt]) -> dict[Hashable, ThreeEndings]:
        answered = self._answered(list(self._asked(attempts)))
        return {found.cause: found for found in answered if found.alone and not self._excuse(found)}

    def _smallest(self, group: list[ThreeEndings]) -> ThreeEndings:
        first = min(group, key=lambda found: cost(self._oracles[found.call.op], found.call.values))
        oracle = self._oracles[first.call.op]

        def alike(values: Values) -> ThreeEndings | None:
            return self._causes([Attempt(oracle.call(values))]).get(first.cause)

        return alike(shrink(oracle, first.call.values, lambda values: alike(values) is not None)) or first

    def _find_tests(self, wpt: Sequence[Path]) -> None:
        ops = {op for found in self.disagreements for op in found.ops}
        files = [file for file in wpt if ops and may_use(file, [*ops], reads_all=True)]
        tests, _ = WatchedText(self.model, self.steps.spec).run_files(files, self.progress)
        names: dict[Hashable, list[str]] = {}
        for test in tests:
            for cause in self._causes(x.attempt for x in test.calls if x.attempt.call.op in ops):
                names.setdefault(cause, []).append(test.name)
        for found in self.disagreements:
            found.wpt_tests = names.get(found.smallest.cause, [])
