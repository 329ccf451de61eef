format: 1

dictionaries:
  MLGemmOptions:
    members:
      c: {description: "A tensor to add, which is broadcast to *[M, N]*."}
      alpha: {type: double, default: 1.0, description: The factor of the product.}
      beta: {type: double, default: 1.0, description: The factor of `c`.}
      aTranspose: {type: boolean, default: false, description: Whether to transpose `a` first.}
      bTranspose: {type: boolean, default: false, description: Whether to transpose `b` first.}

ops:
  gemm:
    description: Multiplies two matrices, scales the product, and adds a scaled third operand.
    formula: y[m, n] = alpha × Σₖ a[m, k] × b[k, n] + beta × c[m, n]
    category: Matrix multiplication
    result: The scaled sum, of shape *[M, N]*.
    arguments:
      a: {description: "The left factor: *[M, K]*, or *[K, M]* with `aTranspose`."}
      b: {description: "The right factor: *[K, N]*, or *[N, K]* with `bTranspose`."}
    options: MLGemmOptions
    supportLimits: MLGemmSupportLimits
    operands:
      a: {types: [float32, float16], ranks: 2}
      b: {types: same as a, ranks: 2, shape: "options.bTranspose ? [N, K] : [K, N]"}
      c: {types: same as a, ranks: 0 to 2}
      output: {types: same as a, ranks: 2, shape: "[M, N]"}
    sizes:
      M: "a.shape[options.aTranspose ? 1 : 0]"
      K: "a.shape[options.aTranspose ? 0 : 1]"
      N: "b.shape[options.bTranspose ? 0 : 1]"
    pinned: true
    checks:
      - require: "!options.c || broadcastsTo(options.c.shape, [M, N])"
        otherwise: "`c` cannot be broadcast to the shape of the product"
    accumulates:
      covers: the products, their sum, its scaling by `alpha`, and the scaling and addition of `c`
      terms: "K + (options.c ? 1 : 0)"
    decomposition: |
      const wide = (x, transpose) =>
        widen(builder, transpose ? builder.transpose(x) : x);
      const times = (x, k) => builder.mul(x, builder.constant('float32', k));
      let y = builder.matmul(
        times(wide(a, options.aTranspose), options.alpha),
        wide(b, options.bTranspose));
      if (options.c)
        y = builder.add(y, times(wide(options.c), options.beta));
      return builder.cast(y, a.dataType);
    caveats:
      - kind: overflow
        dataTypes: [float32]
        text: A product may leave the range, although the result is in it.
        where: {inputs: &far {above: 1e9, below: 1e-19}, alpha: *far, beta: *far}
        example:
          arguments: {a: [[2e38]], b: [[0.25]]}
          options: {alpha: 2}
      - kind: inaccurate
        dataTypes: [float32]
        text: An element of `a` that `alpha` makes subnormal loses digits, which a large `b` then shows.
        where: {a: {below: 1e-19}, alpha: {below: 1e-19}}
        maxError: {absolute: 2e-36, times: b}
        example:
          arguments: {a: [[1e-42]], b: [[1e30]]}
          options: {alpha: 0.01}
      - kind: inaccurate
        dataTypes: [float32]
        text: A subnormal factor loses digits.
        where: {alpha: {below: 1.2e-38}, beta: {below: 1.2e-38}}
        example: {arguments: {a: [[1e15]], b: [[1e15]]}, options: {alpha: 1e-42}}
    tolerance: >-
      2 * K + (options.alpha === 1 ? 0 : 1)
      + (!options.c || options.beta === 0 ? 0 : options.beta === 1 ? 1 : 2)
    cases:
      - name: scales the product and a broadcast row
        arguments: {a: [[1, 2], [3, 4]], b: [[1, 0, 2], [0, 1, -1]]}
        options: {alpha: 3, beta: 0.5, c: [10, 20, 30]}
        expect: [[8, 16, 15], [14, 22, 21]]
      - name: transposes a
        arguments: {a: [[1, 2], [3, 4]], b: [[1], [10]]}
        options: {aTranspose: true}
        expect: [[31], [42]]
      - name: transposes b, and adds a scalar
        arguments: {a: [[1, 10]], b: [[1, 2], [3, 4]]}
        options: {bTranspose: true, c: 100}
        expect: [[121, 143]]
      - name: alpha brings a product back into the range of float16
        dataType: float16
        arguments: {a: [[1024, 1024]], b: [[512], [512]]}
        options: {alpha: 0.0009765625}
        expect: [[1024]]
      - name: alpha itself may be past the range of float16
        dataType: float16
        arguments: {a: [[0.0009765625]], b: [[0.5]]}
        options: {alpha: 1048576}
        expect: [[512]]
      - name: alpha times a alone is too small for float16
        dataType: float16
        arguments: {a: [[0.0001220703125]], b: [[16384]]}
        options: {alpha: 0.0001220703125}
        expect: [[0.000244140625]]
      - name: a does not fit transposed
        arguments: &factors {a: {shape: [3, 4]}, b: {shape: [4, 5]}}
        options: {aTranspose: true}
        throws: TypeError
      - {name: b does not fit transposed, arguments: *factors, options: {bTranspose: true}, throws: TypeError}
      - {name: c does not broadcast, arguments: *factors, options: {c: {shape: [3]}}, throws: TypeError}
      - name: c would enlarge the product
        arguments: {a: [[1]], b: [[1]]}
        options: {c: {shape: [3, 1]}}
        throws: TypeError
