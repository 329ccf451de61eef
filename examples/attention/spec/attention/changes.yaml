# A new op that decomposes. Its `reference` states the values apart from the decomposition, so each tests the other.
format: 1

dictionaries:
  MLScaledDotProductAttentionOptions:
    members:
      mask:
        description: >
          A tensor to add to the scores, which is [=unidirectionally broadcastable=] to
          *[batchSize, queryHeads, queryLength, keyLength]*. Negative infinity hides a key.
      scale:
        type: double
        domain: positive
        description: The factor of the scores. If absent, 1 divided by the square root of *headSize*.
      causal:
        type: boolean
        default: false
        description: Whether each query sees only the keys up to its own position.

ops:
  scaledDotProductAttention:
    description: >
      Gives each query an average of the values, weighted by how well their keys match it.
      Consecutive query heads share one head of keys and values.
    formula: softmax(query × transpose(key) × scale + mask) × value
    category: Matrix multiplication
    arguments:
      query: {description: "The queries: *[batchSize, queryHeads, queryLength, headSize]*.", domain: finite}
      key: {description: "The keys: *[batchSize, keyHeads, keyLength, headSize]*.", domain: finite}
      value: {description: "The values: *[batchSize, keyHeads, keyLength, valueSize]*.", domain: finite}
    options: MLScaledDotProductAttentionOptions
    result: "The averages: *[batchSize, queryHeads, queryLength, valueSize]*."
    notes:
      - >
        With as many key heads as query heads, this is multi-head attention. With one, it is multi-query attention.
        A query from which every key is hidden gives NaN.
    supportLimits: MLScaledDotProductAttentionSupportLimits
    operands:
      query: {types: [float32, float16], ranks: 4}
      key: {types: same as query, ranks: 4, shape: "[batchSize, keyHeads, keyLength, headSize]"}
      value: {types: same as query, ranks: 4, shape: "[batchSize, keyHeads, keyLength, valueSize]"}
      mask: {types: same as query, ranks: 0 to 4}
      output: {types: same as query, ranks: 4, shape: "[batchSize, queryHeads, queryLength, valueSize]"}
    sizes:
      batchSize: query.shape[0]
      queryHeads: query.shape[1]
      queryLength: query.shape[2]
      headSize: query.shape[3]
      keyHeads: key.shape[1]
      keyLength: key.shape[2]
      valueSize: value.shape[3]
    checks:
      - require: queryHeads % keyHeads === 0
        otherwise: the number of heads of `query` is not a multiple of that of `key`
      - require: "!options.mask || broadcastsTo(options.mask.shape, [batchSize, queryHeads, queryLength, keyLength])"
        otherwise: "`mask` cannot be broadcast to the shape of the scores"
    reference: |
      const [batchSize, queryHeads, queryLength, headSize] = query.shape;
      const [, keyHeads, keyLength, valueSize] = value.shape;
      const scale = options.scale ?? 1 / Math.sqrt(headSize);
      // An element by its indices. A missing axis, or one of size 1, is broadcast.
      const at = ({shape, data}, ...indices) =>
        data[shape.reduce((offset, size, axis) => offset * size + indices.at(axis - shape.length) % size, 0)];
      const list = (count, item) => Array.from({length: count}, (_, index) => item(index));
      const sum = (count, term) => list(count, term).reduce((a, b) => a + b);
      return list(batchSize, (n) => list(queryHeads, (head) => list(queryLength, (i) => {
        const shared = Math.floor(head / (queryHeads / keyHeads));
        const seen = options.causal ? Math.min(i + 1, keyLength) : keyLength;
        const scores = list(seen, (j) =>
          scale * sum(headSize, (d) => at(query, n, head, i, d) * at(key, n, shared, j, d)) +
          (options.mask ? at(options.mask, n, head, i, j) : 0));
        const highest = scores.reduce((a, b) => Math.max(a, b));
        const weights = scores.map((score) => Math.exp(score - highest));
        const total = sum(seen, (j) => weights[j]);
        return list(valueSize, (d) => sum(seen, (j) => weights[j] / total * at(value, n, shared, j, d)));
      }))).flat(3);
    decomposition: |
      const [batchSize, queryHeads, queryLength, headSize] = query.shape;
      const [, keyHeads, keyLength, valueSize] = value.shape;
      const constant = (number) => builder.constant('float32', number);
      // The query heads that share a key head become one longer run of rows.
      const rows = queryHeads / keyHeads * queryLength;
      const grouped = (x) =>
        builder.reshape(x, [batchSize, keyHeads, rows, x.shape[3]]);
      const apart = (x) =>
        builder.reshape(x, [batchSize, queryHeads, queryLength, x.shape[3]]);
      const products = builder.matmul(
        grouped(widen(builder, query)),
        builder.transpose(widen(builder, key), {permutation: [0, 1, 3, 2]}));
      let scores = builder.mul(
        apart(products), constant(options.scale ?? 1 / Math.sqrt(headSize)));
      if (options.mask)
        scores = builder.add(scores, widen(builder, options.mask));
      if (options.causal) {
        const ones = builder.expand(constant(1), [queryLength, keyLength]);
        const seen =
          builder.cast(builder.triangular(ones, {upper: false}), 'uint8');
        scores = builder.where(seen, scores, constant(-Infinity));
      }
      const averages = builder.matmul(
        grouped(builder.softmax(scores, 3)), widen(builder, value));
      return builder.cast(apart(averages), query.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A score beyond about 3.4e38 is infinite, and its row of the output is then NaN.
        where: {inputs: {above: 1e9}, scale: {above: 1e9}}
        example: {arguments: {query: [[[[1e20]]]], key: [[[[1e20]]]], value: [[[[1]]]]}}
      - kind: inaccurate
        dataTypes: [float32]
        text: The scores are rounded, and their exponentials magnify that error, more so the larger the scores are.
        where: {inputs: {above: 16}, scale: {above: 16}}
        example:
          arguments: &cancelling {query: [[[[-0.4]]]], key: [[[[1], [0], [0.6]]]], value: [[[[0], [-2], [2.4]]]]}
          options: {mask: [40]}
      - kind: inaccurate
        dataTypes: [float32]
        text: For any input, an output near 0 may be off by many of its own ULP.
        maxError: {absolute: 1e-3, times: value}
        example: {arguments: *cancelling, options: {mask: [15]}}
    tolerance: 4 * headSize + 3 * keyLength + 10
    cases:
      - name: two query heads share one key head
        example: true
        arguments: {query: [[[[100]], [[0]]]], key: [[[[1], [-1]]]], value: [[[[2], [4]]]]}
        expect: [[[[2]], [[3]]]]
      - name: consecutive query heads share a key head
        arguments:
          query: {shape: [1, 4, 1, 1], data: 1}
          key: [[[[1]], [[1]]]]
          value: [[[[2]], [[4]]]]
        expect: [[[[2]], [[2]], [[4]], [[4]]]]
      - name: the default scale makes these scores 1 and 0
        arguments: {query: [[[[1, 1, 0, 0]]]], key: [[[[1, 1, 5, 5], [0, 0, 5, 5]]]], value: [[[[1], [0]]]]}
        expect: [[[[0.731058579]]]]
      - name: a causal query sees no later key
        arguments: {query: [[[[0], [0]]]], key: [[[[1], [3]]]], value: [[[[2], [4]]]]}
        options: {causal: true}
        expect: [[[[2], [3]]]]
      - name: the mask is added after the scale
        dataType: float16
        arguments: {query: [[[[2]]]], key: [[[[4], [2], [9]]]], value: [[[[2], [4], [8]]]]}
        options: {scale: 0.5, mask: [0, 2, -Infinity]}
        expect: [[[[3]]]]
      - name: uneven groups of heads
        arguments: &heads {query: {shape: [1, 3, 5, 8]}, key: {shape: [1, 2, 7, 8]}, value: {shape: [1, 2, 7, 4]}}
        throws: TypeError
      - name: a mask for other keys
        arguments: {<<: *heads, query: {shape: [1, 4, 5, 8]}}
        options: {mask: {shape: [5, 6]}}
        throws: TypeError
      - name: queries and keys of two sizes
        arguments: {<<: *heads, query: {shape: [1, 4, 5, 6]}}
        throws: TypeError
