# A new primitive. It has no decomposition and opspec has no kernel for it, so its `reference` gives its values.
format: 1

dictionaries:
  MLTopKOptions:
    members:
      largest: {type: boolean, default: true, description: Whether to take the largest elements or the smallest.}
      outputDataType: {type: MLOperandDataType, default: int32, description: The data type of the indices.}

ops:
  topK:
    description: Selects the `k` largest or smallest elements along an axis, in order, and gives their indices too.
    formula: values, indices = the first k of sort(x, axis)
    category: Reduction
    arguments:
      input: {description: The tensor to select from.}
      k: {type: "[EnforceRange] unsigned long", description: The number of elements to select.}
      axis: {type: "[EnforceRange] unsigned long", description: The axis to select along.}
    options: MLTopKOptions
    returns: sequence<MLOperand>
    result: The selected elements, then their indices. Each has the shape of `input`, with a size of `k` along `axis`.
    notes:
      - NaN counts as larger than any number. Of two equal elements, the one with the lower index comes first.
    supportLimits: MLTopKSupportLimits
    operands:
      input: {types: any, requiredTypes: [float32, float16], ranks: 1 to N}
      output0: {types: same as input, ranks: same as input, shape: outputShape}
      output1:
        types: [int32, int64]
        requiredTypes: [int32]
        typeFrom: outputDataType
        ranks: same as input
        shape: outputShape
    sizes:
      outputShape: input.shape.with(axis, k)
    checks:
      - require: axis < input.shape.length
      - require: k >= 1 && k <= input.shape[axis]
        otherwise: "`k` is 0, or above the size of `input` along `axis`"
    reference: |
      const size = input.shape[axis];
      const inner = input.shape.slice(axis + 1).reduce((a, b) => a * b, 1);
      const outer = input.data.length / (size * inner);
      // It compares, since a difference of BigInts is no number, and one of infinities is NaN.
      const above = (a, b) => a > b || (a !== a && b === b);
      const order = (a, b) => (above(a, b) - above(b, a)) * (options.largest ? -1 : 1);
      const values = [], indices = [];
      for (let row = 0; row < outer; ++row) {
        for (let column = 0; column < inner; ++column) {
          const at = (index) => input.data[(row * size + index) * inner + column];
          const sorted = [...Array(size).keys()].sort((i, j) => order(at(i), at(j)) || i - j);
          sorted.slice(0, k).forEach((index, place) => {
            values[(row * k + place) * inner + column] = at(index);
            indices[(row * k + place) * inner + column] = index;
          });
        }
      }
      return [values, indices];
    tolerance: 0
    cases:
      - name: the two largest of each row
        example: true
        arguments: {input: [[1, 7, 3, 5], [8, 2, 4, 6]], k: 2, axis: 1}
        expect: [[[7, 5], [8, 6]], [[1, 3], [0, 3]]]
      - name: the smallest of each column, with 64-bit indices
        dataType: float16
        arguments: {input: [[4, 1], [2, 5], [3, 0]], k: 1, axis: 0}
        options: {largest: false, outputDataType: int64}
        expect: [[[2, 0]], [[1, 2]]]
      - name: NaN is largest, and a tie goes to the lower index
        arguments: {input: [2, Infinity, NaN, 2, 1], k: 4, axis: 0}
        expect: [[NaN, Infinity, 2, 2], [2, 1, 0, 3]]
      - name: tells neighbouring 64-bit integers apart
        dataType: int64
        arguments: {input: [9007199254740992, 9007199254740993], k: 1, axis: 0}
        expect: [[9007199254740993], [1]]
      - {name: no such axis, arguments: {input: {shape: [4]}, k: 1, axis: 1}, throws: TypeError}
      - {name: no element, arguments: {input: {shape: [4]}, k: 0, axis: 0}, throws: TypeError}
      - {name: more elements than there are, arguments: {input: {shape: [4]}, k: 5, axis: 0}, throws: TypeError}
      - name: every element
        pin: true
        arguments: {input: {shape: [4]}, k: 4, axis: 0}
        expect: [{shape: [4]}, {shape: [4], dataType: int32}]
