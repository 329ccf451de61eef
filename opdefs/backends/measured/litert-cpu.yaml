# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: litert-cpu
title: LiteRT, CPU (XNNPACK)
date: '2026-12-26'
version: '2.4.1'
device: AMD EPYC (avx2, f16c, avx512f, avx512_bf16)
driver: Linux x86_64
note: A graph with casts runs partly on LiteRT's built-in kernels.
ops:
  matmul:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: float32}
    - {shape: 1×1024×25, accumulator: float32, mode: float32}
    - {shape: 25×1024×4, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: float32}
  gemm:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: float32}
    - {shape: 1×1024×25, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: float32}
  conv2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: '25×64×4, 8×8 window', accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: float32}
  convTranspose2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: honoured
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: XNNPACK does not run it in float16
  reduceSum:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,pairwise', identical: 0.9066}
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
    closest: {mode: 'float32,blocks=32', identical: 0.9466}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: 'float32,lanes=16'}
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
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: honoured
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: XNNPACK does not run it in float16
  averagePool2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: honoured
    mode: null
    closest: {mode: 'float16,lanes=4', identical: 0.48}
    conformance: {cases: 2, passed: 0, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float16, mode: null}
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
    note: the adapter has no single LiteRT operator for it
  softmax:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.3725}
    conformance: {cases: 1, passed: 1, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: null}
    - {shape: 17×1024, accumulator: float32, mode: null}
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
