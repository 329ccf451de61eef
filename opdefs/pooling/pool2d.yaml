format: 1

enums:
  MLRoundingType: [floor, ceil]

dictionaries:
  MLPool2dOptions:
    members:
      windowDimensions:
        type: &sizes sequence<[EnforceRange] unsigned long>
        description: The window's *[height, width]*. If absent, those of the input.
      padding:
        type: *sizes
        description: >
          How far a window may reach past the input: *[top, bottom, left, right]*. If absent, not at all.
          Padding holds no elements, and a window without any gives 0.
      strides:
        type: *sizes
        description: "How far the window moves for each output: *[down, across]*. If absent, *[1, 1]*."
      dilations:
        type: *sizes
        description: "The distance between the window's elements: *[down, across]*. If absent, *[1, 1]*."
      layout:
        type: MLInputOperandLayout
        default: nchw
        description: The order of the dimensions of the input and the output.
      outputShapeRounding:
        type: MLRoundingType
        default: floor
        description: Whether a last window that reaches past the padding is dropped (floor) or kept (ceil).
      outputSizes:
        type: *sizes
        description: >
          The output's *[height, width]*, as one of the two roundings gives them.
          If present, `outputShapeRounding` has no effect.

sections:
  pooling:
    title: Pooling operations
    headingId: api-mlgraphbuilder-pool2d
    operation: pooling
    description: >
      Each of these moves a window over every channel of a batch of images, and gives one value for each of its
      positions.
    notes:
      - Without `windowDimensions`, the window covers the whole image. That is *global* pooling.

family:
  pinned: true
  category: Pooling
  section: pooling
  result: >
    A batch of images, in `layout`, with the channels of `input`. Unless `outputSizes` gives them, its height and
    its width are each `(inputSize + beginningPadding + endingPadding - (windowSize - 1) * dilation - 1) / stride +
    1`, rounded as `outputShapeRounding` says.
  arguments:
    input: {description: "A batch of images, in `layout`."}
  options: MLPool2dOptions
  operands:
    input: {types: [float32, float16], ranks: 4}
    output:
      types: same as input
      ranks: 4
      shape: "inLayout(options.layout, {n: batches, c: channels, h: outputSizes[0], w: outputSizes[1]})"
  sizes:
    batches: input.shape[options.layout.indexOf('n')]
    channels: input.shape[options.layout.indexOf('c')]
    inputHeight: input.shape[options.layout.indexOf('h')]
    inputWidth: input.shape[options.layout.indexOf('w')]
    window: options.windowDimensions ?? [inputHeight, inputWidth]
    padding: options.padding ?? [0, 0, 0, 0]
    strides: options.strides ?? [1, 1]
    dilations: options.dilations ?? [1, 1]
    dilatedHeight: (window[0] - 1) * dilations[0] + 1
    dilatedWidth: (window[1] - 1) * dilations[1] + 1
    exactHeight: (inputHeight + padding[0] + padding[1] - dilatedHeight) / strides[0] + 1
    exactWidth: (inputWidth + padding[2] + padding[3] - dilatedWidth) / strides[1] + 1
    roundedDown: "[Math.floor(exactHeight), Math.floor(exactWidth)]"
    roundedUp: "[Math.ceil(exactHeight), Math.ceil(exactWidth)]"
    rounded: "options.outputShapeRounding === 'floor' ? roundedDown : roundedUp"
    outputSizes: options.outputSizes ?? rounded
    N: product(window)
  checks:
    - require: window.length === 2 && !window.includes(0)
      otherwise: "`windowDimensions` does not have 2 items, or one of them is 0"
    - require: padding.length === 4
    - require: strides.length === 2 && !strides.includes(0)
      otherwise: "`strides` does not have 2 items, or one of them is 0"
    - require: dilations.length === 2 && !dilations.includes(0)
      otherwise: "`dilations` does not have 2 items, or one of them is 0"
    - require: equal(outputSizes, roundedDown) || equal(outputSizes, roundedUp)
      otherwise: "`outputSizes` is neither the height and width rounded down, nor both rounded up"
    - require: outputSizes.every(isDimension)
      otherwise: the output's height or width is not a valid dimension

ops:
  averagePool2d:
    description: Slides a window over each channel, and averages the elements in it.
    formula: (Σ x) / count, over the window's elements inside the input
    headingId: api-mlgraphbuilder-pool2d-average
    accumulates:
      covers: the sum and its division by the number of elements
      terms: N
    tolerance: N + 2
    cases:
      - name: padding does not count
        arguments: {input: [[[[2, 4, 12]]]]}
        options: {windowDimensions: [1, 2], padding: [0, 0, 1, 1]}
        expect: [[[[2, 3, 8, 12]]]]
      - name: the whole image, whose sum may exceed float16
        dataType: float16
        arguments: {input: [[[[60000, 1], [40000, 2]]]]}
        options: {layout: nhwc}
        expect: [[[[50000, 1.5]]]]
        tolerance: 0
      - name: too many paddings
        arguments: &image {input: {shape: [1, 4, 5, 5]}}
        options: {padding: [0, 0, 0, 0, 0]}
        throws: TypeError
      - {name: too many strides, arguments: *image, options: {strides: [1, 1, 1]}, throws: TypeError}
      - {name: a stride of 0, arguments: *image, options: {strides: [1, 0]}, throws: TypeError}
      - {name: too many dilations, arguments: *image, options: {dilations: [1, 1, 1]}, throws: TypeError}
      - {name: a dilation of 0, arguments: *image, options: {dilations: [0, 1]}, throws: TypeError}
      - {name: no batch axis, arguments: {input: {shape: [4, 5, 5]}}, throws: TypeError}
      - &emptyWindow {name: an empty window, arguments: *image, options: {windowDimensions: [0, 1]}, throws: TypeError}
      - &windowTooHigh
        name: a window higher than the input
        arguments: *image
        options: {windowDimensions: [6, 1]}
        throws: TypeError
      - {name: one output size, arguments: *image, options: {outputSizes: [1]}, throws: TypeError}
      - name: one size rounded down and one up
        arguments: *image
        options: {windowDimensions: [2, 2], strides: [2, 2], outputSizes: [2, 3]}
        throws: TypeError
      - name: too few items in windowDimensions
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: []}
        throws: TypeError
      - name: too many items in windowDimensions
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 1, 1]}
        throws: TypeError
      - name: the last item of windowDimensions is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 0]}
        throws: TypeError
      - name: too few items in padding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: []}
        throws: TypeError
      - name: too few items in strides
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: []}
        throws: TypeError
      - name: the first item of strides is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [0, 1]}
        throws: TypeError
      - name: too few items in dilations
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: []}
        throws: TypeError
      - name: the last item of dilations is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [1, 0]}
        throws: TypeError
      - name: sizes that are rounded down
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: [0, 0, 1, 0], strides: [1, 2]}
        expect: {shape: [1, 1, 1, 1]}
      - name: sizes that are rounded up
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 2], strides: [1, 2], outputShapeRounding: ceil}
        expect: {shape: [1, 1, 1, 1]}

  l2Pool2d:
    description: Slides a window over each channel, and gives the Euclidean length of the elements in it.
    formula: √(Σ x²), over the window
    headingId: api-mlgraphbuilder-pool2d-l2
    accumulates:
      covers: the squares, their sum and its square root
      terms: N
    decomposition: |
      const {layout, strides = [1, 1], dilations = [1, 1]} = options;
      const [channels, ...sizes] =
        [...'chw'].map((axis) => input.shape[layout.indexOf(axis)]);
      const window = options.windowDimensions ?? sizes;
      // conv2d() rounds its size down, so pad up to the end of the last window.
      const padding = sizes.flatMap((size, i) => {
        const [before, after] = options.padding?.slice(2 * i) ?? [0, 0];
        const room = before + size - (window[i] - 1) * dilations[i] - 1;
        const moves = options.outputSizes ?
          options.outputSizes[i] - 1 :
          Math[options.outputShapeRounding]((room + after) / strides[i]);
        return [before, Math.max(after, moves * strides[i] - room)];
      });
      // A filter of ones sums each window, channel by channel.
      const ones =
        builder.expand(builder.constant('float32', 1), [channels, 1, ...window]);
      const x = widen(builder, input);
      const sums = builder.conv2d(builder.mul(x, x), ones, {
        padding, strides, dilations, groups: channels, inputLayout: layout});
      return builder.cast(builder.sqrt(sums), input.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: The squares, or their sum, may leave the range.
        where: {input: {above: 1e14, below: 1e-19}}
        example: {arguments: {input: [[[[2e19]]]]}}
      - kind: inaccurate
        dataTypes: [float32]
        text: Subnormal squares lose digits.
        where: {input: {below: 2e-19}}
        maxError: {absolute: 2e-18}
        example: {arguments: {input: [[[[1e-21]]]]}}
    tolerance: N + 2
    cases:
      - name: takes the square root
        arguments: {input: [[[[3, 4]]]]}
        expect: [[[[5]]]]
        tolerance: 2
      - name: the sum of squares may exceed float16
        dataType: float16
        arguments: {input: [[[[204, 204]]]]}
        expect: [[[[288.5]]]]
        tolerance: 2
      - name: rounding up keeps a partial window
        arguments: {input: [[[[3, -4, 5, 12, -7]]]]}
        options: {windowDimensions: [1, 2], strides: [1, 2], outputShapeRounding: ceil}
        expect: [[[[5, 13, 7]]]]
      - name: outputSizes with padding and dilations, channels last
        arguments: {input: [[[[1, 2]], [[3, 5]], [[9, 9]], [[4, 12]]]]}
        options:
          layout: nhwc
          windowDimensions: [2, 1]
          padding: [1, 0, 0, 0]
          strides: [2, 1]
          dilations: [2, 1]
          outputSizes: [2, 1]
        expect: [[[[3, 5]], [[5, 13]]]]
      - name: outputSizes may round up
        arguments: {input: [[[[3], [4], [-7]]]]}
        options: {windowDimensions: [2, 1], strides: [2, 1], outputSizes: [2, 1]}
        expect: [[[[5], [7]]]]
      - *windowTooHigh
      - name: too few items in windowDimensions
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: []}
        throws: TypeError
      - name: too many items in windowDimensions
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 1, 1]}
        throws: TypeError
      - name: an item of windowDimensions is past the rank
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [0, 0]}
        throws: TypeError
      - name: the first item of windowDimensions is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [0, 1]}
        throws: TypeError
      - name: the last item of windowDimensions is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 0]}
        throws: TypeError
      - name: too few items in padding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: []}
        throws: TypeError
      - name: too many items in padding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: [0, 0, 0, 0, 0]}
        throws: TypeError
      - name: too few items in strides
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: []}
        throws: TypeError
      - name: too many items in strides
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [1, 1, 1]}
        throws: TypeError
      - name: an item of strides is past the rank
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [0, 0]}
        throws: TypeError
      - name: the first item of strides is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [0, 1]}
        throws: TypeError
      - name: the last item of strides is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [1, 0]}
        throws: TypeError
      - name: too few items in dilations
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: []}
        throws: TypeError
      - name: too many items in dilations
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [1, 1, 1]}
        throws: TypeError
      - name: an item of dilations is past the rank
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [0, 0]}
        throws: TypeError
      - name: the first item of dilations is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [0, 1]}
        throws: TypeError
      - name: the last item of dilations is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [1, 0]}
        throws: TypeError
      - name: sizes that are rounded down
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {outputSizes: []}
        throws: TypeError
      - name: sizes that are rounded down, again
        pin: true
        arguments: {input: {shape: [1, 1, 1, 2]}}
        options: {windowDimensions: [1, 1], strides: [1, 2]}
        expect: {shape: [1, 1, 1, 1]}

  maxPool2d:
    description: Slides a window over each channel, and gives the largest element in it.
    formula: max x, over the window's elements inside the input
    headingId: api-mlgraphbuilder-pool2d-max
    operands:
      input: {types: any, requiredTypes: [float32, float16]}
    tolerance: 0
    cases:
      - name: padding is not a zero
        arguments: {input: [[[[-2, -4, -1]]]]}
        options: {windowDimensions: [1, 2], padding: [0, 0, 1, 1]}
        expect: [[[[-2, -2, -1, -1]]]]
      - name: 64-bit integers stay exact
        dataType: int64
        arguments: {input: [[[[9007199254740993, 9007199254740992]]]]}
        expect: [[[[9007199254740993]]]]
      - *emptyWindow
      - *windowTooHigh
      - name: too few items in windowDimensions
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: []}
        throws: TypeError
      - name: too many items in windowDimensions
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 1, 1]}
        throws: TypeError
      - name: the last item of windowDimensions is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {windowDimensions: [1, 0]}
        throws: TypeError
      - name: too few items in padding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: []}
        throws: TypeError
      - name: too many items in padding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: [0, 0, 0, 0, 0]}
        throws: TypeError
      - name: too few items in strides
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: []}
        throws: TypeError
      - name: too many items in strides
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [1, 1, 1]}
        throws: TypeError
      - name: an item of strides is past the rank
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [0, 0]}
        throws: TypeError
      - name: the first item of strides is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [0, 1]}
        throws: TypeError
      - name: the last item of strides is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {strides: [1, 0]}
        throws: TypeError
      - name: too few items in dilations
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: []}
        throws: TypeError
      - name: too many items in dilations
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [1, 1, 1]}
        throws: TypeError
      - name: an item of dilations is past the rank
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [0, 0]}
        throws: TypeError
      - name: the first item of dilations is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [0, 1]}
        throws: TypeError
      - name: the last item of dilations is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {dilations: [1, 0]}
        throws: TypeError
      - name: sizes that are rounded down
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {outputSizes: []}
        throws: TypeError
      - name: sizes that are rounded down, again
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: [0, 0, 1, 0], strides: [1, 2]}
        expect: {shape: [1, 1, 1, 1]}
      - name: sizes that are rounded up
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}}
        options: {padding: [0, 1, 1, 2], strides: [1, 2], outputSizes: [2, 3]}
        expect: {shape: [1, 1, 2, 3]}
