format: 1

dictionaries:
  MLClampOptions:
    members:
      minValue: {type: MLNumber, description: "The lower bound. If absent, there is none."}
      maxValue: {type: MLNumber, description: "The upper bound. If absent, there is none."}

ops:
  clamp:
    description: Moves each element that lies outside two bounds to the nearer one.
    formula: min(max(x, minValue), maxValue)
    category: [Mathematics, Activation]
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLClampOptions
    operands:
      input: {types: any, requiredTypes: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    sizes:
      lowest: castTo(input.dataType, options.minValue ?? -Infinity)
      highest: castTo(input.dataType, options.maxValue ?? Infinity)
    pinned: true
    checks:
      - require: "!(lowest > highest)"
        otherwise: the option `minValue` is above `maxValue` once both are cast to the data type of `input`
    decomposition: |
      // For an integer type, an infinity becomes the end of its range.
      const low = builder.constant(input.dataType, options.minValue ?? -Infinity);
      const high = builder.constant(input.dataType, options.maxValue ?? Infinity);
      // Unlike max and min, comparisons pass over a bound that is NaN.
      const raised = builder.where(builder.lesser(input, low), low, input);
      return builder.where(builder.greater(input, high), high, raised);
    tolerance: 0
    expectedFailures:
      - case: cast fractional float to integer
        via: both
        distance: 1
        reason: It expects a `minValue` of 3.9 to be truncated, but the specification's cast rounds it to 4.
    cases:
      - name: holds both bounds, and keeps a NaN
        arguments: {input: [-Infinity, -2, 0.5, 7, NaN]}
        options: {minValue: -1, maxValue: 6}
        expect: [-1, -1, 0.5, 6, NaN]
      - name: has no bounds by default
        dataType: uint64
        arguments: {input: [0, 18446744073709551615]}
        expect: [0, 18446744073709551615]
      - name: a bound that is NaN is none
        arguments: {input: [-5, 5]}
        options: {minValue: NaN, maxValue: 1}
        expect: [-5, 1]
      - name: bounds are cast to the type, ties to even
        dataType: uint32
        arguments: {input: [0, 4294967295]}
        options: {minValue: 2.5, maxValue: 4000000000}
        expect: [2, 4000000000]
      - name: a bound keeps all 64 bits
        dataType: int64
        arguments: {input: [9007199254740992, 9007199254740994]}
        options: {minValue: 9007199254740993}
        expect: [9007199254740993, 9007199254740994]
      - {name: crossed bounds, arguments: {input: {shape: [2]}}, options: {minValue: 2, maxValue: 1}, throws: TypeError}
      - name: bounds that round apart
        arguments: {input: {shape: [2], dataType: int32}}
        options: {minValue: 1.5, maxValue: 1.4}
        throws: TypeError
      - name: bounds that cross in the last of 64 bits
        arguments: {input: {shape: [1], dataType: int64}}
        options: {minValue: 9007199254740993, maxValue: 9007199254740992}
        throws: TypeError
      - name: equal bounds
        pin: true
        arguments: {input: {shape: []}}
        options: {minValue: 1.0, maxValue: 1.0}
        expect: {shape: []}
