format: 1

dictionaries:
  MLReverseOptions:
    members:
      axes:
        type: sequence<[EnforceRange] unsigned long>
        description: The axes to reverse. If absent, all of them; if empty, none.

ops:
  reverse:
    description: Reverses the order of the elements along some axes.
    formula: output[i] = input[size − 1 − i] along each of the axes
    category: Tensor manipulation
    headingId: api-mlgraphbuilder-reverse-method
    result: It has the shape and the data type of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLReverseOptions
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32]}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    pinned: true
    checks:
      - require: areAxes(options.axes ?? [], input.shape.length)
        otherwise: the option `axes` repeats an axis or names one that `input` lacks
    tolerance: 0
    cases:
      - name: reverses every axis by default
        arguments: {input: [[1, 2], [3, 4]]}
        expect: [[4, 3], [2, 1]]
      - name: reverses one axis
        arguments: {input: [[1, 2], [3, 4]]}
        options: {axes: [0]}
        expect: [[3, 4], [1, 2]]
      - name: an empty list reverses nothing
        arguments: {input: [1, 2]}
        options: {axes: []}
        expect: [1, 2]
      - {name: no such axis, arguments: {input: {shape: [2]}}, options: {axes: [1]}, throws: TypeError}
      - {name: a repeated axis, arguments: {input: {shape: [2]}}, options: {axes: [0, 0]}, throws: TypeError}
      - {name: the last axis, pin: true, arguments: {input: {shape: [1]}}, options: {axes: [0]}, expect: {shape: [1]}}
