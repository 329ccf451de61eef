# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: cublas-strict
title: cuBLAS, no float16 reduction
date: '2026-12-26'
version: cuBLAS 13.1.0.3, PyTorch 2.11.0+cu130
device: NVIDIA H200
driver: NVIDIA 580.178.04
ops:
  matmul:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,lanes=256', identical: 0.9848}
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
    closest: {mode: float64, identical: 0.9863}
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: null}
    - {shape: 25×1024×32, accumulator: float32, mode: null}
    - {shape: 1×1024×25, accumulator: float32, mode: null}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  conv2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  convTranspose2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceSum:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceMean:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceL1:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceL2:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceSumSquare:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceLogSum:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  reduceLogSumExp:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  cumulativeSum:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  averagePool2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  l2Pool2d:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  softmax:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  instanceNormalization:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  layerNormalization:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  gru:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  gruCell:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  lstm:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
  lstmCell:
    accumulator: unknown
    precision: unknown
    range: unknown
    casts: unknown
    mode: null
    conformance: {cases: 0, passed: 0, passedWithCasts: 0}
    shapes: []
    note: cuBLAS only multiplies matrices
blockFit:
  mode: float32,aligned=16,bits=25,toward-zero
  candidates: 96
  runnerUp: {mode: 'float32,aligned=16,bits=26,toward-zero', identical: 0.6104}
  shapes:
  - {shape: 256×1024×256, outputs: 4096, identical: 1.0, relativeError: 0.000208, modelError: 0.000208}
  - {shape: '256×1024×256, cancelling', outputs: 4096, identical: 1.0, relativeError: null, modelError: null}
  - {shape: 1024×4096×1024, outputs: 4096, identical: 1.0, relativeError: 0.000204, modelError: 0.000204}
  - {shape: '1024×4096×1024, cancelling', outputs: 4096, identical: 1.0, relativeError: null, modelError: null}
  - {shape: 16×4096×16, outputs: 256, identical: 0.9804, relativeError: 0.000206, modelError: 0.000206}
  - {shape: '16×4096×16, cancelling', outputs: 256, identical: 0.0039, relativeError: null, modelError: null}
  - {shape: 1×1024×1024, outputs: 64, identical: 1.0, relativeError: 0.000208, modelError: 0.000208}
  - {shape: '1×1024×1024, cancelling', outputs: 64, identical: 1.0, relativeError: null, modelError: null}
timings:
  shape: 8192×8192×8192
  milliseconds: {float32: 1.442, float16: 1.398, casts: 22.182, castsTf32: 3.066}
