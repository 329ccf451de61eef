"""Runs the tests that WPT has on a text, and keeps what each has done there."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from opspec_check.calls.slots import frozen
from opspec_check.cases.runner import Runner
from opspec_check.coverage.trials import PointMap
from opspec_check.coverage.value_tests import ValueVerdict, judge_values
from opspec_check.formats.case_files import read_case_file
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import Via
from opspec_check.runtime.runnable_text import RunnableText
from opspec_check.runtime.text_builder import TextBuilder
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Call, Case, Tensor
from opspec_model.values.idl_types import OPERAND
from opspec_model.values.operand import mapped_operands
from opspec_model.workers.pool import Stopped, isolated_map
from opspec_model.workers.progress import Progress
from opspec_steps.conditions import Point
from opspec_steps.run.agent import Footprints, OpCall
from opspec_steps.run.arguments import INPUT_NAME
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.recording import described
from opspec_steps.run.values import Struct, operands_in

type ExistingStatus = Literal["passed", "failed", "skipped"]


class SeenCall(NamedTuple):
    attempt: Attempt
    refused_at: tuple[int, ...]
    """The lines that refused it. It is empty if the call was accepted."""
    sees_outputs: bool
    """Whether the test looks at the shapes or the types of any outputs."""

    @property
    def likenesses(self) -> tuple[Hashable, Hashable]:
        """A test may try each shape in each type. One call for each shape and for each type says as much."""
        call, ending = self.attempt.call, (self.refused_at, self.sees_outputs, self.attempt.stranger)
        untyped = call.mapped(lambda _, tensor: Tensor("", tensor.shape)).values
        shapes = tuple((name, frozen(value)) for name, value in untyped.items())
        return (call.op, ending, shapes), (
            call.op,
            ending,
            tuple((x.data_type, x.constant) for _, x in call.tensors),
        )


@dataclass
class ExistingTest:
    name: str
    location: Location | None
    status: ExistingStatus
    calls: list[SeenCall] = field(default_factory=list)
    points: dict[str, set[Point]] = field(default_factory=dict)
    """What it has reached, by the method that it called."""
    values: ValueVerdict | None = None

    def __str__(self) -> str:
        return f"{self.location}: {self.name}" if self.location else self.name


def distinct_calls(calls: Sequence[SeenCall]) -> Iterator[SeenCall]:
    known = set[Hashable]()
    for call in calls:
        if not known.issuperset(likenesses := call.likenesses):
            known.update(likenesses)
            yield call


class WatchedText(RunnableText):
    """A whole text that keeps the footprints of each test."""

    def __init__(self, model: Model, spec: Spec, judges_values: bool = False) -> None:
        super().__init__(model, spec)
        self.judges_values = judges_values
        if not self.whole:
            cause = "WPT's tests need a whole specification, from createContext() to dispatch()"
            raise InputError(cause, Location(spec.file.path))
        self.steps: Interpreter = self.whole
        self._layout = PointMap(self.steps, self.steps.library.routines)
        self._scripts: dict[int, list[Footprints]] = {}
        self._builders: list[Builder] = []

    def on_script(self, case: Case, footprints: list[Footprints]) -> None:
        self._scripts[id(case)] = footprints

    def builder(self, profile: Profile | None = None, computes: bool = False) -> Builder:
        self._builders.append(super().builder(profile, computes))
        return self._builders[-1]

    def run_files(
        self, files: Sequence[Path], progress: Progress, via: Via = "steps"
    ) -> tuple[list[ExistingTest], list[Diagnostic]]:
        """Return the tests, and the problems of the files. Values are computed only if `via` is `text`."""
        with progress("running WPT", len(files)) as advance:
            done = isolated_map(lambda file: self._run_file(file, via), [[file] for file in files], advance)
        tests, problems = [], []
        for file, (result,) in zip(files, done, strict=True):
            if isinstance(result, Stopped):
                raise InputError(result.reason("the file"), Location(file))
            tests += result[0]
            problems += result[1]
        return tests, problems

    def _run_file(self, file: Path, via: Via) -> tuple[list[ExistingTest], list[Diagnostic]]:
        loaded, runner, tests = read_case_file(file, self.model, self), Runner(self.model, None, self), []
        has_built = set[Hashable]()
        for case in loaded.cases:
            self._builders = []
            # One graph of each kind runs to its end, for the sake of build() and dispatch().
            kind = any(tensor.constant for tensor in case.graph.inputs.values()), len(case.graph.calls) > 1
            status = runner.run(case, (via if kind in has_built else "text",)).verdicts[0].status
            has_built.update([kind] if status == "passed" else [])
            footprints = self._scripts.pop(id(case), [])
            footprints += [x.footprints for x in self._builders if isinstance(x, TextBuilder)]
            test = ExistingTest(case.name, case.locate(), _STATUSES.get(status, "failed"))
            test.values = judge_values(self.model, case) if self.judges_values else None
            tests.append(self._with(test, footprints, bool(case.graph.expected)))
        return tests, loaded.problems

    def _with(self, test: ExistingTest, footprints: list[Footprints], sees_outputs: bool) -> ExistingTest:
        for method, reached in (entry for x in footprints for entry in x.reached.items()):
            test.points.setdefault(method, set()).update(self._layout.points_in(reached))
        sees_outputs |= any(method.startswith(f"{OPERAND}.") for method in test.points)
        made = (call for x in footprints for call in x.op_calls)
        test.calls = list(distinct_calls([self._seen(call, sees_outputs) for call in made]))
        return test

    def _seen(self, made: OpCall, sees_outputs: bool) -> SeenCall:
        parameters = self.steps.signature(made.op).parameters
        given = dict(zip(parameters, made.values, strict=False))
        options = {
            key: value
            for name, parameter in parameters.items()
            if parameter.members is not None and isinstance(values := given.pop(name, None), dict)
            for key, value in values.items()
            if key in parameter.members and key != "label" and value is not None
        }
        strangers = (
            f"{name}[{index}]" if isinstance(value, list) else name
            for name, value in (given | options).items()
            for index, operand in enumerate(operands_in(value))
            if operand.fields.get("[[builder]]") is not made.builder
        )
        call = Call(made.op, *(mapped_operands(values, _tensor, Struct) for values in (given, options)))
        has_built = made.error == "InvalidStateError"
        return SeenCall(
            Attempt(_with_integers(call), next(strangers, None), has_built), made.lines, sees_outputs
        )


_STATUSES: dict[str, ExistingStatus] = {"passed": "passed", "ran": "passed", "skipped": "skipped"}


def _tensor(operand: Struct) -> Any:
    if operand.kind != OPERAND:
        return None
    tensor = described(operand)
    return Tensor(tensor.data_type, tensor.shape, constant=INPUT_NAME not in operand.fields)


def _with_integers(call: Call) -> Call:
    """JavaScript has only floats, and a neighbouring call is made by changing an integer."""
    return call.with_values({name: _whole(value) for name, value in call.values.items()})


def _whole(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_whole, value))
    is_whole = type(value) is float and value.is_integer() and 0 < abs(value) + 1 < 2**33
    return int(value) if is_whole else value
