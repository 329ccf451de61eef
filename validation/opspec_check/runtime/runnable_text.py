"""The text that answers a run's calls in place of the definitions."""

from functools import cached_property

from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.steps_builder import StepsBuilder, StepsSource
from opspec_check.runtime.text_builder import TextBuilder
from opspec_gen.render.executable import executable_text, printed_spec, rest_of_webnn
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Case
from opspec_steps.run.agent import Footprints, is_whole
from opspec_steps.run.interpreter import Interpreter


class RunnableText:
    """A specification, a page that adds some ops to it or, with no spec, the steps that opspec prints."""

    def __init__(self, model: Model, spec: Spec | None = None) -> None:
        self.model, self._printed = model, dict[str, StepsSource]()
        if spec and not spec.methods:
            raise InputError("declares no method of MLGraphBuilder", Location(spec.file.path))
        self._written = StepsSource(Interpreter(spec, rest_of_webnn(model, spec))) if spec else None

    @cached_property
    def whole(self) -> Interpreter | None:
        """Its steps, if they define the builder and its context too. Otherwise the definitions do that."""
        return self._written.steps if self._written and is_whole(self._written.steps) else None

    def builder(self, profile: Profile | None = None, computes: bool = False) -> Builder:
        if self.whole:
            return TextBuilder(self.model, self.whole, profile, computes)
        return StepsBuilder(self.model, self._steps_of)

    def on_script(self, case: Case, footprints: list[Footprints]) -> None:
        """A subclass learns here what a test that is a script, and its file's setup, have done."""

    def _steps_of(self, op: str) -> StepsSource:
        if self._written:
            return self._written
        if op not in self._printed:
            source = executable_text(self.model, [self.model.op(op)])
            self._printed[op] = StepsSource(Interpreter(printed_spec(source)), source)
        return self._printed[op]
