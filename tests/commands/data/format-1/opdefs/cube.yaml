format: 1

dictionaries:
  MLCubeOptions:
    members:
      factor: {type: double, default: 1, description: Scales the result., domain: positive}

helpers:
  timesItself: |
    function timesItself(builder, x) {
      return builder.mul(x, x);
    }

ops:
  cube:
    proposal: cube
    description: Raises each element of `input` to the *third* power.
    formula: factor * x^3
    arguments:
      input: {description: The input tensor.}
    options: MLCubeOptions
    operands:
      input: {types: [float32, float16], requiredTypes: [float32], ranks: any}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    sizes:
      count: product(input.shape)
    checks:
      - require: count > 0
        otherwise: "`input` has no element"
    decomposition: |
      const x = builder.cast(input, 'float32');
      const scaled = builder.mul(x, builder.constant('float32', options.factor));
      return builder.cast(builder.mul(timesItself(builder, x), scaled), input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: The square leaves the range before `factor` can bring it back.
    tolerance: {metric: ULP, float32: 4, float16: 1}
    cases:
      - name: "<b>not bold</b> {ref}`no role` [no link](x.md) **plain** --flag"
        arguments: {input: [-2, 0.5]}
        options: {factor: 2}
        expect: [-16, 0.25]
