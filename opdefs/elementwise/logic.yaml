format: 1

family:
  pinned: true
  category: Logical
  section: logical
  result: It holds 0s and 1s, in the shape to which `a` and `b` are broadcast.
  arguments:
    a: {description: The first operand. Any value but 0 is true.}
    b: {description: The second operand. The two are broadcast to a common shape.}
  supportLimits: MLBinarySupportLimits
  operands:
    a: {types: [uint8]}
    b: {types: same as a}
    output: {types: [uint8], shape: outputShape}
  sizes:
    outputShape: broadcast(a.shape, b.shape)
  checks:
    - require: outputShape
      otherwise: the shapes of `a` and `b` cannot be broadcast together
  tolerance: 0

ops:
  logicalAnd:
    description: Gives 1 where both elements are true, and 0 elsewhere.
    formula: a ≠ 0 and b ≠ 0
    cases:
      - name: works on truth, not on bits
        arguments: &table {a: [0, 0, 255, 2], b: [0, 7, 0, 4]}
        expect: [0, 0, 0, 1]
      - &unequal {name: shapes that do not broadcast, arguments: {a: {shape: [2]}, b: {shape: [3]}}, throws: TypeError}

  logicalOr:
    description: Gives 1 where at least one of the two elements is true, and 0 elsewhere.
    formula: a ≠ 0 or b ≠ 0
    cases:
      - name: works on truth, not on bits
        arguments: *table
        expect: [0, 1, 1, 1]
      - *unequal
      - {name: floats, arguments: {a: {shape: [2], dataType: float32}, b: {shape: [2]}}, throws: TypeError}

  logicalXor:
    description: Gives 1 where just one of the two elements is true, and 0 elsewhere.
    formula: (a ≠ 0) ≠ (b ≠ 0)
    cases:
      - name: works on truth, not on bits
        arguments: *table
        expect: [0, 1, 1, 0]
      - *unequal
