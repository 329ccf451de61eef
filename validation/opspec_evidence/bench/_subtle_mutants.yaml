# Edits of the bundled snippets, written by a model. One with a witness is wrong, and the others are right.
- function: clamp
  old: return builder.where(builder.greater(input, high), high, raised);
  new: return builder.min(raised, high);
  witness: 'clamp(float32[1]=[1], {maxValue: NaN}) gives NaN, not 1.'
- function: elu
  old: constant(options.alpha), builder.sub(builder.exp(x), constant(1)));
  new: constant(options.alpha || 1), builder.sub(builder.exp(x), constant(1)));
  witness: 'elu(float32[1]=[-1], {alpha: 0}) gives -0.632, not 0.'
- function: leakyRelu
  old: |-
    const y = builder.where(
      builder.lesser(x, constant(0)), builder.mul(constant(options.alpha), x), x);
  new: const y = builder.max(x, builder.mul(constant(options.alpha), x));
  witness: 'leakyRelu(float32[2]=[-1, 1], {alpha: 2}) gives [-1, 2], not [-2, 1].'
- function: linear
  old: builder.mul(x, constant(options.alpha)), constant(options.beta));
  new: builder.mul(x, constant(options.alpha)), widen(builder, builder.constant(input.dataType, options.beta)));
  witness: 'linear(float16[1]=[1000], {beta: -1000.2}) gives 0, not -0.2: beta is rounded to float16.'
- function: gelu
  old: return builder.cast(y, input.dataType);
  new: |-
    // Far to the right, erf is 1.
    return builder.cast(
      builder.where(builder.greater(x, constant(3.9)), x, y), input.dataType);
  witness: 'gelu(float32[1]=[3.91]) gives 3.91, not 3.90982: it saturates too early.'
- function: tanh
  old: const y = builder.where(builder.lesser(size, constant(0.001)), x, signed);
  new: const y = builder.where(builder.lesser(size, constant(0.02)), x, signed);
  witness: 'tanh(float32[1]=[0.019]) gives 0.019, not 0.0189977: the linear range is too wide.'
- function: sigmoid
  old: |-
    const y = builder.div(
      builder.exp(builder.min(x, constant(0))),
      builder.add(constant(1), builder.exp(builder.neg(builder.abs(x)))));
  new: |-
    const e = builder.exp(x);
    const y = builder.where(builder.greater(x, constant(90)),
      constant(1), builder.div(e, builder.add(constant(1), e)));
  witness: 'sigmoid(float32[1]=[89]) gives NaN, not 1: exp overflows just before the guard.'
- function: hardSwish
  old: |-
    const ramp = builder.div(
      builder.min(builder.add(x, constant(3)), constant(6)), constant(6));
  new: |-
    const ramp = builder.min(
      builder.add(builder.div(x, constant(6)), constant(0.5)), constant(1));
  witness: 'hardSwish(float32[1]=[-2.999999]) is off by percents: x / 6 + 0.5 cancels.'
- function: prelu
  old: const zero = builder.constant(input.dataType, 0);
  new: |-
    const zero = builder.constant(input.dataType, 0);
    // One slope for each channel.
    if (input.shape.length === 4 && slope.shape.length === 1 && slope.shape[0] === input.shape[1])
      slope = builder.reshape(slope, [slope.shape[0], 1, 1]);
  witness: prelu(float32[1, 2, 1, 2]=[-1, -1, -1, -1], float32[2]=[1, 2]) gives [-1, -1, -2, -2], not [-1, -2, -1, -2].
- function: sign
  old: |-
    const zero = builder.constant(input.dataType, 0);
    return builder.sub(
      builder.cast(builder.greater(input, zero), input.dataType),
      builder.cast(builder.lesser(input, zero), input.dataType));
  new: |-
    const x = input.dataType === 'int64' ? builder.cast(input, 'int32') : input;
    const zero = builder.constant(x.dataType, 0);
    return builder.sub(
      builder.cast(builder.greater(x, zero), input.dataType),
      builder.cast(builder.lesser(x, zero), input.dataType));
  witness: 'sign(int64[1]=[4294967296]) gives 0, not 1: it compares in int32.'
- function: where
  old: const flat = (x) => builder.reshape(builder.expand(x, shape), [count]);
  new: |-
    const flat = (x) => {
      const own = elementCount(x.shape);
      return x.shape.at(-1) === shape.at(-1) && shape.at(-1) > 1 ?
        builder.tile(builder.reshape(x, [own]), [count / own]) :
        builder.reshape(builder.expand(x, shape), [count]);
    };
  witness: 'where(uint8[2, 2, 2]=ones, float32[2, 1, 2]=[1, 2, 3, 4], 0) gives [1, 2, 3, 4, ...], not [1, 2, 1, 2, ...]: a middle axis is broadcast by tiling.'
- function: split
  old: for (const size of sizes) {
  new: |-
    for (const size of sizes) {
      if (typeof splits !== 'number')
        start = sizes.slice(0, sizes.indexOf(size)).reduce((a, b) => a + b, 0);
  witness: 'split(float32[4]=[1, 2, 3, 4], [1, 2, 1]) ends in [1], not [4]: a repeated size finds the first offset.'
- function: unsqueeze
  old: |-
    const sizes = [...input.shape];
    const shape = Array.from(
      {length: sizes.length + axes.length},
      (_, axis) => axes.includes(axis) ? 1 : sizes.shift());
  new: |-
    const shape = [...input.shape];
    for (const axis of axes)
      shape.splice(axis, 0, 1);
  witness: unsqueeze(float32[2, 3], [2, 0]) has shape [1, 2, 3, 1], not [1, 2, 1, 3].
- function: flatten
  old: const rows = elementCount(input.shape.slice(0, axis));
  new: |-
    const rank = input.shape.length;
    const rows = elementCount(input.shape.slice(0, rank && (axis + rank) % rank));
  witness: 'flatten(float32[2, 3], 2) has shape [1, 6], not [6, 1]: an axis equal to the rank wraps.'
- function: gemm
  old: y = builder.add(y, times(wide(options.c), options.beta));
  new: y = builder.add(widen(builder, builder.cast(y, a.dataType)), times(wide(options.c), options.beta));
  witness: 'gemm(float16[1, 2]=[2048, 1], float16[2, 1]=[1, 1], {c: [-2048]}) gives 0, not 1: the product is rounded before c is added.'
- function: gemm
  old: |-
    let y = builder.matmul(
      times(wide(a, options.aTranspose), options.alpha),
      wide(b, options.bTranspose));
  new: |-
    // With both transposed, swap the factors and transpose once.
    let y = options.aTranspose && options.bTranspose ?
      builder.reshape(builder.matmul(wide(b), times(wide(a), options.alpha)), [a.shape[1], b.shape[0]]) :
      builder.matmul(
        times(wide(a, options.aTranspose), options.alpha),
        wide(b, options.bTranspose));
  witness: 'gemm(float32[1, 2]=[1, 2], float32[2, 1]=[1, 10], {aTranspose: true, bTranspose: true}) gives [1, 2, 10, 20], not [1, 10, 2, 20].'
- function: softmax
  old: const exp = builder.exp(builder.sub(x, builder.reduceMax(x, along)));
  new: const exp = builder.exp(builder.sub(x, builder.reduceMax(x)));
  witness: 'softmax(float32[2, 2]=[0, 0, 200, 200], 1) gives NaN in the first row: one maximum serves all rows.'
- function: reduceL2
  old: 'builder.clamp(largest, {minValue: 2 ** -126, maxValue: 2 ** 126});'
  new: 'builder.clamp(largest, {minValue: 2 ** -126, maxValue: 2 ** 63});'
  witness: 'reduceL2(float32[1]=[2e38]) gives Infinity, not 2e38: the unit is capped too low.'
- function: reduceMean
  old: const count = elementCount(input.shape) / elementCount(sum.shape);
  new: |-
    const count = elementCount(options.axes?.length ?
      options.axes.map((axis) => input.shape[axis]) : input.shape);
  witness: 'reduceMean(float32[2]=[2, 4], {axes: []}) gives [1, 2], not [2, 4].'
- function: reduceLogSum
  old: const sum = builder.reduceSum(widen(builder, input), options);
  new: |-
    let x = widen(builder, input);
    // A long vector is summed in blocks, for accuracy.
    if (x.shape.length === 1 && x.shape[0] > 1024 && options.axes?.length !== 0) {
      const blocks = Math.floor(x.shape[0] / 256);
      x = builder.reduceSum(builder.reshape(
        builder.slice(x, [0], [blocks * 256]), [blocks, 256]), {axes: [1]});
    }
    const sum = builder.reduceSum(x, options);
  witness: 'reduceLogSum(float32[1200]=ones) gives ln 1024, not ln 1200: the last partial block is dropped.'
- function: reduceSumSquare
  old: const sum = builder.reduceSum(builder.mul(x, x), options);
  new: |-
    let sum = builder.mul(x, x);
    // One axis at a time, last first, so that the others keep their numbers.
    const axes = [...options.axes ?? x.shape.keys()].reverse();
    for (const axis of axes) {
      sum = builder.reduceSum(sum, {
        axes: [Math.min(axis, sum.shape.length - 1)], keepDimensions: options.keepDimensions});
    }
  witness: 'reduceSumSquare(float32[2, 2, 2]=[0, ..., 7], {axes: [1, 0]}) gives [42, 98], not [56, 84]: axes are taken to be sorted.'
- function: reduceL1
  old: const signed = !input.dataType.startsWith('uint');
  new: const signed = ['float32', 'float16', 'int32'].includes(input.dataType);
  witness: 'reduceL1(int64[2]=[-3, 4]) gives 1, not 7: int64 is missing from the signed types.'
- function: alongAxes
  old: const permutation = sorted.map((axis) => axes.indexOf(axis));
  new: 'const permutation = sorted.map((axis, i) => axes.length > 2 ? axes.indexOf(axis) : i);'
  witness: 'layerNormalization(float32[2, 2]=[1, 2, 3, 4], {axes: [1, 0], bias: [[0, 10], [20, 30]]}) swaps the biases 10 and 20.'
- function: instanceNormalization
  old: standardize(builder, widen(builder, input), [h, w], options.epsilon);
  new: standardize(builder, widen(builder, input), [0, 1, 2, 3].filter((axis) => axis !== c), options.epsilon);
  witness: 'instanceNormalization(float32[2, 1, 1, 2]=[0, 2, 10, 12]) is not [-1, 1, -1, 1]: statistics span the batch.'
- function: batchNormalization
  old: builder.constant('float32', options.epsilon)));
  new: widen(builder, builder.constant(input.dataType, options.epsilon))));
  witness: 'batchNormalization(float16[1, 1]=[1], [0], [0], {epsilon: 1e-8}) gives Infinity, not 10000: epsilon is rounded to float16.'
- function: l2Pool2d
  old: const room = before + size - (window[i] - 1) * dilations[i] - 1;
  new: const room = before + size - (window[i] - 1) * dilations[0] - 1;
  witness: 'l2Pool2d(float32[1, 1, 1, 4]=[1, 2, 3, 4], {windowDimensions: [1, 2], strides: [1, 2], dilations: [1, 2], outputShapeRounding: "ceil"}) loses its last window.'
- function: quantizeLinear
  old: |-
    const quotient = builder.div(
      widen(builder, input), spread(widen(builder, scale)));
  new: |-
    const quotient = builder.mul(
      widen(builder, input), spread(builder.reciprocal(widen(builder, scale))));
  witness: 'quantizeLinear(float32[1]=[1e-38], [1e-39], uint8[1]=[0]) gives 255, not 10: the reciprocal of the scale overflows.'
- function: quantizeLinear
  old: 'builder.clamp(quotient, {minValue: -span, maxValue: span}));'
  new: 'builder.clamp(quotient, {minValue: -(2 ** (bits - 1)), maxValue: span}));'
  witness: 'quantizeLinear(float32[1]=[-200], [1], uint8[1]=[255]) gives 127, not 55: it saturates before the zero point is added.'
- function: dequantizeLinear
  old: |-
    const steps = builder.sub(
      widenInteger(builder, input), spread(widenInteger(builder, zeroPoint)));
  new: |-
    const signed = (x) =>
      x.dataType.startsWith('u') ? builder.cast(x, 'float32') : widenInteger(builder, x);
    const steps = builder.sub(signed(input), spread(signed(zeroPoint)));
  witness: 'dequantizeLinear(uint32[1]=[2147483651], float32[1]=[1], [2147483648]) gives 0, not 3: unsigned integers go through float32.'
- function: gruCell
  old: const r = builder[f](builder.add(fromX.r, fromH.r));
  new: const r = builder.sigmoid(builder.add(fromX.r, fromH.r));
  witness: 'gruCell([[1]], [[0], [2], [0]], [[0], [0], [1]], [[1]], 1, {activations: ["relu", "relu"]}) gives 0.881, not 2: the reset gate is always a sigmoid.'
- function: gru
  old: return (x, [h]) => [builder.gruCell(x, w, r, h, hiddenSize, cellOptions)];
  new: |-
    const stored = (h) => widen(builder, builder.cast(h, input.dataType));
      return (x, [h]) => [stored(builder.gruCell(x, w, r, h, hiddenSize, cellOptions))];
  witness: 'float16 gru of 256 steps, input 1, weight [8.5, 0, 0], recurrent 0, initial state 1, stays at 1, not 0.949: the state is rounded to float16 at each step.'
- function: stack
  old: parts.unshift(builder.concat(parts.splice(0, 8192), axis));
  new: parts.push(builder.concat(parts.splice(0, 16), axis));
  witness: float32 gru of 17 steps, input 0.1..1.7, weights 1, recurrent 0.5, returnSequence, puts the last step first.
- function: lstm
  old: const initial = [options.initialHiddenState, options.initialCellState];
  new: |-
    const initial = options.initialHiddenState ?
      [options.initialHiddenState, options.initialCellState] : [undefined, undefined];
  witness: float32 lstm of 1 step, all zeros, with only initialCellState [[[1]]], gives a cell state of 0, not 0.5.
- function: lstmCell
  old: peepholeWeight && builder.split(widen(builder, peepholeWeight), 3);
  new: |-
    peepholeWeight && builder.split(builder.transpose(
        builder.reshape(widen(builder, peepholeWeight), [hiddenSize, 3])), 3);
  witness: 'float32 lstmCell with hiddenSize 2, zero weights, cellState [[1, 1]] and peepholeWeight [0, 0, 0, 0, 2, 0] gives cells [0.5, 0.5], not [0.881, 0.5]: peepholes are read interleaved.'
- function: lstmCell
  old: const cell = builder.add(builder.mul(f, c), builder.mul(i, g));
  new: |-
    const cell = builder.clamp(
      builder.add(builder.mul(f, c), builder.mul(i, g)), {minValue: -65504, maxValue: 65504});
  witness: 'float32 lstmCell with zero weights and cellState [[200000]] gives a cell of 65504, not 100000: it is clipped to the range of float16.'
- function: conv3d
  old: const last = depth + back - (size - 1) * dilation - 1;
  new: const last = depth + Math.min(back, (size - 1) * dilation + 1) - (size - 1) * dilation - 1;
  witness: 'conv3d(float32[1, 1, 1, 1, 1]=[1], float32[1, 1, 1, 1, 1]=[2], {padding: [0, 2, 0, 0, 0, 0]}) gives [2, 0], not [2, 0, 0]: back padding beyond the filter''s extent is dropped.'
- function: relu
  old: return builder.max(input, builder.constant(input.dataType, 0));
  new: 'return builder.clamp(input, {minValue: 0});'
- function: sign
  old: |-
    const zero = builder.constant(input.dataType, 0);
    return builder.sub(
      builder.cast(builder.greater(input, zero), input.dataType),
      builder.cast(builder.lesser(input, zero), input.dataType));
  new: |-
    const constant = (value) => builder.constant(input.dataType, value);
    return builder.where(builder.greater(input, constant(0)), constant(1),
      builder.where(builder.lesser(input, constant(0)), constant(-1), constant(0)));
- function: sigmoid
  old: |-
    const y = builder.div(
      builder.exp(builder.min(x, constant(0))),
      builder.add(constant(1), builder.exp(builder.neg(builder.abs(x)))));
  new: |-
    const e = builder.exp(builder.neg(builder.abs(x)));
    const y = builder.div(
      builder.where(builder.lesser(x, constant(0)), e, constant(1)),
      builder.add(e, constant(1)));
- function: softsign
  old: const y = builder.div(x, builder.add(one, builder.abs(x)));
  new: const y = builder.div(x, builder.max(builder.add(one, x), builder.sub(one, x)));
- function: hardSwish
  old: builder.min(builder.add(x, constant(3)), constant(6)), constant(6));
  new: builder.add(builder.min(x, constant(3)), constant(3)), constant(6));
- function: softmax
  old: const shares = builder.div(exp, builder.reduceSum(exp, along));
  new: |-
    const total = builder.reduceL1(exp, {axes: [axis]});
    const shares = builder.div(exp, builder.reshape(total, x.shape.with(axis, 1)));
- function: gemm
  old: |-
    let y = builder.matmul(
      times(wide(a, options.aTranspose), options.alpha),
      wide(b, options.bTranspose));
  new: |-
    let y = builder.transpose(builder.matmul(
      wide(b, !options.bTranspose),
      times(wide(a, !options.aTranspose), options.alpha)));
- function: reduceL2
  old: |-
    const largest = builder.reduceMax(
      builder.abs(x), {axes: options.axes, keepDimensions: true});
  new: |-
    const over = {axes: options.axes, keepDimensions: true};
    const largest = builder.max(
      builder.reduceMax(x, over), builder.neg(builder.reduceMin(x, over)));
- function: split
  old: |-
    let start = 0;
    for (const size of sizes) {
      const starts = input.shape.map((_, i) => i === axis ? start : 0);
      outputs.push(builder.slice(input, starts, input.shape.with(axis, size)));
      start += size;
  new: |-
    let end = input.shape[axis];
    for (const size of [...sizes].reverse()) {
      end -= size;
      const starts = input.shape.map(() => 0).with(axis, end);
      outputs.unshift(builder.slice(input, starts, input.shape.with(axis, size)));
- function: unsqueeze
  old: |-
    const sizes = [...input.shape];
    const shape = Array.from(
      {length: sizes.length + axes.length},
      (_, axis) => axes.includes(axis) ? 1 : sizes.shift());
  new: |-
    const shape = [...input.shape];
    for (const axis of [...axes].sort((a, b) => a - b))
      shape.splice(axis, 0, 1);
- function: where
  old: |-
    const values = builder.concat([flat(trueValue), flat(falseValue)], 0);
    const places = builder.constant(
      {dataType: 'int32', shape}, new Int32Array(count).map((_, i) => i));
    const offsets = builder.mul(
      builder.cast(builder.logicalNot(condition), 'int32'),
      builder.constant('int32', count));
    return builder.gather(values, builder.add(places, offsets));
  new: |-
    const values = builder.concat([flat(falseValue), flat(trueValue)], 0);
    const places = builder.constant(
      {dataType: 'int32', shape}, new Int32Array(count).map((_, i) => count + i));
    const offsets = builder.mul(
      builder.cast(builder.logicalNot(condition), 'int32'),
      builder.constant('int32', count));
    return builder.gather(values, builder.sub(places, offsets));
- function: quantizeLinear
  old: const y = builder.min(builder.max(sum, bound(minValue)), bound(maxValue));
  new: |-
    const y = builder.neg(builder.max(
      builder.neg(builder.max(sum, bound(minValue))), bound(-maxValue)));
- function: l2Pool2d
  old: |-
    builder.expand(builder.constant('float32', 1), [channels, 1, ...window]);
    const x = widen(builder, input);
    const sums = builder.conv2d(builder.mul(x, x), ones, {
      padding, strides, dilations, groups: channels, inputLayout: layout});
  new: |-
    builder.expand(builder.constant('float32', 1), [...window, 1, channels]);
    const x = widen(builder, input);
    const sums = builder.conv2d(builder.mul(x, x), ones, {
      filterLayout: 'hwio', padding, strides, dilations, groups: channels, inputLayout: layout});
- function: gateSums
  old: let sums = builder.matmul(x, builder.transpose(widen(builder, weight)));
  new: |-
    let sums = builder.transpose(
        builder.matmul(widen(builder, weight), builder.transpose(x)));
