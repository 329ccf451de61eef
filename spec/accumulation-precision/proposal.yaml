format: 1
title: Accumulation precision for WebNN
summary: >
  WebNN does not say how precisely an operation holds its sums, so one float16 graph gives different
  results on different backends. This proposal adds an option, accumulatorType, with which a graph asks
  for a minimum precision, and lets a context say whether it can.
issue: https://github.com/webmachinelearning/webnn/issues/948
normative: {after: algorithms-casting}
