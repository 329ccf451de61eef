# In reverse.
format: 1
dictionaries:
  MLPool2dOptions:
    members:
      roundingType: {renames: outputShapeRounding}
