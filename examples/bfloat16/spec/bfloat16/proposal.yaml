format: 1
title: The bfloat16 data type for WebNN
summary: >
  Adds the data type bfloat16, which has the range of float32 in 16 bits. Matrix products, convolutions and every
  operator that takes any data type allow it. No implementation is required to support it.
