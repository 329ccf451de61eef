format: 1

dictionaries:
  MLEluOptions:
    members:
      alpha: {type: double, default: 1, description: The factor for the negative side.}

ops:
  elu:
    description: Keeps each positive element, and bends the negative ones along an exponential that levels off.
    formula: max(0, x) + alpha × (exp(min(0, x)) − 1)
    category: Activation
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLEluOptions
    operands:
      input: {types: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    decomposition: |
      const x = widen(builder, input);
      const constant = (value) => builder.constant(x.dataType, value);
      const curve = builder.mul(
        constant(options.alpha), builder.sub(builder.exp(x), constant(1)));
      const y = builder.where(builder.lesser(x, constant(0)), curve, x);
      return builder.cast(y, input.dataType);
    caveats:
      - kind: inaccurate
        dataTypes: [float32]
        text: With correctly rounded operations, digits are still lost where the exponential is near 1.
        where: {input: {below: 0.1}}
        maxError: {absolute: 6e-8, times: alpha}
        example: {arguments: {input: [-1e-6]}}
      - kind: overflow
        dataTypes: [float32]
        text: The factor is rounded to float32, where it may become infinite.
        where: {alpha: {above: 3.4e38}}
        example: {arguments: {input: [-1e-10]}, options: {alpha: 1e39}}
    tolerance: 18
    cases:
      - name: levels off at −1 by default
        arguments: {input: [-Infinity, -100, -3, -0.5, 0, 2, 3e38, Infinity, NaN]}
        expect: [-1, -1, -0.950212932, -0.39346934, 0, 2, 3e38, Infinity, NaN]
      - name: keeps small values in float16
        dataType: float16
        arguments: {input: [-0.0001220703125, -9.5367431640625e-7]}
        expect: [-0.000122062862, -9.53673862e-7]
        tolerance: 2
      - name: alpha may be negative and large
        dataType: float16
        arguments: {input: [-0.5, -9.5367431640625e-7, 0, 3]}
        options: {alpha: -10000}
        expect: [3934.6934, 0.00953673862, 0, 3]
        tolerance: 2
      - {name: an infinite alpha, arguments: {input: {shape: [2]}}, options: {alpha: Infinity}, throws: TypeError}
