format: 1

ops:
  where:
    description: Picks each element from one of two tensors. All three operands are broadcast to a common shape.
    formula: trueValue if condition ≠ 0, else falseValue
    category: Tensor manipulation
    result: It has the data type of `trueValue`, and the shape to which the three operands are broadcast.
    arguments:
      condition: {description: Which tensor to pick from. Any value but 0 is true.}
      trueValue: {description: The elements to pick where `condition` is true.}
      falseValue: {description: The elements to pick where it is false.}
    supportLimits: MLWhereSupportLimits
    operands:
      condition: {types: [uint8]}
      trueValue: {types: any, requiredTypes: [float32, float16, int32]}
      falseValue: {types: same as trueValue}
      output: {types: same as trueValue, shape: outputShape}
    sizes:
      valueShape: broadcast(trueValue.shape, falseValue.shape)
      outputShape: broadcast(condition.shape, valueShape)
    pinned: true
    checks:
      - require: valueShape && outputShape
        otherwise: the shapes of `condition`, `trueValue` and `falseValue` cannot be broadcast together
    decomposition: |
      const shapes = [condition.shape, trueValue.shape, falseValue.shape];
      const rank = Math.max(...shapes.map((shape) => shape.length));
      const shape = Array.from({length: rank}, (_, axis) =>
        Math.max(...shapes.map((shape) => shape.at(axis - rank) ?? 1)));
      const count = elementCount(shape);
      const flat = (x) => builder.reshape(builder.expand(x, shape), [count]);
      // Pick by index: a product with 0 would not hide a NaN or an infinity.
      const values = builder.concat([flat(trueValue), flat(falseValue)], 0);
      const places = builder.constant(
        {dataType: 'int32', shape}, new Int32Array(count).map((_, i) => i));
      const offsets = builder.mul(
        builder.cast(builder.logicalNot(condition), 'int32'),
        builder.constant('int32', count));
      return builder.gather(values, builder.add(places, offsets));
    tolerance: {default: 0, inGraphs: false}
    cases:
      - name: what is not picked has no effect
        arguments:
          condition: [1, 0, 255, 0]
          trueValue: [1, NaN, Infinity, -Infinity]
          falseValue: [NaN, 2, -Infinity, 4]
        expect: [1, 2, Infinity, 4]
      - name: broadcasts all three operands
        arguments: {condition: [1, 0], trueValue: [[1], [2]], falseValue: [[[7]], [[8]]]}
        expect: [[[1, 7], [2, 7]], [[1, 8], [2, 8]]]
      - name: scalars of 64 bits
        arguments:
          condition: 0
          trueValue: {data: 1, dataType: uint64}
          falseValue: 18446744073709551615
        expect: 18446744073709551615
      - name: a condition of floats
        arguments: {condition: {shape: [], dataType: float32}, trueValue: 1, falseValue: 2}
        throws: TypeError
      - name: two data types
        arguments: {condition: 1, trueValue: {shape: [2]}, falseValue: {shape: [2], dataType: int32}}
        throws: TypeError
      - name: a condition that does not broadcast
        arguments: {condition: {shape: [3]}, trueValue: {shape: [2]}, falseValue: 2}
        throws: TypeError
      - name: values that do not broadcast
        arguments: {condition: 1, trueValue: {shape: [2]}, falseValue: {shape: [3]}}
        throws: TypeError
