# In reverse: a scalar cannot be padded.
format: 1
ops:
  pad:
    checks:
      add: [{require: input.shape.length !== 0}]
