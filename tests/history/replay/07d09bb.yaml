# In reverse: no limit on the number of tensors.
format: 1
ops:
  concat:
    checks:
      add: [{require: inputs.length > 0, replaces: isTensorCount(inputs.length)}]
  split:
    checks:
      add: [{require: parts > 0, replaces: isTensorCount(parts)}]
