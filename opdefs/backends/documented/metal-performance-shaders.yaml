format: 1
evidence: documented
backend: metal-performance-shaders
title: Metal Performance Shaders
accumulator: wider than the output where possible, unless relaxed
mechanism: >-
  The kernel option allowReducedPrecision gives up the wider internal format. Convolutions also have an
  accumulator precision option, half or float.
casts: Run the kernel on float32 data; the casts are separate work unless the browser removes them.
option: Choose the float accumulator for a convolution. Elsewhere, leave allowReducedPrecision off and cast.
sources:
  - title: Apple's reference for MPSKernelOptions
    url: https://github.com/Averyy/apple-dev-docs/blob/50caea6233320c188b34df9ad5d637662a89952f/documentation/metalperformanceshaders/mpskerneloptions.md
    note: A third party's copy.
  - title: Apple's reference for MPSNNConvolutionAccumulatorPrecisionOption
    url: https://github.com/Averyy/apple-dev-docs/blob/HEAD/documentation/metalperformanceshaders/mpsnnconvolutionaccumulatorprecisionoption.md
    note: A third party's copy.
