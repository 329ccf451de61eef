"""One variant of a test file as it runs: its tests, and the other end of `testharness.js`."""

import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from opspec_check.formats.wpt.dialect import differing_expectation, obsolete_use
from opspec_check.formats.wpt.scripts import new_window, run_script
from opspec_check.runtime.carrier import Carrier, connect
from opspec_check.runtime.engine import Thrown
from opspec_check.runtime.errors import NotExecuted, TooLarge
from opspec_gen.patch.validation import SIGNATURE
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text
from opspec_model.values.graph import Call, Case, Graph, Origin, ScriptOutcome
from opspec_model.workers.deadline import MAX_SNIPPET_SECONDS, SnippetClock
from opspec_steps.run.agent import Footprints

MAX_CALLS = 200_000
# The engine gives every script the same name, so the file's lines are told apart by starting later.
_LINE_OFFSET = 20_000


@dataclass(eq=False)
class ScriptTest:
    name: str
    location: Location
    failure: str | None = "it never finished"
    skip_reason: str | None = None
    fault: str | None = None
    """A fault of the definitions or the steps is kept here, where no try…catch in the test can hide it."""
    calls: dict[str, Call] = field(default_factory=dict)
    """The last call of each op, the latest last."""
    refusal: str | None = None
    """Why the latest of them was refused, if it was."""
    repeated_name: str | None = None
    """The name that it gave to two inputs, if it did."""
    obsolete: str | None = None
    """Why WebNN is known to have changed since the test was written."""
    footprints: Footprints = field(default_factory=Footprints)
    """Only a whole text fills it in."""


class Page:
    """A subclass supplies WebNN. Its `script` asks a question KIND, which its method `_on_KIND` answers."""

    def __init__(self, path: Path, model: Model, search: str, script: Path) -> None:
        self.path, self.model = path, model
        self.origin: Origin = "wpt"
        self.tests: list[ScriptTest] = []
        self.shared_tests = 0
        """How many of them the support scripts add to every file. They only look for navigator.ml."""
        self.current = self.outside = ScriptTest("", Location(path))
        self.carrier, self.clock, self.questions = Carrier(), SnippetClock(), 0
        self.stop: BaseException | None = None
        self.engine = new_window(search)
        with self.clock:
            connect(self.engine, Path(__file__).with_name("testharness.js"), self._answer)
            connect(self.engine, script, self._answer)

    @property
    def has_tasks(self) -> bool:
        return False

    def load(self, scripts: list[Path], text: str) -> None:
        self.origin = "file" if ".tentative." in self.path.name or SIGNATURE in text else "wpt"
        try:
            for script in scripts:
                run_script(self.engine, read_text(script), script, self.clock)
            self.shared_tests = len(self.tests)
            run_script(self.engine, text, self.path, self.clock, _LINE_OFFSET)
            run_script(self.engine, "$start()", self.path, self.clock)
            # A task runs when no promise has work left. A test that waits after the last would never end.
            while not self.stop and (self.has_tasks or self.current is not self.outside):
                run_script(
                    self.engine, "$runTask()" if self.has_tasks else "$abandon()", self.path, self.clock
                )
        except InputError:
            if self.stop is None:
                raise
        if self.stop:
            raise self.stop

    def case(self, test: ScriptTest, variant: str) -> Case:
        name, graph = f"{test.name} ({variant})" if variant else test.name, Graph({}, (*test.calls.values(),))
        repeated, reason = test.repeated_name, test.skip_reason or self.excuse(test)
        failure = test.fault or test.failure
        detail = ""
        if failure and graph.calls and str(test.refusal) not in failure:
            detail = f"it is refused: {test.refusal}" if test.refusal else "it is accepted"
        origin = self.origin
        if repeated and not failure:
            slip = f"it names two inputs '{repeated}', which WebNN refuses"
            # A new test must hold in a strict browser. One that WPT has published is run for its op's sake.
            failure = slip if origin == "file" else None
        locate = partial(_fixed, test.location)
        if reason and not test.fault:
            return Case(name, graph, None, origin, locate, reason)
        return Case(
            name,
            graph,
            None,
            origin,
            locate,
            outcome=ScriptOutcome(failure, detail, bool(repeated and origin == "wpt")),
        )

    def excuse(self, test: ScriptTest) -> str | None:
        """Return why a test's failure says nothing. A test that WebNN has outgrown may still pass."""
        if self.origin != "wpt":
            return None
        if test.failure and test.calls and not test.obsolete:
            return differing_expectation([*test.calls.values()][-1], test.refusal is None)
        return test.obsolete if test.failure else None

    def note_call(self, method: str, values: list[Any]) -> None:
        """Keep a call of the builder, whose operands are Tensors, for the test's report."""
        test = self.current
        if reason := obsolete_use(method, values, self.model):
            test.obsolete = test.obsolete or f"obsolete: {reason}"
        if method in self.model.ops:
            named = dict(zip([*self.model.ops[method].definition.arguments, "options"], values, strict=False))
            given = named.pop("options") if isinstance(named.get("options"), dict) else {}
            test.refusal = None
            test.calls.pop(method, None)
            test.calls[method] = Call(
                method, named, {key: item for key, item in given.items() if item is not None}
            )

    def give_up(self, error: Exception) -> dict[str, str]:
        """Skip the test if opspec cannot answer its call, or fail it for a fault. Return the answer."""
        if isinstance(error, TooLarge | NotExecuted):
            self._on_lacks(f"past a limit of opspec: {error}" if isinstance(error, TooLarge) else str(error))
        else:
            self.current.fault = self.current.fault or str(error)
        return {"error": "OperationError", "message": "opspec cannot answer this call"}

    def _answer(self, question: str) -> str:
        """Once the file is stopped the clock runs on, so that it ends a loop that swallows errors."""
        if self.stop:
            return "stopped"
        self.clock.pause()
        try:
            self.questions += 1
            if self.questions > MAX_CALLS or self.clock.is_spent:
                limit = f"it ran for more than {MAX_SNIPPET_SECONDS} s, or made more than {MAX_CALLS:,} calls"
                raise InputError(f"the file was stopped: {limit}", self.current.location)
            kind, *values = json.loads(question)
            return json.dumps(getattr(self, f"_on_{kind}")(*values))
        except BaseException as error:
            self.stop = error
            return "stopped"
        finally:
            self.clock.resume()

    def _on_declare(self, name: str | None, stack: str) -> int:
        name = (
            name or f"{self.path.name.split('.')[0]}: unnamed test {len(self.tests) - self.shared_tests + 1}"
        )
        self.tests.append(ScriptTest(name, self._place(stack) or Location(self.path)))
        return len(self.tests) - 1

    def _on_begin(self, number: int) -> None:
        self.current = self.tests[number]

    def _on_finish(self, number: int, failure: str | None, stack: str) -> None:
        test, self.current = self.tests[number], self.outside
        test.failure = failure and failure[:400]
        if failure is not None:
            test.failure, test.location = test.failure or "it throws", self._place(stack) or test.location

    def _on_lacks(self, reason: str) -> None:
        self.current.skip_reason = self.current.skip_reason or reason

    def _place(self, stack: str) -> Location | None:
        lines = (line - _LINE_OFFSET for line in Thrown.read(stack).lines if line > _LINE_OFFSET)
        return next((Location(self.path, line) for line in lines), None)


def _fixed(location: Location) -> Location:
    return location
