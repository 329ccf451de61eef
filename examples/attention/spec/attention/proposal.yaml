format: 1
title: Attention with grouped heads for WebNN
summary: >
  Adds scaledDotProductAttention(), the core of a transformer layer. Several query heads may share one head of
  keys and values.
