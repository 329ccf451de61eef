format: 1

dictionaries:
  MLSplitOptions:
    members:
      axis: {type: "[EnforceRange] unsigned long", default: 0, description: The axis to cut.}

ops:
  split:
    description: Cuts a tensor into consecutive parts along one axis.
    formula: concat(outputs, axis) = input
    category: Tensor manipulation
    result: The parts, in order. They differ from `input` only in their size along `axis`.
    arguments:
      input: {description: The input tensor.}
      splits:
        type: ([EnforceRange] unsigned long or sequence<[EnforceRange] unsigned long>)
        description: The number of equal parts, or the size of each part.
    options: MLSplitOptions
    returns: sequence<MLOperand>
    supportLimits: MLSplitSupportLimits
    operands:
      input: {types: any, requiredTypes: [float32, float16, int32], ranks: 1 to N}
      outputs:
        types: same as input
        ranks: same as input
        shape: partSizes.map((size) => input.shape.with(options.axis, size))
    sizes:
      length: input.shape[options.axis]
      parts: "Array.isArray(splits) ? splits.length : splits"
      partSizes: "Array.isArray(splits) ? splits : Array(splits).fill(length / splits)"
    pinned: true
    checks:
      - require: options.axis < input.shape.length
      - require: isTensorCount(parts)
        otherwise: the number of parts is not from 1 to 8192
      - require: Array.isArray(splits) || length % splits === 0
        otherwise: the number `splits` does not divide the size of `input` along `axis`
      - require: "!Array.isArray(splits) || !splits.includes(0) && sum(splits) === length"
        otherwise: the list `splits` holds a 0, or does not add up to the size of `input` along `axis`
    decomposition: |
      const {axis} = options;
      const sizes = typeof splits === 'number' ?
        Array(splits).fill(input.shape[axis] / splits) : splits;
      const outputs = [];
      let start = 0;
      for (const size of sizes) {
        const starts = input.shape.map((_, i) => i === axis ? start : 0);
        outputs.push(builder.slice(input, starts, input.shape.with(axis, size)));
        start += size;
      }
      return outputs;
    tolerance: 0
    cases:
      - name: cuts into equal parts
        arguments: {input: [1, 2, 3, 4, 5, 6], splits: 3}
        expect: [[1, 2], [3, 4], [5, 6]]
      - name: cuts columns of given widths
        example: true
        arguments: {input: [[1, 2, 3], [4, 5, 6]], splits: [1, 2]}
        options: {axis: 1}
        expect: [[[1], [4]], [[2, 3], [5, 6]]]
      - {name: no such axis, arguments: {input: {shape: [4]}, splits: 2}, options: {axis: 1}, throws: TypeError}
      - {name: no parts, arguments: {input: {shape: [4]}, splits: 0}, throws: TypeError}
      - {name: an empty list, arguments: {input: {shape: [4]}, splits: []}, throws: TypeError}
      - {name: too many parts, arguments: {input: {shape: [8193]}, splits: 8193}, throws: TypeError}
      - {name: unequal parts, arguments: {input: {shape: [4]}, splits: 3}, throws: TypeError}
      - {name: an empty part, arguments: {input: {shape: [4]}, splits: [4, 0]}, throws: TypeError}
      - {name: parts that fall short, arguments: {input: {shape: [4]}, splits: [1, 2]}, throws: TypeError}
      - name: splits that add up to too much
        pin: true
        arguments: {input: {shape: [1]}, splits: [1, 1]}
        throws: TypeError
