format: 1
evidence: documented
backend: litert-js
title: LiteRT.js
accumulator: not stated; one precision for the whole model
mechanism: >-
  At commit f674577, read in December 2026, its WebGPU and WebNN compile options take a precision, fp16 or fp32,
  and its tensors cannot be float16.
  LiteRT's C API has a third setting, float16 with float32 accumulation, that these options lack.
casts: As a user of WebNN, its delegate would insert casts around each op that sums.
option: Expose the third setting, and let the WebNN delegate set the option on each op that sums.
sources:
  - title: LiteRT.js's compile options
    url: https://github.com/google-ai-edge/LiteRT/blob/f67457790c9c2ab67347d6fe53270e8d3df20868/litert/js/packages/core/src/wasm_binding_types.ts
  - title: LiteRT.js's data types
    url: https://github.com/google-ai-edge/LiteRT/blob/f67457790c9c2ab67347d6fe53270e8d3df20868/litert/js/packages/core/src/datatypes.ts
  - title: LiteRT's LiteRtDelegatePrecision
    url: https://github.com/google-ai-edge/LiteRT/blob/f67457790c9c2ab67347d6fe53270e8d3df20868/litert/c/litert_common.h
