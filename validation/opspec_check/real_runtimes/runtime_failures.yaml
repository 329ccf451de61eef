# The cases that are known to fail on a real runtime. One of an op's own is named "OP: CASE", and one of WPT's
# by its name alone. A decomposition's failure that is not here, and not within a caveat, fails check --backend.
format: 1
failures:
  - cause: ReduceSum adds 64-bit integers as doubles, which loses the bits past the 53rd.
    backends: [onnxruntime-cpu]
    decomposition: ["reduceSumSquare: 64-bit integers stay exact"]

  - cause: >-
      BatchNormalization is computed as x × s − mean × s, which cancels for an input near the mean.
      That formula, in float32, gives the same wrong bits.
    backends: [onnxruntime-cpu, openvino]
    kernel:
      - batchNormalization float32 2D * default options
      - batchNormalization default + relu
      - batchNormalization default + leakyRelu
      - batchNormalization default + clamp
      - batchNormalization default + prelu
      - batchNormalization default + hardSwish
      - batchNormalization default + linear

  - cause: Sigmoid is accurate in absolute terms only, and gives 8.9e-8 for 4.5e-8.
    backends: [onnxruntime-cpu]
    kernel: [batchNormalization default + sigmoid]

  - cause: Subnormal float32 numbers are flushed to 0.
    backends: [onnxruntime-webgpu, chromium]
    decomposition:
      - "sigmoid: the tail where exp(−x) is beyond float32"
      - "sign: zeros and NaN have no sign"

  - cause: Max flushes a subnormal float32 number to 0.
    backends: [onnxruntime-webgpu]
    device: llvmpipe*
    decomposition: ["relu: keeps what is not negative"]

  - cause: A NaN that is clamped becomes the lower bound.
    backends: [onnxruntime-webgpu]
    decomposition:
      - "hardSigmoid: rises from −2.5 to 2.5 by default"
      - "hardSwish: is 0 below the ramp and x above it"
      - "softsign: is odd, and tends to 1"

  - cause: >-
      Conv misplaces its outputs when a 1×1 filter has padding only at the end of an axis.
      A lone conv2d with the padding [0, 0, 0, 1] shows it.
    backends: [onnxruntime-webgpu]
    decomposition: ["conv3d: pads, strides and dilates in depth"]

  - cause: Conv sums in float16, and a partial sum overflows.
    backends: [onnxruntime-webgpu]
    device: NVIDIA*
    decomposition: ["conv3d: the sum of one plane may exceed float16"]

  - cause: ReduceL2 sums the squares in float16, and the sum overflows.
    backends: [onnxruntime-webgpu]
    kernel: [reduceL2 float16 *]

  - cause: ReduceLogSumExp does not subtract the largest element first, so exp leaves the range.
    backends: [onnxruntime-webgpu, chromium]
    kernel: [reduceLogSumExp avoids *]

  - cause: In float16, these ops are less accurate than WPT asks. Their float32 cases pass.
    backends: [onnxruntime-webgpu]
    kernel: [erf float16 *, exp float16 *, log float16 *, sin float16 *, cos float16 *]

  - cause: Tan is less accurate than WPT asks, in float32 too.
    backends: [onnxruntime-webgpu]
    device: NVIDIA*
    kernel: [tan float32 *, tan float16 *]

  - cause: 64-bit integers and uint32 are computed as int32, and wrap.
    backends: [openvino]
    kernel: [abs int64 *, neg int64 *, relu int64 *, clamp int64 *, clamp uint64 *, clamp uint32 *]
    decomposition:
      - clamp uint32 1D tensor
      - clamp int64 1D tensor
      - clamp int64 1D tensor with bigint max
      - clamp uint64 1D tensor
      - clamp uint64 1D tensor with Number min and max
      - clamp uint64 1D tensor with bigint max
      - relu int64 4D tensor
      - "clamp: a bound keeps all 64 bits"
      - "clamp: bounds are cast to the type, ties to even"
      - "clamp: has no bounds by default"
      - "dequantizeLinear: the difference is beyond float16 and int32"
      - "prelu: keeps all 64 bits"
      - "quantizeLinear: the quotient is beyond float16, and the zero point keeps all 32 bits"
      - "reduceSumSquare: 64-bit integers stay exact"
      - "relu: keeps all 64 bits"

  - cause: A NaN is lost in a comparison, a clamp, a maximum or an exponential.
    backends: [openvino]
    decomposition:
      - "clamp: holds both bounds, and keeps a NaN"
      - "hardSigmoid: rises from −2.5 to 2.5 by default"
      - "hardSwish: is 0 below the ramp and x above it"
      - "relu: keeps what is not negative"
      - "sigmoid: rises from 0 to 1"
      - "sign: zeros and NaN have no sign"
      - "softsign: is odd, and tends to 1"

  - cause: A result that is subnormal in float32 comes out as 0.
    backends: [openvino]
    decomposition: ["sigmoid: the tail where exp(−x) is beyond float32"]

  - cause: The float32 result is 4e-7 off, which is 7 ULP of so small a float16.
    backends: [openvino]
    decomposition: ["softplus: the negative tail in float16"]

  - cause: Relu gives the lowest int32 for the largest, as it would after rounding it to float32.
    backends: [openvino]
    kernel: [relu int32 4D tensor]

  - cause: One element is 7 ULP off, where WPT allows 6.
    backends: [openvino]
    kernel: ["gru float32 tensors steps=2 with * options.direction='both' and options.returnSequence=true"]

  - cause: >-
      A transpose of a constant is lost if a reshape follows it. Those two calls alone show it,
      and the same graph is right if the constant is an input.
    backends: [chromium]
    decomposition: ["layerNormalization float32 4D tensor options.bias and options.axes=[3, 1, 2]"]

  - cause: averagePool2d counts the padding, and what lies past the end of the input, as zeros.
    backends: [chromium]
    kernel:
      - averagePool2d float32 4D tensor options.padding
      - averagePool2d float32 4D tensor *options.roundingType=*
      - averagePool2d float32 4D tensor options.dilations with options.strides

  - cause: build() refuses an option that LiteRT lacks, such as dilations in a pooling or the edge mode of pad.
    backends: [chromium]
    kernel:
      - convTranspose2d * options.groups*
      - convTranspose2d * options.padding
      - convTranspose2d * options.dilations
      - convTranspose2d same output size different padding (padding=2, outputPadding=2))
      - "*Pool2d float32 4D tensor options.dilations"
      - pad float32 4D tensor options.mode='edge'

  - cause: build() refuses scatterElements unless its indices are a constant.
    backends: [chromium]
    kernel: [Scatter elements along axis ?]

  - cause: build() refuses constants of 144 MB.
    backends: [chromium]
    kernel: [add float32 large inputs]

  - cause: slice refuses a stride that is greater than the size, which the specification allows.
    backends: [chromium]
    kernel: [slice * 4D tensor with strides]

  - cause: >-
      An infinity becomes a finite number: conv2d gives the largest float32 for it, and log gives 88.376.
    backends: [chromium]
    decomposition:
      - "conv3d: padding in depth is not multiplied by an infinite weight"
      - "reduceLogSumExp: an infinite element"

  - cause: max flushes a subnormal float32 number to 0, and loses a NaN.
    backends: [chromium]
    decomposition: ["relu: keeps what is not negative"]

  - cause: exp gives 0 for a NaN.
    backends: [chromium]
    decomposition: ["sigmoid: rises from 0 to 1", "tanh: rises from −1 to 1"]

  - cause: log is 1.2e-7 off just above 1, which is 2 ULP of so small a float16.
    backends: [chromium]
    decomposition: ["softplus: the negative tail in float16"]
