"""What the tests of values show about each op's tolerance, with a suggestion for it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opspec_check.coverage.shortcuts import FLOAT16_SUM
from opspec_check.coverage.value_tests import ValueVerdict
from opspec_model.errors import Diagnostic
from opspec_model.values.data_types import TYPES, is_float
from opspec_model.values.graph import Tolerance
from opspec_model.values.wording import plural

_GRAPHS = "graphs of several ops"
_CANCELS = 8
"""If a test needs this many times its tolerance, its result cancels."""


@dataclass(frozen=True)
class ToleranceAdvice:
    """The tests of one op whose outputs have one float type, or any integer type."""

    op: str
    data_type: str
    tests: list[ValueVerdict]

    @property
    def tolerances(self) -> str:
        low, high = (
            pick((it.tolerance for it in self.tests), key=lambda it: it.value) for pick in (min, max)
        )
        return str(high) if low == high else f"{str(low).split()[0]} to {high}"

    @cached_property
    def unnoticed(self) -> dict[str, float]:
        """Return the wrong ways that some test could tell and none does, each with its largest error."""
        names = dict.fromkeys(name for test in self.tests for name in test.shortcuts)
        telling = {name: [test for test in self.tests if name in test.shortcuts] for name in names}
        return {
            name: max(test.shortcuts[name] for test in tests)
            for name, tests in telling.items()
            if all(name in test.passing_shortcuts for test in tests)
        }

    @property
    def suggestion(self) -> tuple[str, str]:
        """Return a tolerance and its reason."""
        failed = [test for test in self.tests if test.is_plain]
        metric, needed = self.tests[0].tolerance.metric, max(test.needed for test in self.tests)
        if self.op == _GRAPHS:
            return (
                "one for each test",
                "A sum of tolerances ignores that one op magnifies the error of another.",
            )
        if any(test.needed > _CANCELS * max(test.tolerance.value, 1) for test in failed):
            absolute = _power_above(2 * max(test.needed_absolute for test in failed))
            reason = "A result cancels, so no count of ULP is fair. This is twice the error found."
            return f"as it is, or within {absolute:.2g} (absolute)", reason
        if failed:
            worst = Tolerance(metric, max(test.needed for test in failed))
            enough = Tolerance(metric, _power_above(2 * worst.value))
            return f"at least {enough}", f"A plain implementation is up to {worst} off."
        # Today's WebNN allows a float16 op to sum in float16.
        wrong = {
            name: far
            for name, far in self.unnoticed.items()
            if (name, self.data_type) != (FLOAT16_SUM, "float16")
        }
        step = TYPES[self.data_type].epsilon if metric == "ATOL" and is_float(self.data_type) else 1
        if clear := {name: far for name, far in wrong.items() if far > 4 * max(needed, step)}:
            name = min(clear, key=clear.__getitem__)
            tighter = Tolerance(metric, _power_above(clear[name] / 4))
            return str(
                tighter
            ), f"That fails {name}, and a plain implementation needs {Tolerance(metric, needed)}."
        if wrong:
            return (
                "as it is",
                f"Only other inputs could fail {next(iter(wrong))}, which errs too little here.",
            )
        return "as it is", "Every plain implementation passes."

    def as_json(self) -> dict[str, Any]:
        return {
            "op": self.op,
            "dataType": self.data_type,
            "tolerance": self.tolerances,
            **_counts(self.tests),
            "unnoticed": list(self.unnoticed),
            **dict(zip(("suggestion", "reason"), self.suggestion, strict=True)),
        }

    def diagnostics(self) -> Iterator[Diagnostic]:
        """Yield the worst test of each kind, with the count of the others."""

        def note(label: str, tests: list[ValueVerdict], claim: str, *notes: str) -> Diagnostic:
            message = f"{self.op} in {self.data_type}: {claim} in {plural(len(tests), 'test')}"
            return Diagnostic(
                message, tests[0].location, (f"such as: {tests[0].name}", *notes), "note", label
            )

        if untrue := sorted((it for it in self.tests if it.untrue_by), key=lambda it: -it.untrue_by):
            distance = Tolerance("ULP", untrue[0].untrue_by)
            yield note(
                "untrue",
                untrue,
                "an expected value is not the true result",
                f"{untrue[0].untrue}, {distance} away",
            )
        advice = "suggested tolerance: {}. {}".format(*self.suggestion)
        if tight := sorted((it for it in self.tests if it.witness), key=lambda it: not it.is_plain):
            yield note("too tight", tight, "a conforming implementation can fail", tight[0].witness, advice)
        if loose := [it for it in self.tests if it.passing_shortcuts]:
            names = ", ".join(dict.fromkeys(name for it in loose for name in it.passing_shortcuts))
            unnoticed = [f"no test fails {' or '.join(self.unnoticed)}", advice] if self.unnoticed else []
            yield note(
                "too loose", loose, "a wrong result passes", f"the tolerance lets through {names}", *unnoticed
            )


class ValueReport:
    def __init__(self, tests: Sequence[ValueVerdict]) -> None:
        self.tests = list(tests)
        groups: dict[tuple[str, str], list[ValueVerdict]] = {}
        for test in tests:
            kind = test.data_type if is_float(test.data_type) else "integers"
            groups.setdefault((_GRAPHS if test.is_graph else test.ops[0], kind), []).append(test)
        self.advice = [
            ToleranceAdvice(*key, groups[key])
            for key in sorted(groups, key=lambda key: (key[0] == _GRAPHS, key))
        ]

    def summary(self) -> list[str]:
        counts = _counts(self.tests)
        line = (
            f"Of {plural(counts['tests'], 'test')} of values, {counts['untrue']:,} expect a value that is "
            f"not the true result, a conforming implementation can fail {counts['canFail']:,} "
            f"({counts['plainCanFail']:,} with correct rounding alone), and {counts['loose']:,} pass a wrong "
            "formula or a float16 sum."
        )
        return [line] if self.tests else []

    def as_json(self) -> dict[str, Any]:
        doubtful = (it for it in self.tests if it.untrue_by or it.witness or it.passing_shortcuts)
        return {
            "totals": _counts(self.tests),
            "ops": [advice.as_json() for advice in self.advice],
            "tests": [test.as_json() for test in doubtful],
        }


def _counts(tests: Sequence[ValueVerdict]) -> dict[str, int]:
    return {
        "tests": len(tests),
        "untrue": sum(bool(test.untrue_by) for test in tests),
        "canFail": sum(bool(test.witness) for test in tests),
        "plainCanFail": sum(test.is_plain for test in tests),
        "loose": sum(bool(test.passing_shortcuts) for test in tests),
    }


def _power_above(number: float) -> float:
    return 2.0 ** math.ceil(math.log2(number)) if 0 < number < math.inf else number
