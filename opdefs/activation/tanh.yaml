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
      // tanh(|x|) is (1 - e) / (1 + e), where e = exp(-2|x|) never exceeds 1.
      const size = builder.abs(x);
      const e = builder.exp(builder.mul(constant(-2), size));
      const ratio =
        builder.div(builder.sub(constant(1), e), builder.add(constant(1), e));
      const signed =
        builder.where(builder.lesser(x, constant(0)), builder.neg(ratio), ratio);
      // Near 0, 1 - e cancels, and the result is x itself.
      const y = builder.where(builder.lesser(size, constant(0.001)), x, signed);
      return builder.cast(y, input.dataType);
    caveats:
      - kind: inaccurate
        dataTypes: [float32]
        text: With correctly rounded operations, digits are still lost where the exponential is near 1.
        where: {output: {below: 0.05}}
        maxError: {absolute: 3e-8}
        example: {arguments: {input: [0.002]}}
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
