# In reverse: only floats can be resampled.
format: 1
ops:
  resample2d:
    operands:
      input: {types: {remove: [uint8, int8]}}
