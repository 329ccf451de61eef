# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: litert-gpu
title: LiteRT, GPU
date: '2026-12-26'
version: '2.4.1'
device: llvmpipe (LLVM 23.1.1, 256 bits)
driver: Vulkan, llvmpipe Mesa 26.2.3 (LLVM 23.1.1)
note: A software driver ran the GPU kernels; on hardware, the runtime may choose others. An op that LiteRT refuses on float16 tensors ran between casts, its only form.
ops:
  matmul:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: float16
    otherModes: 0
    conformance: {cases: 3, passed: 0, passedWithCasts: 0}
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
    casts: ignored
    mode: null
    closest: {mode: float16, identical: 0.9892}
    conformance: {cases: 3, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 1×1024×25, accumulator: float16, mode: null}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  conv2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: float16
    otherModes: 0
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: '25×64×4, 8×8 window', accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  convTranspose2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: float16
    otherModes: 0
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: float16}
    - {shape: 25×4096×4, accumulator: float16, mode: float16}
  reduceSum:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,toward-zero', identical: 0.88}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: null}
  reduceMean:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.92}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: null}
  reduceL1:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  reduceL2:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  reduceSumSquare:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  reduceLogSum:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  reduceLogSumExp:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  cumulativeSum:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: float16
    otherModes: 2
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: float16}
    - {shape: 25×1024, accumulator: float16, mode: float16}
    - {shape: 25×4096, accumulator: float16, mode: float16}
  averagePool2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.9333}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: null}
  l2Pool2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  softmax:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=16,bits=25,toward-zero', identical: 0.9607}
    conformance: {cases: 1, passed: 1, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: 'float32,toward-zero'}
    - {shape: 17×1024, accumulator: float32, mode: 'float32,aligned=16,bits=25,toward-zero'}
    - {shape: 17×4096, accumulator: float32, mode: null}
  instanceNormalization:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  layerNormalization:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  gru:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  gruCell:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  lstm:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
  lstmCell:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: the adapter has no single LiteRT operator for it
