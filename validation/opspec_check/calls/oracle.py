"""What an op's definition says of a call."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

from opspec_check.calls.slots import Values, frozen, key_of, operands_of, resized, slots_of
from opspec_check.numerics.conversion import narrow, widen
from opspec_check.runtime.descriptors import DescriptorBuilder, describe
from opspec_check.runtime.errors import InvalidShape, NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.expressions import expressions_of, scope_text
from opspec_model import Model, Op
from opspec_model.errors import InputError
from opspec_model.sources import javascript
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.idl_types import IdlType
from opspec_model.values.invalid_call import InvalidCall

LARGEST = 2**31 - 1
"""WebNN allows no larger dimension, and no more elements in an operand."""

_MOST_TO_RUN = 100
_RULES = ("idl", "type", "rank", "check", "shape", "output")


@dataclass(frozen=True)
class Refusal:
    """Why a definition refuses a call. Equal for two calls that break the same rule."""

    rule: Literal["idl", "type", "rank", "check", "shape", "output"]
    subject: str = ""
    check: int | None = None
    complaint: str = field(default="", compare=False)


type Answer = list[Tensor] | Refusal | None
"""The list is empty if the call is valid but its outputs are not known. None stands for a call that proves
nothing, such as one whose operands cannot exist."""


def validation_of(model: Model, op: Op) -> str:
    """Return all that decides which calls are valid and what they give. A family often shares it."""
    definition = op.definition
    types = {
        name: (parameter.type, getattr(parameter, "default", None), name in op.optional_arguments)
        for name, parameter in op.parameters.items()
    }
    leaves = sorted({leaf for parameter in op.parameters.values() for leaf in parameter.idl_type.leaves()})
    enums = [model.data_types, *(model.enums.get(leaf) for leaf in leaves)]
    name = "" if all(row.shape for row in op.outputs.values()) else op.name
    return repr((name, types, enums, op.limits, definition.returns, definition.sizes, definition.checks))


@lru_cache(maxsize=4)
def _answers_for(validation: str) -> dict[Hashable, Answer]:
    return {}


class Oracle:
    def __init__(
        self,
        model: Model,
        op: Op,
        options: Collection[str] | None = None,
        enums: Mapping[str, Sequence[str]] | None = None,
        settled: Op | None = None,
    ) -> None:
        """`options` and `enums` narrow the calls to those that some spec can be asked about.

        `settled` is the op as it is without any proposal, if it is one of today's.
        """
        self._settled = settled
        self.model, self.op = model, op
        self.enums = {
            name: [value for value in values if value in (enums or {}).get(name, values)] or values
            for name, values in model.enums.items()
        }
        self.data_types = [
            data_type
            for data_type in model.data_types
            if data_type in self.enums.get(DATA_TYPE_ENUM, [data_type])
        ]
        self.kinds: dict[str, IdlType] = {
            name: parameter.idl_type
            for name, parameter in op.parameters.items()
            if name in op.definition.arguments
            or ((options is None or name in options) and not parameter.idl_type.is_string)
        }
        self.required = [name for name in op.definition.arguments if name not in op.optional_arguments]
        self.options = [name for name in self.kinds if name not in self.required]
        """What a call may leave out: the options, and any optional arguments."""
        self.whole_numbers = [
            name for name, kind in self.kinds.items() if kind.holds_operands or kind.holds_integers
        ]
        """The parameters that have slots."""
        self.questions = 0
        """How many calls it was asked about. A search counts them as work."""
        self.failure: tuple[InputError, Values] | None = None
        """The first call on which the definition itself went wrong."""
        self._defaults = {
            name: option.default for name, option in op.options.items() if option.default is not None
        }
        self._shapes = {name: row.shape for name, row in op.inputs.items() if row.shape}
        self._answers = _answers_for(validation_of(model, op))
        self._errors: dict[Hashable, InputError] = {}
        self._derived: dict[Hashable, Any] = {}

    def call(self, values: Values) -> Call:
        """Each operand is an object of its own, as it is in a case file."""
        ordered = self.op.call({name: values[name] for name in self.op.parameters if name in values})
        return ordered.mapped(lambda _, tensor: Tensor(tensor.data_type, tensor.shape))

    def values_of(self, call: Call) -> Values | None:
        """Read a call of some text. Return None if it has a parameter or a data type that this op lacks."""
        names = self.op.definition.arguments
        has_types = all(tensor.data_type in self.data_types for _, tensor in call.tensors)
        if len(call.arguments) > len(names) or not (has_types and call.options.keys() <= self.kinds.keys()):
            return None
        given = zip(names, call.arguments.values(), strict=False)
        values = {name: value for name, value in given if value is not None}
        return values | call.options if values.keys() >= set(self.required) else None

    def answer(self, values: Values, key: Hashable = None) -> Answer:
        """`key` is that of the values, if the caller has it."""
        key, self.questions = key or key_of(values), self.questions + 1
        answer = self._answers.get(key)
        if answer is None:
            answer = self._answers[key] = self._answer(values)
        return answer

    def allows(self, values: Values) -> bool:
        return isinstance(self.answer(values), list)

    def progress(self, values: Values) -> tuple[int, int]:
        """Return how far validation gets. It is highest for a valid call."""
        answer = self.answer(values)
        if isinstance(answer, Refusal):
            return _RULES.index(answer.rule), answer.check or 0
        return (-1 if answer is None else len(_RULES)), 0

    def fit(self, values: Values, keep: Collection[str] = (), index: int = 0) -> Values:
        """Bring each operand, except those to keep, to the shape that the definition derives for it.

        If it has data, the elements at `index` stay.
        """
        for name, expression in self._shapes.items():
            if isinstance(values.get(name), Tensor) and name not in keep:
                key = (expression, *(frozen(values.get(needed)) for needed in self._names_of_shapes[name]))
                if key not in self._derived:
                    self._derived[key] = self.evaluate(expression, values)
                shape = self._derived[key]
                if isinstance(shape, list) and all(type(size) is int and size > 0 for size in shape):
                    values = values | {name: resized(values[name], shape, index)}
        return values

    def is_derived(self, name: str) -> bool:
        """Whether the other parameters leave an operand just one shape."""
        return name in self._shapes and name not in self._names_of_shapes[name]

    def failed_checks(self, values: Values) -> list[int]:
        """Return every check that is false, and not only the first."""
        checks = self.op.definition.checks
        return [i for i, check in enumerate(checks) if self.evaluate(f"!({check.require}\n)", values)]

    def suspects(self, refusal: Refusal) -> set[str]:
        """Return the parameters that a refusal depends on."""
        if refusal.check is not None:
            return self.names_of_checks[refusal.check]
        if refusal.rule == "shape":
            return self._names_of_shapes.get(refusal.subject, set()) | {refusal.subject}
        return {refusal.subject} & self.kinds.keys() or set(self.kinds)

    @cached_property
    def names_of_checks(self) -> list[set[str]]:
        return [self.op.names_in([check.require]) & self.kinds.keys() for check in self.op.definition.checks]

    @cached_property
    def validated(self) -> set[str]:
        """The parameters that some check, or some operand's shape, depends on."""
        return set().union(*self.names_of_checks, *self._names_of_shapes.values())

    @cached_property
    def unvouched(self) -> set[str]:
        """The new parameters of an op that is only declared, of which no check speaks yet."""
        known = (
            self._settled.parameters.keys()
            if self._settled and not self._settled.definition.declared_only
            else ()
        )
        return self.kinds.keys() - self.validated - {*known} if self.op.definition.declared_only else set()

    @cached_property
    def constants(self) -> list[int]:
        """The whole numbers that the checks and the sizes spell out."""
        definition = self.op.definition
        code = [*(check.require for check in definition.checks), *definition.sizes.values()]
        words = (
            javascript.text_of(token) for text in code for token in javascript.tokens(javascript.parse(text))
        )
        return sorted({int(word) for word in words if word.isdecimal()})

    def type_of(self, name: str, typing: Mapping[str, str]) -> str:
        follows = self.op.inputs[name].same_type_as
        return self.type_of(follows, typing) if follows in self.op.inputs else typing[name]

    def retyped(self, values: Values, typing: Mapping[str, str]) -> Values:
        def cast(name: str, tensor: Tensor) -> Tensor:
            data_type = self.type_of(name, typing)
            return Tensor(
                data_type,
                tensor.shape,
                None if tensor.data is None else narrow(widen(tensor.data), data_type),
            )

        return self.op.call(values).mapped(cast).values

    @cached_property
    def free_types(self) -> dict[str, list[str]]:
        """The allowed types of each operand that follows no other."""
        return {
            name: [data_type for data_type in row.types if data_type in self.data_types] or list(row.types)
            for name, row in self.op.inputs.items()
            if row.same_type_as not in self.op.inputs
        }

    @cached_property
    def _names_of_shapes(self) -> dict[str, set[str]]:
        return {name: self.op.names_in([text]) & self.kinds.keys() for name, text in self._shapes.items()}

    def evaluate(self, expression: str, values: Values) -> Any:
        call = self.op.call(values)
        scope = scope_text(call.arguments | {"options": self._defaults | call.options})
        try:
            return expressions_of(self.op).evaluate(expression, scope)
        except InputError:
            return None

    def error_on(self, values: Values) -> InputError | None:
        """Return what goes wrong in the definition itself."""
        return self._errors.get(key_of(values)) if self.answer(values) is None else None

    def _answer(self, values: Values) -> Answer:
        for _, _, operand in operands_of(values):
            if min(operand.shape, default=1) < 1 or operand.size > LARGEST:
                return None
        try:
            return self._outputs(values)
        except InvalidCall as error:
            return _refusal(error)
        except InputError as error:
            self.failure, self._errors[key_of(values)] = self.failure or (error, values), error
        return None

    def _outputs(self, values: Values) -> list[Tensor]:
        call = self.op.call(values)
        if all(row.shape for row in self.op.outputs.values()):
            return describe(self.model, call)
        # A definition that states no output shape has to be run for it, which only a small call is worth.
        builder = DescriptorBuilder(self.model)
        bound = builder.bind(self.op, call.mapped(lambda _, tensor: builder.operand_for(tensor)).positional)
        numbers = [abs(number) for _, number in slots_of(values, self.whole_numbers)]
        if call.size + sum(numbers) <= _MOST_TO_RUN:
            with suppress(InputError, NotExecuted, SnippetError, TooLarge):
                return builder.outputs_of(bound)
        return []


def _refusal(error: InvalidCall) -> Refusal:
    complaint = " ".join(filter(None, (error.subject, error.complaint)))
    if error.check is not None:
        return Refusal("check", "", error.check, complaint)
    if error.operand and error.aspect:
        return Refusal(error.aspect, error.operand, None, complaint)
    return Refusal("output" if isinstance(error, InvalidShape) else "idl", "", None, complaint)
