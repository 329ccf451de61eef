format: 1

ops:
  tanh:
    description: Gives the hyperbolic tangent of each element, which lies between −1 and 1.
    formula: (exp(2x) − 1) / (exp(2x) + 1)
    category: [Mathematics, Activation]
    headingId: api-mlgraphbuilder-tanh-method
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      // tanh is odd. Work on the negative side, where exp never exceeds 1.
      const flip =
        builder.where(builder.lesser(x, constant(0)), constant(1), constant(-1));
      const t = expm1(builder, builder.mul(builder.mul(x, flip), constant(2)));
      const y = builder.mul(builder.div(t, builder.add(t, constant(2))), flip);
      return builder.cast(y, input.dataType);
    tolerance: 16
    cases:
      - name: rises from −1 to 1
        arguments: {input: [-Infinity, -3, -0.25, 0, 0.125, 0.75, Infinity, NaN]}
        expect: [-1, -0.995054754, -0.244918662, 0, 0.124353002, 0.635148952, 1, NaN]
      - name: exp(2x) is beyond float32
        arguments: {input: [1000, -1000]}
        expect: [1, -1]
        tolerance: 0
      - name: saturates and keeps small values in float16
        dataType: float16
        arguments: {input: [5.95703125, 0.00010001659393310547]}
        expect: [1, 0.00010001659393310547]
        tolerance: 2
      - name: keeps small values
        arguments: {input: [1e-5, -1e-6, 1e-20, -1e-40]}
        expect: [1e-5, -1e-6, 1e-20, -1e-40]
