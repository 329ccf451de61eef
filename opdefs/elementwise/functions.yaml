format: 1

sections:
  unary:
    title: Element-wise unary operations
    headingId: api-mlgraphbuilder-unary
    operation: element-wise unary
    description: Each of these applies one function to every element of a tensor.

family:
  category: Mathematics
  section: unary
  result: It has the shape and the data type of `input`.
  arguments:
    input: {description: The input tensor.}
  operands:
    input: {types: [float32, float16]}
    output: {types: same as input, ranks: same as input, shape: input.shape}
  tolerance: {inGraphs: false}

ops:
  reciprocal:
    description: Divides 1 by each element.
    formula: 1 / x
    tolerance: {default: 2}
    cases:
      - name: keeps the sign of a zero
        arguments: {input: [4, -0.5, 0, -0, Infinity]}
        expect: [0.25, -2, Infinity, -Infinity, 0]

  sqrt:
    description: Gives the square root of each element, and NaN for a negative one.
    formula: √x
    tolerance: {default: 1}
    cases:
      - name: has no value below zero
        arguments: {input: [6.25, 2, 0, -1, Infinity]}
        expect: [2.5, 1.41421356, 0, NaN, Infinity]

  exp:
    description: Raises e to the power of each element.
    formula: e ^ x
    tolerance: {float32: 32, float16: 1}
    cases:
      - name: from zero to infinity
        arguments: {input: [-Infinity, 0, 1, 89]}
        expect: [0, 1, 2.71828183, Infinity]
      - name: leaves the range of float16 between 11 and 12
        dataType: float16
        arguments: {input: [11, 12]}
        expect: [59874.14, Infinity]
      - {name: integers, arguments: {input: {shape: [2], dataType: int32}}, throws: TypeError}

  log:
    description: Gives the natural logarithm of each element, and NaN for a negative one.
    formula: ln(x)
    tolerance: {metric: ATOL, default: 2 ** -10}
    cases:
      - name: has no value below zero
        arguments: {input: [-1, 0, 1, 2, Infinity]}
        expect: [NaN, -Infinity, 0, 0.693147181, Infinity]
        tolerance: 1

  sin:
    description: Gives the sine of each element, an angle in radians.
    formula: sin(x)
    tolerance: &absolute {metric: ATOL, float32: 2 ** -10, float16: 2 ** -9}
    cases:
      - name: takes radians
        arguments: {input: [0, -1, 1e-30, Infinity]}
        expect: [0, -0.841470985, 1e-30, NaN]
        tolerance: 1

  cos:
    description: Gives the cosine of each element, an angle in radians.
    formula: cos(x)
    tolerance: *absolute
    cases:
      - name: takes radians
        arguments: {input: [0, -1, Infinity]}
        expect: [1, 0.540302306, NaN]
        tolerance: 1

  tan:
    description: Gives the tangent of each element, an angle in radians.
    formula: sin(x) / cos(x)
    tolerance: *absolute
    cases:
      - name: takes radians
        arguments: {input: [0, -1, Infinity]}
        expect: [0, -1.55740772, NaN]
        tolerance: 1

  erf:
    description: Gives the Gauss error function of each element.
    formula: 2 / √π × the integral of exp(−t²) from 0 to x
    tolerance: *absolute
    cases:
      - name: is odd, and tends to 1
        arguments: {input: [-Infinity, -1, 1e-30, 0.5, 10]}
        expect: [-1, -0.842700793, 1.12837917e-30, 0.520499878, 1]
        tolerance: 1
