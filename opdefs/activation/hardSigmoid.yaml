format: 1

dictionaries:
  MLHardSigmoidOptions:
    members:
      alpha: {type: double, default: 0.2, description: The slope of the line.}
      beta: {type: double, default: 0.5, description: Its value at 0.}

ops:
  hardSigmoid:
    description: Applies a straight line, cut off at 0 and 1, as a cheap stand-in for the sigmoid.
    formula: max(0, min(1, alpha × x + beta))
    category: Activation
    headingId: api-mlgraphbuilder-hard-sigmoid
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLHardSigmoidOptions
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const line = builder.linear(
        widen(builder, input), {alpha: options.alpha, beta: options.beta});
      const y = builder.clamp(line, {minValue: 0, maxValue: 1});
      return builder.cast(y, input.dataType);
    tolerance: 2
    cases:
      - name: rises from −2.5 to 2.5 by default
        arguments: {input: [-Infinity, -3, -1.25, 0, 1.25, 3, Infinity, NaN]}
        expect: [0, 0, 0.25, 0.5, 0.75, 1, 1, NaN]
      - name: alpha may be negative and large
        dataType: float16
        arguments: {input: [-60000, 0, 3.814697265625e-6, 60000]}
        options: {alpha: -32768, beta: 0.75}
        expect: [1, 0.75, 0.625, 0]
