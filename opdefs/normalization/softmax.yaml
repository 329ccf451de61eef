format: 1

ops:
  softmax:
    description: Turns the elements along one dimension into shares of 1, in proportion to their exponentials.
    formula: exp(x) / Σ exp(x)
    category: Activation
    headingId: api-mlgraphbuilder-softmax-method
    result: The shares, in the shape of `input`.
    arguments:
      input: {description: The tensor of scores.}
      axis: {type: "[EnforceRange] unsigned long", description: The dimension along which the shares add up to 1.}
    operands:
      input: {types: [float32, float16], ranks: 1 to N}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    sizes:
      N: input.shape[axis]
    pinned: true
    checks:
      - require: axis < input.shape.length
    accumulates:
      covers: the exponentials (relative to the largest), their sum, and the division by it
      terms: N
    decomposition: |
      const x = widen(builder, input);
      const along = {axes: [axis], keepDimensions: true};
      // Subtracting the largest element keeps exp() in range.
      const exp = builder.exp(builder.sub(x, builder.reduceMax(x, along)));
      const shares = builder.div(exp, builder.reduceSum(exp, along));
      return builder.cast(shares, input.dataType);
    tolerance: 3 * N + 3
    cases:
      - name: shares out each column
        arguments: {input: [[1, 5], [2, 5]], axis: 0}
        expect: [[0.2689414213699951, 0.5], [0.7310585786300049, 0.5]]
      - name: large and masked scores
        arguments: {input: [1000, -Infinity, 1000, -1000], axis: 0}
        expect: [0.5, 0, 0.5, 0]
      - name: the sum may exceed float16
        dataType: float16
        arguments: {input: {shape: [65536], data: 3}, axis: 0}
        expect: {shape: [65536], data: 0.0000152587890625}
        tolerance: 0
      - {name: no such axis, arguments: {input: {shape: [2, 3]}, axis: 2}, throws: TypeError}
      - name: the last axis of rank 8
        pin: true
        arguments: {input: {shape: [2, 1, 1, 1, 1, 1, 1, 3]}, axis: 7}
        expect: {shape: [2, 1, 1, 1, 1, 1, 1, 3]}
