"""LiteRT's compiled models, on XNNPACK and on its WebGPU accelerator."""

import math
import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
from ai_edge_litert import compiled_model as litert

from opspec_check.backends import host, vulkan
from opspec_check.backends.interface import Identity, Refused
from opspec_evidence.probe.adapters.tflite_model import translate
from opspec_evidence.probe.graphs import between_casts, has_casts
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph


class Cpu:
    options = litert.Options(litert.HardwareAccelerator.CPU, cpu_options=litert.CpuOptions(num_threads=1))

    def __init__(self) -> None:
        place = litert.EnvironmentOptions(runtime_path=str(Path(litert.__file__).parent))
        self._environment = litert.Environment.create(options=place)

    def identity(self) -> Identity:
        note = "A graph with casts runs partly on LiteRT's built-in kernels."
        return Identity(version("ai-edge-litert"), host.processor(), host.system(), note)

    def run(self, graph: Graph) -> list[Array]:
        return self._run(graph, None if has_casts(graph) else "XNNPACK does not run it in float16")

    def _run(self, graph: Graph, if_not_accelerated: str | None) -> list[Array]:
        model = translate(graph)
        with host.native_log() as log:
            try:
                compiled = litert.CompiledModel.from_buffer(
                    model.content, environment=self._environment, options=self.options
                )
                if if_not_accelerated and not compiled.is_fully_accelerated():
                    raise Refused(if_not_accelerated)
                inputs, [output] = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
                for buffer, feed in zip(inputs, model.feeds, strict=True):
                    buffer.write(feed)
                compiled.run_by_index(0, inputs, [output])
                return [model.as_webnn(output.read(math.prod(model.output_shape), np.float16))]
            except RuntimeError as error:
                # The exception says where it failed, and the log says why.
                cause = re.search(r"^ERROR: (?!\[)(.+)", log(), re.M)
                raise Refused(cause[1] if cause else str(error).split("\n")[-1]) from None


class Gpu(Cpu):
    options = litert.Options(litert.HardwareAccelerator.GPU)

    def __init__(self) -> None:
        self._vulkan = vulkan.required_devices()
        super().__init__()

    def identity(self) -> Identity:
        found = vulkan.identity(version("ai-edge-litert"), self._vulkan, "the default GPU")
        note = "An op that LiteRT refuses on float16 tensors ran between casts, its only form."
        return replace(found, note=" ".join(filter(None, [found.note, note])))

    def run(self, graph: Graph) -> list[Array]:
        try:
            return self._run(graph, "it would fall back to the CPU")
        except Refused:
            if has_casts(graph):
                raise
        return self.run(between_casts(graph))


class GpuInFloat32(Gpu):
    options = litert.Options(litert.HardwareAccelerator.GPU, gpu_options=litert.GpuOptions(enforce_f32=True))
