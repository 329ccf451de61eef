format: 1

dictionaries:
  MLGatherOptions:
    members:
      axis: {type: "[EnforceRange] unsigned long", default: 0, description: The axis that `indices` select along.}

family:
  pinned: true
  category: Tensor manipulation
  notes:
    - >
      The values of `indices` are known only when the graph runs, so one that is out of range throws no error. An
      implementation clamps it, so that nothing outside the tensor is touched.
  arguments:
    input: {description: The tensor to read from.}
    indices: {description: The positions to read. A negative one counts from the end.}
  supportLimits: MLGatherSupportLimits
  operands:
    input: {types: any, requiredTypes: [float32, float16, int32, int8, uint8], ranks: 1 to N}
    indices: {types: [int32, uint32, int64], requiredTypes: [int32]}
    output: {types: same as input}
  tolerance: 0

ops:
  gather:
    description: Reads whole slices along one axis. In the output, the axes of `indices` take the place of that axis.
    formula: output[i…, j…, k…] = input[i…, indices[j…], k…]
    result: The slices that were read. Its rank is that of `input`, less 1, plus that of `indices`.
    options: MLGatherOptions
    operands:
      output:
        ranks: 1 to N
        shape: "[...input.shape.slice(0, options.axis), ...indices.shape, ...input.shape.slice(options.axis + 1)]"
    checks:
      - &hasAxis
        require: options.axis < input.shape.length
    cases:
      - name: the indices take the place of the axis
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]], indices: {data: [[2, 0]], dataType: uint32}}
        options: {axis: 1}
        expect: [[[3, 1]], [[6, 4]]]
      - name: a scalar index drops the axis
        example: true
        arguments: {input: [[1, 2], [3, 4]], indices: -1}
        expect: [3, 4]
      - name: an index out of range is clamped
        arguments:
          input: [1, 2, 3]
          indices: {data: [3, -4, 9223372036854775807, -9223372036854775808], dataType: int64}
        expect: [3, 1, 3, 1]
      - name: indices of floats
        arguments: {input: {shape: [2]}, indices: {shape: [1], dataType: float32}}
        throws: TypeError
      - &noAxis
        name: no such axis
        arguments: {input: {shape: [2]}, indices: [0, 0]}
        options: {axis: 1}
        throws: TypeError

  gatherElements:
    description: Reads single elements along one axis. The output has the shape of `indices`.
    formula: output[i…, j, k…] = input[i…, indices[i…, j, k…], k…]
    result: The elements that were read, in the shape of `indices`.
    options: MLGatherOptions
    operands:
      input: {requiredTypes: [float32, float16, int32]}
      indices: {ranks: same as input}
      output: {ranks: same as input, shape: indices.shape}
    checks:
      - *hasAxis
      - require: equalBut(options.axis, indices.shape, input.shape)
        otherwise: the sizes of `indices` and `input` differ along an axis other than `axis`
    cases:
      - name: each row has indices of its own
        example: true
        arguments: {input: [[1, 2], [3, 4]], indices: [[1, 1, 0], [0, -1, -2]]}
        options: {axis: 1}
        expect: [[2, 2, 1], [3, 4, 3]]
      - *noAxis
      - {name: two ranks, arguments: {input: {shape: [2, 2]}, indices: {shape: [2]}}, throws: TypeError}
      - name: sizes that differ off the axis
        arguments: {input: {shape: [2, 2]}, indices: {shape: [2, 1]}}
        throws: TypeError
      - name: sizes that differ along the first axis
        pin: true
        arguments: {input: {shape: [1, 1]}, indices: {shape: [2, 1], dataType: int32}}
        options: {axis: 1}
        throws: TypeError
      - name: each axis has its own size
        pin: true
        arguments: {input: {shape: [2, 1]}, indices: {shape: [1, 1], dataType: int32}}
        expect: {shape: [1, 1]}

  gatherND:
    description: Reads elements or slices by their coordinates, which lie along the last axis of `indices`.
    formula: output[i…, k…] = input[indices[i…, 0], indices[i…, 1], …, k…]
    result: >
      The elements or slices that were read. Its shape is that of `indices` without the last dimension, followed by
      the dimensions of `input` that the coordinates do not reach.
    operands:
      indices: {ranks: 1 to N}
      output: {shape: "[...indices.shape.slice(0, -1), ...input.shape.slice(coordinateSize)]"}
    sizes:
      coordinateSize: indices.shape.at(-1)
    checks:
      - require: coordinateSize <= input.shape.length
        otherwise: the last dimension of `indices` is above the rank of `input`
    cases:
      - name: short coordinates read rows
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]], indices: [[1], [-2]]}
        expect: [[4, 5, 6], [1, 2, 3]]
      - name: one full coordinate reads a scalar
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]], indices: [0, -1]}
        expect: 3
      - {name: a scalar index, arguments: {input: {shape: [2]}, indices: {shape: []}}, throws: TypeError}
      - {name: too many coordinates, arguments: {input: {shape: [2]}, indices: {shape: [2]}}, throws: TypeError}
