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
# Those functions at that commit, so that the patch never overwrites a later fix.
digests: {
  batchNormalization: sha256-9902bf12, dequantizeLinear: sha256-d7321fc5, elu: sha256-456c02cb,
  flatten: sha256-1cf715e5, gelu: sha256-e3edac38, gemm: sha256-ddf3842a, gru: sha256-2f03f27a,
  gruCell: sha256-24b91539, hardSwish: sha256-56b17b6a, instanceNormalization: sha256-3e2f2190,
  layerNormalization: sha256-0c23e3dc, linear: sha256-01f303f3, lstm: sha256-4b39ee91,
  lstmCell: sha256-1575c993, quantizeLinear: sha256-ededacbc, reduceLogSum: sha256-d4b0b42e,
  reduceLogSumExp: sha256-f70597f3, reduceSumSquare: sha256-84d1e5bf, sigmoid: sha256-4125b918,
  softmax: sha256-de44828a, softplus: sha256-1a006dd0, split: sha256-d65f0c25, squeeze: sha256-59d9b94e,
  tanh: sha256-9518eaa2, unsqueeze: sha256-7f2714c2, where: sha256-cf27253a,
}
tests: [reduceL2, reduceMean]
