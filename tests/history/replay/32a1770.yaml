format: 1
ops:
  dequantizeLinear:
    checks:
      add: [{require: zeroPoint.dataType === input.dataType}]
  quantizeLinear:
    checks:
      add: [{require: scale.dataType === input.dataType}]
