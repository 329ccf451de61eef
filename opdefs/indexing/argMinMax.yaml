format: 1

dictionaries:
  MLArgMinMaxOptions:
    members:
      keepDimensions: {type: boolean, default: false, description: Whether the output keeps `axis` with size 1.}
      outputDataType: {type: MLOperandDataType, default: int32, description: The data type of the indices.}

sections:
  argMinMax:
    title: argMin/argMax operations
    headingId: api-mlgraphbuilder-argminmax
    operation: argMin/argMax
    description: Each of these finds where, along one axis, the input has its smallest or its largest element.

family:
  pinned: true
  category: Reduction
  section: argMinMax
  result: >
    The indices along `axis`, of the data type `outputDataType`. It has the shape of `input` without that axis, or
    with a size of 1 there if `keepDimensions` is true.
  arguments:
    input: {description: The input tensor.}
    axis: {type: "[EnforceRange] unsigned long", description: The axis to search along.}
  options: MLArgMinMaxOptions
  operands:
    input: {types: any, requiredTypes: [float32, float16, int32], ranks: 1 to N}
    output:
      types: [int32, int64]
      requiredTypes: [int32]
      typeFrom: outputDataType
      shape: reducedShape(input.shape, [axis], options.keepDimensions)
  checks:
    - require: axis < input.shape.length
  tolerance: 0

ops:
  argMin:
    description: Finds the index of the smallest element along an axis. Among equal ones, any may be chosen.
    formula: an i for which x[i] = min(x)
    cases:
      - name: drops the axis
        arguments: {input: [[3, -Infinity, 2], [0, 5, -1]], axis: 1}
        expect: [1, 2]
      - name: tells neighbouring 64-bit integers apart
        dataType: int64
        arguments: {input: [9007199254740993, 9007199254740992], axis: 0}
        expect: 1
      - &noAxis {name: no such axis, arguments: {input: {shape: [2]}, axis: 1}, throws: TypeError}
      - {name: a scalar, arguments: {input: {shape: []}, axis: 0}, throws: TypeError}
      - name: unsigned indices
        arguments: {input: {shape: [2]}, axis: 0}
        options: {outputDataType: uint32}
        throws: TypeError

  argMax:
    description: Finds the index of the largest element along an axis. Among equal ones, any may be chosen.
    formula: an i for which x[i] = max(x)
    cases:
      - name: keeps the axis, and gives int64
        arguments: {input: [[3, 1, 2], [0, 5, -1]], axis: 0}
        options: {keepDimensions: true, outputDataType: int64}
        expect: [[0, 1, 0]]
      - name: tells neighbouring 64-bit integers apart
        dataType: uint64
        arguments: {input: [18446744073709551614, 18446744073709551615], axis: 0}
        expect: 1
      - *noAxis
