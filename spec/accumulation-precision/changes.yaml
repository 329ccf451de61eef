format: 1

sharedOptions:
  accumulatorType:
    type: MLOperandDataType
    description: >
      The least precision, in range and in significand, at which the operation holds its sums.
      If absent, the implementation chooses.
    # Every op with `accumulates` takes the option, and the emulator sums in the type that it names.
    accumulatorTypes: &types [float16, float32]
    algorithm: validate accumulator type
    checks:
      - require: "['float16', 'float32'].includes(operand.dataType)"
        otherwise: "`value` is given for input that is not float16 or float32"
      - require: "['float16', 'float32'].includes(value)"
        otherwise: "`value` is not float16 or float32"
    limitsMembers:
      accumulatorTypes:
        type: MLAccumulatorLimits
        description: The supported values of `accumulatorType`, by input data type.
        members:
          float16:
            type: MLDataTypeList
            description: The supported values for {{MLOperandDataType/"float16"}} input.
          float32:
            type: MLDataTypeList
            description: The supported values for {{MLOperandDataType/"float32"}} input.
        required: {float16: *types, float32: *types}
    buildStep: >-
      If [=this=].{{MLGraphBuilder/[[context]]}} does not [=MLContext/support the accumulator type=] of one
      or more of |operators|, then return [=a new promise=] in |realm| [=rejected=] with a
      "{{NotSupportedError}}" {{DOMException}}.
    ops:
      conv2d: &summing {inherits: MLSummingOptions}
      convTranspose2d: *summing
      gemm: *summing
      gru: *summing
      gruCell: *summing
      instanceNormalization: *summing
      layerNormalization: *summing
      lstm: *summing
      lstmCell: *summing
      matmul: {inherits: MLSummingOptions, supportLimits: MLSummingBinarySupportLimits}
      cumulativeSum: &single {inherits: MLSummingOptions, supportLimits: MLSummingSupportLimits}
      softmax: *single
      # These share their options with ops that do not sum, so they move to a dictionary that extends those.
      averagePool2d: &pooling {options: MLSummingPool2dOptions, supportLimits: MLSummingSupportLimits}
      l2Pool2d: *pooling
      reduceL1: &reduction {options: MLSummingReduceOptions, supportLimits: MLSummingSupportLimits}
      reduceL2: *reduction
      reduceLogSum: *reduction
      reduceLogSumExp: *reduction
      reduceMean: *reduction
      reduceSum: *reduction
      reduceSumSquare: *reduction
