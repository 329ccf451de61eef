format: 1

ops:
  reshape:
    description: Gives the same elements, in the same row-major order, another shape.
    formula: output.flat[i] = input.flat[i]
    category: Tensor manipulation
    headingId: api-mlgraphbuilder-reshape-method
    result: The elements of `input`, in the shape `newShape`.
    arguments:
      input: {description: The input tensor.}
      newShape:
        type: sequence<[EnforceRange] unsigned long>
        description: The shape of the output. An empty list makes a scalar.
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32, int8, uint8]}
      output: {types: same as input, shape: newShape}
    pinned: true
    checks:
      - require: newShape.every(isDimension)
        otherwise: an item of `newShape` is not a valid dimension
      - require: product(newShape) === product(input.shape)
        otherwise: a tensor of `newShape` does not have as many elements as `input`
    tolerance: 0
    cases:
      - name: keeps row-major order
        arguments: {input: [[1, 2, 3], [4, 5, 6]], newShape: [3, 2]}
        expect: [[1, 2], [3, 4], [5, 6]]
      - name: makes a scalar
        arguments: {input: [[7]], newShape: []}
        expect: 7
      - {name: more elements, arguments: {input: {shape: [2]}, newShape: [3]}, throws: TypeError}
      - {name: a size of 0, arguments: {input: {shape: [2]}, newShape: [0, 2]}, throws: TypeError}
      - {name: a size of -1, arguments: {input: {shape: [2]}, newShape: [-1]}, throws: TypeError}
      - {name: too few elements, pin: true, arguments: {input: {shape: [2]}, newShape: []}, throws: TypeError}
