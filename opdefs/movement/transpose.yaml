format: 1

dictionaries:
  MLTransposeOptions:
    members:
      permutation:
        type: sequence<[EnforceRange] unsigned long>
        description: For each axis of the output, the input axis that it comes from. If absent, the order is reversed.

ops:
  transpose:
    description: Puts the axes of a tensor in another order.
    formula: output.shape[i] = input.shape[permutation[i]]
    category: Tensor manipulation
    result: The elements of `input`, with its axes in the order of `permutation`.
    arguments:
      input: {description: The input tensor.}
    options: MLTransposeOptions
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32]}
      output: {types: same as input, ranks: same as input, shape: "permutation.map((axis) => input.shape[axis])"}
    sizes:
      rank: input.shape.length
      permutation: options.permutation ?? range(rank).map((axis) => rank - 1 - axis)
    pinned: true
    checks:
      - require: permutation.length === rank && areAxes(permutation, rank)
        otherwise: the option `permutation` does not name each axis of `input` exactly once
    tolerance: 0
    cases:
      - name: reverses the axes by default
        arguments: {input: [[1, 2, 3], [4, 5, 6]]}
        expect: [[1, 4], [2, 5], [3, 6]]
      - name: the permutation names the source of each axis
        example: true
        arguments: {input: [[[1, 2, 3], [4, 5, 6]]]}
        options: {permutation: [2, 0, 1]}
        expect: [[[1, 4]], [[2, 5]], [[3, 6]]]
      - {name: too few axes, arguments: {input: {shape: [2, 2]}}, options: {permutation: [0]}, throws: TypeError}
      - {name: a repeated axis, arguments: {input: {shape: [2, 2]}}, options: {permutation: [0, 0]}, throws: TypeError}
      - {name: no such axis, arguments: {input: {shape: [2, 2]}}, options: {permutation: [0, 2]}, throws: TypeError}
      - name: the first item of permutation is past the rank
        pin: true
        arguments: {input: {shape: [1]}}
        options: {permutation: [1]}
        throws: TypeError
