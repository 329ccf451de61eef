format: 1

ops:
  tile:
    description: Lays copies of a whole tensor side by side along each axis.
    formula: output[i] = input[i mod input.shape]
    category: Tensor manipulation
    result: The tiled tensor. Each size is that of `input`, times its item of `repetitions`.
    arguments:
      input: {description: The input tensor.}
      repetitions: {type: sequence<unsigned long>, description: The number of copies along each axis.}
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32]}
      output: {types: same as input, ranks: same as input, shape: outputShape}
    sizes:
      outputShape: input.shape.map((size, axis) => size * repetitions[axis])
    pinned: true
    checks:
      - require: repetitions.length === input.shape.length
      - require: outputShape.every(isDimension)
        otherwise: an item of `repetitions` is 0, or makes a size that is not a valid dimension
    tolerance: 0
    cases:
      - name: repeats the whole, not each element
        arguments: {input: [[1, 2]], repetitions: [2, 2]}
        expect: [[1, 2, 1, 2], [1, 2, 1, 2]]
      - name: takes a scalar
        arguments: {input: 7, repetitions: []}
        expect: 7
      - {name: too many repetitions, arguments: {input: {shape: [2]}, repetitions: [1, 1]}, throws: TypeError}
      - {name: no copy, arguments: {input: {shape: [2]}, repetitions: [0]}, throws: TypeError}
      - name: a negative count wraps to a huge one
        arguments: {input: {shape: [2]}, repetitions: [-1]}
        throws: TypeError
      - name: too few items in repetitions
        pin: true
        arguments: {input: {shape: [1]}, repetitions: []}
        throws: TypeError
