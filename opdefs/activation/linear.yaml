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
    category: Activation
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLLinearOptions
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      const y = builder.add(
        builder.mul(x, constant(options.alpha)), constant(options.beta));
      return builder.cast(y, input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: The factor or the product may leave the range, although the result is in it.
        where: {alpha: {above: 3.4e38, below: 1e-45}, beta: {above: 1e31}}
        example:
          arguments: {input: [3e38]}
          options: {alpha: 2, beta: -3e38}
      - kind: inaccurate
        dataTypes: [float32]
        text: A subnormal `alpha` loses digits.
        where: {alpha: {below: 1.2e-38}}
        maxError: {absolute: 1e-45, times: input, relative: 2e-7}
        example: {arguments: {input: [-1e30]}, options: {alpha: 1e-42}}
    tolerance: 2
    cases:
      - name: scales, then adds
        arguments: {input: [1, -2]}
        options: {alpha: 3, beta: 0.5}
        expect: [3.5, -5.5]
      - name: changes nothing by default
        arguments: {input: [-Infinity, 1e-45, 7, NaN]}
        expect: [-Infinity, 1e-45, 7, NaN]
      - name: the product alone is beyond float16
        dataType: float16
        arguments: {input: 40000}
        options: {alpha: 2, beta: -60000}
        expect: 20000
      - name: the offset is near the end of float32
        arguments: {input: [0, 1e38]}
        options: {alpha: 2, beta: -3e38}
        expect: [-3e38, -1e38]
