format: 1

ops:
  gelu:
    description: Multiplies each element by the chance that a standard normal variable lies below it.
    formula: x × (1 + erf(x / √2)) / 2
    category: Activation
    headingId: api-mlgraphbuilder-gelu-method
    result: It has the shape and the data type of `input`.
    arguments:
      # WebNN's formula has no value at an infinity, so other snippets are not held to the limit.
      input: {description: The input tensor., domain: finite}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      const erf = builder.erf(builder.mul(x, constant(Math.SQRT1_2)));
      // From -15 down the result is 0, and a larger factor would only magnify
      // the error of erf.
      const half = builder.mul(builder.max(x, constant(-15)), constant(0.5));
      const y = builder.mul(half, builder.add(constant(1), erf));
      return builder.cast(y, input.dataType);
    caveats:
      - kind: inaccurate
        dataTypes: [float32]
        text: With correctly rounded operations, digits are still lost where erf is near -1.
        where: {output: {below: 0.1}}
        maxError: {absolute: 2e-7}
        example: {arguments: {input: [-5]}}
    tolerance: 18
    cases:
      - name: dips below 0, then follows x
        arguments: {input: [-Infinity, -1, 0, 0.5, 3, 3e38, Infinity, NaN]}
        expect: [0, -0.158655254, 0, 0.345731231, 2.99595031, 3e38, Infinity, NaN]
      - name: the negative tail
        arguments: {input: [-1.5, -20, -3e38]}
        expect: [-0.100210802, 0, 0]
      - name: the negative tail in float16
        dataType: float16
        arguments: {input: [-3, -4, -5]}
        expect: [-0.00404969409, -0.000126684967, -1.43325786e-6]
        tolerance: 2
    expectedFailures:
      - case: batchNormalization options.axis=0 + gelu
        via: both
        distance: 38
        reason: The expected data is itself farther from the float64 result than the tolerance of 24 ULP allows.
