format: 1
title: Accumulation precision for WebNN
summary: >
  WebNN does not say how precisely an operation holds its sums, so the same float16 graph gives different
  results on different backends. This proposal adds an accumulatorType option to each operation that sums,
  reports its support in opSupportLimits(), and gives casts around the operation as its decomposition.
issue: https://github.com/webmachinelearning/webnn/issues/948
normative: {after: algorithms-casting}
