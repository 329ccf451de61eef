format: 1
evidence: documented
backend: xnnpack-arm
title: XNNPACK on Arm
accumulator: float16
mechanism: >-
  The processor decides. The float16 GEMM sums in float16 with NEON-FP16 (and AVX512-FP16), but in float32 with
  AVX2. The public header has no accumulator setting.
casts: Selects the float32 GEMM, unless the runtime was told to use float16 inference.
option: Lower the option to casts.
sources:
  - title: XNNPACK's choice of GEMM kernels
    url: https://github.com/google/XNNPACK/blob/75db3c093b6d74fe90b8df82670cd8a01102ba38/src/configs/gemm-config.c
  - title: One of its NEON-FP16 kernels
    url: https://github.com/google/XNNPACK/blob/75db3c093b6d74fe90b8df82670cd8a01102ba38/src/f16-gemm/gen/f16-gemm-1x8-minmax-neonfp16arith-ld64.c
  - title: Its public header
    url: https://github.com/google/XNNPACK/blob/75db3c093b6d74fe90b8df82670cd8a01102ba38/include/xnnpack.h
