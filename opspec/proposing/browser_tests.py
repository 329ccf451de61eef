"""Finds the calls and cases that a browser without a proposal would get wrong."""

from collections.abc import Callable
from functools import partial

from opspec.proposing.contrast import Contrast
from opspec_check.calls.oracle import Answer, Oracle, Refusal
from opspec_check.calls.shrink import cost, shrink
from opspec_check.calls.slots import Values, frozen, key_of, operands_of
from opspec_check.calls.witnesses import nearest_valid
from opspec_check.cases.runner import Runner
from opspec_gen.patch.validation import ValidationTest, is_required
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import UNPRINTED, Added, Changed
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Case, Tensor

_UNKNOWN = Refusal("idl")


class BrowserTests:
    def __init__(self, changes: Changes, contrast: Callable[[Op], Contrast]) -> None:
        self.changes, self._contrast = changes, contrast
        self.warnings: list[Diagnostic] = []

    def failing_before(self, cases: list[Case]) -> list[Case]:
        results = Runner(self.changes.before).run_all([(case, ("kernel",)) for case in cases])
        return [
            case for case, result in zip(cases, results, strict=True) if result.verdicts[0].status != "passed"
        ]

    def of_validation(self, op: Op) -> list[ValidationTest]:
        contrast = self._contrast(op)
        own = [change for change in contrast.changes if not change.shared]
        if all(change.matches("decomposition", *UNPRINTED) for change in own) and not any(
            change.matches((Added, "check")) and not self._is_accumulator(change.shared)
            for change in contrast.changes
        ):
            return []
        maker = _Maker(contrast, self.changes)
        tests = maker.tests()
        checks = op.definition.checks
        added = [change.new_index for change in own if change.matches((Added, "check"))]
        # A changed check may only have been loosened, and then a valid call tests it.
        added += [change.new_index for change in own if change.matches((Changed, "check")) and not tests]
        for index in range(len(checks)) if contrast.old is None else added:
            if index not in maker.tested and not self._is_accumulator(getattr(checks[index], "option", None)):
                message = (
                    f"{op.name}: no WPT test for this check, since no call was found that only it refuses"
                )
                self.warnings.append(Diagnostic(message, op.node.at("checks", index), severity="warning"))
        return tests

    def _is_accumulator(self, option: str | None) -> bool:
        """Whether it is the accumulator option. That option has a file of its own."""
        accumulation = self.changes.after.accumulation
        return accumulation is not None and option == accumulation.option


class _Maker:
    """Makes one test for each rule, type and rank on which the two models differ."""

    def __init__(self, contrast: Contrast, changes: Changes) -> None:
        self.op, self.new, self.calls = contrast.op, contrast.new, contrast.calls
        self.old = contrast.old if self.op.name in changes.before.ops else None
        self.tested: set[int | None] = set()
        self._written = [case for case in _refused_cases(self.op) if case.name not in _names(self.old)]
        self._new_checks = {
            change.new_index for change in contrast.changes if change.matches("check", "check message")
        }

    def tests(self) -> list[ValidationTest]:
        groups: dict[str, list[Values]] = {}
        for values in self.calls:
            if name := self._title(values):
                groups.setdefault(name, []).append(values)
        chosen = {f"Throw: {case.name}": case.graph.call.values for case in self._written}
        for name, calls in groups.items():
            least = min(calls, key=lambda values: (self._drawbacks(values), cost(self.new, values)))
            chosen[name] = shrink(self.new, least, partial(self._is_as_good, name, self._drawbacks(least)))
        unique = {key_of(values): (name, values) for name, values in reversed(chosen.items())}
        return [test for name, values in reversed(unique.values()) if (test := self._test(name, values))]

    def _is_as_good(self, name: str, drawbacks: tuple[int, int], values: Values) -> bool:
        return self._title(values) == name and self._drawbacks(values) <= drawbacks

    def _drawbacks(self, values: Values) -> tuple[int, int]:
        """A test of a check is best if no other check fails, and every browser must support its operands."""
        is_of_check = getattr(self.new.answer(values), "check", None) is not None
        return len(self.new.failed_checks(values)) if is_of_check else 0, self._optional(values)

    def _optional(self, values: Values) -> int:
        """How many operands, and ranks of outputs, a browser need not support. It may refuse the call."""
        answer = self.new.answer(values)
        outputs = zip(self.op.outputs.values(), answer if isinstance(answer, list) else [], strict=False)
        odd_ranks = sum(len(tensor.shape) not in row.required_ranks for row, tensor in outputs)
        return odd_ranks + sum(
            not is_required(self.op.limits[name], operand) for name, _, operand in operands_of(values)
        )

    def _before(self, values: Values) -> Answer:
        """A browser takes arguments by position, and ignores the options that it does not know."""
        call = self.op.call(values)
        if self.old is None or len(call.arguments) != len(self.old.op.definition.arguments):
            return _UNKNOWN
        known = {name: value for name, value in call.options.items() if name in self.old.op.options}
        return self.old.answer(
            dict(zip(self.old.op.definition.arguments, call.arguments.values(), strict=True)) | known
        )

    def _title(self, values: Values) -> str | None:
        """Return what the call would test, if the proposal bears on it."""
        now, was = self.new.answer(values), self._before(values)
        if now is None or was is None:
            return None
        if isinstance(now, Refusal):
            is_new = isinstance(was, list) or self.old is None or now.check in self._new_checks
            return _refusal_title(self.new, now, values, self.old is None) if is_new else None
        if isinstance(was, list):
            return None if frozen(was) == frozen(now) else "Give the outputs their shapes and data types"
        if was.rule in ("type", "rank") and (operand := _operand(values, was.subject)):
            return f"Allow {was.subject} {_having(was.rule, operand)}"
        if was.check is not None and self.old:
            return f"Allow a call that fails {_one_line(self.old.op.definition.checks[was.check].require)}"
        fresh = [
            f"{name} '{value}'"
            if name in self.op.parameters and not hasattr(value, "shape")
            else f"{name} of data type {value.data_type}"
            for name, value in values.items()
            if self.old and self._is_fresh(value)
        ]
        return f"Allow {fresh[0]}" if fresh else "Build a valid call"

    def _is_fresh(self, value: object) -> bool:
        """Whether it is a data type or an enum's value that the earlier model lacks."""
        assert self.old
        word = getattr(value, "data_type", value)
        return isinstance(word, str) and not any(word in known for known in self.old.model.enums.values())

    def _closer(self, refused: Values, valid: Values) -> Values:
        """Give a refused call all of a valid call's values that it can take, so that it has one fault."""
        title, answer = self._title(refused), self.new.answer(refused)
        for name in [*refused]:
            other = {
                key: valid[name] if key == name else value
                for key, value in refused.items()
                if key != name or name in valid
            }
            if other.keys() >= self.op.definition.arguments.keys() and (
                self.new.answer(other),
                self._title(other),
            ) == (answer, title):
                refused = other
        return refused

    def _test(self, name: str, values: Values) -> ValidationTest | None:
        answer = self.new.answer(values)
        if isinstance(answer, list):
            return ValidationTest(name, self.new.call(values), answer)
        supported = [call for call in self.calls if not self._optional(call)]
        valid = nearest_valid(self.new, values, supported) or nearest_valid(self.new, values, self.calls)
        if answer is None or valid is None:
            return None
        values = self._closer(values, valid)
        outputs, was = self.new.answer(valid), self._before(valid)
        assert isinstance(outputs, list)
        if (
            not isinstance(self._before(values), list)
            and isinstance(was, list)
            and frozen(was) == frozen(outputs)
        ):
            return None
        self.tested.add(answer.check)
        return ValidationTest(name, self.new.call(valid), outputs, self.new.call(values))


def _refused_cases(op: Op) -> list[Case]:
    return [case for case in own_cases(op) if case.graph.expected_error]


def _names(oracle: Oracle | None) -> set[str]:
    return {case.name for case in oracle.op.definition.cases} if oracle else set()


def _operand(values: Values, name: str) -> Tensor | None:
    return next((tensor for row, _, tensor in operands_of(values) if row == name), None)


def _having(rule: str, operand: Tensor) -> str:
    return f"of data type {operand.data_type}" if rule == "type" else f"of rank {len(operand.shape)}"


def _refusal_title(oracle: Oracle, refusal: Refusal, values: Values, is_new_op: bool) -> str:
    if refusal.check is not None:
        return f"Throw unless {_one_line(oracle.op.definition.checks[refusal.check].require)}"
    operand, row = _operand(values, refusal.subject), oracle.op.limits.get(refusal.subject)
    if operand and row and refusal.rule in ("type", "rank"):
        other = row.same_type_as if refusal.rule == "type" else row.same_rank_as
        if other and (
            operand.data_type in row.types if refusal.rule == "type" else len(operand.shape) in row.ranks
        ):
            return f"Throw if {refusal.subject} has another {refusal.rule} than {other}"
        if refusal.rule == "rank":
            side = "low" if len(operand.shape) < row.ranks.min else "high"
            return f"Throw if the rank of {refusal.subject} is too {side}"
        if not is_new_op:
            return f"Throw for {refusal.subject} {_having(refusal.rule, operand)}"
    if refusal.subject:
        return f"Throw if {refusal.subject} has the wrong {refusal.rule}"
    return (
        "Throw if an output is invalid"
        if refusal.rule == "output"
        else "Throw for a value that the IDL does not allow"
    )


def _one_line(code: str) -> str:
    return " ".join(code.split())
