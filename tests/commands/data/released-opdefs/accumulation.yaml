format: 1

accumulation:
  proposal: accumulation-precision
  option: accumulatorType
  description: >
    The least precision, in range and in significand, at which the operation holds its sums.
    If absent, the implementation chooses.
  types: [float16, float32]
  limitsMember: accumulatorTypes
  limitsDictionary: MLAccumulatorLimits
