format: 1

enums:
  MLRecurrentNetworkActivation: [relu, sigmoid, tanh]
  MLRecurrentNetworkDirection: [forward, backward, both]

helpers:
  gateSums: |
    // x times the transposed weight, plus the bias, under each gate's letter.
    function gateSums(builder, x, weight, bias, layout) {
      let sums = builder.matmul(x, builder.transpose(widen(builder, weight)));
      if (bias)
        sums = builder.add(sums, widen(builder, bias));
      const gates = builder.split(sums, layout.length, {axis: 1});
      return Object.fromEntries(gates.map((gate, i) => [layout[i], gate]));
    }
  unroll: |
    // Steps through time in each direction. cellFor(d) gives that direction's
    // cell: a function from an input and the states to the next states.
    function unroll(builder, input, initial, hiddenSize, options, cellFor) {
      const [steps, batchSize] = input.shape;
      const zeros =
        builder.expand(builder.constant('float32', 0), [batchSize, hiddenSize]);
      const directions = options.direction === 'both' ?
        ['forward', 'backward'] : [options.direction];
      const runs = directions.map((direction, d) => {
        const cell = cellFor(d);
        const sequence = [];
        let states = initial.map((state) => wideRow(builder, state, d) ?? zeros);
        for (let step = 0; step < steps; ++step) {
          const time = direction === 'forward' ? step : steps - 1 - step;
          states = cell(wideRow(builder, input, time), states);
          sequence[time] = states[0];
        }
        return {states, sequence};
      });
      const outputs = initial.map(
        (_, i) => stack(builder, runs.map((run) => run.states[i]), 0));
      if (options.returnSequence) {
        const sequences = runs.map((run) => stack(builder, run.sequence, 0));
        outputs.push(stack(builder, sequences, 1));
      }
      return outputs.map((output) => builder.cast(output, input.dataType));
    }
  wideRow: |
    // x[index], widened; undefined if x is absent.
    function wideRow(builder, x, index) {
      if (!x)
        return undefined;
      const shape = x.shape.slice(1);
      const row = builder.slice(x, [index, ...shape.map(() => 0)], [1, ...shape]);
      return widen(builder, builder.reshape(row, shape));
    }
  stack: |
    // Joins operands of one shape along a new axis.
    function stack(builder, operands, axis) {
      const shape = operands[0].shape.toSpliced(axis, 0, 1);
      const parts = operands.map((x) => builder.reshape(x, shape));
      // concat() takes at most 8192 operands.
      while (parts.length > 1)
        parts.unshift(builder.concat(parts.splice(0, 8192), axis));
      return parts[0];
    }
