"""What the study found, as a JSON document and in sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from opspec_evidence.figures import figure
from opspec_evidence.onnx_study.scores import count_ops, is_gain, percent
from opspec_evidence.onnx_study.trials import ScoredRun
from opspec_model.values.wording import plural

_ORDER = ("float32", "float16", "faults-avoided", "needed-sums", "float32-sums", "emulated")
_LARGE = 0.05


@dataclass(frozen=True)
class Overflow:
    kind: Literal["sum", "tensor"]
    node: str
    op: str
    largest: float | None = None


@dataclass
class StudyResults:
    runs: dict[str, ScoredRun] = field(default_factory=dict)
    sums: dict[str, str] = field(default_factory=dict)
    """The op of each node that sums, by name."""
    other_sums: dict[str, str] = field(default_factory=dict)
    """These are the nodes that sum another type than float16."""
    casts: str = ""
    overflows: list[Overflow] = field(default_factory=list)
    kernel_faults: dict[str, float] = field(default_factory=dict)
    untested_kernels: list[str] = field(default_factory=list)
    needs_float32: list[str] = field(default_factory=list)
    goal: float | None = None
    trials: int = 0
    is_minimal: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def baseline(self) -> ScoredRun:
        """What float32 sums must improve on."""
        return self.runs.get("faults-avoided") or self.runs["float16"]

    @property
    def sums_help(self) -> bool:
        return self.casts != "ignored" and is_gain(self.baseline.error, self.runs["float32-sums"].error)

    @property
    def verdict(self) -> str:
        if self._overflowing("tensor"):
            return "tensor-overflow"
        if self.casts == "ignored":
            return "casts-ignored"
        if self.runs["float32-sums"].has_other_shape:
            return "other-shape"
        if self.sums_help:
            is_needed = any(each.node in self.needs_float32 for each in self._overflowing("sum"))
            return "sum-overflow" if is_needed else "sum-rounding"
        is_mended = is_gain(self.runs["float16"].error, self.baseline.error)
        return "kernel-fault" if is_mended else "no-gain"

    def _overflowing(self, kind: str) -> list[Overflow]:
        return [each for each in self.overflows if each.kind == kind]

    def as_json(self) -> dict[str, Any]:
        def nodes(names: Iterable[str]) -> list[dict[str, str]]:
            return [{"node": name, "op": self.sums[name]} for name in names]

        search = {"goal": figure(self.goal or 0), "runs": self.trials, "isMinimal": self.is_minimal}
        return {
            "verdict": self.verdict,
            "casts": self.casts,
            "summingNodes": len(self.sums),
            "runs": [_run_as_json(name, self.runs[name]) for name in _ORDER if name in self.runs],
            "needsFloat32": nodes(self.needs_float32),
            "search": search if self.goal else None,
            "overflows": [
                vars(each) | {"largest": each.largest and figure(each.largest)} for each in self.overflows
            ],
            "kernelFaults": nodes(self.kernel_faults),
            "fellBack": [{"node": name, "op": op} for name, op in self.runs["float16"].fell_back],
            "findings": [*self._on_tensors(), *self._on_kernels(), *self._on_sums(), *self._on_the_rest()],
            "notes": self.notes,
        }

    def _on_tensors(self) -> Iterator[str]:
        emulated = self.runs.get("emulated")
        is_large = emulated is not None and emulated.error > _LARGE
        if tensors := count_ops(each.op for each in self._overflowing("tensor")):
            yield f"A tensor overflows float16 at {tensors}. No accumulator mends that."
        elif is_large:
            yield "Rounding the tensors to float16 costs much by itself, whatever the sums."
        if emulated and is_large and is_gain(emulated.error, self.runs["float16"].error):
            yield (
                "This backend survives only because it holds some float16 tensors in a wider type. "
                "Its result does not show that float16 suffices."
            )

    def _on_kernels(self) -> Iterator[str]:
        if faulty := count_ops(self.sums[name] for name in self.kernel_faults):
            yield (
                f"The backend's float16 kernel for {faulty} is wrong even where every sum is exact. "
                "Casts avoid that fault, but it is not the accumulator's, "
                "so float32 sums are compared with the run faults-avoided."
            )
        if untested := [self.sums[name] for name in self.untested_kernels if name in self.needs_float32]:
            yield f"A wrong kernel, which casts would avoid too, was not ruled out for {count_ops(untested)}."

    def _on_sums(self) -> Iterator[str]:
        before, after = percent(self.baseline.error), percent(self.runs["float32-sums"].error)
        change = f"the error is {before} without them, and {after} with them"
        if not self.sums:
            yield "No node sums float16 values, so the accumulator cannot matter."
        elif self.casts == "ignored":
            yield "This backend ignores casts, so only the emulated run shows what float32 sums would give."
        elif self.runs["float32-sums"].has_other_shape:
            yield "Even with float32 sums an output has another shape, so the gain cannot be measured."
        elif not self.sums_help:
            yield f"Float32 sums bring no noticeable gain here: {change}."
        else:
            yield f"Float32 sums help here: {change}."
            extent = "None of them can be left out." if self.is_minimal else "With more runs, fewer may do."
            share = f"{len(self.needs_float32):,} of {plural(len(self.sums), 'summing node')}"
            yield f"Float32 in {share} keeps the error under {percent(self.goal)}. {extent}"
        if overflowing := count_ops(each.op for each in self._overflowing("sum")):
            yield f"A sum overflows in {overflowing}, whose result fits. A float32 accumulator mends that."
        if self.casts == "already-float32" and self.sums:
            yield "This backend sums a float16 matmul in float32 already. Another backend may not."

    def _on_the_rest(self) -> Iterator[str]:
        float32, emulated = self.runs.get("float32"), self.runs.get("emulated")
        remaining = 0 if self.verdict in ("casts-ignored", "other-shape") else self.runs["float32-sums"].error
        if reshaped := ", ".join(name for name, run in self.runs.items() if run.has_other_shape):
            yield f"An output's shape depends on values, and differs from the reference's in: {reshaped}."
        if float32 and is_gain(float32.error, 0):
            yield f"Even in float32, this backend's error is {percent(float32.error)}."
        if emulated and remaining > _LARGE and is_gain(remaining, emulated.error):
            yield "Neither sums nor tensors explain the error that remains. Another kernel may be at fault."
        if others := count_ops(self.other_sums.values()):
            yield f"Some sums are not float16 after conversion, and are not studied: {others}."
        fell_back = (op for name, op in self.runs["float16"].fell_back if name not in self.other_sums)
        if on_cpu := count_ops(op for op in fell_back if op in self.sums.values()):
            yield f"The CPU ran {on_cpu}, so the results say nothing of the backend's sums there."


def _run_as_json(name: str, run: ScoredRun) -> dict[str, Any]:
    return {
        "name": name,
        "relativeError": figure(run.error),
        "nonFinite": sum(output.non_finite for output in run.outputs.values()),
        **({"hasOtherShape": True} if run.has_other_shape else {}),
        "milliseconds": run.seconds and figure(1000 * run.seconds),
        "nodesOnCpu": len(run.fell_back),
        "outputs": {output: figure(each.error) for output, each in run.outputs.items()},
    }
