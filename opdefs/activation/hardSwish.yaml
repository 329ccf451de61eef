format: 1

ops:
  hardSwish:
    description: Multiplies each element by a ramp that rises from 0 at −3 to 1 at 3.
    formula: x × max(0, min(6, x + 3)) / 6
    category: Activation
    headingId: api-mlgraphbuilder-hard-swish
    result: It has the shape and the data type of `input`.
    arguments:
      # WebNN's formula has no value at an infinity, so other snippets are not held to the limit.
      input: {description: The input tensor., domain: finite}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const wide = widen(builder, input);
      const constant = (value) => builder.constant(wide.dataType, value);
      // The result is 0 from -3 down, also where -Infinity * 0 would be NaN.
      const x = builder.clamp(wide, {minValue: -3});
      // Divide first, since 6 * x can overflow.
      const ramp = builder.div(
        builder.min(builder.add(x, constant(3)), constant(6)), constant(6));
      return builder.cast(builder.mul(x, ramp), input.dataType);
    tolerance: 4
    cases:
      - name: is 0 below the ramp and x above it
        arguments: {input: [-Infinity, -4, -1.5, 0, 1.5, 4, 3e38, Infinity, NaN]}
        expect: [0, 0, -0.375, 0, 1.125, 4, 3e38, Infinity, NaN]
      - name: six times the input is beyond float16
        dataType: float16
        arguments: {input: [11000, 65504]}
        expect: [11000, 65504]
        tolerance: 0
