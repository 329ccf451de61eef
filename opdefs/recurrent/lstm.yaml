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
  pinned: true
  category: Recurrent Neural Networks
  notes:
    - >
      In the formula, *x* is the input of one step, *h* the hidden state and *c* the cell state. *W*, *R*, *b*, *b′*
      and *p* are the parts of `weight`, `recurrentWeight`, `bias`, `recurrentBias` and `peepholeWeight` for each
      gate, and *f₁*, *f₂* and *f₃* are the `activations`.
  formula: >-
    i, o, f = f₁(W·x + b + R·h + b′ + p × c); g = f₂(W·x + b + R·h + b′); c ← f × c + i × g; h ← o × f₃(c)
  returns: sequence<MLOperand>
  sizes:
    batchSize: input.shape.at(-2)
    inputSize: input.shape.at(-1)
  checks:
    - &threeActivations
      require: "!options.activations || options.activations.length === 3"
      otherwise: "`activations` does not have 3 items"
  accumulates:
    terms: inputSize + hiddenSize + [options.bias, options.recurrentBias, options.peepholeWeight].filter(Boolean).length

ops:
  lstm:
    description: >
      Runs a long short-term memory over a sequence, in one direction or both, and gives the last
      hidden and cell states.
    result: >
      The hidden state and the cell state after the last step, each *[numDirections, batchSize, hiddenSize]*. If
      `returnSequence` is true, the hidden state of every step follows, in the order of time: *[steps,
      numDirections, batchSize, hiddenSize]*.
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
      output0: {types: same as input, ranks: 3, shape: "[numDirections, batchSize, hiddenSize]"}
      output1: {types: same as input, ranks: 3, shape: "[numDirections, batchSize, hiddenSize]"}
      output2:
        types: same as input
        ranks: 4
        shape: "options.returnSequence ? [steps, numDirections, batchSize, hiddenSize] : null"
    sizes:
      numDirections: "options.direction === 'both' ? 2 : 1"
    checks:
      - *threeActivations
      - require: isDimension(steps * numDirections * batchSize * hiddenSize)
        otherwise: the hidden states of all steps do not fit in one tensor, whether or not they are returned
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
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A state may leave the range between two steps, although the result is in it.
        where: {inputs: {above: 1e6, below: 1e-9}, activations: {has: relu}}
        example:
          arguments:
            input: [[[3e38]], [[0]]]
            weight: [[[0], [0], [0], [3]]]
            recurrentWeight: [[[0], [0], [0], [0]]]
            steps: 2
            hiddenSize: 1
          options: {bias: [[1, 1, 0.001, 0]], activations: [relu, relu, relu]}
      - kind: inaccurate
        dataTypes: [float32]
        text: States are rounded between steps, and a later step that cancels magnifies the error.
        where: {inputs: {above: 16}, steps: {above: 4}}
        example:
          arguments:
            input: [[[1]], [[0]]]
            weight: [[[0], [0], [0], [-90]]]
            recurrentWeight: [[[0], [0], [0], [0]]]
            steps: 2
            hiddenSize: 1
          options: {bias: [[0, 0, 7, 83]]}
      - kind: inaccurate
        dataTypes: [float32]
        text: For any input, a state near 0 may be off by many of its own ULP.
        maxError: {absolute: 1e-5, relative: 1e-5}
    tolerance: {default: 3, inGraphs: false, tooTight: it is WPT's}
    cases:
      - name: starts from zeros, with sigmoid and tanh
        arguments:
          input: [[[1]], [[2]]]
          weight: [[[0.5], [-0.25], [1], [0.75]]]
          recurrentWeight: [[[0.25], [1], [-0.5], [0.5]]]
          steps: 2
          hiddenSize: 1
        expect:
          - [[[0.321636742]]]
          - [[[1.02388054]]]
      - name: both directions, each with its own weights, peepholes and states
        arguments:
          input: [[[1]], [[2]]]
          weight: [[[0.5], [-0.25], [1], [0.75]], [[-0.5], [1], [0.75], [0.25]]]
          recurrentWeight: [[[0.25], [1], [-0.5], [0.5]], [[0.75], [0.5], [0.25], [1.25]]]
          steps: 2
          hiddenSize: 1
        options:
          direction: both
          returnSequence: true
          layout: ifgo
          bias: [[0.25, -0.5, 0.125, 0], [0.5, 0, 0.25, -0.25]]
          recurrentBias: [[-0.5, 0.25, 0.5, 0.125], [0.125, -1, 0.25, 0.5]]
          peepholeWeight: [[0.5, -0.25, 1], [0.25, 0.75, -0.5]]
          initialHiddenState: [[[0.5]], [[0.25]]]
          initialCellState: [[[0.125]], [[0.75]]]
        expect:
          - [[[0.670166346]], [[0.699602]]]
          - [[[1.08636553]], [[1.07353213]]]
          - [[[[0.402850718]], [[0.699602]]], [[[0.670166346]], [[0.633999408]]]]
      - name: backward, with the sequence in the order of time
        dataType: float16
        arguments:
          input: [[[1], [0.5]], [[2], [3]]]
          weight: [[[0.5], [-0.25], [1], [0.75]]]
          recurrentWeight: [[[0.25], [1], [-0.5], [0.5]]]
          steps: 2
          hiddenSize: 1
        options:
          direction: backward
          returnSequence: true
          activations: [sigmoid, relu, tanh]
        expect:
          - [[[0.44767795], [0.480550118]]]
          - [[[1.34460912], [1.38439129]]]
          - [[[[0.44767795], [0.480550118]]], [[[0.301756941], [0.305021242]]]]
        tolerance: 1
      - name: the cell state may exceed float16 between two steps
        dataType: float16
        arguments:
          input: [[[4, 0]], [[0, 0]]]
          weight: [[[0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [60000, 0], [0, 0]]]
          recurrentWeight: {shape: [1, 8, 2], data: 0}
          steps: 2
          hiddenSize: 2
        options:
          bias: {shape: [1, 8], data: 0}
          recurrentBias: {shape: [1, 8], data: 0}
          peepholeWeight: {shape: [1, 6], data: 0}
          initialHiddenState: [[[0, 0]]]
          initialCellState: [[[0, 0]]]
          activations: [sigmoid, relu, tanh]
        expect:
          - [[[0.5, 0]]]
          - [[[60000, 0]]]
      - name: one activation too many
        arguments: &sequence
          input: {shape: [2, 1, 3]}
          weight: {shape: [1, 8, 3]}
          recurrentWeight: {shape: [1, 8, 2]}
          steps: 2
          hiddenSize: 2
        options: {activations: [relu, relu, relu, relu]}
        throws: TypeError
      - {name: an empty hidden state, arguments: {<<: *sequence, hiddenSize: 0}, throws: TypeError}
      - {name: weights for another hidden size, arguments: {<<: *sequence, hiddenSize: 3}, throws: TypeError}
      - name: recurrent weights that do not fit
        arguments: {<<: *sequence, recurrentWeight: {shape: [1, 8, 3]}}
        throws: TypeError
      - {name: too few biases, arguments: *sequence, options: {bias: {shape: [1, 2]}}, throws: TypeError}
      - name: too few recurrent biases
        arguments: *sequence
        options: {recurrentBias: {shape: [1, 2]}}
        throws: TypeError
      - name: a sequence of 2.4e9 elements that is not returned
        arguments:
          input: {shape: [60000, 20, 1]}
          weight: {shape: [1, 8000, 1]}
          recurrentWeight: {shape: [1, 8000, 2000]}
          steps: 60000
          hiddenSize: 2000
        throws: TypeError
      - {name: no steps, arguments: {<<: *sequence, steps: 0}, throws: TypeError}
      - {name: weights for one direction, arguments: *sequence, options: {direction: both}, throws: TypeError}
      - name: a state for two batches
        arguments: *sequence
        options: {initialHiddenState: {shape: [1, 2, 2]}}
        throws: TypeError
      - name: cells for two directions
        arguments: *sequence
        options: {initialCellState: {shape: [2, 1, 2]}}
        throws: TypeError
      - {name: four peepholes, arguments: *sequence, options: {peepholeWeight: {shape: [1, 8]}}, throws: TypeError}

  lstmCell:
    description: Takes one time step of a long short-term memory, and gives the next hidden and cell states.
    result: The hidden state and the cell state after this step, each *[batchSize, hiddenSize]*.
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
      output0: {types: same as input, ranks: 2, shape: "[batchSize, hiddenSize]"}
      output1: {types: same as input, ranks: 2, shape: "[batchSize, hiddenSize]"}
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
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A gate's sum may leave the range, although the result is in it.
        where: {inputs: {above: 1e6, below: 1e-9}}
        example:
          arguments:
            input: [[3e38]]
            weight: [[0], [0], [0], [3]]
            recurrentWeight: [[0], [0], [0], [0]]
            hiddenState: [[0]]
            cellState: [[0]]
            hiddenSize: 1
          options: {bias: [0.001, 1, 0, 0], activations: [relu, relu, relu]}
      - kind: inaccurate
        dataTypes: [float32]
        text: A subnormal gate loses digits, and rounded gates show where large terms of a state cancel.
        where: {inputs: {above: 16}}
        example:
          arguments:
            input: [[1]]
            weight: [[0], [0], [-97], [0]]
            recurrentWeight: [[0], [0], [0], [0]]
            hiddenState: [[0]]
            cellState: [[1e10]]
            hiddenSize: 1
      - kind: inaccurate
        dataTypes: [float32]
        text: For any input, a state near 0 may be off by many of its own ULP.
        maxError: {absolute: 1e-5, relative: 1e-5}
    tolerance: {default: 1, inGraphs: false, tooTight: it is WPT's}
    cases:
      - name: sigmoid and tanh, with both biases
        arguments:
          input: [[2]]
          weight: [[0.5], [-0.25], [1], [0.75]]
          recurrentWeight: [[0.25], [1], [-0.5], [0.5]]
          hiddenState: [[0.75]]
          cellState: [[0.25]]
          hiddenSize: 1
        options:
          bias: [0.25, -0.5, -1, -0.75]
          recurrentBias: [-0.5, 0.25, 0.5, 0.125]
        expect:
          - [[0.331542824]]
          - [[0.798300614]]
        tolerance: 4
      - name: peepholes keep their order, and see the previous cell state
        arguments:
          input: [[1]]
          weight: [[0.5], [-0.25], [1], [0.75]]
          recurrentWeight: [[0.25], [1], [-0.5], [0.5]]
          hiddenState: [[0.75]]
          cellState: [[1.5]]
          hiddenSize: 1
        options:
          layout: ifgo
          peepholeWeight: [0.5, -0.25, 1]
          activations: [sigmoid, relu, tanh]
        expect:
          - [[0.644850755]]
          - [[1.82623763]]
        tolerance: 4
      - name: the products may exceed float16
        dataType: float16
        arguments:
          input: [[512]]
          weight: [[256], [256], [256], [256]]
          recurrentWeight: [[-256], [-256], [-256], [-256]]
          hiddenState: [[512]]
          cellState: [[2]]
          hiddenSize: 1
        expect:
          - [[0.380797078]]
          - [[1]]
        tolerance: 1
      - name: one activation too many
        arguments: &step
          input: {shape: [1, 3]}
          weight: {shape: [8, 3]}
          recurrentWeight: {shape: [8, 2]}
          hiddenState: {shape: [1, 2]}
          cellState: {shape: [1, 2]}
          hiddenSize: 2
        options: {activations: [relu, relu, relu, relu]}
        throws: TypeError
      - {name: an empty hidden state, arguments: {<<: *step, hiddenSize: 0}, throws: TypeError}
      - {name: weights for another hidden size, arguments: {<<: *step, hiddenSize: 3}, throws: TypeError}
      - name: recurrent weights that do not fit
        arguments: {<<: *step, recurrentWeight: {shape: [8, 3]}}
        throws: TypeError
      - {name: too few biases, arguments: *step, options: {bias: {shape: [2]}}, throws: TypeError}
      - {name: too few recurrent biases, arguments: *step, options: {recurrentBias: {shape: [2]}}, throws: TypeError}
      - {name: a state for two batches, arguments: {<<: *step, hiddenState: {shape: [2, 2]}}, throws: TypeError}
      - {name: too many cells, arguments: {<<: *step, cellState: {shape: [1, 3]}}, throws: TypeError}
      - {name: four peepholes, arguments: *step, options: {peepholeWeight: {shape: [8]}}, throws: TypeError}
