format: 1

dictionaries:
  MLBatchNormalizationOptions:
    members:
      scale: {description: "A factor for each feature. If absent, 1."}
      bias: {description: "An offset for each feature. If absent, 0."}
      axis: {type: "[EnforceRange] unsigned long", default: 1, description: The dimension that holds the features.}
      epsilon: &epsilon
        type: double
        default: 1e-5
        domain: non-negative
        description: Added to the variance, so that the divisor is not 0.

  MLInstanceNormalizationOptions:
    members:
      scale: {description: "A factor for each channel. If absent, 1."}
      bias: {description: "An offset for each channel. If absent, 0."}
      epsilon: *epsilon
      layout: {type: MLInputOperandLayout, default: nchw, description: The order of the input's dimensions.}

  MLLayerNormalizationOptions:
    members:
      scale: {description: "Factors, with one dimension for each item of `axes`, in that order. If absent, 1."}
      bias: {description: "Offsets, with one dimension for each item of `axes`, in that order. If absent, 0."}
      axes:
        type: sequence<[EnforceRange] unsigned long>
        description: The dimensions over which the mean and variance are taken. If absent, all but the first.
      epsilon: *epsilon

helpers:
  standardize: |
    function standardize(builder, x, axes, epsilon) {
      const over = {axes, keepDimensions: true};
      const center = (y) => builder.sub(y, builder.reduceMean(y, over));
      // The second pass takes out the rounding error of the first mean.
      const centered = center(center(x));
      const variance = builder.reduceMean(builder.mul(centered, centered), over);
      return builder.div(centered, builder.sqrt(
        builder.add(variance, builder.constant('float32', epsilon))));
    }
  alongAxes: |
    // Lays dimension i of the values along axes[i] of x, ready to broadcast.
    function alongAxes(builder, values, x, axes) {
      const sorted = [...axes].sort((a, b) => a - b);
      const permutation = sorted.map((axis) => axes.indexOf(axis));
      return builder.reshape(
        builder.transpose(widen(builder, values), {permutation}),
        x.shape.map((size, axis) => axes.includes(axis) ? size : 1));
    }
  scaleAndShift: |
    function scaleAndShift(builder, x, axes, {scale, bias}) {
      if (scale)
        x = builder.mul(x, alongAxes(builder, scale, x, axes));
      return bias ? builder.add(x, alongAxes(builder, bias, x, axes)) : x;
    }

family:
  pinned: true
  category: Normalization
  result: The normalized tensor, in the shape of `input`.
  formula: (x − mean) / √(variance + epsilon) × scale + bias

ops:
  batchNormalization:
    description: Normalizes each feature with a given mean and variance, then scales and shifts it.
    headingId: api-mlgraphbuilder-batchnorm
    arguments:
      input: {description: The tensor to normalize.}
      mean: {description: The mean of each feature.}
      variance: {domain: non-negative, description: The variance of each feature.}
    options: MLBatchNormalizationOptions
    supportLimits: MLBatchNormalizationSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 1 to N, requiredRanks: 3 to 5}
      mean: &perFeature {types: same as input, ranks: 1, shape: "[input.shape[options.axis]]"}
      variance: *perFeature
      scale: *perFeature
      bias: *perFeature
      output: {types: same as input, ranks: same as input, shape: input.shape}
    checks:
      - require: options.axis < input.shape.length
    decomposition: |
      const x = widen(builder, input);
      const axes = [options.axis];
      const deviation = builder.sqrt(builder.add(
        alongAxes(builder, variance, x, axes),
        builder.constant('float32', options.epsilon)));
      // Subtract first: folding the mean into the bias would cancel digits.
      const centered = builder.sub(x, alongAxes(builder, mean, x, axes));
      const y =
        scaleAndShift(builder, builder.div(centered, deviation), axes, options);
      return builder.cast(y, input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A step before the last may leave the range, although the result is in it.
        where: {inputs: {above: 1e19, below: 1e-19}, epsilon: {above: 1e19, below: 1e-19}}
        example: {arguments: {input: [[2e38]], mean: [-2e38], variance: [16]}}
      - kind: inaccurate
        dataTypes: [float32]
        text: A subnormal quotient loses digits, which a large `scale` then shows.
        where: {inputs: {above: 1e19, below: 1e-19}, epsilon: {above: 1e19}}
        maxError: {absolute: 1e-44, times: scale}
        example:
          arguments: {input: [[1e-42]], mean: [0], variance: [25]}
          options: {scale: [1e30]}
    tolerance: 6
    cases:
      - name: scales and shifts each column
        arguments: {input: [[5, 10], [-3, 40]], mean: [1, 20], variance: [3, 24]}
        options: {epsilon: 1, scale: [3, 0.5], bias: [100, 200]}
        expect: [[106, 199], [94, 202]]
      - name: features along the first axis
        arguments: {input: [[5, 9], [0, 30]], mean: [1, 20], variance: [4, 25]}
        options: {epsilon: 0, axis: 0}
        expect: [[2, 4], [-4, 2]]
      - name: an input near the mean
        arguments: {input: [[-86.1164321899414]], mean: [-95.64129638671875], variance: [26.43260383605957]}
        expect: [[1.8526301383972168]]
      - name: the difference may exceed float16
        dataType: float16
        arguments: {input: [[60000]], mean: [-60000], variance: [10000]}
        expect: [[1200]]
        tolerance: 0
      - name: no such axis
        arguments: &features {input: {shape: [2, 3]}, mean: {shape: [3]}, variance: {shape: [3]}}
        options: {axis: 2}
        throws: TypeError
      - {name: too few means, arguments: {<<: *features, mean: {shape: [2]}}, throws: TypeError}
      - {name: too few variances, arguments: {<<: *features, variance: {shape: [2]}}, throws: TypeError}
      - {name: too few scales, arguments: *features, options: {scale: {shape: [2]}}, throws: TypeError}
      - {name: too few biases, arguments: *features, options: {bias: {shape: [2]}}, throws: TypeError}

  instanceNormalization:
    description: >
      Normalizes each channel of each image with its own mean and variance, then scales and shifts it.
    headingId: api-mlgraphbuilder-instancenorm
    arguments:
      input: {description: "A batch of images, in `layout`."}
    options: MLInstanceNormalizationOptions
    supportLimits: MLNormalizationSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 4}
      scale: &perChannel {types: same as input, ranks: 1, shape: "[channels]"}
      bias: *perChannel
      output: {types: same as input, ranks: 4, shape: input.shape}
    sizes:
      channels: input.shape[options.layout.indexOf('c')]
      N: product(input.shape.slice(1)) / channels
    accumulates: &statistics
      covers: >
        the mean, the differences from it, their squares, the variance, and each later step up to
        the addition of `bias`
      terms: N
    decomposition: |
      const [c, h, w] = [...'chw'].map((axis) => options.layout.indexOf(axis));
      const x =
        standardize(builder, widen(builder, input), [h, w], options.epsilon);
      return builder.cast(scaleAndShift(builder, x, [c], options), input.dataType);
    caveats:
      - &squares
        kind: overflow
        dataTypes: [float32]
        text: >
          The squares of the differences from the mean may leave the range. Small ones matter only if
          `epsilon` is as small as they are.
        where: {input: {above: 1e18, below: 1e-11}, bias: {above: 1e31}}
        example: {arguments: {input: [[[[4e19, 0]]]]}}
      - &digits
        kind: inaccurate
        dataTypes: [float32]
        text: An output near 0 may be off by many of its own ULP.
        maxError: {absolute: 3e-7, times: scale}
        example:
          arguments: {input: [[[[0, 1e-42]]]]}
          options: {scale: [1e30], epsilon: 25}
      - &subnormal
        kind: inaccurate
        dataTypes: [float32]
        text: Subnormal squares lose digits, which matters only if `epsilon` is as small as they are.
        where: {input: {below: 1e-11}}
        example: {arguments: {input: [[[[1e-22, 0]]]]}, options: {epsilon: 0}}
    tolerance: {float32: 840, float16: 8400, inGraphs: false}
    cases:
      - name: scales and shifts each channel
        arguments: {input: [[[[1, 7]], [[30, 20]]]]}
        options: {epsilon: 16, scale: [10, 0], bias: [100, 200]}
        expect: [[[[94, 106]], [[200, 200]]]]
        tolerance: 2
      - name: channels last, with squares that exceed float16
        dataType: float16
        arguments: {input: [[[[1000, 3]], [[-1000, 7]]]]}
        options: {layout: nhwc}
        expect: [[[[1, -1]], [[-1, 1]]]]
        tolerance: 0
      - name: too many scales
        arguments: &image {input: {shape: [1, 4, 5, 5]}}
        options: {scale: {shape: [5]}}
        throws: TypeError
      - {name: too few biases, arguments: *image, options: {layout: nhwc, bias: {shape: [4]}}, throws: TypeError}

  layerNormalization:
    description: >
      Normalizes the input with its mean and variance over some dimensions, then scales and shifts it.
    headingId: api-mlgraphbuilder-layernorm
    arguments:
      input: {description: The tensor to normalize.}
    options: MLLayerNormalizationOptions
    supportLimits: MLNormalizationSupportLimits
    operands:
      input: {types: [float32, float16]}
      scale: &perElement {types: same as input, shape: "axes.map((axis) => input.shape[axis])"}
      bias: *perElement
      output: {types: same as input, ranks: same as input, shape: input.shape}
    sizes:
      axes: options.axes ?? range(input.shape.length).slice(1)
      N: product(axes.map((axis) => input.shape[axis]))
    checks:
      - require: areAxes(axes, input.shape.length)
        otherwise: "`axes` has a repeated item, or one that is not less than the rank of `input`"
    accumulates: *statistics
    decomposition: |
      const axes = options.axes ?? [...input.shape.keys()].slice(1);
      const x = standardize(builder, widen(builder, input), axes, options.epsilon);
      return builder.cast(scaleAndShift(builder, x, axes, options), input.dataType);
    caveats:
      - <<: *squares
        example: {arguments: {input: [[4e19, 0]]}}
      - <<: *digits
        example:
          arguments: {input: [[0, 1e-42]]}
          options: {scale: [1e30, 1e30], epsilon: 25}
      - <<: *subnormal
        example: {arguments: {input: [[1e-22, 0]]}, options: {epsilon: 0}}
    tolerance: {float32: 14, float16: 30, inGraphs: false, tooTight: it is WPT's}
    cases:
      - name: scales and shifts each row
        arguments: {input: [[1, 7], [26, 20]]}
        options: {epsilon: 16, scale: [10, 5], bias: [100, 200]}
        expect: [[94, 203], [106, 197]]
      - name: scale and bias follow the order of the axes
        arguments: {input: [[[1, -1], [-1, 1]], [[1, 1], [-1, -1]]]}
        options: {axes: [1, 2, 0], epsilon: 0, scale: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]}
        expect: [[[1, -3], [-5, 7]], [[2, 4], [-6, -8]]]
      - name: the mean lies between two neighbouring numbers
        arguments: {input: [[16777216, 16777218]]}
        options: {epsilon: 0}
        expect: [[-1, 1]]
      - name: a scalar leaves only the bias
        arguments: {input: 5}
        options: {bias: 3}
        expect: 3
      - name: the squares may exceed float16
        dataType: float16
        arguments: {input: [[795, -795]]}
        expect: [[1, -1]]
        tolerance: 2
      - name: the mean is an element
        dataType: float16
        arguments: {input: [[-2, -1.75, -1.5]]}
        expect: [[-1.224609375, 0, 1.224609375]]
        tolerance: 2
      - name: a repeated axis
        arguments: &batch {input: {shape: [2, 3, 4]}}
        options: {axes: [0, 0]}
        throws: TypeError
      - {name: no such axis, arguments: *batch, options: {axes: [3]}, throws: TypeError}
      - {name: scales for the last axis alone, arguments: *batch, options: {scale: {shape: [4]}}, throws: TypeError}
      - name: biases in another order
        arguments: *batch
        options: {axes: [2, 1], bias: {shape: [3, 4]}}
        throws: TypeError
