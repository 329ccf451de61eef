format: 1
evidence: documented
backend: core-ml
title: Core ML
accumulator: float16 or wider
mechanism: >-
  An ML program's tensor types are minimums, and float32 keeps an op off the Neural Engine. A model-wide
  switch, allowLowPrecisionAccumulationOnGPU, relaxes sums on the GPU.
casts: Honoured, but the op leaves the Neural Engine.
option: Lower the option to casts, at that cost, or refuse it in a context that must stay on the Neural Engine.
sources:
  - title: Core ML Tools' guide to typed execution
    url: https://github.com/apple/coremltools/blob/8aa5d528427ddc1c2b64256be870afab6bb4178b/docs-guides/source/typed-execution.md
  - title: Apple's reference for allowLowPrecisionAccumulationOnGPU
    url: https://github.com/Averyy/apple-dev-docs/blob/HEAD/documentation/CoreML/mlmodelconfiguration/allowlowprecisionaccumulationongpu.md
    note: A third party's copy.
