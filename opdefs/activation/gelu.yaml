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
      const plain = builder.mul(x, builder.linear(erf, {alpha: 0.5, beta: 0.5}));

      // Below -1.5, 1 + erf cancels. There the result is -t times the normal
      // density at t, over Laplace's fraction t + 1 / (t + 2 / (t + 3 / ...)).
      const t = builder.clamp(x, {minValue: -40, maxValue: -1.5});
      let fraction = t;
      for (let k = 40; k > 0; --k)
        fraction = builder.add(t, builder.div(constant(k), fraction));
      const factor = builder.div(
        t, builder.mul(fraction, constant(-Math.sqrt(2 * Math.PI))));
      // exp magnifies an error in t * t, so split off a part that squares exactly.
      const head = builder.cast(builder.cast(t, 'float16'), x.dataType);
      const rest = builder.mul(builder.sub(t, head), builder.add(t, head));
      const bell = (square) => builder.exp(builder.mul(square, constant(-0.5)));
      const tail = builder.mul(
        builder.mul(factor, bell(rest)), bell(builder.mul(head, head)));

      const y = builder.where(builder.lesser(x, constant(-1.5)), tail, plain);
      return builder.cast(y, input.dataType);
    tolerance: 18
    cases:
      - name: dips below 0, then follows x
        arguments: {input: [-Infinity, -1, 0, 0.5, 3, 3e38, Infinity, NaN]}
        expect: [0, -0.158655254, 0, 0.345731231, 2.99595031, 3e38, Infinity, NaN]
      - name: the negative tail
        arguments: {input: [-1.75, -3, -6.1, -12.3]}
        expect: [-0.0701035245, -0.00404969409, -3.23509007e-9, -5.57029649e-34]
      - name: the negative tail in float16
        dataType: float16
        arguments: {input: [-3, -4, -5]}
        expect: [-0.00404969409, -0.000126684967, -1.43325786e-6]
        tolerance: 2
    expectedFailures:
      - case: batchNormalization options.axis=0 + gelu
        via: both
        distance: 35
        reason: The expected data is itself farther from the float64 result than the tolerance of 24 ULP allows.
