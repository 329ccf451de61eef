format: 1
failures:
  - cause: ONNX Runtime's ReduceSum adds 64-bit integers as doubles, which loses the bits past the 53rd.
    backends: [onnxruntime-cpu]
    decomposition: ["reduceSumSquare: 64-bit integers stay exact"]
