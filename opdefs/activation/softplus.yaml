format: 1

ops:
  softplus:
    description: Applies a smooth curve that tends to 0 for negative elements and to the element itself for positive ones.
    formula: ln(1 + exp(x))
    category: Activation
    headingId: api-mlgraphbuilder-softplus-method
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      // As max(x, 0) + log(1 + exp(-|x|)), so that exp never exceeds 1.
      const e = builder.exp(builder.neg(builder.abs(x)));
      const sum =
        builder.add(builder.relu(x), builder.log(builder.add(constant(1), e)));
      // Far below 0, 1 + e rounds to 1, and the result is e itself.
      const y = builder.where(builder.lesser(x, constant(-15)), e, sum);
      return builder.cast(y, input.dataType);
    caveats:
      - kind: inaccurate
        dataTypes: [float32]
        text: With correctly rounded operations, adding 1 still rounds away digits of a small exponential.
        where: {output: {below: 0.1}}
        maxError: {absolute: 7e-8}
        example: {arguments: {input: [-10]}}
    tolerance: 18
    cases:
      - name: bends from 0 to x
        arguments: {input: [-Infinity, -1, 0, 2, Infinity, NaN]}
        expect: [0, 0.313261688, 0.693147181, 2.12692801, Infinity, NaN]
      - name: exp(x) is beyond float32
        arguments: {input: [89, 3e38]}
        expect: [89, 3e38]
        tolerance: 2
      - name: exp(x) is beyond float16
        dataType: float16
        arguments: {input: [12, 65504]}
        expect: [12, 65504]
        tolerance: 2
      - name: the negative tail
        arguments: {input: [-16, -20, -100]}
        expect: [1.12535168e-7, 2.06115362e-9, 3.72007598e-44]
      - name: the negative tail in float16
        dataType: float16
        arguments: {input: -12}
        expect: 6.14419348e-6
        tolerance: 2
