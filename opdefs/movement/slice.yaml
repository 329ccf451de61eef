format: 1

dictionaries:
  MLSliceOptions:
    members:
      strides:
        type: sequence<[EnforceRange] unsigned long>
        description: For each axis, the step from one kept element to the next. If absent, 1.

ops:
  slice:
    description: Cuts a box out of a tensor, and keeps every element in it or every nth.
    formula: output[i] = input[starts + i × strides]
    category: Tensor manipulation
    result: The kept elements. Each size is that in `sizes`, divided by its stride and rounded up.
    arguments:
      input: {description: The input tensor.}
      starts:
        type: sequence<[EnforceRange] unsigned long>
        description: For each axis, the index at which the box begins.
      sizes:
        type: sequence<[EnforceRange] unsigned long>
        description: For each axis, the extent of the box in the input, before `strides` apply.
    options: MLSliceOptions
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32, int8, uint8]}
      output: {types: same as input, ranks: same as input, shape: outputShape}
    sizes:
      rank: input.shape.length
      strides: options.strides ?? input.shape.map(() => 1)
      outputShape: sizes.map((size, axis) => Math.ceil(size / strides[axis]))
    pinned: true
    checks:
      - require: starts.length === rank && sizes.length === rank && strides.length === rank
        otherwise: the length of `starts`, `sizes` or `strides` is not the rank of `input`
      - require: "!sizes.includes(0) && !strides.includes(0)"
        otherwise: an item of `sizes` or `strides` is 0
      - require: input.shape.every((size, axis) => starts[axis] + sizes[axis] <= size)
        otherwise: the box of `starts` and `sizes` reaches past the end of `input`
    tolerance: 0
    cases:
      - name: cuts a box
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]], starts: [1, 1], sizes: [1, 2]}
        expect: [[5, 6]]
      - name: sizes count elements of the input
        example: true
        arguments: {input: [0, 1, 2, 3, 4, 5, 6], starts: [1], sizes: [5]}
        options: {strides: [2]}
        expect: [1, 3, 5]
      - name: takes a scalar
        arguments: {input: 7, starts: [], sizes: []}
        expect: 7
      - {name: too many starts, arguments: {input: &four {shape: [4]}, starts: [0, 0], sizes: [1]}, throws: TypeError}
      - {name: too few sizes, arguments: {input: *four, starts: [0], sizes: []}, throws: TypeError}
      - name: too many strides
        arguments: {input: *four, starts: [0], sizes: [1]}
        options: {strides: [1, 1]}
        throws: TypeError
      - {name: a size of 0, arguments: {input: *four, starts: [0], sizes: [0]}, throws: TypeError}
      - name: a stride of 0
        arguments: {input: *four, starts: [0], sizes: [1]}
        options: {strides: [0]}
        throws: TypeError
      - {name: past the end, arguments: {input: *four, starts: [2], sizes: [3]}, throws: TypeError}
      - name: a stride above the size
        pin: true
        arguments: {input: {shape: [4]}, starts: [1], sizes: [2]}
        options: {strides: [3]}
        expect: {shape: [1]}
      - name: too few items in starts
        pin: true
        arguments: {input: {shape: [1]}, starts: [], sizes: [1]}
        throws: TypeError
      - name: too many items in sizes
        pin: true
        arguments: {input: {shape: []}, starts: [], sizes: [1]}
        throws: TypeError
      - name: too few items in strides
        pin: true
        arguments: {input: {shape: [1]}, starts: [0], sizes: [1]}
        options: {strides: []}
        throws: TypeError
      - name: each axis has its own item of starts
        pin: true
        arguments: {input: {shape: [2, 1]}, starts: [1, 0], sizes: [1, 1]}
        expect: {shape: [1, 1]}
      - name: each axis has its own item of sizes
        pin: true
        arguments: {input: {shape: [2, 2]}, starts: [0, 1], sizes: [2, 1]}
        expect: {shape: [2, 1]}
