# Written by `opspec probe`. Measure again rather than edit.
format: 1
evidence: measured
backend: litert-gpu-nvidia
title: LiteRT, GPU, on NVIDIA
date: '2026-12-26'
version: '2.4.1'
device: NVIDIA H200
driver: Vulkan, NVIDIA 580.178.04
note: An op that LiteRT refuses on float16 tensors ran between casts, its only form.
ops:
  matmul:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: null
    closest: {mode: 'float16,blocks=16,inner=float32', identical: 0.8097}
    conformance: {cases: 3, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: null}
    - {shape: 25×1024×32, accumulator: float16, mode: 'float16,blocks=16,inner=float32'}
    - {shape: 1×1024×25, accumulator: float16, mode: null}
    - {shape: 25×1024×4, accumulator: float16, mode: null}
    - {shape: 25×4096×4, accumulator: float16, mode: null}
  gemm:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: null
    closest: {mode: 'float16,blocks=16,inner=float32', identical: 0.8624}
    conformance: {cases: 3, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: null}
    - {shape: 25×1024×32, accumulator: float16, mode: 'float16,blocks=16,inner=float32'}
    - {shape: 1×1024×25, accumulator: float16, mode: null}
    - {shape: 25×4096×4, accumulator: float16, mode: null}
  conv2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: null
    closest: {mode: 'float16,blocks=16,inner=float32', identical: 0.8309}
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: null}
    - {shape: '25×64×4, 8×8 window', accumulator: float16, mode: float16}
    - {shape: 25×1024×32, accumulator: float16, mode: 'float16,blocks=16,inner=float32'}
    - {shape: 25×4096×4, accumulator: float16, mode: null}
  convTranspose2d:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: null
    closest: {mode: float16, identical: 0.364}
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
    - {shape: 25×64×4, accumulator: float16, mode: null}
    - {shape: 25×1024×32, accumulator: float16, mode: null}
    - {shape: 25×4096×4, accumulator: float16, mode: null}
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
    closest: {mode: 'float32,blocks=128', identical: 0.9466}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: null}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: 'float32,pairwise'}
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
    closest: {mode: 'float32,blocks=32', identical: 0.9733}
    conformance: {cases: 2, passed: 2, passedWithCasts: 2}
    shapes:
    - {shape: 25×64, accumulator: float32, mode: 'float32,blocks=4'}
    - {shape: 25×1024, accumulator: float32, mode: null}
    - {shape: 25×4096, accumulator: float32, mode: 'float32,pairwise'}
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
    mode: float32
    otherModes: 14
    conformance: {cases: 1, passed: 1, passedWithCasts: 1}
    shapes:
    - {shape: 17×64, accumulator: float32, mode: float32}
    - {shape: 17×1024, accumulator: float32, mode: float32}
    - {shape: 17×4096, accumulator: float32, mode: float32}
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
- {shape: 25×64×4, mode: 'float16,paired=16', outputs: 192, fitted: 0.8697, heldOut: 0.8697}
- {shape: 33×130×35, mode: 'float16,paired=4', outputs: 1152, fitted: 0.9661, heldOut: 0.9826}
- {shape: 128×128×128, mode: 'float16,aligned=16,bits=25', outputs: 1152, fitted: 1.0, heldOut: 1.0}
- {shape: 1500×384×384, mode: 'float16,aligned=16,bits=25', outputs: 1152, fitted: 1.0, heldOut: 1.0}
- {shape: 256×1024×256, mode: 'float16,aligned=16,bits=25', outputs: 1152, fitted: 1.0, heldOut: 1.0}
- {shape: 16×4096×16, mode: 'float16,paired=16', outputs: 512, fitted: 0.996, heldOut: 0.9902}
- {shape: 1×1024×1024, mode: 'float16,aligned=16,bits=25', outputs: 48, fitted: 1.0, heldOut: 1.0}
