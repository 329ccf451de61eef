format: 1

enums:
  MLConv2dFilterOperandLayout: [oihw, hwio, ohwi, ihwo]
  MLConvTranspose2dFilterOperandLayout: [iohw, hwoi, ohwi]

dictionaries:
  MLConv2dOptions:
    members:
      padding:
        type: &sizes sequence<[EnforceRange] unsigned long>
        description: "The empty rows and columns around the input: *[top, bottom, left, right]*. If absent, none."
      strides:
        type: *sizes
        description: "How far the filter moves for each output: *[down, across]*. If absent, *[1, 1]*."
      dilations: &dilations
        type: *sizes
        description: "The distance between the filter's taps: *[down, across]*. If absent, *[1, 1]*."
      groups: &groups
        type: "[EnforceRange] unsigned long"
        default: 1
        description: The number of equal groups of channels. An output channel reads only its own group.
      inputLayout: &inputLayout
        type: MLInputOperandLayout
        default: nchw
        description: The order of the dimensions of the input and the output.
      filterLayout:
        type: MLConv2dFilterOperandLayout
        default: oihw
        description: >
          The order of the filter's dimensions: output channels (o), input channels of one group (i),
          height (h) and width (w).
      bias: &bias
        description: A value to add to each output channel.

  MLConvTranspose2dOptions:
    members:
      padding:
        type: *sizes
        description: "The rows and columns cut from the output: *[top, bottom, left, right]*. If absent, none."
      strides:
        type: *sizes
        description: "How far the filter moves for each input: *[down, across]*. If absent, *[1, 1]*."
      dilations: *dilations
      outputPadding:
        type: *sizes
        description: "Further rows and columns at the end of the output: *[bottom, right]*. If absent, none."
      outputSizes:
        type: *sizes
        description: The output's *[height, width]*. If present, `outputPadding` has no effect.
      groups: *groups
      inputLayout: *inputLayout
      filterLayout:
        type: MLConvTranspose2dFilterOperandLayout
        default: iohw
        description: >
          The order of the filter's dimensions: input channels (i), output channels of one group (o),
          height (h) and width (w).
      bias: *bias

family:
  arguments:
    input: {description: "A batch of images, in `inputLayout`."}
    filter: {description: "The weights, in `filterLayout`."}
  supportLimits: MLConv2dSupportLimits
  operands:
    input: {types: [float32, float16], ranks: 4}
    filter: {types: same as input, ranks: 4}
    bias: {types: same as input, ranks: 1, shape: "[outputChannels]"}
    output: {types: same as input, ranks: 4}
  sizes:
    inputChannels: input.shape[options.inputLayout.indexOf('c')]
    filterInputChannels: filter.shape[options.filterLayout.indexOf('i')]
    inputSizes: "['h', 'w'].map((axis) => input.shape[options.inputLayout.indexOf(axis)])"
    filterSizes: "['h', 'w'].map((axis) => filter.shape[options.filterLayout.indexOf(axis)])"
    padding: options.padding ?? [0, 0, 0, 0]
    strides: options.strides ?? [1, 1]
    dilations: options.dilations ?? [1, 1]
    spans: filterSizes.map((size, i) => (size - 1) * dilations[i] + 1)
    K: product(filterSizes) * inputChannels / options.groups
  accumulates:
    covers: the products, their sum, and the addition of `bias`
    terms: "K + (options.bias ? 1 : 0)"
  tolerance: 2 * K

ops:
  conv2d:
    description: >
      Slides a filter over each image. An output is the sum of the products of the filter's weights and
      the elements under them, in all channels of its group.
    formula: y[n, o, p] = Σ x[n, i, p × stride + t × dilation − padding] × filter[o, i, t] + bias[o]
    options: MLConv2dOptions
    sizes:
      outputChannels: filter.shape[options.filterLayout.indexOf('o')]
      outputSizes: >-
        inputSizes.map((size, i) =>
        Math.floor((size + padding[2 * i] + padding[2 * i + 1] - spans[i]) / strides[i]) + 1)
    checks:
      - &fourPaddings
        require: padding.length === 4
        otherwise: "`padding` does not have 4 items"
      - &twoStrides
        require: strides.length === 2 && !strides.includes(0)
        otherwise: "`strides` does not have 2 items, or one of them is 0"
      - &twoDilations
        require: dilations.length === 2 && !dilations.includes(0)
        otherwise: "`dilations` does not have 2 items, or one of them is 0"
      - &someGroups
        require: options.groups > 0
        otherwise: "`groups` is 0"
      - require: inputChannels === filterInputChannels * options.groups
        otherwise: "`input` does not have `groups` times as many channels as `filter` has input channels"
      - require: outputChannels % options.groups === 0
        otherwise: the number of output channels is not a multiple of `groups`
      - &validOutput
        require: outputSizes.every(isDimension)
        otherwise: the output's height or width is not a valid dimension
    cases:
      - name: does not flip the filter
        arguments: {input: [[[[1, 2, 3], [4, 5, 6]]]], filter: [[[[1, 10], [100, 1000]]]]}
        expect: [[[[5421, 6532]]]]
        tolerance: 0
      - name: pads, strides and dilates
        arguments: {input: [[[[1, 2, 3, 4, 5]]]], filter: [[[[1, 10]]]]}
        options: {padding: [1, 0, 1, 2], strides: [1, 2], dilations: [1, 2], bias: [0.5]}
        expect: [[[[0.5, 0.5, 0.5], [20.5, 42.5, 4.5]]]]
        tolerance: 0
      - name: keeps groups apart, with channels last
        dataType: float16
        arguments: {input: [[[[1, 2, 3, 4]]]], filter: [[[[1, 10], [2, 20]]]]}
        options: {groups: 2, inputLayout: nhwc, filterLayout: hwio, bias: [100, 200]}
        expect: [[[[105, 310]]]]
        tolerance: 0

  convTranspose2d:
    description: >
      Adds a copy of the filter to the output for each input element, scaled by that element.
      It is the transpose of the linear map that conv2d computes.
    formula: y[n, o, p × stride + t × dilation − padding] += x[n, i, p] × filter[i, o, t], from y = bias[o]
    options: MLConvTranspose2dOptions
    sizes:
      outputChannels: filter.shape[options.filterLayout.indexOf('o')] * options.groups
      outputPadding: options.outputPadding ?? [0, 0]
      leastSizes: >-
        inputSizes.map((size, i) => (size - 1) * strides[i] + spans[i] - padding[2 * i] - padding[2 * i + 1])
      outputSizes: options.outputSizes ?? leastSizes.map((size, i) => size + outputPadding[i])
    checks:
      - *fourPaddings
      - *twoStrides
      - *twoDilations
      - require: outputPadding.length === 2
        otherwise: "`outputPadding` does not have 2 items"
      - require: outputSizes.length === 2
        otherwise: "`outputSizes` does not have 2 items"
      - require: options.outputSizes || outputPadding.every((size, i) => size < strides[i])
        otherwise: "`outputSizes` is absent, and an item of `outputPadding` is not less than its stride"
      - *someGroups
      - require: inputChannels === filterInputChannels
        otherwise: "`input` and `filter` differ in their number of input channels"
      - require: inputChannels % options.groups === 0
        otherwise: the number of input channels is not a multiple of `groups`
      - require: isDimension(outputChannels)
        otherwise: the number of output channels is not a valid dimension
      - require: outputSizes.every((size, i) => size >= leastSizes[i] && size < leastSizes[i] + strides[i])
        otherwise: >
          an item of `outputSizes` is less than the size computed without it, or exceeds it by a stride or more
      - *validOutput
    cases:
      - name: overlapping copies add up
        arguments: {input: [[[[1, 2]]]], filter: [[[[1, 10, 100]]]]}
        options: {strides: [1, 2]}
        expect: [[[[1, 10, 102, 20, 200]]]]
        tolerance: 0
      - name: padding cuts the output, and outputPadding extends it
        arguments: {input: [[[[1, 2]]]], filter: [[[[1, 10]]]]}
        options: {strides: [1, 3], dilations: [1, 2], padding: [0, 0, 1, 0], outputPadding: [0, 1], bias: [0.5]}
        expect: [[[[0.5, 10.5, 2.5, 0.5, 20.5, 0.5]]]]
        tolerance: 0
      - name: keeps groups apart, with channels last
        dataType: float16
        arguments: {input: [[[[1, 2, 3, 4]]]], filter: [[[[1, 2, 10, 20]]]]}
        options: {groups: 2, inputLayout: nhwc, filterLayout: hwoi, strides: [1, 2], outputSizes: [1, 2]}
        expect: [[[[5, 110], [0, 0]]]]
        tolerance: 0
      - name: an infinite weight reaches only its own outputs
        arguments: {input: [[[[1, 2]]]], filter: [[[[Infinity, 3]]]]}
        expect: [[[[Infinity, Infinity, 6]]]]
        tolerance: 0
