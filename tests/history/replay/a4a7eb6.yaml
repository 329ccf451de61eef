format: 1
family:
  arguments:
    scale: {description: "The size of one step. Unless each value is above zero, the result is unspecified."}
ops:
  quantizeLinear: {}
  dequantizeLinear: {}
