format: 1

ops:
  prelu:
    description: Multiplies each negative element by its own slope, and keeps the others.
    formula: max(0, x) + slope × min(0, x)
    category: Activation
    result: It has the shape to which `input` and `slope` are broadcast.
    arguments:
      input: {description: The input tensor.}
      slope: {description: The factors for negative elements. It and `input` are broadcast to a common shape.}
    supportLimits: MLPreluSupportLimits
    operands:
      input: {types: [float32, float16, int64, int32, int8], requiredTypes: [float32, float16]}
      slope: {types: same as input}
      output: {types: same as input, shape: outputShape}
    sizes:
      outputShape: broadcast(input.shape, slope.shape)
    pinned: true
    checks:
      - require: outputShape
        otherwise: the shapes of `input` and `slope` cannot be broadcast together
    decomposition: |
      const zero = builder.constant(input.dataType, 0);
      return builder.add(
        builder.max(input, zero), builder.mul(slope, builder.min(input, zero)));
    tolerance: {float32: 1, float16: 1}
    cases:
      - name: the slope may be negative, and larger in shape
        arguments: {input: [-4, 3, -Infinity, Infinity], slope: [[0.25], [-2]]}
        expect: [[-1, 3, -Infinity, Infinity], [8, 3, Infinity, Infinity]]
      - name: keeps all 64 bits
        dataType: int64
        arguments: {input: [-3002399751580331, 9007199254740993], slope: 3}
        expect: [-9007199254740993, 9007199254740993]
      - {name: shapes that do not broadcast, arguments: {input: {shape: [2]}, slope: {shape: [3]}}, throws: TypeError}
      - name: two data types
        arguments: {input: {shape: [2]}, slope: {shape: [2], dataType: int32}}
        throws: TypeError
