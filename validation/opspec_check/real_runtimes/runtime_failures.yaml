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
    backends: [onnxruntime-webgpu]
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
    backends: [onnxruntime-webgpu]
    kernel: [reduceLogSumExp avoids *]

  - cause: In float16, the function is less accurate than WPT asks. Its float32 cases pass.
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
