format: 1
evidence: documented
backend: vulkan-cooperative-matrices
title: Vulkan cooperative matrices
accumulator: a type that the caller picks; internal precision is open
mechanism: >-
  A device lists the combinations of operand and result types (CType, ResultType) that it offers. The order and
  the internal precision of a multiply-add are left to the implementation.
casts: The browser must recognize the pattern to use float16 operands with a float32 result.
option: Pick a listed combination with a float32 result, and test the driver; otherwise use a plain shader.
sources:
  - title: The Vulkan specification, SPIR-V environment
    url: https://github.com/KhronosGroup/Vulkan-Docs/blob/090f1b190d60ced4a1d198fd3747d071cc271b1c/appendices/spirvenv.adoc
  - title: The Vulkan specification, shaders
    url: https://github.com/KhronosGroup/Vulkan-Docs/blob/090f1b190d60ced4a1d198fd3747d071cc271b1c/chapters/shaders.adoc
