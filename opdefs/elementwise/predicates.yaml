format: 1

family:
  pinned: true
  category: Logical
  section: logical
  result: It holds 0s and 1s, in the shape of `a`.
  arguments:
    a: {description: The tensor to test.}
  supportLimits: MLLogicalNotSupportLimits
  operands:
    a: {types: any, requiredTypes: [float32, float16]}
    output: {types: [uint8], shape: a.shape}
  tolerance: {default: 0, inGraphs: false}

ops:
  logicalNot:
    description: Gives 1 where the element is 0, and 0 elsewhere.
    formula: a = 0
    operands:
      a: {types: [uint8], requiredTypes: [uint8]}
    tolerance: 0
    cases:
      - name: any value but 0 is true
        arguments: {a: [0, 1, 2, 255]}
        expect: [1, 0, 0, 0]
      - {name: a wider integer, arguments: {a: {shape: [2], dataType: int32}}, throws: TypeError}

  isNaN:
    description: Gives 1 where the element is NaN, and 0 elsewhere.
    formula: a ≠ a
    # WebNN's table allows any type, but its steps refuse integers.
    checks: &floatsOnly
      - require: "['float32', 'float16'].includes(a.dataType)"
        otherwise: the data type of `a` is not a floating-point type
    cases:
      - name: an infinity is a number
        arguments: {a: [NaN, Infinity, -Infinity, 0]}
        expect: [1, 0, 0, 0]
      - &integers {name: integers, arguments: {a: {shape: [2], dataType: int32}}, throws: TypeError}
      - name: float16 is allowed
        pin: true
        arguments: {a: {shape: [], dataType: float16}}
        expect: {shape: [], dataType: uint8}

  isInfinite:
    description: Gives 1 where the element is an infinity of either sign, and 0 elsewhere.
    formula: "|a| = ∞"
    checks: *floatsOnly
    cases:
      - name: neither NaN nor the largest number is infinite
        dataType: float16
        arguments: {a: [NaN, Infinity, -Infinity, 65504]}
        expect: [0, 1, 1, 0]
      - *integers
      - {name: float32 is allowed, pin: true, arguments: {a: {shape: []}}, expect: {shape: [], dataType: uint8}}
