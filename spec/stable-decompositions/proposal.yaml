format: 1
title: Stable decompositions for WebNN
summary: >
  Many of the specification's decompositions overflow, throw or give wrong values on valid input.
  This proposal replaces them with ones that are executed and searched for counterexamples, keeps the plain
  formula beside each, and requires reductions not to overflow where the exact result is representable.
issue: https://github.com/webmachinelearning/webnn/issues/947
normative: {within: api-mlgraphbuilder-reduce}
# Each function of c515210 in which `opspec audit` finds a fault.
replaces: [
  batchNormalization, dequantizeLinear, elu, flatten, gelu, gemm, gru, gruCell, hardSwish,
  instanceNormalization, layerNormalization, linear, lstm, lstmCell, quantizeLinear, reduceLogSum,
  reduceLogSumExp, reduceSumSquare, sigmoid, softmax, softplus, split, squeeze, tanh, unsqueeze, where,
]
tests: [reduceL2, reduceMean]
