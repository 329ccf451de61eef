"""Finds the checks that an op's cases do not pin: a small change to such a check would pass them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import yaml

from opspec_check.calls.oracle import Oracle, Refusal
from opspec_check.calls.shrink import shrink
from opspec_check.calls.slots import LONG_LIST, Values, key_of
from opspec_check.coverage.finder import CallFinder
from opspec_check.coverage.reasons import described
from opspec_check.coverage.trials import OpTrial, Run
from opspec_check.step_trials.findings import abridged, brief_call
from opspec_model.definitions.schema import SharedCheck
from opspec_model.definitions.snippets import Source
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Diagnostic, Severity
from opspec_model.values.graph import Tensor
from opspec_steps.conditions import Point
from opspec_steps.mutations import NEVER_HOLDS, Mutation
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter

_MOST_TRIED = 40
"""So many valid calls, and so many that a check refuses, are asked to show that a change matters."""
_MOST_SHOWN = 4


@dataclass
class Pins:
    """It mutates the printed steps of each check. The generated `calls` suggest the missing cases."""

    oracle: Oracle
    steps: Interpreter
    printed: Source
    calls: list[Values]

    def diagnostics(self) -> Iterator[Diagnostic]:
        op = self.oracle.op
        for index, check in enumerate(op.definition.checks):
            place = op.node.at("checks", index)
            is_promised = op.definition.pinned and place.path == op.node.path
            if isinstance(check, SharedCheck) or (is_promised and op.definition.has_lost_cases):
                continue
            if place == op.node.at():
                # Steps are traced to their check by its line, which here is that of every step.
                message = f"{op.name} is written on one line, so opspec cannot tell if its checks are pinned"
                yield Diagnostic(message, place, severity="note")
                return
            severity: Severity = "error" if is_promised else "warning"
            quoted = f"| {abridged(' '.join(check.require.split()))}"
            if not self.steps.unread(op.name):
                if notes := list(self._notes(index, is_promised)):
                    message = f"{op.name}: its cases do not pin this check"
                    yield Diagnostic(message, place, (quoted, *notes[: 2 * _MOST_SHOWN]), severity)
            elif is_promised:
                yield Diagnostic(
                    f"{op.name}: this check cannot be pinned, since the steps cannot be run", place, (quoted,)
                )
                return

    def missing(self, index: int) -> Iterator[tuple[Mutation, Values | None]]:
        """Yield each change that passes all the cases, with a call that it gets wrong.

        Without such a call, a change counts only if it removes a part that no case has put to use.
        """
        trial, place = self._trial, self.oracle.op.node.at("checks", index)
        own = (x for x in trial.mutations if x.side and self.printed.origin(x.step.line) == place)
        runs = list(self._cases)
        for mutation in own:
            if any(trial.notices(run, mutation) for run in runs):
                continue

            def is_shown(values: Values, mutation: Mutation = mutation) -> bool:
                return self.oracle.answer(values) is not None and trial.notices(self._run(values), mutation)

            side = mutation.side if mutation.how == NEVER_HOLDS else None
            is_idle = side is not None and not any(side in run.reached for run in runs)
            candidates = chain(self._candidates(index), self._solved(side) if side and is_idle else ())
            if values := next(filter(is_shown, candidates), None):
                runs.append(self._run(values := shrink(self.oracle, values, is_shown)))
                yield mutation, values
            elif side and is_idle and not self._finder.is_unreachable(side):
                yield mutation, None

    def _solved(self, side: Point) -> Iterator[Values]:
        calls = (self.oracle.values_of(attempt.call) for attempt in self._finder.coming_to(side))
        return filter(None, calls)

    @cached_property
    def _finder(self) -> CallFinder:
        return CallFinder(self.steps, self.oracle.op.name)

    def _notes(self, index: int, is_promised: bool) -> Iterator[str]:
        for mutation, values in self.missing(index):
            if values is not None:
                yield f"they all pass if, in its printed step, {described(mutation)}"
                yield f"if the check is right, add: {self.case_for(values)}"
            elif is_promised:
                yield f"they all pass if, in its printed step, {described(mutation)}"
                yield "remove that part, or add a case with 'throws' that it refuses"

    def case_for(self, values: Values) -> str:
        """Return a case as one line of YAML."""
        call, answer = self.oracle.call(values), self.oracle.answer(values)
        case: dict[str, Any] = {
            "name": abridged(brief_call(call)),
            "pin": True,
            "arguments": _written({name: x for name, x in call.arguments.items() if x is not None}),
        }
        case |= {"options": _written(call.options)} if call.options else {}
        if isinstance(answer, list):
            case["expect"] = _written(answer if self.oracle.op.returns_sequence else answer[0])
        else:
            case["throws"] = "TypeError"
        return yaml.safe_dump(case, default_flow_style=True, sort_keys=False, width=2**20).strip()

    @cached_property
    def _trial(self) -> OpTrial:
        return OpTrial(self.steps, self.oracle.op.name)

    @cached_property
    def _cases(self) -> list[Run]:
        return [self._run(case.graph.call.values) for case in own_cases(self.oracle.op)]

    @cached_property
    def _runs(self) -> dict[Any, Run]:
        return {}

    def _run(self, values: Values) -> Run:
        if (key := key_of(values)) not in self._runs:
            self._runs[key] = self._trial.run(Attempt(self.oracle.call(values)))
        return self._runs[key]

    def _candidates(self, index: int) -> list[Values]:
        refusal = Refusal("check", check=index)
        refused = [values for values in self._short if self.oracle.answer(values) == refusal]
        return [*refused[:: len(refused) // _MOST_TRIED + 1], *self._valid]

    @cached_property
    def _short(self) -> list[Values]:
        """A case must fit in a file that people read."""
        return [
            x
            for x in self.calls
            if all(type(value) is not list or len(value) <= LONG_LIST for value in x.values())
        ]

    @cached_property
    def _valid(self) -> list[Values]:
        answers = ((values, self.oracle.answer(values)) for values in self._short)
        valid = [
            values for values, answer in answers if isinstance(answer, list) and 0 < len(answer) <= LONG_LIST
        ]
        return valid[:: len(valid) // _MOST_TRIED + 1]


def _written(value: Any) -> Any:
    if isinstance(value, Tensor):
        return {"shape": list(value.shape)} | (
            {} if value.data_type == "float32" else {"dataType": value.data_type}
        )
    if isinstance(value, dict):
        return {name: _written(item) for name, item in value.items()}
    return list(map(_written, value)) if isinstance(value, list) else value
