format: 1
title: Accumulation precision for WebNN
summary: >
  WebNN does not say how precisely an operation holds its sums, so one float16 graph gives different
  results on different backends. This proposal lets a graph ask for a minimum precision, and lets a
  context say whether it can.
issue: https://github.com/webmachinelearning/webnn/issues/948
normative: {after: algorithms-casting}
