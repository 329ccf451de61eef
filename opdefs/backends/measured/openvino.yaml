# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: openvino
title: OpenVINO, CPU (oneDNN)
date: '2026-12-26'
version: '2026.5.1'
device: AMD EPYC (avx2, f16c, avx512f, avx512_bf16)
driver: Linux x86_64, inference precision bf16
ops:
  matmul:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,flush', identical: 0.2844}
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
    closest: {mode: 'float32,flush', identical: 0.276}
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
    closest: {mode: 'float32,flush', identical: 0.279}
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
    mode: null
    closest: {mode: 'float32,flush', identical: 0.92}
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
    closest: {mode: float64, identical: 0.9466}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: 'float32,flush'}
    - {shape: 25×1024, accumulator: float32, mode: 'float32,blocks=128'}
    - {shape: 25×4096, accumulator: float32, mode: null}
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
    closest: {mode: 'float32,lanes=8,fused', identical: 0.92}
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
    mode: null
    closest: {mode: 'float32,flush', identical: 0.5902}
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: null}
    - {shape: 23×1024×32, accumulator: float32, mode: null}
    - {shape: 23×4096×4, accumulator: float32, mode: null}
  gruCell:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,flush', identical: 0.5902}
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: null}
    - {shape: 23×1024×32, accumulator: float32, mode: null}
    - {shape: 23×4096×4, accumulator: float32, mode: null}
  lstm:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,flush', identical: 0.063}
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: null}
    - {shape: 23×1024×32, accumulator: float32, mode: null}
    - {shape: 23×4096×4, accumulator: float32, mode: null}
  lstmCell:
    accumulator: float32
    precision: float32
    range: wider
    casts: honoured
    mode: null
    closest: {mode: 'float32,flush', identical: 0.063}
    conformance: {cases: 4, passed: 4, passedWithCasts: 4}
    shapes:
    - {shape: 23×64×4, accumulator: float32, mode: null}
    - {shape: 23×1024×32, accumulator: float32, mode: null}
    - {shape: 23×4096×4, accumulator: float32, mode: null}
shapeFits:
- {shape: 25×64×4, mode: float64, outputs: 192, fitted: 0.4947, heldOut: 0.4531}
- {shape: 33×130×35, mode: float64, outputs: 1152, fitted: 0.3046, heldOut: 0.3828}
- {shape: 128×128×128, mode: float64, outputs: 1152, fitted: 0.3298, heldOut: 0.3836}
- {shape: 1500×384×384, mode: float64, outputs: 1152, fitted: 0.1605, heldOut: 0.1354}
- {shape: 256×1024×256, mode: float64, outputs: 1152, fitted: 0.1232, heldOut: 0.098}
- {shape: 16×4096×16, mode: float64, outputs: 512, fitted: 0.0664, heldOut: 0.0683}
- {shape: 1×1024×1024, mode: 'float32,pairwise', outputs: 48, fitted: 0.0416, heldOut: 0.0625}
