format: 1

ops:
  expand:
    description: Broadcasts a tensor to a shape, repeating it along new leading axes and along axes of size 1.
    formula: output[i] = input[i, with 0 on each axis of size 1]
    category: Tensor manipulation
    result: The repeated tensor, of shape `newShape`.
    arguments:
      input: {description: The input tensor.}
      newShape:
        type: sequence<[EnforceRange] unsigned long>
        description: The shape of the output.
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32]}
      output: {types: same as input, shape: newShape}
    pinned: true
    checks:
      - require: newShape.every(isDimension)
        otherwise: an item of `newShape` is not a valid dimension
      - require: broadcastsTo(input.shape, newShape)
        otherwise: the shape of `input` cannot be broadcast to `newShape`
    tolerance: 0
    cases:
      - name: repeats along a new axis and one of size 1
        arguments: {input: [[1], [2]], newShape: [2, 2, 3]}
        expect: [[[1, 1, 1], [2, 2, 2]], [[1, 1, 1], [2, 2, 2]]]
      - name: a scalar stays one
        arguments: {input: 7, newShape: []}
        expect: 7
      - {name: another size, arguments: {input: {shape: [2]}, newShape: [3]}, throws: TypeError}
      - {name: a lower rank, arguments: {input: {shape: [2, 1]}, newShape: [2]}, throws: TypeError}
      - {name: shrinking to 1, arguments: {input: {shape: [2]}, newShape: [1]}, throws: TypeError}
      - {name: a size of 0, arguments: {input: {shape: [1]}, newShape: [0]}, throws: TypeError}
