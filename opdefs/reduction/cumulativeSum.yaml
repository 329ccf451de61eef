format: 1

dictionaries:
  MLCumulativeSumOptions:
    members:
      exclusive: {type: boolean, default: false, description: Whether each sum leaves out the element at its own place.}
      reversed: {type: boolean, default: false, description: Whether the sums run from the last element to the first.}

ops:
  cumulativeSum:
    description: Gives the running sum along one dimension.
    formula: y[i] = x[0] + … + x[i]
    category: Reduction
    result: The running sums, in the shape of `input`.
    arguments:
      input: {description: The tensor to sum.}
      axis: {type: unsigned long, description: The dimension along which the sums run.}
    options: MLCumulativeSumOptions
    operands:
      input:
        types: [float32, float16, int32, uint32, int64, uint64]
        requiredTypes: [float32, float16, int32]
        ranks: 1 to N
      output: {types: same as input, ranks: same as input, shape: input.shape}
    sizes:
      N: input.shape[axis]
    pinned: true
    checks:
      - require: axis < input.shape.length
    accumulates:
      covers: the running sum, from one element to the next
      terms: N
    tolerance: {float32: N - 1, float16: N - 1, inGraphs: false}
    cases:
      - name: runs down the columns
        example: true
        arguments: {input: [[1, 10], [2, 20], [4, 40]], axis: 0}
        expect: [[1, 10], [3, 30], [7, 70]]
        tolerance: 0
      - name: an exclusive sum is not touched by its own element
        arguments: {input: [Infinity, 2, 4], axis: 0}
        options: {exclusive: true, reversed: true}
        expect: [6, 4, 0]
        tolerance: 0
      - name: 64-bit integers stay exact
        dataType: uint64
        arguments: {input: [18446744073709551613, 1, 1], axis: 0}
        expect: [18446744073709551613, 18446744073709551614, 18446744073709551615]
      - {name: no such axis, arguments: {input: {shape: [2, 3]}, axis: 2}, throws: TypeError}
      - {name: a negative axis wraps to a huge one, arguments: {input: {shape: [2, 3]}, axis: -1}, throws: TypeError}
