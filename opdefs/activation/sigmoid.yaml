format: 1

ops:
  sigmoid:
    description: Squeezes each element into the range from 0 to 1, along the logistic curve.
    formula: 1 / (1 + exp(−x))
    category: Activation
    headingId: api-mlgraphbuilder-sigmoid-method
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      // Below 0 this is exp(x) / (1 + exp(x)), so that exp never exceeds 1.
      const y = builder.div(
        builder.exp(builder.min(x, constant(0))),
        builder.add(constant(1), builder.exp(builder.neg(builder.abs(x)))));
      return builder.cast(y, input.dataType);
    tolerance: {float32: 34, float16: 10}
    cases:
      - name: rises from 0 to 1
        arguments: {input: [-Infinity, -1, 0, 2, Infinity, NaN]}
        expect: [0, 0.268941421, 0.5, 0.880797078, 1, NaN]
      - name: the tail where exp(−x) is beyond float32
        arguments: {input: -100}
        expect: 3.72007598e-44
        tolerance: 2
      - name: the tail where exp(−x) is beyond float16
        dataType: float16
        arguments: {input: -12}
        expect: 6.1441746e-6
        tolerance: 2
