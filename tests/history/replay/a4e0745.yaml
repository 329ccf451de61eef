format: 1
ops:
  argMin: &checked
    operands:
      input: &axis {ranks: 1 to N}
    checks:
      add: [{require: axis < input.shape.length}]
  argMax: *checked
  batchNormalization: &input
    operands: {input: *axis}
  concat:
    operands: {inputs: *axis}
  cumulativeSum: *input
  gather: *input
  softmax: *input
  split: *input
