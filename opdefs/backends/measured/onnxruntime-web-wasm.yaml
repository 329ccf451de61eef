# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: onnxruntime-web-wasm
title: onnxruntime-web, wasm
date: '2026-12-26'
version: '1.31.1'
device: AMD EPYC (avx2, f16c, avx512f, avx512_bf16)
driver: headless Chrome 156 on Linux x86_64
ops:
  matmul:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.992}
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: 'float32,blocks=512'}
    - {shape: 1×1024×25, accumulator: float32, mode: float32}
    - {shape: 25×1024×4, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  gemm:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32,blocks=256
    otherModes: 0
    conformance: {cases: 3, passed: 3, passedWithCasts: 3}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: 'float32,blocks=256'}
    - {shape: 1×1024×25, accumulator: float32, mode: 'float32,blocks=256'}
    - {shape: 25×4096×4, accumulator: float32, mode: 'float32,blocks=256'}
  conv2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.9954}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: '25×64×4, 8×8 window', accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  convTranspose2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.995}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: null}
  reduceSum:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: float32}
    - {shape: 25×1024, accumulator: float32, mode: float32}
    - {shape: 25×4096, accumulator: float32, mode: float32}
  reduceMean:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: float32}
    - {shape: 25×1024, accumulator: float32, mode: float32}
    - {shape: 25×4096, accumulator: float32, mode: float32}
  reduceL1:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: float32
    otherModes: 15
    conformance: {cases: 1, passed: 1, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: float32}
    - {shape: 17×1024, accumulator: float32, mode: float32}
    - {shape: 17×4096, accumulator: float32, mode: float32}
  reduceL2:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 15
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 19×64, accumulator: float32, mode: float32}
    - {shape: 19×1024, accumulator: float32, mode: float32}
    - {shape: 19×4096, accumulator: float32, mode: float32}
  reduceSumSquare:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: float32
    otherModes: 15
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 19×64, accumulator: float32, mode: float32}
    - {shape: 19×1024, accumulator: float32, mode: float32}
    - {shape: 19×4096, accumulator: float32, mode: float32}
  reduceLogSum:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 2
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: float32}
    - {shape: 25×1024, accumulator: float32, mode: float32}
    - {shape: 25×4096, accumulator: float32, mode: float32}
  reduceLogSumExp:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: float32
    otherModes: 7
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: float32}
    - {shape: 17×1024, accumulator: float32, mode: float32}
    - {shape: 17×4096, accumulator: float32, mode: float32}
  cumulativeSum:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: float32}
    - {shape: 25×1024, accumulator: float32, mode: float32}
    - {shape: 25×4096, accumulator: float32, mode: float32}
  averagePool2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: float32}
    - {shape: 25×1024, accumulator: float32, mode: float32}
    - {shape: 25×4096, accumulator: float32, mode: float32}
  l2Pool2d:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 15
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 19×64, accumulator: float32, mode: float32}
    - {shape: 19×1024, accumulator: float32, mode: float32}
    - {shape: 19×4096, accumulator: float32, mode: float32}
  softmax:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: float32
    otherModes: 14
    conformance: {cases: 1, passed: 1, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: float32}
    - {shape: 17×1024, accumulator: float32, mode: float32}
    - {shape: 17×4096, accumulator: float32, mode: float32}
  instanceNormalization:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 13
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 23×64, accumulator: float32, mode: float32}
    - {shape: 23×1024, accumulator: float32, mode: float32}
    - {shape: 23×4096, accumulator: float32, mode: float32}
  layerNormalization:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: float32, identical: 0.9565}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 23×64, accumulator: float32, mode: null}
    - {shape: 23×1024, accumulator: float32, mode: float32}
    - {shape: 23×4096, accumulator: float32, mode: null}
  gru:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32,blocks=256
    otherModes: 0
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: 'float32,blocks=256'}
    - {shape: 23×4096×4, accumulator: float32, mode: 'float32,blocks=256'}
  gruCell:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32,blocks=256
    otherModes: 0
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: 'float32,blocks=256'}
    - {shape: 23×4096×4, accumulator: float32, mode: 'float32,blocks=256'}
  lstm:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32,blocks=256
    otherModes: 0
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: 'float32,blocks=256'}
    - {shape: 23×4096×4, accumulator: float32, mode: 'float32,blocks=256'}
  lstmCell:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32,blocks=256
    otherModes: 0
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: 'float32,blocks=256'}
    - {shape: 23×4096×4, accumulator: float32, mode: 'float32,blocks=256'}
