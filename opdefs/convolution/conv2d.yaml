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
        description: >
          The order of the dimensions of the input and the output: batches (n), channels (c), height (h) and width (w).
      filterLayout:
        type: MLConv2dFilterOperandLayout
        default: oihw
        description: >
          The order of the filter's dimensions: output channels (o), input channels of one group (i),
          height (h) and width (w).
      bias: &bias
        description: "A value to add to each output channel: *[outputChannels]*."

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
  pinned: true
  category: Convolution
  arguments:
    input: {description: "A batch of images, in `inputLayout`."}
    filter: {description: "The weights, in `filterLayout`."}
  supportLimits: MLConv2dSupportLimits
  operands:
    input: {types: [float32, float16], ranks: 4}
    filter: {types: same as input, ranks: 4}
    bias: {types: same as input, ranks: 1, shape: "[outputChannels]"}
    output:
      types: same as input
      ranks: 4
      shape: "inLayout(options.inputLayout, {n: batches, c: outputChannels, h: outputHeight, w: outputWidth})"
  sizes:
    padding: options.padding ?? [0, 0, 0, 0]
    strides: options.strides ?? [1, 1]
    dilations: options.dilations ?? [1, 1]
    batches: input.shape[options.inputLayout.indexOf('n')]
    inputChannels: input.shape[options.inputLayout.indexOf('c')]
    inputHeight: input.shape[options.inputLayout.indexOf('h')]
    inputWidth: input.shape[options.inputLayout.indexOf('w')]
    filterInputChannels: filter.shape[options.filterLayout.indexOf('i')]
    filterHeight: filter.shape[options.filterLayout.indexOf('h')]
    filterWidth: filter.shape[options.filterLayout.indexOf('w')]
    dilatedHeight: (filterHeight - 1) * dilations[0] + 1
    dilatedWidth: (filterWidth - 1) * dilations[1] + 1
    K: filterHeight * filterWidth * inputChannels / options.groups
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
    result: >
      A batch of images, in `inputLayout`, with a channel for each output channel of `filter`. Its height and its
      width are each `floor((inputSize + beginningPadding + endingPadding - (filterSize - 1) * dilation - 1) /
      stride) + 1`.
    notes:
      - With as many `groups` as input channels, each channel is filtered alone. That is a *depthwise* convolution.
    options: MLConv2dOptions
    sizes:
      outputChannels: filter.shape[options.filterLayout.indexOf('o')]
      outputHeight: Math.floor((inputHeight + padding[0] + padding[1] - dilatedHeight) / strides[0]) + 1
      outputWidth: Math.floor((inputWidth + padding[2] + padding[3] - dilatedWidth) / strides[1]) + 1
    checks:
      - &fourPaddings
        require: padding.length === 4
      - &twoStrides
        require: strides.length === 2 && !strides.includes(0)
        otherwise: "`strides` does not have 2 items, or one of them is 0"
      - &twoDilations
        require: dilations.length === 2 && !dilations.includes(0)
        otherwise: "`dilations` does not have 2 items, or one of them is 0"
      - require: options.groups > 0 && outputChannels % options.groups === 0
        otherwise: "`groups` is 0, or the number of output channels is not a multiple of it"
      - require: inputChannels === filterInputChannels * options.groups
        otherwise: "`input` does not have `groups` times as many channels as `filter` has input channels"
      - &validOutput
        require: isDimension(outputHeight) && isDimension(outputWidth)
        otherwise: the output's height or width is not a valid dimension
    cases:
      - name: does not flip the filter
        example: true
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
      - name: too many paddings
        arguments: &image {input: {shape: [1, 4, 5, 5]}, filter: {shape: [6, 4, 3, 3]}}
        options: {padding: [0, 0, 0, 0, 0]}
        throws: TypeError
      - {name: too many strides, arguments: *image, options: {strides: [1, 1, 1]}, throws: TypeError}
      - {name: a stride of 0, arguments: *image, options: {strides: [1, 0]}, throws: TypeError}
      - {name: too many dilations, arguments: *image, options: {dilations: [1, 1, 1]}, throws: TypeError}
      - {name: a dilation of 0, arguments: *image, options: {dilations: [0, 1]}, throws: TypeError}
      - {name: no batch axis, arguments: {<<: *image, input: {shape: [4, 5, 5]}}, throws: TypeError}
      - {name: no groups, arguments: *image, options: {groups: 0}, throws: TypeError}
      - {name: too few input channels for the groups, arguments: *image, options: {groups: 2}, throws: TypeError}
      - name: uneven groups of outputs
        arguments: {<<: *image, filter: {shape: [6, 1, 3, 3]}}
        options: {groups: 4}
        throws: TypeError
      - {name: a bias for each input channel, arguments: *image, options: {bias: {shape: [4]}}, throws: TypeError}
      - {name: a filter higher than the input, arguments: *image, options: {dilations: [3, 1]}, throws: TypeError}
      - {name: too high an output, arguments: *image, options: {padding: [2147483648, 0, 0, 0]}, throws: TypeError}
      - name: fewer output channels than groups
        pin: true
        arguments: {input: {shape: [1, 2, 1, 1]}, filter: {shape: [1, 1, 1, 1]}}
        options: {groups: 2}
        throws: TypeError
      - name: more input channels than the filter has
        pin: true
        arguments: {input: {shape: [1, 2, 1, 1]}, filter: {shape: [1, 1, 1, 1]}}
        throws: TypeError

  convTranspose2d:
    description: >
      Adds a copy of the filter to the output for each input element, scaled by that element.
      It is the transpose of the linear map that conv2d computes.
    formula: y[n, o, p × stride + t × dilation − padding] += x[n, i, p] × filter[i, o, t], from y = bias[o]
    result: >
      A batch of images, in `inputLayout`. Unless `outputSizes` gives them, its height and its width are each
      `(inputSize - 1) * stride + (filterSize - 1) * dilation + 1 - beginningPadding - endingPadding +
      outputPadding`.
    notes:
      - >
        With a stride above 1, {{MLGraphBuilder/conv2d()}} maps several input sizes to one output size.
        `outputPadding` or `outputSizes` says which of them to go back to.
    options: MLConvTranspose2dOptions
    sizes:
      filterOutputChannels: filter.shape[options.filterLayout.indexOf('o')]
      outputChannels: filterOutputChannels * options.groups
      outputPadding: options.outputPadding ?? [0, 0]
      leastHeight: (inputHeight - 1) * strides[0] + dilatedHeight - padding[0] - padding[1]
      leastWidth: (inputWidth - 1) * strides[1] + dilatedWidth - padding[2] - padding[3]
      outputHeight: "options.outputSizes ? options.outputSizes[0] : leastHeight + outputPadding[0]"
      outputWidth: "options.outputSizes ? options.outputSizes[1] : leastWidth + outputPadding[1]"
    checks:
      - *fourPaddings
      - *twoStrides
      - *twoDilations
      - require: outputPadding.length === 2
      - require: "!options.outputSizes || options.outputSizes.length === 2"
        otherwise: "`outputSizes` does not have 2 items"
      - require: options.groups > 0 && inputChannels % options.groups === 0
        otherwise: "`groups` is 0, or the number of input channels is not a multiple of it"
      - require: inputChannels === filterInputChannels
        otherwise: "`input` and `filter` differ in their number of input channels"
      - require: outputHeight >= leastHeight && outputHeight < leastHeight + strides[0]
        otherwise: "`outputSizes` or `outputPadding` takes rows from the output, or adds as many as its stride"
      - require: outputWidth >= leastWidth && outputWidth < leastWidth + strides[1]
        otherwise: "`outputSizes` or `outputPadding` takes columns from the output, or adds as many as its stride"
      - *validOutput
    cases:
      - name: overlapping copies add up
        example: true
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
      - name: too many paddings
        arguments: &small {input: {shape: [1, 4, 5, 5]}, filter: {shape: [4, 6, 3, 3]}}
        options: {padding: [0, 0, 0, 0, 0]}
        throws: TypeError
      - {name: too many strides, arguments: *small, options: {strides: [1, 1, 1]}, throws: TypeError}
      - {name: a stride of 0, arguments: *small, options: {strides: [1, 0]}, throws: TypeError}
      - {name: too many dilations, arguments: *small, options: {dilations: [1, 1, 1]}, throws: TypeError}
      - {name: a dilation of 0, arguments: *small, options: {dilations: [0, 1]}, throws: TypeError}
      - {name: no batch axis, arguments: {<<: *small, input: {shape: [4, 5, 5]}}, throws: TypeError}
      - {name: no groups, arguments: *small, options: {groups: 0}, throws: TypeError}
      - {name: uneven groups of inputs, arguments: *small, options: {groups: 3}, throws: TypeError}
      - {name: input channels that differ, arguments: {<<: *small, filter: {shape: [3, 6, 3, 3]}}, throws: TypeError}
      - {name: a bias for each input channel, arguments: *small, options: {bias: {shape: [4]}}, throws: TypeError}
      - {name: too many output paddings, arguments: *small, options: {outputPadding: [0, 0, 0]}, throws: TypeError}
      - name: an output padding of a whole stride
        arguments: *small
        options: {outputPadding: [1, 0]}
        throws: TypeError
      - {name: too many output sizes, arguments: *small, options: {outputSizes: [7, 7, 7]}, throws: TypeError}
      - {name: too low an output, arguments: *small, options: {outputSizes: [6, 7]}, throws: TypeError}
      - name: too wide an output
        arguments: *small
        options: {strides: [2, 2], outputSizes: [11, 13]}
        throws: TypeError
      - {name: padding that leaves nothing, arguments: *small, options: {padding: [4, 3, 0, 0]}, throws: TypeError}
      - name: too few items in outputPadding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1]}}
        options: {outputPadding: []}
        throws: TypeError
      - name: too few items in outputSizes
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1]}}
        options: {outputSizes: []}
        throws: TypeError
      - name: fewer input channels than the filter has
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}, filter: {shape: [2, 1, 1, 1]}}
        throws: TypeError
      - name: the stride of the rows bounds the height
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1]}}
        options: {padding: [0, 1, 0, 0], strides: [1, 2], outputSizes: [1, 1]}
        throws: TypeError
      - name: too narrow an output
        pin: true
        arguments: {input: {shape: [1, 1, 1, 2]}, filter: {shape: [1, 1, 1, 1]}}
        options: {outputSizes: [1, 1]}
        throws: TypeError
