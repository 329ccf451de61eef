format: 1

dictionaries:
  MLLinearOptions:
    members:
      alpha: {type: double, default: 1, description: The factor.}
      beta: {type: double, default: 0, description: The offset.}

ops:
  linear:
    description: Scales each element and adds an offset.
    formula: alpha × x + beta
    arguments:
      input: {description: The input tensor.}
    options: MLLinearOptions
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input}
    decomposition: |
      const constant = (value) => builder.constant(input.dataType, value);
      return builder.add(
        builder.mul(input, constant(options.alpha)), constant(options.beta));
    tolerance: 2
    cases:
      - name: scales, then adds
        arguments: {input: [1, -2]}
        options: {alpha: 3, beta: 0.5}
        expect: [3.5, -5.5]
