# Anchored at commit c515210. After a change: opspec experiment snippet-fixes --upstream CHECKOUT --write
format: 1
edits:
  - function: batchNormalization
    why: The code throws if `scale` or `bias` is absent, although both are optional.
    find: return builder.add(
    above: |
      const one = builder.constant(input.dataType, 1);
      const zero = builder.constant(input.dataType, 0);
    also:
      - find: builder.reshape(options.scale, shape)
        replace: 'options.scale ? builder.reshape(options.scale, shape) : one'
      - find: builder.reshape(options.bias, shape)
        replace: 'options.bias ? builder.reshape(options.bias, shape) : zero'

  - function: batchNormalization
    why: The code handles only a 4-D input with `axis` 1, which is a stated restriction.
    find: '[1, input.shape[options.axis], 1, 1]'
    replace: 'input.shape.map((size, i) => i == options.axis ? size : 1)'
    also:
      - section: api-mlgraphbuilder-batchnorm
        find: when the input tensor is 4-D … layout
        digest: sha256-15b86ffe
        replace: ''

  - function: quantizeLinear
    why: The result is clamped to the range of uint8, whatever the output's data type.
    find: const clampedInput
    above: |
      const [minValue, maxValue] = {
        int8: [-128, 127],
        uint8: [0, 255],
        int32: [-(2 ** 31), 2 ** 31 - 1],
        uint32: [0, 2 ** 32 - 1]
      }[zeroPoint.dataType];
    also:
      - find: "{'minValue': 0, 'maxValue': 255}"
        replace: '{minValue, maxValue}'
      - follows: zeroPoint,
        find: 0, 255
        replace: minValue, maxValue

  - function: gru
    why: An absent bias (or, in `lstm()`, peephole weight) is passed on as `null`, which Web IDL rejects where it expects an operand.
    follows: ':'
    find: 'null'
    times: 2
    replace: undefined
    also:
      - {function: lstm, follows: ':', find: 'null', times: 3, replace: undefined}

  - function: gru
    why: The weights lose every dimension of size 1, and not just the first, so the code throws if `inputSize` or `hiddenSize` equals one.
    follows: hiddenSize, inputSize])
    find: )
    replace: ', [0])'
    also:
      - {follows: '* hiddenSize, hiddenSize])', find: ), replace: ', [0])'}
      - {function: lstm, follows: 'hiddenSize, inputSize])', find: ), replace: ', [0])'}
      - {follows: '* hiddenSize, hiddenSize])', find: ), replace: ', [0])'}

  - function: gru
    why: The default initial state is always float32, so the code throws for a float16 input.
    find: const desc … fill(0));
    digest: sha256-0a8f524a
    replace: |
      hiddenState = builder.expand(
        builder.constant(input.dataType, 0),
        [numDirections, batchSize, hiddenSize]);
    also:
      - function: lstm
        follows: (!hiddenState) {
        find: const desc … fill(0));
        digest: sha256-0a8f524a
        replace: |
          hiddenState = builder.expand(
            builder.constant(input.dataType, 0),
            [numDirections, batchSize, hiddenSize]);
      - follows: (!cellState) {
        find: const desc … fill(0));
        digest: sha256-aa5bed3f
        replace: |
          cellState = builder.expand(
            builder.constant(input.dataType, 0),
            [numDirections, batchSize, hiddenSize]);

  - function: gruCell
    why: The code handles only the default `activations`, which is a stated restriction, but the code for `gru()` calls this operation with others too.
    find: const inputSize
    below: const activations = options.activations ?? ['sigmoid', 'tanh'];
    also:
      - {find: builder.sigmoid, times: 2, replace: 'builder[activations[0]]'}
      - {find: builder.tanh, times: 2, replace: 'builder[activations[1]]'}

  - function: gruCell
    why: The code handles only the default `layout`, which is a stated restriction, but the code for `gru()` calls this operation with others too.
    find: const inputSize
    below: |
      const zRow = options.layout.indexOf('z') * hiddenSize;
      const rRow = options.layout.indexOf('r') * hiddenSize;
    also:
      - {follows: 'options.bias, [', find: '0', precedes: ']', replace: zRow}
      - {follows: 'options.recurrentBias, [', find: '0', precedes: ']', replace: zRow}
      - {follows: '[', find: '0', precedes: ', 0]', times: 2, replace: zRow}
      - {follows: 'options.bias, [', find: 'hiddenSize], [hiddenSize]) : zero', replace: 'rRow], [hiddenSize]) : zero'}
      - {follows: 'options.recurrentBias, [', find: hiddenSize, precedes: ']', replace: rRow}
      - {follows: '[', find: hiddenSize, precedes: ', 0]', times: 2, replace: rRow}
      - section: api-mlgraphbuilder-grucell
        find: when the weight layout … respectively
        digest: sha256-2839a35e
        replace: ''

  - function: instanceNormalization
    why: The code adds `epsilon` as a number where an operand is needed, so every call throws.
    follows: builder.sqrt(
    find: builder.add(variance, options.epsilon)
    replace: |
      builder.add(
        variance, builder.constant(input.dataType, options.epsilon))
    also:
      - function: layerNormalization
        follows: builder.sqrt(
        find: builder.add(variance, options.epsilon)
        replace: |
          builder.add(
            variance, builder.constant(input.dataType, options.epsilon))

  - function: instanceNormalization
    why: The code throws if `scale` or `bias` is absent, although both are optional.
    find: return builder.add(
    above: |
      const one = builder.constant(input.dataType, 1);
      const zero = builder.constant(input.dataType, 0);
    also:
      - find: builder.reshape(options.scale, shape)
        replace: 'options.scale ? builder.reshape(options.scale, shape) : one'
      - find: builder.reshape(options.bias, shape)
        replace: 'options.bias ? builder.reshape(options.bias, shape) : zero'

  - function: instanceNormalization
    why: The code handles only the "nchw" layout, which is a stated restriction.
    find: 'const reduceOptions = {axes: [2, 3],'
    replace: |
      const axes = options.layout == 'nchw' ? [2, 3] : [1, 2];
      const reduceOptions = {axes,
    also:
      - find: const shape = [1, input.shape[1], 1, 1]
        replace: |
          const shape =
            options.layout == 'nchw' ? [1, input.shape[1], 1, 1] : [input.shape[3]]
      - section: api-mlgraphbuilder-instancenorm
        find: when the input tensor is 4-D … layout
        digest: sha256-15b86ffe
        replace: ''

  - function: layerNormalization
    why: The code throws if `scale` or `bias` is absent, and it has a stated restriction to the axes 1, 2 and 3 of a 4-D input.
    find: the spatial dimensions … tensor.
    digest: sha256-a7820b3d
    replace: |
      the given axes,
      // which default to all but the first.
    also:
      - find: 'const reduceOptions = {axes: [1, 2, 3],'
        replace: |
          const axes = options.axes ?? [...input.shape.keys()].slice(1);
          const reduceOptions = {axes,
      - find: parameter (i.e. [1,2,3]).
        replace: |
          parameter, in that order.
          const permutation = [...axes.keys()].sort((a, b) => axes[a] - axes[b]);
          const shape = input.shape.map((size, i) => axes.includes(i) ? size : 1);
          const align = operand =>
            builder.reshape(builder.transpose(operand, {permutation}), shape);
          const one = builder.constant(input.dataType, 1);
          const zero = builder.constant(input.dataType, 0);
      - {follows: builder.mul(, find: options.scale, replace: 'options.scale ? align(options.scale) : one'}
      - {follows: ',', find: options.bias, replace: 'options.bias ? align(options.bias) : zero'}
      - section: api-mlgraphbuilder-layernorm
        find: when the axes parameter is set to [1,2,3]
        replace: ''

  - function: lstmCell
    why: The code handles only the default `activations`, which is a stated restriction, but the code for `lstm()` calls this operation with others too.
    find: const inputSize
    below: const activations = options.activations ?? ['sigmoid', 'tanh', 'tanh'];
    also:
      - {find: builder.sigmoid, times: 3, replace: 'builder[activations[0]]'}
      - {follows: g =, find: builder.tanh, replace: 'builder[activations[1]]'}
      - {find: builder.tanh, precedes: (ct), replace: 'builder[activations[2]]'}

  - function: lstmCell
    why: The code handles only the default `layout`, which is a stated restriction, but the code for `lstm()` calls this operation with others too.
    find: const inputSize
    below: |
      const fRow = options.layout.indexOf('f') * hiddenSize;
      const gRow = options.layout.indexOf('g') * hiddenSize;
      const oRow = options.layout.indexOf('o') * hiddenSize;
    also:
      - {follows: 'options.bias, [', find: 2 * hiddenSize, precedes: ']', replace: fRow}
      - {follows: 'options.recurrentBias, [', find: 2 * hiddenSize, precedes: ']', replace: fRow}
      - {follows: '[', find: 2 * hiddenSize, precedes: ', 0]', times: 2, replace: fRow}
      - {find: 3 * hiddenSize, times: 4, replace: gRow}
      - {follows: 'options.bias, [', find: hiddenSize, precedes: ']', replace: oRow}
      - {follows: 'options.recurrentBias, [', find: hiddenSize, precedes: ']', replace: oRow}
      - {follows: '[', find: hiddenSize, precedes: ', 0]', times: 2, replace: oRow}
      - section: api-mlgraphbuilder-lstmcell
        find: when the weight layout … respectively
        digest: sha256-a73ab10f
        replace: ''

  - function: reduceSumSquare
    why: The exponent is a number where an operand is needed, so every call throws.
    find: pow(input, 2)
    replace: mul(input, input)

  - function: split
    why: The code writes to `input.shape`, which is a frozen array, so every slice has the size of the whole input.
    follows: let sizes =
    find: inputShape
    replace: Array.from(inputShape)

  - function: split
    why: The code handles only a list of sizes and not a count, which is a stated restriction.
    find: // This sample shows … array.
    digest: sha256-ebecf391
    replace: |
      if (typeof splits == 'number')
        splits = Array(splits).fill(input.shape[options.axis] / splits);

  - function: where
    why: The code returns nothing, and it multiplies the value that is not selected by 0, which turns an infinity into NaN. It also clamps a uint8, which an implementation need not support.
    find: builder.add( … falseValue.dataType)));
    digest: sha256-22ce338d
    replace: |
      // This sum only finds the shape that the three operands broadcast to.
      const {shape} = builder.add(
        builder.add(trueValue, falseValue), builder.cast(c, trueValue.dataType));
      const count = shape.reduce((a, b) => a * b, 1);
      const values = builder.concat(
        [falseValue, trueValue].map(
          operand => builder.reshape(builder.expand(operand, shape), [count])),
        0);
      const places = builder.constant(
        {dataType: 'int32', shape}, new Int32Array(count).map((_, i) => i));
      const offsets =
        builder.mul(builder.cast(c, 'int32'), builder.constant('int32', count));
      return builder.gather(values, builder.add(places, offsets));
    also:
      - find: "builder.clamp(condition, {'minValue': 0, 'maxValue': 1})"
        replace: builder.logicalNot(builder.logicalNot(condition))

  - function: squeeze
    why: The axes are sorted as strings, which puts 10 before 2 and gives the wrong shape.
    find: sort()
    replace: sort((a, b) => a - b)
    also:
      - {function: unsqueeze, find: sort(), replace: 'sort((a, b) => a - b)'}

  - function: flatten
    why: The code slices `axis`, which is a number, instead of the input's shape, so it throws.
    find: axis.slice(0, axis)
    replace: input.shape.slice(0, axis)
    also:
      - find: axis.slice(axis, input.shape.length)
        replace: input.shape.slice(axis)
