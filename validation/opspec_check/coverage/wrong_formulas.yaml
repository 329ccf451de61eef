# Plausible slips and shortcuts, each as the body of a decomposition. `c(n)` is a constant of the input's type.
format: 1
formulas:
  gelu:
    the approximation by tanh: |
      const cube = builder.mul(c(0.044715), builder.pow(input, c(3)));
      const gate = builder.tanh(builder.mul(c(Math.sqrt(2 / Math.PI)), builder.add(input, cube)));
      return builder.mul(builder.mul(c(0.5), input), builder.add(c(1), gate));
    the approximation by sigmoid: return builder.mul(input, builder.sigmoid(builder.mul(c(1.702), input)));
  erf:
    the approximation by tanh: |
      const cube = builder.mul(c(0.1), builder.pow(input, c(3)));
      return builder.tanh(builder.add(builder.mul(c(2 / Math.sqrt(Math.PI)), input), cube));
  sigmoid:
    hardSigmoid in its place: return builder.hardSigmoid(input);
  tanh:
    a clamp to ±1 in its place: 'return builder.clamp(input, {minValue: -1, maxValue: 1});'
  hardSwish:
    x times sigmoid(x) in its place: return builder.mul(input, builder.sigmoid(input));
  softplus:
    relu in its place: return builder.relu(input);
  reduceLogSumExp:
    the maximum in its place: return builder.reduceMax(input, options);
  quantizeLinear:
    rounding down: |
      const half = builder.mul(c(0.4999), scale);
      const fits = scale.shape.every((size, axis) => size === 1 || size === input.shape[axis]);
      return builder.quantizeLinear(fits ? builder.sub(input, half) : input, scale, zeroPoint);
  batchNormalization:
    leaving out epsilon: 'return builder.batchNormalization(input, mean, variance, {...options, epsilon: 0});'
    adding epsilon after the square root: |
      const root = builder.add(builder.sqrt(variance), c(options.epsilon));
      return builder.batchNormalization(input, mean, builder.mul(root, root), {...options, epsilon: 0});
  instanceNormalization:
    leaving out epsilon: 'return builder.instanceNormalization(input, {...options, epsilon: 0});'
    the variance of a sample, with N − 1: |
      const n = options.layout === 'nchw' ? input.shape[2] * input.shape[3] : input.shape[1] * input.shape[2];
      const unbiased = builder.instanceNormalization(input, {...options, bias: undefined});
      const excess = builder.mul(unbiased, c(1 - Math.sqrt((n - 1) / n)));
      return builder.sub(builder.instanceNormalization(input, options), excess);
  layerNormalization:
    leaving out epsilon: 'return builder.layerNormalization(input, {...options, epsilon: 0});'
    the variance of a sample, with N − 1: |
      const axes = options.axes ?? [...input.shape.keys()].slice(1);
      const n = axes.reduce((count, axis) => count * input.shape[axis], 1);
      const unbiased = builder.layerNormalization(input, {...options, bias: undefined});
      const excess = builder.mul(unbiased, c(1 - Math.sqrt((n - 1) / n)));
      return builder.sub(builder.layerNormalization(input, options), excess);
