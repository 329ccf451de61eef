format: 1

enums:
  MLInterpolationMode: [nearest-neighbor, linear]

dictionaries:
  MLResample2dOptions:
    members:
      mode:
        type: MLInterpolationMode
        default: nearest-neighbor
        description: >
          Whether an output element is the nearest input element (the earlier one at a tie),
          or a bilinear blend of the four around it.
      scales:
        type: sequence<float>
        description: A factor for the size of each of the two `axes`; the product is rounded down. If absent, 1.
      sizes:
        type: sequence<[EnforceRange] unsigned long>
        description: The output size of each of the two `axes`. It takes the place of `scales`.
      axes:
        type: sequence<[EnforceRange] unsigned long>
        description: The two axes to resize. If absent, the last two.

ops:
  resample2d:
    description: Resizes two axes of a tensor, as an image is resized, with each element at the centre of its cell.
    formula: output[i] = input at (i + ½) × input size / output size − ½, kept inside the input
    category: Tensor manipulation
    headingId: api-mlgraphbuilder-resample2d-method
    result: The resized tensor. Its other two axes are those of `input`.
    arguments:
      input: {description: The input tensor.}
    options: MLResample2dOptions
    operands:
      input: {types: [float32, float16, uint8, int8], requiredTypes: [float32, float16], ranks: 4}
      output: {types: same as input, ranks: 4, shape: "input.shape.with(axes[0], outputSizes[0]).with(axes[1], outputSizes[1])"}
    sizes:
      axes: options.axes ?? [2, 3]
      scales: options.scales ?? [1, 1]
      scaledSizes: axes.map((axis, index) => Math.floor(input.shape[axis] * scales[index]))
      outputSizes: options.sizes ?? scaledSizes
    pinned: true
    checks:
      - require: scales.length === 2 && scales.every((scale) => scale > 0)
        otherwise: the option `scales` is not two positive numbers
      - require: axes.length === 2 && areAxes(axes, input.shape.length)
        otherwise: the option `axes` is not two different axes of `input`
      - require: outputSizes.length === 2 && outputSizes.every(isDimension)
        otherwise: the output sizes, from `sizes` or else from `scales`, are not two valid dimensions
    tolerance:
      float32: "options.mode === 'linear' ? 84 : 0"
      float16: "options.mode === 'linear' ? 10 : 0"
      default: "options.mode === 'linear' ? 1 : 0"
    cases:
      - name: a tie goes to the earlier element
        arguments: {input: [[[[1, 2, 3, 4]]]]}
        options: {scales: [2, 0.5]}
        expect: [[[[1, 3], [1, 3]]]]
      - name: blends, and holds the edges
        example: true
        arguments: {input: [[[[0, 4], [8, 12]]]]}
        options: {mode: linear, sizes: [1, 4], scales: [9, 9]}
        expect: [[[[4, 5, 7, 8]]]]
        tolerance: 0
      - name: an infinity survives where nothing is blended
        arguments: {input: [[[[Infinity, 1]]]]}
        options: {mode: linear}
        expect: [[[[Infinity, 1]]]]
      - name: integers round to nearest, on axes in any order
        dataType: uint8
        arguments: {input: {shape: [2, 1, 1, 1], data: [0, 255]}}
        options: {mode: linear, axes: [3, 0], sizes: [1, 4]}
        expect: {shape: [4, 1, 1, 1], data: [0, 64, 191, 255]}
        tolerance: 0
      - {name: a matrix, arguments: {input: {shape: [2, 2]}}, throws: TypeError}
      - name: three scales
        arguments: &image {input: {shape: [1, 1, 2, 2]}}
        options: {scales: [1, 1, 1]}
        throws: TypeError
      - name: a scale of 0 that sizes override
        arguments: *image
        options: {scales: [1, 0], sizes: [1, 1]}
        throws: TypeError
      - {name: a scale that leaves nothing, arguments: *image, options: {scales: [1, 0.4]}, throws: TypeError}
      - {name: a size of 0, arguments: *image, options: {sizes: [1, 0]}, throws: TypeError}
      - {name: three sizes, arguments: *image, options: {sizes: [1, 1, 1]}, throws: TypeError}
      - {name: a repeated axis, arguments: *image, options: {axes: [2, 2]}, throws: TypeError}
      - {name: no such axis, arguments: *image, options: {axes: [2, 4]}, throws: TypeError}
      - {name: one axis, arguments: *image, options: {axes: [2]}, throws: TypeError}
      - name: too few items in scales
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {scales: []}
        throws: TypeError
      - name: the first item of scales is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {scales: [0.0, 1.0], sizes: [1, 1]}
        throws: TypeError
      - name: too many items in axes
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {axes: [0, 1, 2]}
        throws: TypeError
      - name: too few items in axes
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {sizes: [1, 1], axes: []}
        throws: TypeError
      - name: the first item of axes is past the rank
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {axes: [4, 0]}
        throws: TypeError
      - name: too few items in sizes
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {sizes: []}
        throws: TypeError
