format: 1
evidence: documented
backend: tensorrt
title: TensorRT
accumulator: float32 on request, through casts
mechanism: >-
  In a strongly typed network, casts to float32 around a matrix multiply ask for a float32 sum. Torch-TensorRT's
  use_fp32_acc inserts them, and its guide shows one layer with float16 data and a float32 accumulator.
casts: The native way to ask.
option: Lower the option to those casts.
sources:
  - title: Torch-TensorRT's guide to mixed precision
    url: https://github.com/pytorch/TensorRT/blob/d7f2062810df37e4bbcfc9065b5f44f09aca7156/docsrc/user_guide/shapes_precision/mixed_precision.rst
  - title: Torch-TensorRT's matmul converter
    url: https://github.com/pytorch/TensorRT/blob/d7f2062810df37e4bbcfc9065b5f44f09aca7156/py/torch_tensorrt/dynamo/conversion/impl/matmul.py
