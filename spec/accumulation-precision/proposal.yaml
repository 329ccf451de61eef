format: 1
title: Accumulation precision for WebNN
summary: >
  WebNN does not say how precisely an operation holds its sums, so one float16 graph gives different
  results on different devices. This proposal adds an option, accumulatorType, with which a graph can ask
  for float32 sums while its tensors stay float16. A context reports whether it supports that.
issue: https://github.com/webmachinelearning/webnn/issues/948
normative: {after: algorithms-casting}
