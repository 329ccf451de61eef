# A new data type. Each operand with `types: any` takes it in, so only the ops that list their types are named.
format: 1

enums:
  MLOperandDataType: {add: [bfloat16]}

ops:
  matmul:
    operands:
      # Without `requiredTypes`, every allowed type would be required.
      a: &allowed {types: {add: [bfloat16]}, requiredTypes: [float32, float16]}
    cases:
      add:
        - name: bfloat16 holds a product that float16 cannot
          dataType: bfloat16
          arguments: {a: [[1024, 512]], b: [[1024], [1024]]}
          expect: [[1572864]]
          tolerance: 0

  conv2d:
    operands: {input: *allowed}
    cases:
      add:
        - name: takes bfloat16
          dataType: bfloat16
          arguments: {input: [[[[1, 2, 3]]]], filter: [[[[1, 10]]]]}
          expect: [[[[21, 32]]]]
          tolerance: 0

  convTranspose2d:
    operands: {input: *allowed}

  cast:
    tolerance: {bfloat16: 1}
    cases:
      add:
        - name: bfloat16 keeps 8 bits and the range of float32, with ties to even
          arguments: {input: [257, 259, 1.2676506002282294e30, 3.4e38], dataType: bfloat16}
          expect: [256, 260, 1.2676506002282294e30, Infinity]
          tolerance: 0

  add:
    tolerance: {bfloat16: 1}
    cases:
      add:
        - name: a sum of bfloat16 is rounded to 8 bits
          dataType: bfloat16
          arguments: {a: 256, b: [0.5, 1.5]}
          expect: [256, 258]
          tolerance: 0
  sub: {tolerance: {bfloat16: 1}}
  mul: {tolerance: {bfloat16: 1}}
  div: {tolerance: {bfloat16: 2}}
  pow: {tolerance: {bfloat16: 2}}

  # These two allow any type in their tables, and name the floats in a check.
  isNaN:
    checks: &floatsOnly
      - require: "['float32', 'float16', 'bfloat16'].includes(a.dataType)"
        otherwise: the data type of `a` is not a floating-point type
    cases:
      add: [{name: takes bfloat16, dataType: bfloat16, arguments: {a: [NaN, Infinity]}, expect: [1, 0]}]
  isInfinite:
    checks: *floatsOnly
    cases:
      add: [{name: takes bfloat16, dataType: bfloat16, arguments: {a: [1e38, Infinity]}, expect: [0, 1]}]
