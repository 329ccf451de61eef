format: 1

enums:
  MLPaddingMode: [constant, edge, reflection]

dictionaries:
  MLPadOptions:
    members:
      mode:
        type: MLPaddingMode
        default: constant
        description: >
          What fills the new elements: `value`, the nearest element of the input,
          or the input mirrored about its outermost element.
      value: {type: MLNumber, default: 0, description: The fill of the constant mode.}

ops:
  pad:
    description: Adds elements before and after a tensor, along each axis.
    formula: output[beginningPadding + i] = input[i]
    category: Tensor manipulation
    result: The padded tensor. Each size is that of `input`, plus the two paddings of that axis.
    arguments:
      input: {description: The input tensor.}
      beginningPadding:
        type: sequence<[EnforceRange] unsigned long>
        description: For each axis, how many elements come before the input.
      endingPadding:
        type: sequence<[EnforceRange] unsigned long>
        description: For each axis, how many elements come after it.
    options: MLPadOptions
    operands:
      input: {types: any, requiredTypes: [float32, float16]}
      output: {types: same as input, ranks: same as input, shape: outputShape}
    sizes:
      outputShape: input.shape.map((size, axis) => beginningPadding[axis] + size + endingPadding[axis])
    pinned: true
    checks:
      - require: beginningPadding.length === input.shape.length && endingPadding.length === input.shape.length
        otherwise: the length of `beginningPadding` or `endingPadding` is not the rank of `input`
      - require: >
          options.mode !== 'reflection' ||
          input.shape.every((size, axis) => beginningPadding[axis] < size && endingPadding[axis] < size)
        otherwise: the option `mode` is reflection and a padding is not below the size of its axis
      - require: outputShape.every(isDimension)
        otherwise: a padded size is not a valid dimension
    tolerance: 0
    cases:
      - name: fills with zeros by default
        example: true
        arguments: {input: [[1, 2]], beginningPadding: [1, 0], endingPadding: [0, 1]}
        expect: [[0, 0, 0], [1, 2, 0]]
      - name: repeats the edge
        example: true
        arguments: {input: [1, 2], beginningPadding: [3], endingPadding: [1]}
        options: {mode: edge}
        expect: [1, 1, 1, 1, 2, 2]
      - name: a reflection does not repeat the edge
        example: true
        arguments: {input: [1, 2, 3], beginningPadding: [2], endingPadding: [1]}
        options: {mode: reflection}
        expect: [3, 2, 1, 2, 3, 2]
      - name: the value keeps all 64 bits
        dataType: uint64
        arguments: {input: [1], beginningPadding: [1], endingPadding: [0]}
        options: {value: 18446744073709551613}
        expect: [18446744073709551613, 1]
      - name: the value saturates
        dataType: int8
        arguments: {input: [1], beginningPadding: [0], endingPadding: [1]}
        options: {value: -1000}
        expect: [1, -128]
      - name: takes a scalar
        arguments: {input: 7, beginningPadding: [], endingPadding: []}
        expect: 7
      - name: too many beginnings
        arguments: {input: &two {shape: [2]}, beginningPadding: [1, 1], endingPadding: [1]}
        throws: TypeError
      - {name: too few endings, arguments: {input: *two, beginningPadding: [1], endingPadding: []}, throws: TypeError}
      - name: a reflection that begins too early
        arguments: {input: *two, beginningPadding: [2], endingPadding: [0]}
        options: {mode: reflection}
        throws: TypeError
      - name: a reflection that ends too late
        arguments: {input: *two, beginningPadding: [0], endingPadding: [2]}
        options: {mode: reflection}
        throws: TypeError
      - name: too long an output
        arguments: {input: *two, beginningPadding: [2147483646], endingPadding: [0]}
        throws: TypeError
      - name: too few items in beginningPadding
        pin: true
        arguments: {input: {shape: [1]}, beginningPadding: [], endingPadding: [0]}
        throws: TypeError
      - name: too many items in endingPadding
        pin: true
        arguments: {input: {shape: []}, beginningPadding: [], endingPadding: [0]}
        throws: TypeError
      - name: each axis has its own size
        pin: true
        arguments: {input: {shape: [2, 1]}, beginningPadding: [0, 0], endingPadding: [0, 1]}
        options: {mode: reflection}
        throws: TypeError
      - name: each axis has its own item of beginningPadding
        pin: true
        arguments: {input: {shape: [2, 1]}, beginningPadding: [1, 0], endingPadding: [0, 0]}
        options: {mode: reflection}
        expect: {shape: [3, 1]}
