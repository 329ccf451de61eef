# The mutants that keep the meaning, under the reason: each is within the op's tolerance on every valid call.
# They are model-labelled: a language model read each mutant that the default check passed.
# One that passes and is not listed counts as missed. One that is listed and fails is a false alarm.

A list or an operand is never falsy, and a size is never 0:
  - "conv3d: options.padding ?? [0, 0, 0, 0, 0, 0] → options.padding || [0, 0, 0, 0, 0, 0]"
  - "conv3d: options.strides ?? [1, 1, 1] → options.strides || [1, 1, 1]"
  - "conv3d: options.dilations ?? [1, 1, 1] → options.dilations || [1, 1, 1]"
  - "l2Pool2d: options.windowDimensions ?? sizes → options.windowDimensions || sizes"
  - "l2Pool2d: options.padding?.slice(2 * i) ?? [0, 0] → options.padding?.slice(2 * i) || [0, 0]"
  - "layerNormalization: options.axes ?? [...input.shape.keys()].slice(1) → options.axes || [...input.shape.keys()].slice(1)"
  - "lstmCell: options.activations ?? ['sigmoid', 'tanh', 'tanh… → options.activations || ['sigmoid', 'tanh', 'tanh…"
  - "where: shape.at(axis - rank) ?? 1 → shape.at(axis - rank) || 1"
  - "unroll: wideRow(builder, state, d) ?? zeros → wideRow(builder, state, d) || zeros"

It changes only float16, the op has no option, and all 65,536 inputs stay within the tolerance:
  - "hardSwish: widen(builder, input) → input"
  - "sigmoid: widen(builder, input) → input"
  - "softsign: widen(builder, input) → input"

linear() rounds once in either type, and clamping commutes with rounding:
  - "hardSigmoid: widen(builder, input) → input"

The constant has room to spare:
  - "gelu: 15 → 16"
  - "gelu: 15 → 14"
  - "reduceL2: 126 → 127"
  - "reduceL2: 126 → 125"
  - "reduceL2: 126 → 127 #2"
  - "reduceL2: 126 → 125 #2"
  - "softsign: 1e20 → 1.1e+20"
  - "softsign: 1e20 → 1.1e+20 #2"
  - "stack: 8192 → 8191"

Both formulas hold on either side of the point where one takes over:
  - "softplus: 15 → 14"
  - "tanh: 0.001 → 0.0011"

The order does not count:
  - "instanceNormalization: [h, w] → [w, h]"
  - "where: [condition.shape, trueValue.shape, falseValue.sh… → [trueValue.shape, condition.shape, falseValue.sh…"

A negative index counts from the end, and so picks the same element:
  - "where: add → sub"

Some operand has the axis, and its size is at least 1:
  - "where: 1 → 0"

A wider integer type holds the same values:
  - "widenInteger: x.dataType.endsWith('int8') → (false)"
  - "widenInteger: 'int32' → 'int64'"

The sign is changed twice:
  - "standardize: (y, reduceMean(y, over)) → (reduceMean(y, over), y)"
