format: 1

dictionaries:
  MLReduceOptions:
    members:
      axes:
        type: sequence<[EnforceRange] unsigned long>
        description: The dimensions to reduce. If absent, all of them. If empty, each element is reduced alone.
      keepDimensions:
        type: boolean
        default: false
        description: Whether each reduced dimension stays in the output, with size 1.

sections:
  reduction:
    title: Reduction operations
    headingId: api-mlgraphbuilder-reduce
    operation: reduction
    description: >
      Each of these combines the elements along the dimensions in `axes` into one, for each position along the other
      dimensions.
    notes:
      - >
        `keepDimensions` changes the shape of the output and none of its values, so a platform that lacks it can
        reshape the result.

family:
  pinned: true
  category: Reduction
  section: reduction
  result: >
    It has the shape of `input` without the reduced dimensions, or with a size of 1 in each of them if
    `keepDimensions` is true. A scalar `input` gives a scalar.
  arguments:
    input: {description: The tensor to reduce.}
  options: MLReduceOptions
  operands:
    input: {types: [float32, float16]}
    output: {types: same as input, shape: "reducedShape(input.shape, axes, options.keepDimensions)"}
  sizes:
    axes: options.axes ?? range(input.shape.length)
    N: product(axes.map((axis) => input.shape[axis]))
  checks:
    - require: areAxes(axes, input.shape.length)
      otherwise: "`axes` has a repeated item, or one that is not less than the rank of `input`"

ops:
  reduceSum:
    description: Sums the elements along some dimensions.
    formula: Σ x
    operands: &floatsAndWideIntegers
      input:
        types: [float32, float16, int32, uint32, int64, uint64]
        requiredTypes: [float32, float16, int32]
    accumulates:
      covers: the sum
      terms: N
    tolerance: N
    cases:
      - name: sums along one axis, and keeps it
        example: true
        arguments: {input: [[1, 2, 3], [10, 20, 30]]}
        options: {axes: [1], keepDimensions: true}
        expect: [[6], [60]]
        tolerance: 0
      - name: empty axes reduce nothing
        arguments: {input: [1, 2]}
        options: {axes: []}
        expect: [1, 2]
        tolerance: 0
      - name: 64-bit integers stay exact
        dataType: int64
        arguments: {input: [9007199254740993, 2]}
        expect: 9007199254740995
        tolerance: 0
      - &twice {name: a repeated axis, arguments: {input: {shape: [2, 3]}}, options: {axes: [0, 0]}, throws: TypeError}
      - {name: no such axis, arguments: {input: {shape: [2, 3]}}, options: {axes: [2]}, throws: TypeError}
      - {name: a negative axis, arguments: {input: {shape: [2, 3]}}, options: {axes: [-1]}, throws: TypeError}

  reduceL1:
    description: Sums the absolute values of the elements along some dimensions.
    formula: Σ |x|
    operands: *floatsAndWideIntegers
    accumulates: {covers: the sum, terms: N}
    decomposition: |
      // abs() takes no unsigned type.
      const signed = !input.dataType.startsWith('uint');
      return builder.reduceSum(signed ? builder.abs(input) : input, options);
    tolerance: N
    cases:
      - name: ignores signs
        arguments: {input: [[1, -2], [-30, 40]]}
        options: {axes: [0]}
        expect: [31, 42]
      - name: takes unsigned integers
        dataType: uint64
        arguments: {input: [18446744073709551613, 2]}
        expect: 18446744073709551615
        tolerance: 0
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceSumSquare:
    description: Sums the squares of the elements along some dimensions.
    formula: Σ x²
    operands: *floatsAndWideIntegers
    accumulates: {covers: the squares and their sum, terms: N}
    decomposition: |
      const x = widen(builder, input);
      const sum = builder.reduceSum(builder.mul(x, x), options);
      return builder.cast(sum, input.dataType);
    tolerance: 2 * N
    cases:
      - name: squares before it sums
        arguments: {input: [[3, -4], [5, 12]]}
        options: {axes: [1], keepDimensions: true}
        expect: [[25], [169]]
      - name: squares too small for float16 still count
        dataType: float16
        arguments: {input: {shape: [4096], data: 0.0001220703125}}
        expect: 0.00006103515625
        tolerance: 0
      - name: 64-bit integers stay exact
        dataType: int64
        arguments: {input: [-3000000001, 1]}
        expect: 9000000006000000002
        tolerance: 0
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceL2:
    description: Gives the Euclidean length of the elements along some dimensions.
    formula: √(Σ x²)
    accumulates:
      covers: the squares, their sum and its square root
      terms: N
    decomposition: |
      const x = widen(builder, input);
      // Dividing by the largest magnitude keeps the squares in range.
      const largest = builder.reduceMax(
        builder.abs(x), {axes: options.axes, keepDimensions: true});
      const unit =
        builder.clamp(largest, {minValue: 2 ** -126, maxValue: 2 ** 126});
      const root =
        builder.sqrt(builder.reduceSumSquare(builder.div(x, unit), options));
      const length = builder.mul(root, builder.reshape(unit, root.shape));
      return builder.cast(length, input.dataType);
    tolerance: 2 * N + 2
    cases:
      - name: gives the length of each row
        arguments: {input: [[3, -4], [-5, -12], [0, 0]]}
        options: {axes: [1]}
        expect: [5, 13, 0]
      - name: the squares may exceed float16
        dataType: float16
        arguments: {input: [300, 400]}
        expect: 500
        tolerance: 0
      - name: the squares may leave the range of float32, at either end
        arguments: {input: [[-3.0e+30, -4.0e+30, 0], [3.0e-30, 4.0e-30, 0]]}
        options: {axes: [1], keepDimensions: true}
        expect: [[5.0e+30], [5.0e-30]]
      - name: an infinite element gives an infinite length
        arguments: {input: [-Infinity, 1]}
        expect: Infinity
        tolerance: 0
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceMean:
    description: Averages the elements along some dimensions.
    formula: (Σ x) / N
    accumulates:
      covers: the sum and its division by the number of elements
      terms: N
    decomposition: |
      const sum = builder.reduceSum(widen(builder, input), options);
      const count = elementCount(input.shape) / elementCount(sum.shape);
      const mean = builder.div(sum, builder.constant('float32', count));
      return builder.cast(mean, input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A sum beyond about 3.4e38 is infinite, although the result may be in range.
        where: {input: {above: 1e29}}
        example: {arguments: {input: [2e38, 2e38]}}
    tolerance: N + 2
    cases:
      - name: averages each row
        arguments: {input: [[1, 2, 6], [-10, 20, 50]]}
        options: {axes: [1]}
        expect: [3, 20]
      - name: the sum and the count may exceed float16
        dataType: float16
        arguments: {input: {shape: [65536], data: 100}}
        expect: 100
        tolerance: 0
      - *twice
      - {name: integers, arguments: {input: {shape: [2], dataType: int32}}, throws: TypeError}
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceLogSum:
    description: Gives the natural logarithm of the sum of the elements along some dimensions.
    formula: ln(Σ x)
    accumulates: {covers: the sum and its logarithm, terms: N}
    decomposition: |
      const sum = builder.reduceSum(widen(builder, input), options);
      return builder.cast(builder.log(sum), input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A sum beyond about 3.4e38 is infinite, although the result may be in range.
        where: {input: {above: 1e29}}
        example: {arguments: {input: [2e38, 2e38]}}
    tolerance: N + 18
    cases:
      - name: sums before it takes the logarithm
        arguments: {input: [[-1, 3], [4, 6], [1, -1]]}
        options: {axes: [1]}
        expect: [0.6931471805599453, 2.302585092994046, -Infinity]
      - name: the sum may exceed float16
        dataType: float16
        arguments: {input: [32768, 32768]}
        expect: 11.090354888959125
        tolerance: 1
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceLogSumExp:
    description: >
      Gives the natural logarithm of the sum of the exponentials of the elements along some dimensions.
    formula: ln(Σ exp(x))
    accumulates:
      covers: the exponentials (relative to the largest), their sum, its logarithm and the result
      terms: N
    decomposition: |
      const x = widen(builder, input);
      // Subtracting the largest element keeps exp() in range. The shift stays
      // finite, because an infinity minus itself is NaN.
      const largest =
        builder.reduceMax(x, {axes: options.axes, keepDimensions: true});
      const limit = 2 ** 128 - 2 ** 104;  // the largest float32
      const shift = builder.clamp(largest, {minValue: -limit, maxValue: limit});
      const sum = builder.reduceSum(builder.exp(builder.sub(x, shift)), options);
      const y = builder.add(builder.log(sum), builder.reshape(shift, sum.shape));
      return builder.cast(y, input.dataType);
    caveats:
      - kind: inaccurate
        dataTypes: [float32]
        text: >
          The sum is rounded before its logarithm is taken, so a result near 0 has few correct digits: 0 and -20
          give 0, not 2e-9.
        maxError: {absolute: 2e-6}
        example: {arguments: {input: [0, -20]}}
    tolerance: 2 * N + 18
    cases:
      - name: an input whose exponential overflows
        arguments: {input: [100]}
        expect: 100
      - name: sums the exponentials of each row
        arguments: {input: [[1, 2, 3], [-200, 0, 200]]}
        options: {axes: [1]}
        expect: [3.40760596444438, 200]
      - name: just past the range of exp
        arguments: {input: [89]}
        expect: 89
      - name: far below zero in float16
        dataType: float16
        arguments: {input: [-100]}
        expect: -100
      - name: exponentials beyond float16
        dataType: float16
        arguments: {input: [12, 12]}
        expect: 12.693147180559945
      - name: a partly masked row
        arguments: {input: [-Infinity, 100, 100]}
        expect: 100.69314718055995
      - name: a fully masked row
        arguments: {input: [-Infinity, -Infinity]}
        expect: -Infinity
        tolerance: 0
      - name: the ends of float32
        arguments: {input: [[3.4028234663852886e38], [-3.4028234663852886e38]]}
        options: {axes: [1]}
        expect: [3.4028234663852886e38, -3.4028234663852886e38]
        tolerance: 0
      - name: an infinite element
        arguments: {input: [Infinity, 1]}
        expect: Infinity
        tolerance: 0
      - name: the sum may exceed float16
        dataType: float16
        arguments: {input: {shape: [65536], data: 0}}
        options: {keepDimensions: true}
        expect: [11.090354888959125]
        tolerance: 1
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceMax:
    description: Gives the largest element along some dimensions.
    formula: max x
    operands: &anyType
      input: {types: any, requiredTypes: [float32, float16, int32]}
    tolerance: 0
    cases:
      - name: picks the largest, or NaN
        arguments: {input: [[-3, -Infinity], [1, NaN]]}
        options: {axes: [1]}
        expect: [-3, NaN]
      - name: 64-bit integers stay exact
        dataType: uint64
        arguments: {input: [18446744073709551613, 18446744073709551614]}
        expect: 18446744073709551614
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceMin:
    description: Gives the smallest element along some dimensions.
    formula: min x
    operands: *anyType
    tolerance: 0
    cases:
      - name: picks the smallest, or NaN
        arguments: {input: [[3, Infinity], [1, NaN]]}
        options: {axes: [1]}
        expect: [3, NaN]
      - name: 64-bit integers stay exact
        dataType: int64
        arguments: {input: [-9007199254740992, -9007199254740993]}
        expect: -9007199254740993
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError

  reduceProduct:
    description: Multiplies the elements along some dimensions.
    formula: Π x
    operands:
      input:
        types: [float32, float16, int32, uint32, int64, uint64]
        requiredTypes: [float32, float16]
    tolerance: N
    cases:
      - name: multiplies each column
        arguments: {input: [[2, -3], [5, 7]]}
        options: {axes: [0]}
        expect: [10, -21]
        tolerance: 0
      - name: a zero after huge factors gives zero
        arguments: {input: [1e38, 1e38, 1e38, 1e38, 1e38, 1e38, 1e38, 1e38, 1e38, 0]}
        expect: 0
        tolerance: 0
      - name: 64-bit integers stay exact
        dataType: int64
        arguments: {input: [3000000001, -3000000001]}
        expect: -9000000006000000001
        tolerance: 0
      - *twice
      - name: an item of axes is past the rank
        pin: true
        arguments: {input: {shape: []}}
        options: {axes: [0]}
        throws: TypeError
