format: 1
enums:
  MLOperandDataType: [float32, float16, int32]
  MLShiftMode: [zero, wrap]
dictionaries:
  MLOperatorOptions:
    inherits: null
    members:
      label: {type: USVString, default: "", description: A name.}
  MLShiftOptions:
    members:
      mode: {type: MLShiftMode, default: zero, description: What enters. `wrap` is what left.}
      gain: {type: double, default: 1, description: A factor.}
helpers:
  scaled: |
    function scaled(builder, x, gain) {
      return builder.shift(x, 0, {gain, mode: 'wrap'});
    }
ops:
  shift:
    description: Moves `input` by `steps`, times `gain`.
    formula: gain × input[i − steps]
    arguments:
      input: {description: A tensor.}
      steps: {type: unsigned long, description: How far.}
    options: MLShiftOptions
    sizes: {length: "input.shape[0]"}
    operands:
      input: {types: [float32, float16], ranks: 1}
      output: {types: same as input, ranks: 1, shape: input.shape}
    checks:
      - require: steps < input.shape[0]
        otherwise: "`steps` is too large"
      - require: options.gain !== 0
    tolerance: 1
    cases:
      - {name: fills, arguments: {input: [1, 2], steps: 1}, options: {gain: 2}, expect: [0, 2]}
      - {name: wraps, arguments: {input: [1, 2], steps: 1}, options: {mode: wrap}, expect: [2, 1]}
      - {name: in float16, dataType: float16, arguments: {input: [1], steps: 0}, expect: [1]}
      - {name: too far, arguments: {input: [1], steps: 1}, throws: TypeError}
      - {name: an integer, dataType: int32, arguments: {input: [1], steps: 0}, throws: TypeError}
  twice:
    description: Doubles.
    formula: 2x
    arguments: {input: {description: A tensor.}}
    operands:
      input: {types: [float32], ranks: 1}
      output: {types: same as input}
    decomposition: |
      const x = input;
      return scaled(builder, x, 2);
    tolerance: 0
  copy:
    description: Copies.
    formula: x
    arguments: {input: {description: A tensor.}}
    operands:
      input: {types: any}
      output: {types: same as input, ranks: same as input}
    tolerance: 0
