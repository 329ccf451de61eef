format: 1

ops:
  concat:
    description: Joins tensors end to end along one axis.
    formula: output = inputs[0], inputs[1], … along the axis
    category: Tensor manipulation
    result: The joined tensor. Its size along `axis` is the sum of those of `inputs`.
    arguments:
      inputs:
        type: sequence<MLOperand>
        description: The tensors to join. They have one data type, and differ in size only along `axis`.
      axis: {type: "[EnforceRange] unsigned long", description: The axis along which they are joined.}
    supportLimits: MLConcatSupportLimits
    operands:
      inputs: {types: any, requiredTypes: [float32, float16, int32], ranks: 1 to N}
      output: {types: same as inputs, ranks: same as inputs, shape: "first.shape.with(axis, totalSize)"}
    sizes:
      first: inputs[0]
      totalSize: sum(inputs.map((input) => input.shape[axis]))
    pinned: true
    checks:
      - require: isTensorCount(inputs.length)
        otherwise: the number of `inputs` is not from 1 to 8192
      - require: axis < first.shape.length
        otherwise: the value of `axis` is not below the rank of the first of `inputs`
      - require: inputs.every((input) => input.dataType === first.dataType)
        otherwise: the `inputs` differ in data type
      - require: inputs.every((input) => equalBut(axis, input.shape, first.shape))
        otherwise: the `inputs` differ in rank, or in size along an axis other than `axis`
      - require: isDimension(totalSize)
        otherwise: the total size along `axis` is not a valid dimension
    tolerance: 0
    cases:
      - name: joins columns of unequal width
        arguments: {inputs: [[[1], [4]], [[2, 3], [5, 6]]], axis: 1}
        expect: [[1, 2, 3], [4, 5, 6]]
      - name: takes a single tensor
        arguments: {inputs: [[1, 2]], axis: 0}
        expect: [1, 2]
      - {name: no inputs, arguments: {inputs: [], axis: 0}, throws: TypeError}
      - {name: no such axis, arguments: {inputs: [{shape: [2]}], axis: 1}, throws: TypeError}
      - name: two data types
        arguments: {inputs: [{shape: [2]}, {shape: [2], dataType: int32}], axis: 0}
        throws: TypeError
      - name: sizes that differ off the axis
        arguments: {inputs: [{shape: [2, 2]}, {shape: [2, 3]}], axis: 0}
        throws: TypeError
      - {name: two ranks, arguments: {inputs: [{shape: [2, 2]}, {shape: [2]}], axis: 1}, throws: TypeError}
      - name: too long an output
        arguments: {inputs: [{shape: [2147483647]}, {shape: [1]}], axis: 0}
        throws: TypeError
      - name: a later input of a higher rank
        pin: true
        arguments: {inputs: [{shape: [1]}, {shape: [1, 1]}], axis: 0}
        throws: TypeError
      - name: sizes that differ along the first axis
        pin: true
        arguments: {inputs: [{shape: [2, 1]}, {shape: [1, 1]}], axis: 1}
        throws: TypeError
      - name: each axis has its own size
        pin: true
        arguments: {inputs: [{shape: [2, 1]}], axis: 0}
        expect: {shape: [2, 1]}
