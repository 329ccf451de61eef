format: 1

sections:
  logical:
    title: Element-wise logical operations
    headingId: api-mlgraphbuilder-logical
    operation: element-wise logical
    description: >
      Each of these compares, combines or tests elements, and gives 1 for true and 0 for false. Where there are two
      operands, they must be [=bidirectionally broadcastable=].
    notes:
      - >
        A comparison with NaN is false, except in {{MLGraphBuilder/notEqual()}}. So
        {{MLGraphBuilder/greaterOrEqual()}} is not the negation of {{MLGraphBuilder/lesser()}}.

family:
  pinned: true
  category: Logical
  section: logical
  result: It holds 0s and 1s, in the shape to which `a` and `b` are broadcast.
  arguments:
    a: {description: The left side of the comparison.}
    b: {description: The right side. The two are broadcast to a common shape.}
  supportLimits: MLBinarySupportLimits
  operands:
    a: {types: any, requiredTypes: [float32, float16, int32]}
    b: {types: same as a}
    output: {types: [uint8], shape: outputShape}
  sizes:
    outputShape: broadcast(a.shape, b.shape)
  checks:
    - require: outputShape
      otherwise: the shapes of `a` and `b` cannot be broadcast together
  tolerance: 0

ops:
  equal:
    description: Gives 1 where the two elements are equal, and 0 elsewhere. NaN equals nothing.
    formula: a = b
    cases:
      - name: less, equal, greater, zeros and NaN
        arguments: &floats {a: [1, 2, 3, -0, NaN], b: [2, 2, 2, 0, NaN]}
        expect: [0, 1, 0, 1, 0]
      - name: neighbouring 64-bit integers
        dataType: int64
        arguments: &integers
          a: [9007199254740992, 9007199254740993, 9007199254740994]
          b: 9007199254740993
        expect: [0, 1, 0]
      - &unequal {name: shapes that do not broadcast, arguments: {a: {shape: [2]}, b: {shape: [3]}}, throws: TypeError}

  notEqual:
    description: Gives 1 where the two elements differ or either is NaN, and 0 elsewhere.
    formula: a ≠ b
    cases:
      - {name: "less, equal, greater, zeros and NaN", arguments: *floats, expect: [1, 0, 1, 0, 1]}
      - {name: neighbouring 64-bit integers, dataType: int64, arguments: *integers, expect: [1, 0, 1]}
      - *unequal

  greater:
    description: Gives 1 where the element of `a` is above that of `b`, and 0 elsewhere.
    formula: a > b
    cases:
      - {name: "less, equal, greater, zeros and NaN", arguments: *floats, expect: [0, 0, 1, 0, 0]}
      - {name: neighbouring 64-bit integers, dataType: int64, arguments: *integers, expect: [0, 0, 1]}
      - *unequal

  greaterOrEqual:
    description: Gives 1 where the element of `a` is at least that of `b`, and 0 elsewhere.
    formula: a ≥ b
    cases:
      - {name: "less, equal, greater, zeros and NaN", arguments: *floats, expect: [0, 1, 1, 1, 0]}
      - {name: neighbouring 64-bit integers, dataType: int64, arguments: *integers, expect: [0, 1, 1]}
      - *unequal

  lesser:
    description: Gives 1 where the element of `a` is below that of `b`, and 0 elsewhere.
    formula: a < b
    cases:
      - {name: "less, equal, greater, zeros and NaN", arguments: *floats, expect: [1, 0, 0, 0, 0]}
      - {name: neighbouring 64-bit integers, dataType: int64, arguments: *integers, expect: [1, 0, 0]}
      - *unequal

  lesserOrEqual:
    description: Gives 1 where the element of `a` is at most that of `b`, and 0 elsewhere.
    formula: a ≤ b
    cases:
      - {name: "less, equal, greater, zeros and NaN", arguments: *floats, expect: [1, 1, 0, 1, 0]}
      - {name: neighbouring 64-bit integers, dataType: int64, arguments: *integers, expect: [1, 1, 0]}
      - *unequal
