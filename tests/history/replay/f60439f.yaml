# In reverse: 8-bit integers are allowed.
format: 1
ops:
  cumulativeSum:
    operands:
      input: {types: any}
