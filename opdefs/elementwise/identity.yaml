format: 1

ops:
  identity:
    description: Gives a copy of its input.
    formula: x
    category: Mathematics
    section: unary
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    tolerance: 0
    cases:
      - name: changes nothing
        arguments: {input: [[1.5, NaN], [-Infinity, 1e-45]]}
        expect: [[1.5, NaN], [-Infinity, 1e-45]]
