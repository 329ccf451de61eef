format: 1
enums:
  MLPaddingMode: {add: [wrap], mirror: {renames: reflection}}
  MLOperandDataType: {add: [bfloat16]}
  MLRecurrentNetworkActivation: {remove: [relu]}
  MLScale: [plain, squared]
dictionaries:
  MLGemmOptions:
    members:
      transposeA: {renames: aTranspose}
      beta: {default: 0.5}
      alpha: {description: "The factor of `a` times `b`, unlike `beta`."}
  MLFillOptions: {renames: MLPadOptions}
  MLTriangularOptions:
    members:
      diagonal: null
      fill: {description: What replaces the other elements.}
sharedOptions:
  rounding:
    type: MLScale
    description: How the result is rounded.
    ops:
      sqrt: {options: MLRootOptions, supportLimits: MLRootSupportLimits}
    algorithm: validate rounding
    checks:
      - require: value === 'plain' || operand.shape.length > 0
    limitsMembers:
      roundings: {type: boolean, description: Whether `rounding` is supported.}
ops:
  resample2d:
    operands:
      input: {types: {add: [int32]}, ranks: 3 to 4}
  conv2d:
    checks:
      add: [{require: options.groups <= 1024}]
  triangular:
    supportLimits: MLTriangularSupportLimits
    operands:
      fill: {types: same as input, ranks: 0, shape: "[]"}
  gather:
    checks:
      add: [{require: options.axis < input.shape.length - 1, replaces: options.axis < input.shape.length}]
  tile: null
  flip: {renames: reverse}
  reshape:
    arguments:
      shape: {renames: newShape}
    operands:
      input: {types: [float32, float16], requiredTypes: [float32]}
  relu:
    description: Computes `max(0, x)` for each element of `input`.
    tolerance: 3
    arguments:
      x: {renames: input}
      scale: {type: MLScale, description: How `x` is scaled.}
  sin:
    operands:
      output: {shape: "[1, ...input.shape]"}
  softmax:
    checks: {remove: [axis < input.shape.length]}
  twice:
    method: false
    description: Doubles each element.
    formula: 2x
    arguments: {input: {description: The input.}}
    operands: {input: {types: any}, output: {types: same as input, shape: input.shape}}
    decomposition: return builder.add(input, input);
    tolerance: 0
  gelu:
    decomposition: return builder.identity(input);
