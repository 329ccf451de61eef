format: 1

ops:
  relu:
    description: Replaces each negative element with 0.
    formula: max(0, x)
    category: Activation
    headingId: api-mlgraphbuilder-relu-method
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    operands:
      input: {types: [float32, float16, int64, int32, int8], requiredTypes: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      return builder.max(input, builder.constant(input.dataType, 0));
    tolerance: 0
    cases:
      - name: keeps what is not negative
        arguments: {input: [-Infinity, -1.5, 1e-45, 2, Infinity, NaN]}
        expect: [0, 0, 1e-45, 2, Infinity, NaN]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {input: [-9223372036854775808, 9223372036854775807]}
        expect: [0, 9223372036854775807]
      - {name: an unsigned type, arguments: {input: {shape: [2], dataType: uint8}}, throws: TypeError}
