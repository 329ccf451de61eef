format: 1

family:
  category: Mathematics
  section: unary
  result: It has the shape and the data type of `input`.
  arguments:
    input: {description: The input tensor.}
  operands:
    input: {types: [float32, float16]}
    output: {types: same as input, ranks: same as input, shape: input.shape}
  tolerance: {default: 0, inGraphs: false}

ops:
  ceil:
    description: Rounds each element up to a whole number.
    formula: ⌈x⌉
    cases:
      - name: rounds up on both sides of zero
        arguments: {input: [-1.5, -0.25, 1e-45, 2, Infinity]}
        expect: [-1, -0, 1, 2, Infinity]

  floor:
    description: Rounds each element down to a whole number.
    formula: ⌊x⌋
    cases:
      - name: rounds down on both sides of zero
        arguments: {input: [-1.5, -1e-45, 0.75, 2, -Infinity]}
        expect: [-2, -1, 0, 2, -Infinity]

  roundEven:
    description: Rounds each element to the nearest whole number, and a tie to the even one.
    formula: the whole number nearest to x, ties to even
    cases:
      - name: ties go to the even neighbour
        arguments: {input: [-4.5, -0.5, 0.49999997, 0.75, 5.5, 6.5, 8388609]}
        expect: [-4, -0, 0, 1, 6, 6, 8388609]
