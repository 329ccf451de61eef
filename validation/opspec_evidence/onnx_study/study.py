"""The study of one model, step by step. `site/models.md` describes the method."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
from onnx import ModelProto, NodeProto, helper

from opspec_check.backends.interface import Refused
from opspec_check.backends.worker import Worker
from opspec_evidence.onnx_study import instruments, loading, protos, variants
from opspec_evidence.onnx_study.instruments import LocalError, Shapes
from opspec_evidence.onnx_study.results import Overflow, StudyResults
from opspec_evidence.onnx_study.scores import goal_between, is_gain, percent
from opspec_evidence.onnx_study.search import small_set
from opspec_evidence.onnx_study.trials import ModelRunner
from opspec_model.errors import InputError, Location
from opspec_model.values.data_types import Array
from opspec_model.values.wording import plural

_SUSPICIOUS = 0.01
"""A local error that calls for a test of the kernel, and an error in that test which is a fault."""
_MOST_KERNEL_TESTS = 16
_RANDOM_OPS = ("Random", "Bernoulli", "Multinomial")


class ModelStudy:
    def __init__(self, path: Path, inputs: Path, say: Callable[[str], None]) -> None:
        """Reads both files. `say` is told of each step, before it starts."""
        self._path, self._inputs, self._say = path, inputs, say
        self._results = StudyResults()
        self._model = loading.read_model(path, self._results.notes)
        self._feeds = loading.read_feeds(inputs, self._model, self._results.notes)
        self.reference: dict[str, Array] = {}

    def run(self, backend: Worker, cpu: Worker, repeats: int, most_trials: int) -> StudyResults:
        self._backend, self._repeats = ModelRunner(backend, self._feeds), repeats
        self._cpu = ModelRunner(cpu, self._feeds, as_written=True)
        results = self._results
        float32 = self._prepare()
        with self._step("float16", "its float16 form does not run on this backend"):
            self._record("float16", self._half)
        with self._step("float32 sums", "with casts around its sums, it does not run on this backend"):
            self._record("float32-sums", variants.with_float32_sums(self._half, self._sums))
            results.casts = instruments.treatment_of_casts(self._half, self._backend.outputs)
        with self._step("float32 on the backend"):
            self._record("float32", float32)
        shapes = self._study_tensors(float32)
        if results.casts == "ignored" or not self._sums:
            return results
        local: dict[str, LocalError] = {}
        with self._step("the error of each sum"):
            local = instruments.local_errors(self._half, self._sums, shapes, self._backend.outputs)
        ranked = sorted(self._sums, key=lambda name: -local.get(name, LocalError()).error)
        self._find_kernel_faults(ranked, local, shapes)
        ranked = [name for name in ranked if name not in results.kernel_faults]
        overflowing = [name for name in ranked if local.get(name, LocalError()).overflows]
        if results.sums_help:
            self._search(
                overflowing + [name for name in ranked if name not in overflowing], overflowing, most_trials
            )
        # In a subgraph, only the search tells which of the nodes it was.
        certain = {node.name for node in self._half.graph.node} | set(results.needs_float32)
        results.overflows += [
            Overflow("sum", name, results.sums[name]) for name in overflowing if name in certain
        ]
        return results

    @contextmanager
    def _step(self, title: str, failure: str | None = None) -> Iterator[None]:
        """If the runtime refuses a step that has no `failure`, the study goes on without it."""
        self._say(title)
        try:
            yield
        except Refused as refusal:
            if failure:
                raise InputError(failure, Location(self._path), (str(refusal),)) from None
            self._results.notes.append(f"The step '{title}' was left out, as the runtime failed: {refusal}")

    def _record(self, name: str, model: ModelProto) -> None:
        try:
            self._results.runs[name] = self._backend.score(model, self.reference, self._repeats)
        except Refused:
            if (cause := variants.invalidity(model)) and not variants.invalidity(self._model):
                message = (
                    f"opspec made invalid ONNX of it for the run '{name}', through no fault of the model"
                )
                advice = (
                    "please report this; a model that you have converted to float16 yourself is run as it is"
                )
                raise InputError(message, Location(self._path), (cause, advice)) from None
            raise

    def _prepare(self) -> ModelProto:
        """Makes the reference and the float16 model, and returns the float32 one."""
        notes = self._results.notes
        failure = f"does not run on ONNX Runtime's CPU provider with the inputs of {Location(self._inputs)}"
        with self._step("float32 on the CPU, as the reference", failure):
            # As given first, so that the runtime refuses a malformed model before anything else reads it.
            outputs = self._cpu.outputs(self._model)
            model = self._typed(self._model)
            types = {kind for _, seen in protos.scopes(model.graph) for kind in seen.values()}
            if not types & {protos.FLOAT16, protos.FLOAT32}:
                raise InputError("has no float32 or float16 tensor to study", Location(self._path))
            is_half = bool(variants.float16_sums(model)) or protos.FLOAT32 not in types
            float32 = variants.to_float32(model) if is_half else model
            self._set_reference(self._cpu.outputs(float32) if is_half else outputs)
        if is_half:
            notes.append("The model is float16 already, so the reference has its float16 weights, widened.")
        self._half = model if is_half else self._converted(model)
        self._sums = variants.float16_sums(self._half)
        self._results.sums = {name: node.op_type for name, node in self._sums.items()}
        summing = (node for node in protos.all_nodes(model.graph) if node.op_type in variants.SUMMING_OPS)
        self._results.other_sums = {n.name: n.op_type for n in summing if n.name not in self._sums}
        if any(node.op_type.startswith(_RANDOM_OPS) for node in protos.all_nodes(model.graph)):
            notes.append("The model draws random numbers, which count as error. Make them an input.")
        return float32

    def _converted(self, model: ModelProto) -> ModelProto:
        self._say("converting to float16")
        try:
            return variants.to_float16(model)
        except (AssertionError, ValueError) as error:
            raise InputError(
                f"ONNX Runtime's converter fails on it: {error!r}", Location(self._path)
            ) from None

    def _typed(self, model: ModelProto) -> ModelProto:
        """ONNX infers no types for other domains' ops, so a run shows those."""
        model = onnx.shape_inference.infer_shapes(model)
        known = protos.main_types(model)
        foreign = [node for node in model.graph.node if not onnx.defs.has(node.op_type, node.domain)]
        untyped = [name for node in foreign for name in node.output if name and not known.get(name)]
        if not untyped:
            return model
        protos.add_outputs(shown := copy.deepcopy(model), untyped)
        for name, value in self._cpu.outputs(shown).items():
            if name in untyped and isinstance(value, np.ndarray):
                kind = helper.np_dtype_to_tensor_dtype(value.dtype)
                model.graph.value_info.append(helper.make_tensor_value_info(name, kind, None))
        return onnx.shape_inference.infer_shapes(model)

    def _set_reference(self, outputs: dict[str, Array]) -> None:
        notes = self._results.notes
        for name, value in outputs.items():
            if not isinstance(value, np.ndarray) or not value.size:
                notes.append(f"The output '{name}' is empty or not a tensor, and is not compared.")
                continue
            if value.dtype.kind == "f":
                finite = value[np.isfinite(value)]
                if lost := value.size - finite.size:
                    notes.append(
                        f"In float32, '{name}' is not finite at {plural(lost, 'place')}, which no run counts."
                    )
                if not finite.size:
                    continue
                if not finite.any():
                    notes.append(
                        f"In float32, '{name}' is zero, so its error is absolute: a root mean square."
                    )
            self.reference[name] = value
        if not self.reference:
            message = (
                f"in float32, it gives no finite value to compare on the inputs of {Location(self._inputs)}"
            )
            raise InputError(message, Location(self._path))

    def _study_tensors(self, float32: ModelProto) -> Shapes:
        """Run on the CPU and round explicitly: a backend that holds tensors wider would hide an overflow."""
        half = self._half
        shapes: Shapes = {}
        with self._step("float16 tensors, emulated on the CPU"):
            wide = variants.to_float32(half)
            bounded = self._cpu.score(variants.emulated(half, wide), self.reference, repeats=1)
            self._results.runs["emulated"] = bounded
            wide, clamped = variants.unclamped(wide, float32)
            peaks, shapes = instruments.trace(half, wide, self._cpu.outputs)
            large = clamped | {name: peak for name, peak in peaks.items() if peak >= variants.OVERFLOWS_AT}
            holders = [node for node in half.graph.node if protos.subgraphs(node)]
            unseen = [name for node in holders for inner in protos.inner_nodes(node) for name in inner.output]
            if large or unseen:
                # An attention mask overflows and does no harm. So the test is whether more range helps.
                self._say("the same without overflow")
                free = self._cpu.score(variants.emulated(half, wide, {*large, *unseen}), self.reference)
                if is_gain(bounded.error, free.error):
                    self._results.overflows += self._origins(large, clamped, holders)
        return shapes

    def _origins(
        self, large: dict[str, float], clamped: dict[str, float], holders: list[NodeProto]
    ) -> list[Overflow]:
        """The nodes that make too large a value from values that fit, or else constants and subgraphs."""
        found = []
        for node in self._half.graph.node:
            peak = max((large.get(name, 0) for name in node.output if name not in clamped), default=0)
            if peak and not any(name in large for name in protos.reads(node)):
                is_input = node.op_type == "Cast" and node.input[0] in self._feeds
                name, op = (node.input[0], "input") if is_input else (node.name, node.op_type)
                found.append(Overflow("tensor", name, op, peak))
        return found or [
            *(Overflow("tensor", name, "constant", peak) for name, peak in clamped.items()),
            *(Overflow("tensor", node.name, node.op_type) for node in holders),
        ]

    def _find_kernel_faults(self, ranked: list[str], local: dict[str, LocalError], shapes: Shapes) -> None:
        """Casts also mend a float16 kernel that is simply wrong, which must not count for float32 sums."""
        results, main = self._results, {node.name for node in self._half.graph.node}
        errors: dict[object, float] = {}
        for name in ranked:
            node = self._sums[name]
            # ONNX Runtime's WebGPU ConvTranspose has such a fault, so that op is always tested.
            is_suspect = node.op_type == "ConvTranspose" or local.get(name, LocalError()).error > _SUSPICIOUS
            if not is_suspect or node.op_type not in instruments.PRODUCT_SUMS:
                continue
            if name not in main or not all(
                0 not in shapes.get(each, (0,)) for each in filter(None, node.input)
            ):
                results.untested_kernels.append(name)
                continue
            kernel = (node.op_type, str(list(node.attribute)), *map(shapes.get, node.input))
            if kernel not in errors and len(errors) < _MOST_KERNEL_TESTS:
                with self._step(f"{name} on sums that are exact"):
                    errors[kernel] = instruments.error_on_exact_sums(
                        node, shapes, self._half, self._backend.outputs, self._cpu.outputs
                    )
            if kernel not in errors:
                results.untested_kernels.append(name)
            elif errors[kernel] > _SUSPICIOUS:
                results.kernel_faults[name] = errors[kernel]
        if results.kernel_faults:
            with self._step("float16, but for the faulty kernels", "does not run with casts on this backend"):
                self._record("faults-avoided", variants.with_float32_sums(self._half, results.kernel_faults))

    def _search(self, ranked: list[str], overflowing: list[str], most_trials: int) -> None:
        results = self._results
        goal = results.goal = goal_between(results.baseline.error, results.runs["float32-sums"].error)

        def widened(names: list[str]) -> ModelProto:
            return variants.with_float32_sums(self._half, {*names, *results.kernel_faults})

        def is_enough(names: list[str]) -> bool:
            results.trials += 1
            title = f"search, run {results.trials} of at most {most_trials}"
            with self._step(f"{title}: {plural(len(names), 'node')} for an error under {percent(goal)}"):
                return self._backend.score(widened(names), self.reference).error <= goal
            return False

        results.needs_float32, results.is_minimal = small_set(
            ranked, len(overflowing), is_enough, most_trials
        )
        with self._step(f"float32 sums in {plural(len(results.needs_float32), 'node')}"):
            self._record("needed-sums", widened(results.needs_float32))
