"""Reads WPT's `.any.js` files by running them. The engine has no files or network, and a deadline."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import quickjs

from opspec_check.formats.json_cases import read_case
from opspec_check.formats.loaded import LoadedCases
from opspec_check.formats.wpt.dialect import obsolete_reason, respell
from opspec_check.formats.wpt.scripts import (
    ScriptFailed,
    cause_of,
    meta_values,
    new_window,
    own_script,
    run_script,
    support_scripts,
)
from opspec_check.formats.wpt.validation import is_script, is_validation_file, read_validation_file
from opspec_check.numerics.profile import UnsupportedAccumulator
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.engine import Thrown
from opspec_check.runtime.errors import KernelError, NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.execution import execute
from opspec_check.runtime.runnable_text import RunnableText
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.files.text import read_text
from opspec_model.values.graph import Case, Origin, Tolerance
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.wording import plural
from opspec_model.workers.deadline import SnippetClock
from opspec_model.workers.pool import Stopped, isolated_map

_ENTRY = "webnn_conformance_test"
_UTILITIES = "../resources/utils.js"
_ENTRY_DECLARATION = re.compile(rf"\b(const|let|var|function)(\s+){_ENTRY}\b")
_UTILITY_NAME = re.compile(r"\b(?:buildAnd\w+|get\w*Tolerance)\b")


def read_any_js(paths: Sequence[Path], model: Model, steps: RunnableText | None) -> list[LoadedCases]:
    """Return the cases of each file, or what is wrong with it."""
    results = isolated_map(partial(read_one, model=model, steps=steps), [[path] for path in paths])
    return [
        _unreadable(result.reason("the file"), Location(path)) if isinstance(result, Stopped) else result
        for path, (result,) in zip(paths, results, strict=True)
    ]


def _unreadable(message: str, location: Location | None) -> LoadedCases:
    return LoadedCases(problems=[Diagnostic(message, location)])


def read_one(path: Path, model: Model, steps: RunnableText | None) -> LoadedCases:
    try:
        text = read_text(path)
        if is_validation_file(path, text) or (steps and steps.whole and is_script(text)):
            return read_validation_file(path, text, model, steps)
        return _TestFile(path, text, model).read()
    except InputError as error:
        return _unreadable(error.message, error.location)


def _as_javascript_held_it(digits: str) -> float:
    """JavaScript prints 2 ** 63 as 9223372036854776000, which is another integer but the same double."""
    return int(digits) if len(digits) < 16 else float(digits)


def _fixed(location: Location, *_: object) -> Location:
    return location


class _TestFile:
    def __init__(self, path: Path, text: str, model: Model) -> None:
        self.path, self.model, self.text = path, model, text
        named = meta_values(text, "script")
        names_utilities = any(name.endswith("/utils.js") for name in named)
        self.scripts = support_scripts(path, named if names_utilities else [_UTILITIES, *named])
        self.has_utilities = any(script.name == "utils.js" for script in self.scripts)
        self.engine = new_window()
        self.ask_harness = self.engine.eval(own_script("harness.js"))
        self.position, self.line = 0, 1

    def read(self) -> LoadedCases:
        try:
            self._run_scripts()
        except ScriptFailed as error:
            # A test of something else may need more of a browser than there is here.
            if _ENTRY in self.text or error.thrown.name not in ("ReferenceError", "TypeError"):
                raise
            return LoadedCases()
        found = LoadedCases()
        without_tolerance: list[tuple[Case, str]] = []
        for index, (written, answer) in enumerate(zip(*self._ask(), strict=True)):
            case = self._case(written, index + 1)
            if case.is_runnable:
                answer = self._with_operands(case, index) if "needsOperands" in answer else answer
                if "tolerance" in answer:
                    case = replace(case, tolerance=Tolerance(**answer["tolerance"]))
                elif "fault" in answer:
                    without_tolerance.append((case, answer["fault"]))
            found.cases.append(case)
        if without_tolerance:
            found.problems.append(self._tolerance_problem(without_tolerance))
        return found

    def _run_scripts(self) -> None:
        if not self.has_utilities:
            for name in set(_UTILITY_NAME.findall(self.text)):
                self.engine.eval(f"globalThis.{name} = () => {{ throw 'utils.js is absent'; }}; 0")
        for script in self.scripts:
            # The harness's own function must be the one that the file calls.
            text = _ENTRY_DECLARATION.sub(r"\1\2$replaced", read_text(script))
            run_script(self.engine, text, script, SnippetClock())
        run_script(self.engine, self.text, self.path, SnippetClock())

    def _ask(self, *question: object) -> Any:
        try:
            with SnippetClock():
                answer = self.ask_harness(*question)
            return json.loads(answer, parse_int=_as_javascript_held_it)
        except (quickjs.JSException, RecursionError, ValueError) as error:
            raise InputError(
                f"its cases cannot be read: {cause_of(Thrown.read(error))}", Location(self.path)
            ) from None

    def _case(self, written: dict[str, Any], number: int) -> Case:
        respell(written)
        written["obsolete"] = obsolete_reason(written.get("graph"), self.model)
        # A tentative test belongs to a proposal, and may well ask for more than today's tolerance.
        origin: Origin = "file" if ".tentative." in self.path.name else "wpt"
        return read_case(
            written,
            number,
            self.model,
            origin,
            partial(_fixed, self._place(written.get("name"))),
            is_foreign=True,
        )

    def _place(self, name: object) -> Location:
        """Return the line of a case's name. A name that the file computes has none."""
        for start in (self.position, 0):
            for quote in "'\"`":
                if (position := self.text.find(f"{quote}{name}{quote}", start)) >= 0:
                    self.line = (self.line if start else 1) + self.text.count("\n", start, position)
                    self.position = position
                    return Location(self.path, self.line)
        return Location(self.path)

    def _with_operands(self, case: Case, index: int) -> Any:
        """The tolerance of a graph may depend on the shapes of its intermediate values."""
        try:
            operands = execute(DescriptorBuilder(self.model), case.graph).operands
        except (InvalidCall, KernelError, NotExecuted, SnippetError, TooLarge, UnsupportedAccumulator):
            return {}  # it is reported when the case runs
        described = {name: {"shape": o.shape, "dataType": o.data_type} for name, o in operands.items()}
        return self._ask(index, json.dumps(described))

    def _tolerance_problem(self, faults: list[tuple[Case, str]]) -> Diagnostic:
        case, cause = faults[0]
        outcome = f"the definitions' tolerance is used for {plural(len(faults), 'case')}"
        if not self.has_utilities:
            return Diagnostic(f"{_UTILITIES} is absent, so {outcome}", Location(self.path), severity="note")
        note = f'for "{case.name}", {cause:.200}'
        return Diagnostic(f"its tolerance function fails, so {outcome}", case.locate(), (note,), "warning")
