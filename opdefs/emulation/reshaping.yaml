format: 1

# Other frameworks have these; WebNN shows how to get them from reshape.
family:
  method: false
  arguments:
    input: {description: The input tensor.}
  operands:
    input: {types: any, requiredTypes: [float32, float16, int32, int8, uint8]}
    output: {types: same as input}
  tolerance: 0

ops:
  squeeze:
    description: Removes axes of size 1.
    formula: the shape without those of the axes that have size 1
    headingId: emulation-squeeze
    arguments:
      axes:
        type: sequence<[EnforceRange] unsigned long>
        description: The axes to remove; one whose size is not 1 stays. An empty list stands for all axes.
    operands:
      output:
        shape: input.shape.filter((size, axis) => size !== 1 || (axes.length > 0 && !axes.includes(axis)))
    checks:
      - require: areAxes(axes, input.shape.length)
        otherwise: the list `axes` repeats an axis or names one that `input` lacks
    decomposition: |
      const named = (axis) => !axes?.length || axes.includes(axis);
      return builder.reshape(
        input, input.shape.filter((size, axis) => size !== 1 || !named(axis)));
    cases:
      - name: an empty list removes every axis of size 1
        arguments: {input: [[[1], [2]]], axes: []}
        expect: [1, 2]
      - name: an axis stays if it is longer or not named
        arguments: {input: [[[1], [2]]], axes: [2, 1]}
        expect: [[1, 2]]
      - name: takes axes past 9
        arguments: {input: {shape: [1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 3], data: 7}, axes: [2, 10]}
        expect: {shape: [1, 1, 2, 1, 1, 1, 1, 1, 1, 3], data: 7}
      - {name: no such axis, arguments: {input: {shape: [1]}, axes: [1]}, throws: TypeError}

  unsqueeze:
    description: Inserts axes of size 1.
    formula: the shape with a 1 at each of the axes
    headingId: emulation-unsqueeze
    arguments:
      axes:
        type: sequence<[EnforceRange] unsigned long>
        description: The positions that the new axes have in the output.
    operands:
      output:
        shape: >-
          range(input.shape.length + axes.length).map((axis) =>
          axes.includes(axis) ? 1 : input.shape[axis - axes.filter((other) => other < axis).length])
    checks:
      - require: areAxes(axes, input.shape.length + axes.length)
        otherwise: the list `axes` repeats an axis or names one that the output lacks
    decomposition: |
      const sizes = [...input.shape];
      const shape = Array.from(
        {length: sizes.length + axes.length},
        (_, axis) => axes.includes(axis) ? 1 : sizes.shift());
      return builder.reshape(input, shape);
    cases:
      - name: axes count in the output, in any order
        arguments: {input: [1, 2], axes: [2, 0]}
        expect: [[[1], [2]]]
      - name: takes axes past 9
        arguments: {input: {shape: [1, 1, 1, 1, 1, 1, 1, 1, 1, 2], data: 7}, axes: [2, 10]}
        expect: {shape: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2], data: 7}
      - {name: no such axis, arguments: {input: {shape: [1]}, axes: [2]}, throws: TypeError}
      - {name: a repeated axis, arguments: {input: {shape: [1]}, axes: [0, 0]}, throws: TypeError}

  flatten:
    description: Makes a matrix, whose rows run over the axes before `axis` and whose columns run over the rest.
    formula: the shape [product of the sizes before axis, product of the others]
    headingId: emulation-flatten
    arguments:
      axis: {type: "[EnforceRange] unsigned long", description: The first axis that goes into the columns.}
    operands:
      output:
        shape: "[product(input.shape.slice(0, axis)), product(input.shape.slice(axis))]"
    checks:
      - require: axis <= input.shape.length
    decomposition: |
      const rows = elementCount(input.shape.slice(0, axis));
      return builder.reshape(input, [rows, elementCount(input.shape) / rows]);
    cases:
      - name: joins the leading axes
        arguments: {input: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]], axis: 2}
        expect: [[1, 2], [3, 4], [5, 6], [7, 8]]
      - name: a scalar becomes a matrix
        arguments: {input: 7, axis: 0}
        expect: [[7]]
      - {name: an axis past the rank, arguments: {input: {shape: [1]}, axis: 2}, throws: TypeError}
