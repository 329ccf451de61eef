"""What the processor offers, and turning LLVM's intermediate code into a function for it."""

import functools
from dataclasses import dataclass
from typing import Any

from llvmlite import binding as llvm


@dataclass(frozen=True)
class Processor:
    features: frozenset[str]

    @property
    def is_x86(self) -> bool:
        return bool(llvm.get_process_triple().startswith("x86_64"))

    @property
    def _is_arm(self) -> bool:
        return bool(llvm.get_process_triple().startswith(("aarch64", "arm64")))

    @property
    def converts_half(self) -> bool:
        return "f16c" in self.features or self._is_arm

    @property
    def fuses(self) -> bool:
        return "fma" in self.features or self._is_arm

    @property
    def vector_bytes(self) -> int:
        return 64 if "avx512f" in self.features else 32 if "avx" in self.features else 16


@functools.cache
def host() -> Processor:
    try:
        features = llvm.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot list them on every system
        return Processor(frozenset())
    # The features alone decide: a virtual machine may lack some that its processor's name implies.
    return Processor(frozenset(name for name, present in features.items() if present))


def compile_module(source: str, processor: Processor) -> Any:
    """Return an execution engine that holds the machine code; the code lives as long as the engine."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ",".join(f"+{name}" for name in sorted(processor.features))
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(features=features, opt=2, jit=True)
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()

    # The code is already vectorized and unrolled. It only needs its variables put in registers.
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))

    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine
