format: 1

enums:
  MLOperandDataType: {add: [int4, uint4]}
  MLPaddingMode: {mirror: {renames: reflection}}

dictionaries:
  MLGemmOptions:
    members:
      transposeA: {renames: aTranspose}
      addend: {renames: c}
  MLTriangularOptions:
    members:
      upper: {default: false}
  MLCumulativeSumOptions:
    members:
      reversed: null

ops:
  softPlus: {renames: softplus}
  softsign: null
  tan: null
  pow:
    operands:
      a: {types: [float32, float16, int32]}
  sigmoid: {section: unary}
  erf: {section: null}
  elu:
    operands:
      input: {types: [float16]}
  resample2d:
    operands:
      input: {ranks: 3 to 4}
  softmax:
    arguments:
      dimension: {renames: axis}
  ceil:
    operands:
      input: {types: {add: [int32]}}
  maxPool2d:
    operands:
      input: {types: [float32, float16]}
  relu:
    description: Keeps what is above zero.
    operands:
      input: {ranks: 1 to 4}
  gelu:
    operands:
      output: {ranks: any, shape: "[...input.shape, 1]"}
  pad:
    sizes:
      outputShape: input.shape.map((size, axis) => beginningPadding[axis] + 2 * size + endingPadding[axis])
  log1p:
    section: unary
    category: [Mathematics]
    description: Gives the logarithm of one more than each element.
    formula: log(1 + x)
    arguments:
      input: {description: A tensor.}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      return builder.log(builder.add(input, builder.constant(input.dataType, 1)));
    tolerance: 4
