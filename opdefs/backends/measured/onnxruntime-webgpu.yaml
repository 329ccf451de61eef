# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: onnxruntime-webgpu
title: ONNX Runtime, WebGPU
date: '2026-12-26'
version: 1.32.0, plugin 0.4.0
device: llvmpipe (LLVM 23.1.1, 256 bits)
driver: Vulkan, llvmpipe Mesa 26.2.3 (LLVM 23.1.1)
note: A software driver ran the GPU kernels; on hardware, the runtime may choose others.
ops:
  matmul:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: float16
    otherModes: 0
    conformance: {cases: 3, passed: 0, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 1×1024×25, accumulator: float16, mode: float16}
    - {shape: 25×1024×4, accumulator: float16, mode: float16}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  gemm:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: float16
    otherModes: 0
    conformance: {cases: 3, passed: 0, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 1×1024×25, accumulator: float16, mode: float16}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  conv2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: float16
    otherModes: 0
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: '25×64×4, 8×8 window', accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  convTranspose2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: float16
    otherModes: 0
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  reduceSum:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=32', identical: 0.5733}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: null}
    - {shape: 25×1024, accumulator: float16, mode: null}
    - {shape: 25×4096, accumulator: float16, mode: null}
  reduceMean:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=32', identical: 0.5733}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: null}
    - {shape: 25×1024, accumulator: float16, mode: null}
    - {shape: 25×4096, accumulator: float16, mode: null}
  reduceL1:
    accumulator: float16
    precision: float16
    range: unknown
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=32', identical: 0.7254}
    conformance: {cases: 1, passed: 0, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float16, mode: null}
    - {shape: 17×1024, accumulator: float16, mode: null}
    - {shape: 17×4096, accumulator: float16, mode: null}
  reduceL2:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: null
    closest: {mode: 'float16,pairwise', identical: 0.8947}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 19×64, accumulator: float16, mode: null}
    - {shape: 19×1024, accumulator: float16, mode: null}
    - {shape: 19×4096, accumulator: float16, mode: null}
  reduceSumSquare:
    accumulator: float16
    precision: float16
    range: unknown
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=32', identical: 0.7894}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 19×64, accumulator: float16, mode: null}
    - {shape: 19×1024, accumulator: float16, mode: null}
    - {shape: 19×4096, accumulator: float16, mode: null}
  reduceLogSum:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=32', identical: 0.72}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: null}
    - {shape: 25×1024, accumulator: float16, mode: null}
    - {shape: 25×4096, accumulator: float16, mode: null}
  reduceLogSumExp:
    accumulator: float16
    precision: float16
    range: unknown
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=8,fused', identical: 0.8431}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 17×64, accumulator: float16, mode: null}
    - {shape: 17×1024, accumulator: float16, mode: null}
    - {shape: 17×4096, accumulator: float16, mode: null}
  cumulativeSum:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: float16
    otherModes: 2
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: float16}
    - {shape: 25×1024, accumulator: float16, mode: float16}
    - {shape: 25×4096, accumulator: float16, mode: float16}
  averagePool2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: null
    closest: {mode: 'float16,blocks=128', identical: 0.6266}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: float16}
    - {shape: 25×1024, accumulator: float16, mode: null}
    - {shape: 25×4096, accumulator: float16, mode: null}
  l2Pool2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: LpPool would fall back to the CPU
  softmax:
    accumulator: float16
    precision: float16
    range: unknown
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=32', identical: 0.6078}
    conformance: {cases: 1, passed: 0, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float16, mode: null}
    - {shape: 17×1024, accumulator: float16, mode: null}
    - {shape: 17×4096, accumulator: float16, mode: null}
  instanceNormalization:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.8695}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 23×64, accumulator: float32, mode: null}
    - {shape: 23×1024, accumulator: float32, mode: null}
    - {shape: 23×4096, accumulator: float32, mode: null}
  layerNormalization:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.826}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 23×64, accumulator: float32, mode: null}
    - {shape: 23×1024, accumulator: float32, mode: null}
    - {shape: 23×4096, accumulator: float32, mode: null}
  gru:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: honoured
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: GRU would fall back to the CPU
  gruCell:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: honoured
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: GRU would fall back to the CPU
  lstm:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: honoured
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: LSTM would fall back to the CPU
  lstmCell:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: honoured
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: LSTM would fall back to the CPU
