format: 1

dictionaries:
  MLScatterOptions:
    members:
      axis: {type: "[EnforceRange] unsigned long", default: 0, description: The axis that `indices` select along.}

family:
  pinned: true
  category: Tensor manipulation
  notes:
    - >
      The values of `indices` are known only when the graph runs, so one that is out of range throws no error. An
      implementation clamps it, so that nothing outside the tensor is touched.
  result: A copy of `input`, with `updates` written at `indices`.
  arguments:
    input: {description: The tensor that the output starts as.}
    indices: {description: The positions to write. A negative one counts from the end.}
    updates: {description: The values to write.}
  supportLimits: MLScatterSupportLimits
  operands:
    input: {types: any, requiredTypes: [float32, float16, int32], ranks: 1 to N}
    indices: {types: [int32, uint32, int64], requiredTypes: [int32]}
    updates: {types: same as input}
    output: {types: same as input, shape: input.shape}
  tolerance: 0

ops:
  scatterElements:
    description: Copies a tensor, and overwrites single elements along one axis.
    formula: output[i…, indices[i…, j, k…], k…] = updates[i…, j, k…]
    options: MLScatterOptions
    operands:
      indices: {ranks: same as input}
      updates: {ranks: same as input, shape: indices.shape}
      output: {ranks: same as input}
    checks:
      - require: options.axis < input.shape.length
      - require: equalBut(options.axis, indices.shape, input.shape)
        otherwise: the sizes of `indices` and `input` differ along an axis other than `axis`
    cases:
      - name: each row has indices of its own
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]], indices: [[0], [-1]], updates: [[70], [80]]}
        options: {axis: 1}
        expect: [[70, 2, 3], [4, 5, 80]]
      - {name: no such axis, arguments: {input: [1], indices: [0], updates: [2]}, options: {axis: 1}, throws: TypeError}
      - name: two data types
        arguments: {input: {shape: [2]}, indices: [0], updates: {shape: [1], dataType: int32}}
        throws: TypeError
      - name: more updates than indices
        arguments: {input: {shape: [2]}, indices: [0], updates: {shape: [2]}}
        throws: TypeError
      - name: sizes that differ off the axis
        arguments: {input: {shape: [2, 2]}, indices: [[0]], updates: [[1]]}
        throws: TypeError
      - name: sizes that differ along the first axis
        pin: true
        arguments: {input: {shape: [2, 1]}, indices: {shape: [1, 1], dataType: int32}, updates: {shape: [1, 1]}}
        options: {axis: 1}
        throws: TypeError
      - name: indices that are larger than the input
        pin: true
        arguments: {input: {shape: [1, 1]}, indices: {shape: [1, 2], dataType: int32}, updates: {shape: [1, 2]}}
        throws: TypeError
      - name: each axis has its own size
        pin: true
        arguments: {input: {shape: [2, 1]}, indices: {shape: [1, 1], dataType: int32}, updates: {shape: [1, 1]}}
        expect: {shape: [2, 1]}

  scatterND:
    description: >
      Copies a tensor, and overwrites elements or slices by their coordinates,
      which lie along the last axis of `indices`.
    formula: output[indices[i…, 0], indices[i…, 1], …, k…] = updates[i…, k…]
    operands:
      indices: {ranks: 1 to N}
      updates: {shape: "[...indices.shape.slice(0, -1), ...input.shape.slice(coordinateSize)]"}
      output: {ranks: 1 to N}
    sizes:
      coordinateSize: indices.shape.at(-1)
    checks:
      - require: coordinateSize <= input.shape.length
        otherwise: the last dimension of `indices` is above the rank of `input`
    cases:
      - name: short coordinates write rows
        example: true
        arguments: {input: [[1, 2], [3, 4], [5, 6]], indices: [[-1], [0]], updates: [[70, 71], [80, 81]]}
        expect: [[80, 81], [3, 4], [70, 71]]
      - name: one full coordinate writes a scalar
        example: true
        arguments: {input: [[1, 2], [3, 4]], indices: [1, 0], updates: 9}
        expect: [[1, 2], [9, 4]]
      - name: too many coordinates
        arguments: {input: {shape: [2]}, indices: {shape: [2]}, updates: 1}
        throws: TypeError
      - name: too short a row
        arguments: {input: {shape: [2, 3]}, indices: [[0]], updates: {shape: [1, 2]}}
        throws: TypeError
