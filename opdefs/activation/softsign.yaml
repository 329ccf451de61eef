format: 1

ops:
  softsign:
    description: Squeezes each element into the range from −1 to 1, more gently than tanh does.
    formula: x / (1 + |x|)
    category: Activation
    headingId: api-mlgraphbuilder-softsign-method
    result: It has the shape and the data type of `input`.
    arguments:
      # WebNN's formula has no value at an infinity, so other snippets are not held to the limit.
      input: {description: The input tensor., domain: finite}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      // Far out the result is -1 or 1, also where Infinity / Infinity would be NaN.
      const x = builder.clamp(
        widen(builder, input), {minValue: -1e20, maxValue: 1e20});
      const one = builder.constant(x.dataType, 1);
      const y = builder.div(x, builder.add(one, builder.abs(x)));
      return builder.cast(y, input.dataType);
    tolerance: 3
    cases:
      - name: is odd, and tends to 1
        arguments: {input: [-Infinity, -3, 0, 1e-45, 1, 3e38, Infinity, NaN]}
        expect: [-1, -0.75, 0, 1e-45, 0.5, 1, 1, NaN]
      - name: the ends of float16
        dataType: float16
        arguments: {input: [-65504, 6e-8]}
        expect: [-1, 6e-8]
        tolerance: 0
