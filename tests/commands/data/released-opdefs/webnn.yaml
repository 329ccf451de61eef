format: 1

enums:
  MLOperandDataType: [float32, float16, int32, uint32, int64, uint64, int8, uint8]
  MLInputOperandLayout: [nchw, nhwc]

dictionaries:
  MLOperatorOptions:
    inherits: null
    members:
      label:
        type: USVString
        default: ""
        description: A name for the operator, which error messages may show.
