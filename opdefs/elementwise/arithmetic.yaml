format: 1

sections:
  binary:
    title: Element-wise binary operations
    headingId: api-mlgraphbuilder-binary
    operation: element-wise binary
    description: >
      Each of these computes one element from each pair of elements of two tensors. The operands must be
      [=bidirectionally broadcastable=]. The output has the higher of their ranks, and along each dimension the
      larger of their sizes.

family:
  pinned: true
  category: Mathematics
  section: binary
  result: It has the data type of `a`, and the shape to which `a` and `b` are broadcast.
  arguments:
    a: {description: The first operand.}
    b: {description: The second operand. The two are broadcast to a common shape.}
  supportLimits: MLBinarySupportLimits
  operands:
    a: {types: any, requiredTypes: [float32, float16, int32]}
    b: {types: same as a}
    output: {types: same as a, shape: outputShape}
  sizes:
    outputShape: broadcast(a.shape, b.shape)
  checks:
    - require: outputShape
      otherwise: the shapes of `a` and `b` cannot be broadcast together

ops:
  add:
    description: Adds two tensors, element by element.
    formula: a + b
    tolerance: {float32: 1, float16: 1}
    cases:
      - name: broadcasts a row over a column
        arguments: {a: [[1], [2]], b: [10, 20]}
        expect: [[11, 21], [12, 22]]
      - name: keeps all 64 bits, and wraps
        dataType: int64
        arguments: {a: [9007199254740992, 9223372036854775807], b: 1}
        expect: [9007199254740993, -9223372036854775808]
      - &unequal {name: shapes that do not broadcast, arguments: {a: {shape: [2]}, b: {shape: [3]}}, throws: TypeError}

  sub:
    description: Subtracts the second tensor from the first, element by element.
    formula: a − b
    tolerance: {float32: 1, float16: 1}
    cases:
      - name: the difference of two infinities is NaN
        arguments: {a: [5, Infinity, 1], b: [7, Infinity, -Infinity]}
        expect: [-2, NaN, Infinity]
      - name: wraps below zero
        dataType: uint8
        arguments: {a: [0, 9], b: 1}
        expect: [255, 8]
      - *unequal

  mul:
    description: Multiplies two tensors, element by element.
    formula: a × b
    tolerance: {float32: 1, float16: 1}
    cases:
      - name: leaves the range of float16
        dataType: float16
        arguments: {a: [300, -0.5], b: 300}
        expect: [Infinity, -150]
      - name: keeps all 64 bits
        dataType: uint64
        arguments: {a: 4294967297, b: 4294967295}
        expect: 18446744073709551615
      - *unequal

  div:
    description: >
      Divides the first tensor by the second, element by element. A quotient of integers loses its fraction.
    formula: a / b
    tolerance: {float32: 2, float16: 2, inGraphs: false}
    cases:
      - name: divides floats by zero
        arguments: {a: [3, 1, 1, 0], b: [4, 0, -0, 0]}
        expect: [0.75, Infinity, -Infinity, NaN]
      - name: truncates toward zero
        dataType: int32
        arguments: {a: [7, -7, 7, -7], b: [2, 2, -2, -2]}
        expect: [3, -3, -3, 3]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {a: [9223372036854775807, -9223372036854775807], b: [1, 10]}
        expect: [9223372036854775807, -922337203685477580]
      - *unequal

  max:
    description: Takes the larger of each pair of elements.
    formula: max(a, b)
    tolerance: 0
    cases:
      - name: takes the larger
        arguments: {a: [1, -3, -Infinity], b: [2, -4, 0]}
        expect: [2, -3, 0]
      - name: tells neighbouring 64-bit integers apart
        dataType: uint64
        arguments: {a: 18446744073709551614, b: 18446744073709551615}
        expect: 18446744073709551615
      - *unequal

  min:
    description: Takes the smaller of each pair of elements.
    formula: min(a, b)
    tolerance: 0
    cases:
      - name: takes the smaller
        arguments: {a: [1, -3, Infinity], b: [2, -4, 0]}
        expect: [1, -4, 0]
      - name: tells neighbouring 64-bit integers apart
        dataType: int64
        arguments: {a: 9007199254740993, b: 9007199254740994}
        expect: 9007199254740993
      - *unequal

  pow:
    description: Raises each element of the first tensor to the power that the second gives.
    formula: a ^ b
    tolerance: {float32: 32, float16: 2, inGraphs: false}
    cases:
      - name: a negative base needs a whole exponent
        arguments: {a: [4, 2, -2, -2, 0], b: [0.5, -2, 3, 0.5, 0]}
        expect: [2, 0.25, -8, NaN, 1]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {a: [3, -3], b: 39}
        expect: [4052555153018976267, -4052555153018976267]
      - name: truncates a negative power of an integer
        dataType: int32
        arguments: {a: [2, 1, -1, -1], b: [-1, -5, -3, -4]}
        expect: [0, 1, -1, 1]
      - *unequal
      - {name: two data types, arguments: {a: {shape: [2]}, b: {shape: [2], dataType: int32}}, throws: TypeError}
