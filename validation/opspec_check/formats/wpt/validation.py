"""Runs WPT's validation tests, from descriptors alone. Each is a script, so reading one is running it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from opspec_check.formats.loaded import LoadedCases
from opspec_check.formats.wpt.browser import AlreadyBuilt, BrowserBuilder, support_limits
from opspec_check.formats.wpt.dialect import differing_expectation, obsolete_use
from opspec_check.formats.wpt.scripts import meta_values, new_window, run_script, support_scripts
from opspec_check.numerics.profile import UnsupportedAccumulator
from opspec_check.runtime.carrier import Carrier, connect
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.engine import Thrown
from opspec_check.runtime.errors import NotExecuted, SnippetError, TooLarge
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files.text import read_text
from opspec_model.values.graph import Call, Case, Graph, Origin, ScriptOutcome
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand
from opspec_model.workers.deadline import MAX_SNIPPET_SECONDS, SnippetClock

type NewBuilder = Callable[[], DescriptorBuilder]

MAX_CALLS = 200_000
_DEVICES = ("cpu", "gpu", "npu")
# The engine gives every script the same name, so the file's lines are told apart by starting later.
_LINE_OFFSET = 20_000


def is_validation_file(path: Path, text: str) -> bool:
    if "webnn_conformance_test" in text or path.parent.name == "conformance_tests":
        return False
    is_named_so = path.parent.name == "validation_tests" or "utils_validation.js" in text
    return is_named_so or ("promise_test" in text and "MLGraphBuilder" in text)


def read_validation_file(path: Path, text: str, model: Model, new_builder: NewBuilder) -> LoadedCases:
    """Return a case for each test, with its outcome. Raises InputError if the file itself fails."""
    named = meta_values(text, "script")
    scripts = support_scripts(path, named)
    for name in named:
        if "resources/utils" in name and not any(script.name == Path(name).name for script in scripts):
            note = Diagnostic(f"{name} is absent, so its tests are not run", Location(path), severity="note")
            return LoadedCases(problems=[note])
    loaded = LoadedCases()
    for rest, search in _variants(text).items():
        page = _Page(path, model, new_builder, search)
        page.load(scripts, text)
        loaded.cases += [page.case(test, rest) for test in page.tests[page.shared_tests :]]
    return loaded


def _variants(text: str) -> dict[str, str]:
    """Return one query for each variant that differs in more than its device, under what it differs in."""
    found: dict[str, str] = {}
    for search in meta_values(text, "variant") or ["?cpu"]:
        parts = search.removeprefix("?").split("&")
        found.setdefault(
            "&".join(part for part in parts if part.removeprefix("device=") not in _DEVICES), search
        )
    return found


@dataclass
class _Test:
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
    builders: list[BrowserBuilder] = field(default_factory=list)
    has_context: bool = False


class _Page:
    """One variant of one file, and the other end of validation.js."""

    def __init__(self, path: Path, model: Model, new_builder: NewBuilder, search: str) -> None:
        self.path, self.model, self.new_builder = path, model, new_builder
        self.tests: list[_Test] = []
        self.shared_tests = 0
        """How many of them the support scripts add to every file. They only look for navigator.ml."""
        self.current = self.outside = _Test("", Location(path))
        self.builders: list[BrowserBuilder] = []
        self.carrier, self.clock, self.questions = Carrier(), SnippetClock(), 0
        self.stop: BaseException | None = None
        self.engine = new_window(search)
        with self.clock:
            connect(self.engine, Path(__file__).with_suffix(".js"), self._answer)

    def load(self, scripts: list[Path], text: str) -> None:
        try:
            for script in scripts:
                run_script(self.engine, read_text(script), script, self.clock)
            self.shared_tests = len(self.tests)
            run_script(self.engine, text, self.path, self.clock, _LINE_OFFSET)
            run_script(self.engine, "$start()", self.path, self.clock)
        except InputError:
            if self.stop is None:
                raise
        if self.stop:
            raise self.stop

    def case(self, test: _Test, variant: str) -> Case:
        name, graph = f"{test.name} ({variant})" if variant else test.name, Graph({}, (*test.calls.values(),))
        repeated = next(filter(None, (builder.repeated_name for builder in test.builders)), None)
        reason = test.skip_reason
        if test.has_context and not test.builders:
            reason = reason or "it is about creating a context, which no definition describes"
        elif repeated and test.failure and not test.calls:
            reason = reason or "it is about repeated names of inputs, which are let through here"
        elif test.failure and graph.calls:
            reason = reason or differing_expectation(graph.calls[-1], test.refusal is None)
        failure = test.fault or test.failure
        detail = ""
        if failure and graph.calls and str(test.refusal) not in failure:
            detail = f"it is refused: {test.refusal}" if test.refusal else "it is accepted"
        origin: Origin = "file" if ".tentative." in self.path.name else "wpt"
        if repeated and not failure:
            slip = f"it names two inputs '{repeated}', which WebNN refuses"
            # A new test must hold in a strict browser. One that WPT has published is run for its op's sake.
            failure, detail = (slip, "") if origin == "file" else (None, f"{slip}; that was let through")
        locate = partial(_fixed, test.location)
        if reason and not test.fault:
            return Case(name, graph, None, origin, locate, reason)
        return Case(name, graph, None, origin, locate, outcome=ScriptOutcome(failure, detail))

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

    def _on_surface(self) -> dict[str, Any]:
        return {"methods": ["input", "constant", *self.model.ops], "limits": support_limits(self.model)}

    def _on_declare(self, name: str | None, stack: str) -> int:
        name = (
            name or f"{self.path.name.split('.')[0]}: unnamed test {len(self.tests) - self.shared_tests + 1}"
        )
        self.tests.append(_Test(name, self._place(stack) or Location(self.path)))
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

    def _on_context(self) -> None:
        self.current.has_context = True

    def _on_builder(self) -> int:
        self.builders.append(BrowserBuilder(self.new_builder()))
        self.current.builders.append(self.builders[-1])
        return len(self.builders) - 1

    def _on_call(self, builder: int, method: str, packed: list[Any]) -> dict[str, Any]:
        test, values = self.current, self.carrier.unpack(packed)
        if method in self.model.ops:
            test.refusal = None
            test.calls.pop(method, None)
            test.calls[method] = self._written(method, values)
        if reason := obsolete_use(method, _described(values), self.model):
            self._on_lacks(f"obsolete: {reason}")
        try:
            result = self.builders[builder].call(method, values)
        except (InvalidCall, AlreadyBuilt, UnsupportedAccumulator) as error:
            test.refusal = str(error) if method in self.model.ops else test.refusal
            name = "InvalidStateError" if isinstance(error, AlreadyBuilt) else "NotSupportedError"
            return {"error": "TypeError" if isinstance(error, InvalidCall) else name, "message": str(error)}
        except (TooLarge, NotExecuted) as error:
            self._on_lacks(f"past a limit of opspec: {error}" if isinstance(error, TooLarge) else str(error))
        except (InputError, SnippetError) as error:
            test.fault = test.fault or str(error)
        else:
            return {"value": self.carrier.pack(result)}
        return {"error": "OperationError", "message": "opspec cannot answer this call"}

    def _written(self, method: str, values: list[Any]) -> Call:
        arguments = self.model.ops[method].definition.arguments
        named = dict(zip([*arguments, "options"], _described(values), strict=False))
        options = named.pop("options") if isinstance(named.get("options"), dict) else {}
        return Call(method, named, options)

    def _place(self, stack: str) -> Location | None:
        lines = (line - _LINE_OFFSET for line in Thrown.read(stack).lines if line > _LINE_OFFSET)
        return next((Location(self.path, line) for line in lines), None)


def _fixed(location: Location) -> Location:
    return location


def _described(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _described(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_described(item) for item in value]
    return value.descriptor if isinstance(value, Operand) else value
