format: 1

enums:
  MLConv3dInputOperandLayout: [ncdhw, ndhwc]
  MLConv3dFilterOperandLayout: [oidhw, dhwio, odhwi, idhwo]

dictionaries:
  MLConv3dOptions:
    members:
      padding:
        type: &sizes sequence<[EnforceRange] unsigned long>
        description: "The zeros around the input: *[front, back, top, bottom, left, right]*. If absent, none."
      strides:
        type: *sizes
        description: How far the filter moves for each output, in depth, height and width. If absent, *[1, 1, 1]*.
      dilations:
        type: *sizes
        description: The distance between the filter's taps, in depth, height and width. If absent, *[1, 1, 1]*.
      groups:
        type: "[EnforceRange] unsigned long"
        default: 1
        description: The number of equal groups of channels. An output channel reads only its own group.
      inputLayout:
        type: MLConv3dInputOperandLayout
        default: ncdhw
        description: The order of the dimensions of the input and the output.
      filterLayout:
        type: MLConv3dFilterOperandLayout
        default: oidhw
        description: >
          The order of the filter's dimensions: output channels (o), input channels of one group (i),
          depth (d), height (h) and width (w).
      bias: {description: "A value to add to each output channel: *[outputChannels]*."}

ops:
  conv3d:
    proposal: conv3d
    description: >
      Slides a filter through each volume. An output is the sum of the products of the filter's weights and
      the elements under them, in all channels of its group.
    formula: y[n, o, p] = Σ x[n, i, p × stride + t × dilation − padding] × filter[o, i, t] + bias[o]
    category: Convolution
    result: >
      A batch of volumes, in `inputLayout`, with a channel for each output channel of `filter`. Its depth, height
      and width are each `floor((inputSize + beginningPadding + endingPadding - (filterSize - 1) * dilation - 1) /
      stride) + 1`.
    arguments:
      input: {description: "A batch of volumes, in `inputLayout`."}
      filter: {description: "The weights, in `filterLayout`."}
    options: MLConv3dOptions
    supportLimits: MLConv2dSupportLimits
    operands:
      input: {types: [float32, float16], ranks: 5}
      filter: {types: same as input, ranks: 5}
      bias: {types: same as input, ranks: 1, shape: "[outputChannels]"}
      output:
        types: same as input
        ranks: 5
        shape: >-
          inLayout(options.inputLayout,
          {n: batches, c: outputChannels, d: outputDepth, h: outputHeight, w: outputWidth})
    sizes:
      padding: options.padding ?? [0, 0, 0, 0, 0, 0]
      strides: options.strides ?? [1, 1, 1]
      dilations: options.dilations ?? [1, 1, 1]
      batches: input.shape[options.inputLayout.indexOf('n')]
      inputChannels: input.shape[options.inputLayout.indexOf('c')]
      inputDepth: input.shape[options.inputLayout.indexOf('d')]
      inputHeight: input.shape[options.inputLayout.indexOf('h')]
      inputWidth: input.shape[options.inputLayout.indexOf('w')]
      outputChannels: filter.shape[options.filterLayout.indexOf('o')]
      filterInputChannels: filter.shape[options.filterLayout.indexOf('i')]
      filterDepth: filter.shape[options.filterLayout.indexOf('d')]
      filterHeight: filter.shape[options.filterLayout.indexOf('h')]
      filterWidth: filter.shape[options.filterLayout.indexOf('w')]
      dilatedDepth: (filterDepth - 1) * dilations[0] + 1
      dilatedHeight: (filterHeight - 1) * dilations[1] + 1
      dilatedWidth: (filterWidth - 1) * dilations[2] + 1
      outputDepth: Math.floor((inputDepth + padding[0] + padding[1] - dilatedDepth) / strides[0]) + 1
      outputHeight: Math.floor((inputHeight + padding[2] + padding[3] - dilatedHeight) / strides[1]) + 1
      outputWidth: Math.floor((inputWidth + padding[4] + padding[5] - dilatedWidth) / strides[2]) + 1
      K: filterDepth * filterHeight * filterWidth * filterInputChannels
    pinned: true
    checks:
      - require: padding.length === 6
      - require: strides.length === 3 && !strides.includes(0)
        otherwise: "`strides` does not have 3 items, or one of them is 0"
      - require: dilations.length === 3 && !dilations.includes(0)
        otherwise: "`dilations` does not have 3 items, or one of them is 0"
      - require: options.groups > 0 && outputChannels % options.groups === 0
        otherwise: "`groups` is 0, or the number of output channels is not a multiple of it"
      - require: inputChannels === filterInputChannels * options.groups
        otherwise: "`input` does not have `groups` times as many channels as `filter` has input channels"
      - require: isDimension(outputDepth) && isDimension(outputHeight) && isDimension(outputWidth)
        otherwise: the output's depth, height or width is not a valid dimension
    accumulates:
      covers: the products, their sum, and the addition of `bias`
      terms: "K + (options.bias ? 1 : 0)"
    reference: |
      const {padding = [0, 0, 0, 0, 0, 0], strides = [1, 1, 1], dilations = [1, 1, 1]} = options;
      // For each letter of a layout: the size of that axis, and the distance between its elements.
      const axes = (shape, layout) => Object.fromEntries([...layout].map((letter, axis) =>
        [letter, {size: shape[axis], step: shape.slice(axis + 1).reduce((a, b) => a * b, 1)}]));
      const x = axes(input.shape, options.inputLayout), f = axes(filter.shape, options.filterLayout);
      // For each output position along an axis: the offsets of the input and filter elements that meet there.
      const [planes, rows, columns] = [...'dhw'].map((letter, i) => {
        const room = x[letter].size + padding[2 * i] + padding[2 * i + 1] - (f[letter].size - 1) * dilations[i] - 1;
        return Array.from({length: Math.floor(room / strides[i]) + 1}, (_, position) =>
          [...Array(f[letter].size).keys()]
            .map((tap) => [position * strides[i] + tap * dilations[i] - padding[2 * i], tap])
            .filter(([at]) => at >= 0 && at < x[letter].size)
            .map(([at, tap]) => [at * x[letter].step, tap * f[letter].step]));
      });
      const sizes = {n: x.n.size, c: f.o.size, d: planes.length, h: rows.length, w: columns.length};
      const y = axes([...options.inputLayout].map((letter) => sizes[letter]), options.inputLayout);
      const output = Array(sizes.n * y.n.step), inputs = input.data, weights = filter.data;
      planes.forEach((plane, d) => rows.forEach((row, h) => columns.forEach((column, w) => {
        const xs = [], fs = [];
        for (let i = 0; i < f.i.size; ++i)
          for (const [xd, fd] of plane)
            for (const [xh, fh] of row)
              for (const [xw, fw] of column) {
                xs.push(i * x.c.step + xd + xh + xw);
                fs.push(i * f.i.step + fd + fh + fw);
              }
        // Each batch and output channel reads at these same offsets.
        for (let n = 0; n < sizes.n; ++n)
          for (let o = 0; o < sizes.c; ++o) {
            const firstChannel = Math.floor(o / (f.o.size / options.groups)) * f.i.size;
            const from = n * x.n.step + firstChannel * x.c.step, first = o * f.o.step;
            let sum = 0;
            for (let k = 0; k < xs.length; ++k) sum += inputs[from + xs[k]] * weights[first + fs[k]];
            output[n * y.n.step + o * y.c.step + d * y.d.step + h * y.h.step + w * y.w.step] =
              sum + (options.bias?.data[o] ?? 0);
          }
      })));
      return output;
    decomposition: |
      const arrange = (x, from, to) => builder.transpose(
        x, {permutation: [...to].map((axis) => from.indexOf(axis))});
      const [front, back, ...padding] = options.padding ?? [0, 0, 0, 0, 0, 0];
      const [stride, ...strides] = options.strides ?? [1, 1, 1];
      const [dilation, ...dilations] = options.dilations ?? [1, 1, 1];
      const pick = (x, indices, axis) => builder.gather(x, builder.constant(
        {dataType: 'int32', shape: [indices.length]},
        Int32Array.from(indices)), {axis});
      // Each operand gains a last plane of zeros.
      const x = builder.pad(arrange(input, options.inputLayout, 'dnchw'),
        [0, 0, 0, 0, 0], [1, 0, 0, 0, 0]);
      const w = builder.pad(arrange(filter, options.filterLayout, 'oidhw'),
        [0, 0, 0, 0, 0], [0, 0, 1, 0, 0]);
      const [, n, c, ...image] = x.shape, depth = x.shape[0] - 1;
      const [o, i, , ...window] = w.shape, size = w.shape[2] - 1;
      // Padding must not meet a weight, which may be infinite. So the output's
      // planes form runs, in each of which the same taps lie inside the input.
      const runs = [];
      const last = depth + back - (size - 1) * dilation - 1;
      for (let start = -front; start <= last; start += stride) {
        const plane = (tap) => start + tap * dilation;
        const inside = [...Array(size).keys()].filter(
          (tap) => plane(tap) >= 0 && plane(tap) < depth);
        const taps = inside.length ? inside : [size];
        if (`${taps}` !== `${runs.at(-1)?.taps}`) runs.push({taps, planes: []});
        runs.at(-1).planes.push(inside.length ? inside.map(plane) : [depth]);
      }
      // The planes under the filter become channels. One conv2d() then holds each
      // whole sum, and no partial sum is rounded to the input's type.
      const parts = runs.map(({taps, planes}) => {
        const byTap = builder.reshape(pick(x, planes.flat(), 0),
          [planes.length, taps.length, n, c, image[0] * image[1]]);
        const y = builder.conv2d(
          builder.reshape(arrange(byTap, 'dtncp', 'dnctp'),
            [planes.length * n, c * taps.length, ...image]),
          builder.reshape(pick(w, taps, 2), [o, i * taps.length, ...window]),
          {...options, padding, strides, dilations,
           inputLayout: 'nchw', filterLayout: 'oihw'});
        return builder.reshape(y, [planes.length, n, ...y.shape.slice(1)]);
      });
      return arrange(builder.concat(parts, 0), 'dnchw', options.inputLayout);
    tolerance: 2 * K
    cases:
      - name: sums over depth, height and width
        arguments:
          input: {shape: [1, 1, 3, 2, 2], data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2]}
          filter: {shape: [1, 1, 2, 2, 1], data: [1, 10, 100, 1000]}
        expect: {shape: [1, 1, 2, 1, 2], data: [7531, 8642, 1975, 2086]}
        tolerance: 0
      - name: pads, strides and dilates in depth
        arguments:
          input: {shape: [1, 1, 5, 1, 1], data: [1, 2, 3, 4, 5]}
          filter: {shape: [1, 1, 2, 1, 1], data: [1, 10]}
        options: {padding: [1, 2, 0, 0, 0, 1], strides: [2, 1, 1], dilations: [2, 1, 1], bias: [0.5]}
        expect: {shape: [1, 1, 3, 1, 2], data: [20.5, 0.5, 42.5, 0.5, 4.5, 0.5]}
        tolerance: 0
      - name: padding in depth is not multiplied by an infinite weight
        arguments:
          input: {shape: [1, 1, 2, 1, 1], data: [2, 3]}
          filter: {shape: [2, 1, 2, 1, 1], data: [Infinity, 5, 7, Infinity]}
        options: {padding: [2, 1, 0, 0, 0, 0]}
        expect: {shape: [1, 2, 4, 1, 1], data: [0, 10, Infinity, Infinity, 0, Infinity, Infinity, 21]}
        tolerance: 0
      - name: keeps groups and batches apart, with channels last
        arguments:
          input: {shape: [2, 2, 1, 1, 2], data: [1, 2, 3, 4, 5, 6, 7, 8]}
          filter: {shape: [2, 1, 1, 1, 2], data: [1, 100, 10, 1000]}
        options: {groups: 2, inputLayout: ndhwc, filterLayout: dhwio}
        expect: {shape: [2, 1, 1, 1, 2], data: [31, 4200, 75, 8600]}
        tolerance: 0
      - name: the sum of one plane may exceed float16
        dataType: float16
        arguments:
          input: {shape: [1, 1, 2, 1, 2], data: [60000, 60000, -60000, -59968]}
          filter: {shape: [1, 1, 2, 1, 2], data: 1}
        expect: {shape: [1, 1, 1, 1, 1], data: [32]}
        tolerance: 0
      - name: too many paddings
        arguments: &volume {input: {shape: [1, 4, 5, 5, 5]}, filter: {shape: [6, 4, 3, 3, 3]}}
        options: {padding: [0, 0, 0, 0, 0, 0, 0]}
        throws: TypeError
      - {name: too many strides, arguments: *volume, options: {strides: [1, 1, 1, 1]}, throws: TypeError}
      - {name: a stride of 0, arguments: *volume, options: {strides: [1, 1, 0]}, throws: TypeError}
      - {name: too many dilations, arguments: *volume, options: {dilations: [1, 1, 1, 1]}, throws: TypeError}
      - {name: a dilation of 0, arguments: *volume, options: {dilations: [0, 1, 1]}, throws: TypeError}
      - {name: no batch axis, arguments: {<<: *volume, input: {shape: [4, 5, 5, 5]}}, throws: TypeError}
      - {name: no groups, arguments: *volume, options: {groups: 0}, throws: TypeError}
      - {name: too few input channels for the groups, arguments: *volume, options: {groups: 2}, throws: TypeError}
      - name: uneven groups of outputs
        arguments: {<<: *volume, filter: {shape: [6, 1, 3, 3, 3]}}
        options: {groups: 4}
        throws: TypeError
      - {name: a bias for each input channel, arguments: *volume, options: {bias: {shape: [4]}}, throws: TypeError}
      - {name: a filter deeper than the input, arguments: *volume, options: {dilations: [3, 1, 1]}, throws: TypeError}
      - name: a filter higher than the input
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 2, 1]}}
        throws: TypeError
      - name: a filter wider than the input
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 2]}}
        throws: TypeError
      - name: too few items in padding
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 1]}}
        options: {padding: []}
        throws: TypeError
      - name: too few items in strides
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 1]}}
        options: {strides: []}
        throws: TypeError
      - name: the first item of strides is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 1]}}
        options: {strides: [0, 1, 1]}
        throws: TypeError
      - name: too few items in dilations
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 1]}}
        options: {dilations: []}
        throws: TypeError
      - name: the last item of dilations is 0
        pin: true
        arguments: {input: {shape: [1, 1, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 1]}}
        options: {dilations: [1, 1, 0]}
        throws: TypeError
      - name: more input channels than the filter has
        pin: true
        arguments: {input: {shape: [1, 2, 1, 1, 1]}, filter: {shape: [1, 1, 1, 1, 1]}}
        throws: TypeError
