format: 1
evidence: documented
backend: webgpu-subgroup-matrices
title: WebGPU subgroup matrices
accumulator: a type that the caller picks; no error bound
mechanism: >-
  In the draft, an adapter lists pairs of componentType and resultComponentType. Accuracy is undefined, and the
  mapping to Metal has no pair from f16 to f32.
casts: The browser must recognize the pattern to use an f16 to f32 pair.
option: Pick an f16 to f32 pair. On Metal, widen the operands and use f32 throughout.
sources:
  - title: The WebGPU subgroup matrix proposal
    url: https://github.com/gpuweb/gpuweb/blob/da251f90d8a04f3b52de9de306ba4155146de729/proposals/subgroup-matrix.md
