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
      const one = builder.constant(x.dataType, 1);
      // As max(x, 0) + log(1 + exp(-|x|)), so that exp never exceeds 1.
      const small = builder.exp(builder.neg(builder.abs(x)));
      const sum = builder.add(one, small);
      // Put back what that sum rounded away: in the tail, it is the whole result.
      const lost = builder.sub(small, builder.sub(sum, one));
      const y = builder.add(builder.relu(x), builder.add(builder.log(sum), lost));
      return builder.cast(y, input.dataType);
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
        arguments: {input: [-10, -20, -100]}
        expect: [4.53988992e-5, 2.06115362e-9, 3.72007598e-44]
      - name: the negative tail in float16
        dataType: float16
        arguments: {input: -12}
        expect: 6.14419348e-6
        tolerance: 2
