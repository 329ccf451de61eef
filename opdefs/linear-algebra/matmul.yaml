format: 1

ops:
  matmul:
    description: >
      Multiplies matrices, which are the last two dimensions of each operand.
      The dimensions before them are broadcast.
    formula: y[…, m, n] = Σₖ a[…, m, k] × b[…, k, n]
    category: Matrix multiplication
    result: >
      The products, of shape *[…, M, N]*, where the leading dimensions are those of `a` and `b`, broadcast together.
    arguments:
      a: {description: "The left factor, of shape *[…, M, K]*."}
      b: {description: "The right factor, of shape *[…, K, N]*."}
    supportLimits: MLBinarySupportLimits
    operands:
      a: {types: [float32, float16], ranks: 2 to N}
      b: {types: same as a, ranks: 2 to N, shape: "[...b.shape.slice(0, -2), K, N]"}
      output: {types: same as a, ranks: 2 to N, shape: "[...batchShape, M, N]"}
    sizes:
      M: a.shape.at(-2)
      K: a.shape.at(-1)
      N: b.shape.at(-1)
      batchShape: broadcast(a.shape.slice(0, -2), b.shape.slice(0, -2))
    pinned: true
    checks:
      - require: batchShape
        otherwise: the shapes of `a` and `b`, without their last two dimensions, cannot be broadcast together
    accumulates:
      covers: the products and their sum
      terms: K
    tolerance: 2 * K
    cases:
      - name: multiplies rows by columns
        arguments: {a: [[1, 2, 3], [4, 5, 6]], b: [[1, 0], [-1, 2], [10, 100]]}
        expect: [[29, 304], [59, 610]]
        tolerance: 0
      - name: broadcasts the batches of both operands
        arguments: {a: [[[[1, 2]]], [[[3, 4]]]], b: [[[1], [1]], [[10], [0]], [[0], [-1]]]}
        expect: {shape: [2, 3, 1, 1], data: [3, 10, -2, 7, 30, -4]}
        tolerance: 0
      - name: an infinity times zero is NaN
        dataType: float16
        arguments: {a: [[Infinity, 1]], b: [[0, -2], [1, 1]]}
        expect: [[NaN, -Infinity]]
        tolerance: 0
      - {name: inner sizes that differ, arguments: {a: {shape: [3, 4]}, b: {shape: [3, 5]}}, throws: TypeError}
      - name: batches that do not broadcast
        arguments: {a: {shape: [2, 3, 4]}, b: {shape: [3, 4, 5]}}
        throws: TypeError
      - {name: a vector, arguments: {a: {shape: [3, 4]}, b: {shape: [4]}}, throws: TypeError}
      - name: two data types
        arguments: {a: {shape: [3, 4]}, b: {shape: [4, 5], dataType: float16}}
        throws: TypeError
      - name: each axis has its own size
        pin: true
        arguments: {a: {shape: [1, 1]}, b: {shape: [1, 2, 1, 1]}}
        expect: {shape: [1, 2, 1, 1]}
