format: 1

family:
  arguments:
    a: {description: The first operand.}
    b: {description: The second operand. The two are broadcast to a common shape.}
  supportLimits: MLBinarySupportLimits
  operands:
    a: {types: any, requiredTypes: [float32, float16, int32]}
    b: {types: same as a}
    output: {types: same as a}
  checks:
    - require: broadcast(a.shape, b.shape)
      otherwise: the shapes of `a` and `b` cannot be broadcast together

ops:
  add:
    description: Adds two tensors, element by element.
    formula: a + b
    tolerance: {float32: 1, float16: 1}
    cases:
      - name: broadcasts a row over a column
        arguments: {a: [[1], [2]], b: [10, 20]}
        expect: [[11, 21], [12, 22]]

  mul:
    description: Multiplies two tensors, element by element.
    formula: a × b
    tolerance: {float32: 1, float16: 1}
    cases:
      - name: leaves the range of float16
        dataType: float16
        arguments: {a: [300, -0.5], b: 300}
        expect: [Infinity, -150]
