format: 1

enums:
  MLGruWeightLayout: [zrn, rzn]

dictionaries:
  MLGruOptions:
    members:
      bias: {description: "Added to the input's products: *[numDirections, 3 * hiddenSize]*."}
      recurrentBias: {description: "Added to the hidden state's products: *[numDirections, 3 * hiddenSize]*."}
      initialHiddenState:
        description: "The state before the first step: *[numDirections, batchSize, hiddenSize]*. If absent, zeros."
      resetAfter: &resetAfter
        type: boolean
        default: true
        description: Whether the reset gate scales the hidden state after its product with the weights, or before.
      returnSequence:
        type: boolean
        default: false
        description: Whether a second output holds the hidden state of every time step.
      direction:
        type: MLRecurrentNetworkDirection
        default: forward
        description: Which way to go through time. *numDirections* is 2 for both ways, and otherwise 1.
      layout: &layout
        type: MLGruWeightLayout
        default: zrn
        description: "The order in which weights and biases hold the gates: update (z), reset (r) and new (n)."
      activations: &activations
        type: sequence<MLRecurrentNetworkActivation>
        description: The function of the update and reset gates, then of the new gate. If absent, sigmoid and tanh.

  MLGruCellOptions:
    members:
      bias: {description: "Added to the input's products: *[3 * hiddenSize]*."}
      recurrentBias: {description: "Added to the hidden state's products: *[3 * hiddenSize]*."}
      resetAfter: *resetAfter
      layout: *layout
      activations: *activations

family:
  pinned: true
  category: Recurrent Neural Networks
  notes:
    - >
      In the formula, *x* is the input of one step and *h* the hidden state. *W*, *R*, *b* and *b′* are the parts of
      `weight`, `recurrentWeight`, `bias` and `recurrentBias` for each gate, and *f* and *g* are the `activations`.
      If `resetAfter` is false, *r* scales *h* before its product with *R*.
  formula: >-
    z, r = f(W·x + b + R·h + b′); n = g(W·x + b + r × (R·h + b′)); h ← z × h + (1 − z) × n
  sizes:
    batchSize: input.shape.at(-2)
    inputSize: input.shape.at(-1)
  accumulates:
    terms: "inputSize + hiddenSize + (options.bias ? 1 : 0) + (options.recurrentBias ? 1 : 0)"

ops:
  gru:
    description: Runs a gated recurrent unit over a sequence, in one direction or both.
    result: >
      The hidden state after the last step: *[numDirections, batchSize, hiddenSize]*. If `returnSequence` is true,
      the hidden state of every step follows, in the order of time: *[steps, numDirections, batchSize, hiddenSize]*.
    arguments:
      input: {description: "The sequence: *[steps, batchSize, inputSize]*."}
      weight: {description: "The weights of the input: *[numDirections, 3 * hiddenSize, inputSize]*."}
      recurrentWeight:
        description: "The weights of the hidden state: *[numDirections, 3 * hiddenSize, hiddenSize]*."
      steps: {type: "[EnforceRange] unsigned long", description: The length of the sequence.}
      hiddenSize: &hiddenSize
        type: "[EnforceRange] unsigned long"
        description: The number of features in the hidden state.
    options: MLGruOptions
    returns: sequence<MLOperand>
    supportLimits: MLGruSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 3, shape: "[steps, batchSize, inputSize]"}
      weight: {types: same as input, ranks: 3, shape: "[numDirections, 3 * hiddenSize, inputSize]"}
      recurrentWeight: {types: same as input, ranks: 3, shape: "[numDirections, 3 * hiddenSize, hiddenSize]"}
      bias: &biases {types: same as input, ranks: 2, shape: "[numDirections, 3 * hiddenSize]"}
      recurrentBias: *biases
      initialHiddenState: {types: same as input, ranks: 3, shape: "[numDirections, batchSize, hiddenSize]"}
      output0: {types: same as input, ranks: 3, shape: "[numDirections, batchSize, hiddenSize]"}
      output1:
        types: same as input
        ranks: 4
        shape: "options.returnSequence ? [steps, numDirections, batchSize, hiddenSize] : null"
    sizes:
      numDirections: "options.direction === 'both' ? 2 : 1"
    checks:
      - &twoActivations
        require: "!options.activations || options.activations.length === 2"
        otherwise: "`activations` does not have 2 items"
      - require: isDimension(steps * numDirections * batchSize * hiddenSize)
        otherwise: the hidden states of all steps do not fit in one tensor, whether or not they are returned
    accumulates:
      covers: >
        the products, their sums with the biases, the gates, and the hidden state,
        also from one time step to the next
    decomposition: |
      const initial = [options.initialHiddenState];
      return unroll(builder, input, initial, hiddenSize, options, (d) => {
        const [w, r, bias, recurrentBias] =
          [weight, recurrentWeight, options.bias, options.recurrentBias].map(
            (x) => wideRow(builder, x, d));
        const cellOptions = {...options, bias, recurrentBias};
        return (x, [h]) => [builder.gruCell(x, w, r, h, hiddenSize, cellOptions)];
      });
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A state may leave the range between two steps, although the result is in it.
        where: {inputs: {above: 1e6, below: 1e-9}, activations: {has: relu}}
        example:
          arguments:
            input: [[[3e38]], [[0]]]
            weight: [[[0], [0], [3]]]
            recurrentWeight: [[[0], [0], [0]]]
            steps: 2
            hiddenSize: 1
          options: {bias: [[0.001, 0, 0]], activations: [relu, relu]}
      - kind: inaccurate
        dataTypes: [float32]
        text: States are rounded between steps, and a later step that cancels magnifies the error.
        where: {inputs: {above: 16}, steps: {above: 4}}
        example:
          arguments:
            input: [[[1]], [[0]]]
            weight: [[[0], [0], [-90]]]
            recurrentWeight: [[[0], [0], [0]]]
            steps: 2
            hiddenSize: 1
          options: {bias: [[9, 0, 45]]}
      - kind: inaccurate
        dataTypes: [float32]
        text: For any input, a state near 0 may be off by many of its own ULP.
        maxError: {absolute: 1e-5, relative: 1e-5}
      - kind: inaccurate
        dataTypes: [float32]
        text: >
          With relu for the gates, states grow from step to step. Each step mixes them, so the rounding of a large
          state shows in a small one.
        maxError: {absolute: 1e-7, times: output}
    tolerance: {default: 6, inGraphs: false, tooTight: it is WPT's}
    cases:
      - name: starts from zeros, with sigmoid and tanh
        arguments:
          input: [[[1]], [[2]]]
          weight: [[[0.5], [-0.25], [0.75]]]
          recurrentWeight: [[[0.25], [1], [0.5]]]
          steps: 2
          hiddenSize: 1
        expect:
          - [[[0.41331833]]]
      - name: both directions, each with its own weights and state
        arguments:
          input: [[[1]], [[2]]]
          weight: [[[0.5], [-0.25], [0.75]], [[-0.5], [1], [0.25]]]
          recurrentWeight: [[[0.25], [1], [0.5]], [[0.75], [0.5], [1.25]]]
          steps: 2
          hiddenSize: 1
        options:
          direction: both
          returnSequence: true
          layout: rzn
          resetAfter: false
          bias: [[0.25, -0.5, 0.125], [0.5, 0, 0.25]]
          recurrentBias: [[-0.5, 0.25, 0.5], [0.125, -1, 0.25]]
          initialHiddenState: [[[0.5]], [[0.25]]]
        expect:
          - [[[0.846931036]], [[0.564791592]]]
          - [[[[0.70462396]], [[0.564791592]]], [[[0.846931036]], [[0.388464956]]]]
      - name: backward, with the sequence in the order of time
        dataType: float16
        arguments:
          input: [[[1], [0.5]], [[2], [3]]]
          weight: [[[0.5], [-0.25], [0.75]]]
          recurrentWeight: [[[0.25], [1], [0.5]]]
          steps: 2
          hiddenSize: 1
        options:
          direction: backward
          returnSequence: true
          activations: [sigmoid, relu]
        expect:
          - [[[0.564607028], [0.444180761]]]
          - [[[[0.564607028], [0.444180761]]], [[[0.403412132], [0.410457429]]]]
        tolerance: 1
      - name: one activation too many
        arguments: &sequence
          input: {shape: [2, 1, 3]}
          weight: {shape: [1, 6, 3]}
          recurrentWeight: {shape: [1, 6, 2]}
          steps: 2
          hiddenSize: 2
        options: {activations: [relu, relu, relu]}
        throws: TypeError
      - {name: an empty hidden state, arguments: {<<: *sequence, hiddenSize: 0}, throws: TypeError}
      - {name: weights for another hidden size, arguments: {<<: *sequence, hiddenSize: 3}, throws: TypeError}
      - name: recurrent weights that do not fit
        arguments: {<<: *sequence, recurrentWeight: {shape: [1, 6, 3]}}
        throws: TypeError
      - {name: too few biases, arguments: *sequence, options: {bias: {shape: [1, 2]}}, throws: TypeError}
      - name: too few recurrent biases
        arguments: *sequence
        options: {recurrentBias: {shape: [1, 2]}}
        throws: TypeError
      - name: a sequence of 2.4e9 elements that is not returned
        arguments:
          input: {shape: [60000, 20, 1]}
          weight: {shape: [1, 6000, 1]}
          recurrentWeight: {shape: [1, 6000, 2000]}
          steps: 60000
          hiddenSize: 2000
        throws: TypeError
      - {name: no steps, arguments: {<<: *sequence, steps: 0}, throws: TypeError}
      - {name: weights for one direction, arguments: *sequence, options: {direction: both}, throws: TypeError}
      - name: a state for two batches
        arguments: *sequence
        options: {initialHiddenState: {shape: [1, 2, 2]}}
        throws: TypeError

  gruCell:
    description: Takes one time step of a gated recurrent unit, and gives the next hidden state.
    result: "The hidden state after this step: *[batchSize, hiddenSize]*."
    arguments:
      input: {description: "This step's input: *[batchSize, inputSize]*."}
      weight: {description: "The weights of the input: *[3 * hiddenSize, inputSize]*."}
      recurrentWeight: {description: "The weights of the hidden state: *[3 * hiddenSize, hiddenSize]*."}
      hiddenState: {description: "The state before this step: *[batchSize, hiddenSize]*."}
      hiddenSize: *hiddenSize
    options: MLGruCellOptions
    supportLimits: MLGruCellSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 2}
      weight: {types: same as input, ranks: 2, shape: "[3 * hiddenSize, inputSize]"}
      recurrentWeight: {types: same as input, ranks: 2, shape: "[3 * hiddenSize, hiddenSize]"}
      hiddenState: {types: same as input, ranks: 2, shape: "[batchSize, hiddenSize]"}
      bias: &bias {types: same as input, ranks: 1, shape: "[3 * hiddenSize]"}
      recurrentBias: *bias
      output: {types: same as input, ranks: 2, shape: "[batchSize, hiddenSize]"}
    checks: [*twoActivations]
    accumulates:
      covers: the products, their sums with the biases, the gates, and the new hidden state
    decomposition: |
      const {layout, activations: [f, g] = ['sigmoid', 'tanh']} = options;
      const [x, h] = [input, hiddenState].map((each) => widen(builder, each));
      const recur = (state) =>
        gateSums(builder, state, recurrentWeight, options.recurrentBias, layout);
      const fromX = gateSums(builder, x, weight, options.bias, layout);
      const fromH = recur(h);
      const z = builder[f](builder.add(fromX.z, fromH.z));
      const r = builder[f](builder.add(fromX.r, fromH.r));
      const remembered =
        options.resetAfter ? builder.mul(r, fromH.n) : recur(builder.mul(r, h)).n;
      const n = builder[g](builder.add(fromX.n, remembered));
      const rest = builder.sub(builder.constant('float32', 1), z);
      const next = builder.add(builder.mul(z, h), builder.mul(rest, n));
      return builder.cast(next, input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A gate's sum may leave the range, although the result is in it.
        where: {inputs: {above: 1e6, below: 1e-9}}
        example:
          arguments:
            input: [[3e38]]
            weight: [[0], [0], [3]]
            recurrentWeight: [[0], [0], [0]]
            hiddenState: [[0]]
            hiddenSize: 1
          options: {bias: [0.999, 0, 0], activations: [relu, relu]}
      - kind: inaccurate
        dataTypes: [float32]
        text: A subnormal gate loses digits, and rounded gates show where large terms of a state cancel.
        where: {inputs: {above: 16}}
        example:
          arguments:
            input: [[1]]
            weight: [[-97], [0], [0]]
            recurrentWeight: [[0], [0], [0]]
            hiddenState: [[1e10]]
            hiddenSize: 1
      - kind: inaccurate
        dataTypes: [float32]
        text: For any input, a state near 0 may be off by many of its own ULP.
        maxError: {absolute: 1e-5, relative: 1e-5}
      - kind: inaccurate
        dataTypes: [float16]
        text: An update gate near 1 is rounded to float32, which shows where `relu` makes the new gate large.
        where: {inputs: {above: 16}}
        maxError: {absolute: 0.002}
        example:
          arguments:
            input: {data: [[1]], dataType: float16}
            weight: [[20], [0], [60000]]
            recurrentWeight: [[0], [0], [0]]
            hiddenState: [[0]]
            hiddenSize: 1
          options: {activations: [sigmoid, relu]}
    tolerance: {default: 3, inGraphs: false, tooTight: it is WPT's}
    cases:
      - name: resets after the product, with sigmoid and tanh
        arguments:
          input: [[2]]
          weight: [[0.5], [-0.25], [0.75]]
          recurrentWeight: [[0.25], [1], [0.5]]
          hiddenState: [[0.75]]
          hiddenSize: 1
        options:
          bias: [0.25, -0.5, -1]
          recurrentBias: [-0.5, 0.25, 0.5]
        expect: [[0.745517636]]
      - name: resets before the product, with the reset gate first
        arguments:
          input: [[2]]
          weight: [[0.5], [-0.25], [0.75], [0.25], [-0.125], [0.125]]
          recurrentWeight: [[0.25, 1], [0.5, -1], [-0.5, 0], [1, 0.25], [0.5, 1.5], [0.75, 0.25]]
          hiddenState: [[0.75, 0.5]]
          hiddenSize: 2
        options:
          resetAfter: false
          layout: rzn
          recurrentBias: [0, 0.25, -0.5, 0, 0.5, 0.125]
          activations: [sigmoid, relu]
        expect: [[0.792521009, 0.580847925]]
      - name: the products may exceed float16
        dataType: float16
        arguments:
          input: [[512]]
          weight: [[256], [0], [256]]
          recurrentWeight: [[-256], [0], [-512]]
          hiddenState: [[512]]
          hiddenSize: 1
        expect: [[256]]
        tolerance: 0
      - name: a tanh gate
        arguments:
          input: [[1]]
          weight: [[0.5], [0], [3]]
          recurrentWeight: [[0], [0], [0]]
          hiddenState: [[1]]
          hiddenSize: 1
        options:
          activations: [tanh, relu]
        expect: [[2.07576569]]
      - name: a relu gate
        arguments:
          input: [[1]]
          weight: [[0.25], [0], [3]]
          recurrentWeight: [[0], [0], [0]]
          hiddenState: [[8]]
          hiddenSize: 1
        options:
          activations: [relu, relu]
        expect: [[4.25]]
      - name: one activation too many
        arguments: &step
          input: {shape: [1, 3]}
          weight: {shape: [6, 3]}
          recurrentWeight: {shape: [6, 2]}
          hiddenState: {shape: [1, 2]}
          hiddenSize: 2
        options: {activations: [relu, relu, relu]}
        throws: TypeError
      - {name: an empty hidden state, arguments: {<<: *step, hiddenSize: 0}, throws: TypeError}
      - {name: weights for another hidden size, arguments: {<<: *step, hiddenSize: 3}, throws: TypeError}
      - name: recurrent weights that do not fit
        arguments: {<<: *step, recurrentWeight: {shape: [6, 3]}}
        throws: TypeError
      - {name: too few biases, arguments: *step, options: {bias: {shape: [2]}}, throws: TypeError}
      - {name: too few recurrent biases, arguments: *step, options: {recurrentBias: {shape: [2]}}, throws: TypeError}
      - {name: a state for two batches, arguments: {<<: *step, hiddenState: {shape: [2, 2]}}, throws: TypeError}
