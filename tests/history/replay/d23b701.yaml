# In reverse.
format: 1
ops:
  cast:
    arguments:
      type: {renames: dataType}
