format: 1

dictionaries:
  MLTriangularOptions:
    members:
      upper: {type: boolean, default: true, description: Whether the upper triangle is kept or the lower.}
      diagonal:
        type: "[EnforceRange] long"
        default: 0
        description: The last diagonal that is kept. The main one is 0, and those above it are positive.

ops:
  triangular:
    description: Keeps one triangle of each matrix in the last two axes, and sets the rest to 0.
    formula: x where column − row ≥ diagonal (upper) or ≤ diagonal (lower), else 0
    category: Tensor manipulation
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: A matrix or a batch of matrices.}
    options: MLTriangularOptions
    operands:
      input: {types: any, requiredTypes: [float32, float16], ranks: 2 to N}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    tolerance: {default: 0, inGraphs: false}
    cases:
      - name: clears even a NaN
        arguments: {input: [[1, 2, 3], [NaN, 5, 6]]}
        expect: [[1, 2, 3], [0, 5, 6]]
      - name: keeps the lower triangle and one diagonal more
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]]}
        options: {upper: false, diagonal: 1}
        expect: [[1, 2, 0], [4, 5, 6]]
      - name: the diagonal may lie far outside
        arguments: {input: [[1, 2], [3, 4]]}
        options: {diagonal: -2147483648}
        expect: [[1, 2], [3, 4]]
      - {name: a vector, arguments: {input: {shape: [2]}}, throws: TypeError}
      - name: a diagonal past a long
        arguments: {input: {shape: [2, 2]}}
        options: {diagonal: 2147483648}
        throws: TypeError
