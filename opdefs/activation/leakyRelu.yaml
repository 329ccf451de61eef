format: 1

dictionaries:
  MLLeakyReluOptions:
    members:
      alpha: {type: double, default: 0.01, description: The factor for negative elements.}

ops:
  leakyRelu:
    description: Multiplies each negative element by a constant, and keeps the others.
    formula: max(0, x) + alpha × min(0, x)
    category: Activation
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLLeakyReluOptions
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      const y = builder.where(
        builder.lesser(x, constant(0)), builder.mul(constant(options.alpha), x), x);
      return builder.cast(y, input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: The factor is rounded to float32, where it may become infinite or 0.
        where: {alpha: {above: 3.4e38, below: 1e-45}}
        example: {arguments: {input: [-1e-10]}, options: {alpha: 1e39}}
      - kind: inaccurate
        dataTypes: [float32]
        text: A subnormal `alpha` loses digits.
        where: {alpha: {below: 1.2e-38}}
        maxError: {absolute: 1e-45, times: input, relative: 2e-7}
        example: {arguments: {input: [-1e30]}, options: {alpha: 1e-42}}
    tolerance: {float32: 1, float16: 2}
    cases:
      - name: leaks a hundredth by default
        arguments: {input: [-Infinity, -200, 0, 3, Infinity, NaN]}
        expect: [-Infinity, -2, 0, 3, Infinity, NaN]
      - name: alpha may be negative and large
        dataType: float16
        arguments: {input: [-0.125, 0, 60000]}
        options: {alpha: -32768}
        expect: [4096, 0, 60000]
