# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: litert-gpu-float32
title: LiteRT, GPU, enforce_f32 on
date: '2026-12-26'
version: '2.4.1'
device: llvmpipe (LLVM 23.1.1, 256 bits)
driver: Vulkan, llvmpipe Mesa 26.2.3 (LLVM 23.1.1)
note: A software driver ran the GPU kernels; on hardware, the runtime may choose others. An op that LiteRT refuses on float16 tensors ran between casts, its only form.
ops:
  matmul:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.9813}
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: null}
    - {shape: 25×1024×32, accumulator: float32, mode: null}
    - {shape: 1×1024×25, accumulator: float32, mode: null}
    - {shape: 25×1024×4, accumulator: float32, mode: null}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  gemm:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.9834}
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: null}
    - {shape: 25×1024×32, accumulator: float32, mode: null}
    - {shape: 1×1024×25, accumulator: float32, mode: null}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  conv2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.9845}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: null}
    - {shape: '25×64×4, 8×8 window', accumulator: float32, mode: null}
    - {shape: 25×1024×32, accumulator: float32, mode: null}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  convTranspose2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.986}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: null}
    - {shape: 25×1024×32, accumulator: float32, mode: null}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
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
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,aligned=4,bits=23,toward-zero', identical: 0.8933}
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: null}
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
shapeFits:
- {shape: 25×64×4, mode: float32, outputs: 192, fitted: 0.7291, heldOut: 0.7135}
- {shape: 33×130×35, mode: float32, outputs: 1152, fitted: 0.7404, heldOut: 0.7404}
- {shape: 128×128×128, mode: float32, outputs: 1152, fitted: 0.7413, heldOut: 0.7447}
- {shape: 1500×384×384, mode: float32, outputs: 1152, fitted: 0.7456, heldOut: 0.7439}
- {shape: 256×1024×256, mode: float32, outputs: 1152, fitted: 0.7586, heldOut: 0.75}
- {shape: 16×4096×16, mode: float32, outputs: 512, fitted: 0.7343, heldOut: 0.7207}
- {shape: 1×1024×1024, mode: float32, outputs: 48, fitted: 0.7708, heldOut: 0.6875}
