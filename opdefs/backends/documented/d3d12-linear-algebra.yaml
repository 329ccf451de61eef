format: 1
evidence: documented
backend: d3d12-linear-algebra
title: D3D12 linear algebra
accumulator: a type that the caller picks; may be emulated
mechanism: >-
  The caller queries support for an AccumulatorComponentType. Tier 1 does not require float16 operands with a
  float32 accumulator, and the flag EMULATED_OUTPUTS allows a higher or a lower internal precision.
casts: The browser must recognize the pattern to use float16 operands with a float32 accumulator.
option: Query for a float32 accumulator without EMULATED_OUTPUTS; otherwise use a plain shader.
sources:
  - title: D3D12 linear algebra runtime feature support
    url: https://github.com/microsoft/DirectX-Specs/blob/9a31a844ccc4be59afdb464a3f4836429255601b/d3d/D3D12LinearAlgebraRuntimeFeatureSupport.md
