format: 1

enums:
  MLLstmWeightLayout: [iofg, ifgo]

dictionaries:
  MLLstmOptions:
    members:
      bias: {description: "Added to the input's products: *[numDirections, 4 * hiddenSize]*."}
      recurrentBias: {description: "Added to the hidden state's products: *[numDirections, 4 * hiddenSize]*."}
      peepholeWeight:
        description: >
          The weights with which the input, output and forget gates, in that order, see the previous
          cell state: *[numDirections, 3 * hiddenSize]*.
      initialHiddenState:
        description: "The first hidden state: *[numDirections, batchSize, hiddenSize]*. If absent, zeros."
      initialCellState:
        description: "The first cell state: *[numDirections, batchSize, hiddenSize]*. If absent, zeros."
      returnSequence:
        type: boolean
        default: false
        description: Whether a third output holds the hidden state of every time step.
      direction:
        type: MLRecurrentNetworkDirection
        default: forward
        description: Which way to go through time. *numDirections* is 2 for both ways, and otherwise 1.
      layout: &layout
        type: MLLstmWeightLayout
        default: iofg
        description: >
          The order in which weights and biases hold the gates: input (i), output (o), forget (f) and cell (g).
      activations: &activations
        type: sequence<MLRecurrentNetworkActivation>
        description: >
          The function of the input, output and forget gates, then of the cell gate, then of the cell state
          on its way to the hidden state. If absent, sigmoid, tanh and tanh.

  MLLstmCellOptions:
    members:
      bias: {description: "Added to the input's products: *[4 * hiddenSize]*."}
      recurrentBias: {description: "Added to the hidden state's products: *[4 * hiddenSize]*."}
      peepholeWeight:
        description: >
          The weights with which the input, output and forget gates, in that order, see the previous
          cell state: *[3 * hiddenSize]*.
      layout: *layout
      activations: *activations

family:
  formula: >-
    i, o, f = f₁(W·x + b + R·h + b′ + p × c); g = f₂(W·x + b + R·h + b′); c ← f × c + i × g; h ← o × f₃(c)
  returns: sequence<MLOperand>
  sizes:
    batchSize: input.shape.at(-2)
    inputSize: input.shape.at(-1)
  checks:
    - require: hiddenSize > 0 && 8 * hiddenSize < 2 ** 31
      otherwise: 8 times `hiddenSize` is not a valid dimension
    - require: "!options.activations || options.activations.length === 3"
      otherwise: "`activations` does not have 3 items"
  accumulates:
    terms: inputSize + hiddenSize + [options.bias, options.recurrentBias, options.peepholeWeight].filter(Boolean).length

ops:
  lstm:
    description: >
      Runs a long short-term memory over a sequence, in one direction or both, and gives the last
      hidden and cell states.
    arguments:
      input: {description: "The sequence: *[steps, batchSize, inputSize]*."}
      weight: {description: "The weights of the input: *[numDirections, 4 * hiddenSize, inputSize]*."}
      recurrentWeight:
        description: "The weights of the hidden state: *[numDirections, 4 * hiddenSize, hiddenSize]*."
      steps: {type: "[EnforceRange] unsigned long", description: The length of the sequence.}
      hiddenSize: &hiddenSize
        type: "[EnforceRange] unsigned long"
        description: The number of features in each state.
    options: MLLstmOptions
    supportLimits: MLLstmSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 3, shape: "[steps, batchSize, inputSize]"}
      weight: {types: same as input, ranks: 3, shape: "[numDirections, 4 * hiddenSize, inputSize]"}
      recurrentWeight: {types: same as input, ranks: 3, shape: "[numDirections, 4 * hiddenSize, hiddenSize]"}
      bias: &biases {types: same as input, ranks: 2, shape: "[numDirections, 4 * hiddenSize]"}
      recurrentBias: *biases
      peepholeWeight: {types: same as input, ranks: 2, shape: "[numDirections, 3 * hiddenSize]"}
      initialHiddenState: &states {types: same as input, ranks: 3, shape: "[numDirections, batchSize, hiddenSize]"}
      initialCellState: *states
      output0: {types: same as input, ranks: 3}
      output1: {types: same as input, ranks: 3}
      output2: {types: same as input, ranks: 4}
    sizes:
      numDirections: "options.direction === 'both' ? 2 : 1"
    accumulates:
      covers: >
        the products, their sums with the biases and peepholes, the gates, and the hidden and cell states,
        also from one time step to the next
    decomposition: |
      const initial = [options.initialHiddenState, options.initialCellState];
      return unroll(builder, input, initial, hiddenSize, options, (d) => {
        const [w, r, bias, recurrentBias, peepholeWeight] = [
          weight, recurrentWeight,
          options.bias, options.recurrentBias, options.peepholeWeight
        ].map((x) => wideRow(builder, x, d));
        const cellOptions = {...options, bias, recurrentBias, peepholeWeight};
        return (x, [h, c]) =>
          builder.lstmCell(x, w, r, h, c, hiddenSize, cellOptions);
      });
    tolerance: {default: 3, inGraphs: false}
    cases: []

  lstmCell:
    description: Takes one time step of a long short-term memory, and gives the next hidden and cell states.
    arguments:
      input: {description: "This step's input: *[batchSize, inputSize]*."}
      weight: {description: "The weights of the input: *[4 * hiddenSize, inputSize]*."}
      recurrentWeight: {description: "The weights of the hidden state: *[4 * hiddenSize, hiddenSize]*."}
      hiddenState: {description: "The hidden state before this step: *[batchSize, hiddenSize]*."}
      cellState: {description: "The cell state before this step: *[batchSize, hiddenSize]*."}
      hiddenSize: *hiddenSize
    options: MLLstmCellOptions
    supportLimits: MLLstmCellSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 2}
      weight: {types: same as input, ranks: 2, shape: "[4 * hiddenSize, inputSize]"}
      recurrentWeight: {types: same as input, ranks: 2, shape: "[4 * hiddenSize, hiddenSize]"}
      hiddenState: &state {types: same as input, ranks: 2, shape: "[batchSize, hiddenSize]"}
      cellState: *state
      bias: &bias {types: same as input, ranks: 1, shape: "[4 * hiddenSize]"}
      recurrentBias: *bias
      peepholeWeight: {types: same as input, ranks: 1, shape: "[3 * hiddenSize]"}
      output0: {types: same as input, ranks: 2}
      output1: {types: same as input, ranks: 2}
    accumulates:
      covers: the products, their sums with the biases and peepholes, the gates, and the new states
    decomposition: |
      const {layout, peepholeWeight, recurrentBias} = options;
      const [f1, f2, f3] = options.activations ?? ['sigmoid', 'tanh', 'tanh'];
      const [x, h, c] =
        [input, hiddenState, cellState].map((each) => widen(builder, each));
      const fromX = gateSums(builder, x, weight, options.bias, layout);
      const fromH = gateSums(builder, h, recurrentWeight, recurrentBias, layout);
      const sum = (gate) => builder.add(fromX[gate], fromH[gate]);
      // Peepholes come in this order, whatever the layout.
      const peepholes =
        peepholeWeight && builder.split(widen(builder, peepholeWeight), 3);
      const [i, o, f] = ['i', 'o', 'f'].map(sum).map((s, n) => builder[f1](
        peepholes ? builder.add(s, builder.mul(peepholes[n], c)) : s));
      const g = builder[f2](sum('g'));
      const cell = builder.add(builder.mul(f, c), builder.mul(i, g));
      const hidden = builder.mul(o, builder[f3](cell));
      return [hidden, cell].map((state) => builder.cast(state, input.dataType));
    tolerance: {default: 1, inGraphs: false}
    cases: []
