format: 1

family:
  category: Mathematics
  section: unary
  result: It has the shape and the data type of `input`.
  arguments:
    input: {description: The input tensor.}
  operands:
    input: {types: [float32, float16, int64, int32, int8], requiredTypes: [float32, float16, int32]}
    output: {types: same as input, ranks: same as input, shape: input.shape}
  tolerance: {default: 0, inGraphs: false}

ops:
  abs:
    description: Gives the magnitude of each element.
    formula: "|x|"
    cases:
      - name: drops the sign
        arguments: {input: [-1.5, 2, -Infinity, NaN]}
        expect: [1.5, 2, Infinity, NaN]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {input: -9223372036854775807}
        expect: 9223372036854775807
      - {name: an unsigned type, arguments: {input: {shape: [2], dataType: uint8}}, throws: TypeError}

  neg:
    description: Gives each element the opposite sign.
    formula: −x
    cases:
      - name: flips the sign
        arguments: {input: [-1.5, 2, Infinity]}
        expect: [1.5, -2, -Infinity]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {input: 9223372036854775807}
        expect: -9223372036854775807

  sign:
    description: Gives 1 for a positive element, −1 for a negative one, and 0 for a zero or NaN.
    formula: (x > 0) − (x < 0)
    decomposition: |
      const zero = builder.constant(input.dataType, 0);
      return builder.sub(
        builder.cast(builder.greater(input, zero), input.dataType),
        builder.cast(builder.lesser(input, zero), input.dataType));
    cases:
      - name: zeros and NaN have no sign
        arguments: {input: [-Infinity, -1e-45, -0, 0, 2.5, NaN]}
        expect: [-1, -1, 0, 0, 1, 0]
      - name: the ends of int8
        dataType: int8
        arguments: {input: [-128, 0, 127]}
        expect: [-1, 0, 1]
