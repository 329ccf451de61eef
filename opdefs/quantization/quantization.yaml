format: 1

helpers:
  repeatBlocks: |
    // Repeats each element along each axis, until x has the given shape.
    function repeatBlocks(builder, x, shape) {
      shape.forEach((size, axis) => {
        const inner = elementCount(x.shape.slice(axis + 1));
        const outer = elementCount(x.shape) / inner;
        const repeated = builder.expand(
          builder.reshape(x, [outer, 1, inner]),
          [outer, size / x.shape[axis], inner]);
        x = builder.reshape(repeated, x.shape.with(axis, size));
      });
      return x;
    }
  widenInteger: |
    // Makes room for a sum or a difference, which would wrap in the type of x.
    function widenInteger(builder, x) {
      return builder.cast(x, x.dataType.endsWith('int8') ? 'int32' : 'int64');
    }

family:
  pinned: true
  category: Tensor quantization
  notes:
    - >
      Along each axis, the size of `scale` divides that of `input`, and the quotient is the size of a block. A
      `scale` of one element serves the whole tensor.
  arguments:
    input: {description: The input tensor.}
    scale:
      description: The size of one integer step. Each of its elements serves one block of `input`.
      domain: positive
    zeroPoint:
      description: The integer that stands for 0 in each block. It has the shape of `scale`.
      whenAbsent: 0
  supportLimits: MLQuantizeDequantizeLinearSupportLimits
  operands:
    input: {}
    scale: {ranks: same as input}
    zeroPoint: {ranks: same as input, shape: scale.shape}
    output: {ranks: same as input, shape: input.shape}
  checks:
    - require: broadcastsInBlocks(scale.shape, input.shape)
      otherwise: a dimension of `scale` does not divide that of `input`
  tolerance: {default: 1, inGraphs: false}

ops:
  quantizeLinear:
    description: Maps floats to integers, with a scale and a zero point for each block. Results saturate.
    formula: roundEven(input / scale) + zeroPoint, clamped to the range of the output type
    result: The integers, in the shape of `input` and the data type of `zeroPoint`.
    operands:
      input: {types: [float32, float16]}
      scale: {types: same as input}
      zeroPoint: {types: [uint8, int8, uint32, int32], requiredTypes: [uint8, int8]}
      output: {types: same as zeroPoint}
    decomposition: |
      const spread = (x) => repeatBlocks(builder, x, input.shape);
      const [sign, bits] = zeroPoint.dataType.split('int');
      const minValue = sign === 'u' ? 0 : -(2 ** (bits - 1));
      const maxValue = minValue + 2 ** bits - 1;
      // This has 24 bits, so a larger 32-bit result is only near the exact one.
      const quotient = builder.div(
        widen(builder, input), spread(widen(builder, scale)));
      // A cast of a float that is out of range is implementation-defined.
      const span = maxValue - minValue;
      const steps = builder.roundEven(
        builder.clamp(quotient, {minValue: -span, maxValue: span}));
      const offset = spread(widenInteger(builder, zeroPoint));
      const sum = builder.add(builder.cast(steps, offset.dataType), offset);
      // A browser need not support clamp() on integers.
      const bound = (value) => builder.constant(sum.dataType, value);
      const y = builder.min(builder.max(sum, bound(minValue)), bound(maxValue));
      return builder.cast(y, zeroPoint.dataType);
    withFloats:
      operand: output
      description: >
        Maps floats to a narrower type, with a scale and a zero point for each block. For an integer type, the
        quotient is rounded to the nearest even integer, and the result saturates. For a floating point type, the
        quotient keeps its fraction, and the result is converted as by {{MLGraphBuilder/cast()}}.
      formula: convert(input / scale + zeroPoint), where an integer type rounds the quotient first
      result: The quantized values, in the shape of `input`.
      decomposition: |
        if (!/^u?int/.test(zeroPoint.dataType)) {
          // The last cast rounds, and saturates if the type does.
          const wide = (x) => builder.cast(x, 'float32');
          const y = builder.add(
            builder.div(wide(input), repeatBlocks(builder, wide(scale), input.shape)),
            repeatBlocks(builder, wide(zeroPoint), input.shape));
          return builder.cast(y, zeroPoint.dataType);
        }
    caveats:
      - kind: inaccurate
        dataTypes: [float32, float16]
        text: The quotient is a float32, which has 24 bits, so a 32-bit result is only near the exact one.
        where: {output: {above: 16777216}, zeroPoint: {above: 16777216}}
        maxError: {absolute: 128}
        example:
          arguments: {input: [1000], scale: [1e-6], zeroPoint: {data: [0], dataType: int32}}
    cases:
      - name: ties go to even before the zero point is added
        arguments: {input: [0.25, 0.75, -1.25, 0.4, 0.1], scale: [0.5], zeroPoint: [11]}
        expect: [11, 13, 9, 12, 11]
        tolerance: 0
      - name: int8 saturates at both ends
        arguments:
          input: [-Infinity, -200, -5, 200, 3e38]
          scale: [1]
          zeroPoint: {data: [-28], dataType: int8}
        expect: [-128, -128, -33, 127, 127]
        tolerance: 0
      - name: each block has its own scale and zero point
        example: true
        arguments: {input: [[8, 16, 8, 16], [8, 16, 8, 16]], scale: [[1, 2], [4, 8]], zeroPoint: [[0, 10], [20, 30]]}
        expect: [[8, 16, 14, 18], [22, 24, 31, 32]]
        tolerance: 0
      - name: the quotient is beyond float16, and the zero point keeps all 32 bits
        dataType: float16
        arguments:
          input: [60000, -60000]
          scale: [0.125]
          zeroPoint: {data: [4294967291], dataType: uint32}
        expect: [4294967295, 4294487291]
        tolerance: 0
      - {name: two ranks, arguments: {input: {shape: [4]}, scale: 1, zeroPoint: 0}, throws: TypeError}
      - name: uneven blocks
        arguments: {input: {shape: [4]}, scale: {shape: [3]}, zeroPoint: {shape: [3]}}
        throws: TypeError
      - name: too few zero points
        arguments: {input: {shape: [4]}, scale: {shape: [2]}, zeroPoint: [0]}
        throws: TypeError
      - name: two float types
        arguments: {input: {shape: [4]}, scale: {shape: [1], dataType: float16}, zeroPoint: [0]}
        throws: TypeError

  dequantizeLinear:
    description: Maps integers back to floats, with a scale and a zero point for each block.
    formula: (input − zeroPoint) × scale
    result: The floats, in the shape of `input` and the data type of `scale`.
    operands:
      input: {types: [uint8, int8, uint32, int32], requiredTypes: [uint8, int8]}
      scale: {types: [float32, float16]}
      zeroPoint: {types: same as input, requiredTypes: [uint8, int8, int32]}
      output: {types: same as scale}
    decomposition: |
      const spread = (x) => repeatBlocks(builder, x, input.shape);
      const steps = builder.sub(
        widenInteger(builder, input), spread(widenInteger(builder, zeroPoint)));
      const y = builder.mul(
        builder.cast(steps, 'float32'), spread(widen(builder, scale)));
      return builder.cast(y, scale.dataType);
    withFloats:
      operand: input
      description: >
        Maps integers or narrow floats back to floats, with a scale and a zero point for each block. Each result
        is the difference of `input` and `zeroPoint`, times `scale`.
      decomposition: |
        if (!/^u?int/.test(input.dataType)) {
          const wide = (x) => builder.cast(x, 'float32');
          const difference = builder.sub(
            wide(input), repeatBlocks(builder, wide(zeroPoint), input.shape));
          const y = builder.mul(
            difference, repeatBlocks(builder, wide(scale), input.shape));
          return builder.cast(y, scale.dataType);
        }
    cases:
      - name: each block has its own scale and zero point
        example: true
        dataType: uint8
        arguments: {input: [[0, 255, 0, 255]], scale: [[0.5, 2]], zeroPoint: [[128, 5]]}
        expect: [[-64, 63.5, -10, 500]]
      - name: a small difference of large integers
        dataType: int32
        arguments: {input: 2147483647, scale: 0.25, zeroPoint: 2147483644}
        expect: 0.75
      - name: the difference is beyond float16 and int32
        dataType: int32
        arguments:
          input: [2147483647]
          scale: {data: [9.5367431640625e-7], dataType: float16}
          zeroPoint: [-2147483648]
        expect: [4096]
      - name: two integer types
        arguments: {input: {shape: [4], dataType: uint8}, scale: [1], zeroPoint: {shape: [1], dataType: int32}}
        throws: TypeError
      - name: more scales than elements
        arguments: {input: {shape: [1], dataType: uint8}, scale: [1, 1], zeroPoint: [0, 0]}
        throws: TypeError
