# The definitions as they would have been before a4e0745. That commit's replay builds on this.
format: 1
ops:
  argMin: &unchecked
    operands:
      input: &scalars {ranks: any}
    checks:
      remove: [{require: axis < input.shape.length}]
  argMax: *unchecked
  batchNormalization: &input
    operands: {input: *scalars}
  concat:
    operands: {inputs: *scalars}
  cumulativeSum: *input
  gather: *input
  softmax: *input
  split: *input
