# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: chromium
title: Chromium's WebNN, CPU (third-party build)
date: '2027-01-02'
version: '158.0.8127.0'
device: AMD EPYC (avx2, f16c)
driver: Linux x86_64, as root and so with no sandbox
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
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64×4, accumulator: float32, mode: float32}
    - {shape: 25×1024×32, accumulator: float32, mode: float32}
    - {shape: 25×4096×4, accumulator: float32, mode: float32}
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
    mode: null
    closest: {mode: 'float32,lanes=32', identical: 0.9333}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: null}
  reduceLogSumExp:
    accumulator: float32
    precision: float32
    range: unknown
    casts: honoured
    mode: float32,pairwise
    otherModes: 7
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: 'float32,pairwise'}
    - {shape: 17×1024, accumulator: float32, mode: 'float32,pairwise'}
    - {shape: 17×4096, accumulator: float32, mode: 'float32,pairwise'}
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
    mode: null
    closest: {mode: float64, identical: 0.96}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: 'float32,flush'}
    - {shape: 25×4096, accumulator: float32, mode: null}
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
    mode: float32
    otherModes: 13
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 23×64, accumulator: float32, mode: float32}
    - {shape: 23×1024, accumulator: float32, mode: float32}
    - {shape: 23×4096, accumulator: float32, mode: float32}
  gru:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: float32}
    - {shape: 23×4096×4, accumulator: float32, mode: float32}
  gruCell:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: float32}
    - {shape: 23×4096×4, accumulator: float32, mode: float32}
  lstm:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: float32}
    - {shape: 23×4096×4, accumulator: float32, mode: float32}
  lstmCell:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: float32
    otherModes: 1
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: float32}
    - {shape: 23×1024×32, accumulator: float32, mode: float32}
    - {shape: 23×4096×4, accumulator: float32, mode: float32}
