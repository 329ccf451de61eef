format: 1

ops:
  cast:
    description: >
      Converts each element to another data type. A float type takes the nearest value, or an infinity
      beyond its range. An integer type takes the whole part of a float, or the low bits of an integer.
    formula: x as dataType
    category: Tensor casting
    result: It has the shape of `input`, and the data type `dataType`.
    notes:
      - >
        The result is [=implementation-defined=] where a float is out of the range of the integer type that it is
        cast to. Clamp it first where that matters.
    arguments:
      input: {description: The input tensor.}
      dataType: {type: MLOperandDataType, description: The data type of the output.}
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32, int8, uint8]}
      output:
        types: any
        requiredTypes: [float32, float16, int32, int8, uint8]
        ranks: same as input
        shape: input.shape
        typeFrom: dataType
    tolerance: {float32: 1, float16: 1, inGraphs: false}
    cases:
      - name: float16 loses the small and the large
        arguments: {input: [1e-12, 2049, 2051, 65519, 65520, 123456.703125], dataType: float16}
        expect: [0, 2048, 2052, 65504, Infinity, Infinity]
        tolerance: 0
      - name: a float loses its fraction
        arguments: {input: [-2.75, -0.5, 3.99], dataType: int32}
        expect: [-2, 0, 3]
      - name: an integer keeps its low bits
        dataType: int32
        arguments: {input: [-1, 256, 300], dataType: uint8}
        expect: [255, 0, 44]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {input: [-1, 9007199254740993], dataType: uint64}
        expect: [18446744073709551615, 9007199254740993]
      - name: rounds 2^60 + 2^36 + 1 once, not through a double
        dataType: int64
        arguments: {input: 1152921573326323713, dataType: float32}
        expect: 1152921642045800448
        tolerance: 0
