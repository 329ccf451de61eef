# The ops of ../index.bs, and what the proposals in ../spec add to them.
format: 1

helpers:
  widen: |
    function widen(builder, x) {
      return builder.cast(x, 'float32');
    }
  # The spec has a helper of this name that does something else, and still needs it.
  magnitude: |
    function magnitude(builder, x) {
      return x.shape.length < 1 ? x : builder.relu(x);
    }

enums:
  MLReluMode: [plain, capped]

dictionaries:
  MLGemmOptions:
    members:
      alpha: {type: double, default: 1, description: A factor.}
  MLReduceOptions:
    members:
      keepDimensions: {type: boolean, default: false, description: Whether to keep them.}
      stride: {type: unsigned long, default: 1, description: A step., proposal: options}
  MLReluOptions:
    members:
      mode: {type: MLReluMode, default: plain, description: Whether `cap` counts., proposal: options}
      cap: {description: The largest output., proposal: options}
  MLMeanOptions: {}

family:
  description: Does what its name says.
  formula: f(x) × 1
  tolerance: 40

ops:
  cast:
    arguments:
      input: &tensor {description: A tensor.}
      dataType: {type: MLOperandDataType, description: A type.}
    operands:
      input: &floats {types: [float32, float16]}
      output: {types: [float32, float16], typeFrom: dataType}
  add: &binary
    arguments: {a: *tensor, b: *tensor}
    supportLimits: MLBinarySupportLimits
    operands: {a: *floats, b: *floats, output: {types: same as a}}
  matmul:
    <<: *binary
    accumulates: {covers: the products, terms: 1, options: MLMatmulOptions, supportLimits: MLMatmulSupportLimits}
  gemm:
    <<: *binary
    options: MLGemmOptions
    supportLimits: MLGemmSupportLimits
    accumulates: {covers: the products times `alpha`, terms: 1, options: MLGemmOptions}
  softplus:
    <<: &unary
      arguments: {input: *tensor}
      operands: {input: *floats, output: {types: same as input}}
    decomposition: |
      return magnitude(builder, widen(builder, input));
    caveats: [{kind: inaccurate, dataTypes: [float32], text: "`input` near 0 comes out too low."}]
    cases:
      - {name: "it's </script> ${large}", arguments: {input: [100, -Infinity]}, expect: [100, 0], tolerance: 0}
      - {name: usual tolerance, arguments: {input: 50}, expect: 50}
  relu:
    <<: *unary
    options: MLReluOptions
    supportLimits: MLReluSupportLimits
    operands: {input: *floats, cap: {types: same as input}, output: {types: same as input}}
    checks:
      - require: options.mode === 'plain' || options.cap
        otherwise: "`mode` needs a `cap` and there is none"
    decomposition: |
      return builder.add(input, input);
  reduceMax: {<<: *unary, options: MLReduceOptions}
  reduceSum: &sum
    <<: *unary
    options: MLReduceOptions
    accumulates:
      covers: the sum
      terms: 1
      options: MLReduceSummingOptions
      supportLimits: MLSummingSupportLimits
  reduceL1: *sum
  reduceSumSquare:
    <<: *sum
    decomposition: |
      return builder.reduceSum(widen(builder, input), options);
  reduceAverage:
    <<: *unary
    proposal: mean
    options: MLMeanOptions
    accumulates: {covers: the sum, terms: 1, supportLimits: MLSummingSupportLimits}
    decomposition: |
      // Wrong on purpose.
      return widen(builder, input);
    cases:
      - {name: of two, arguments: {input: [1, 3]}, expect: 2, tolerance: 0}
