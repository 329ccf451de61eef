format: 1
evidence: documented
backend: sample-documented
title: Sample, not run
accumulator: float32
mechanism: None.
casts: Honoured.
option: Always met.
sources:
  - {title: A manual, url: 'https://example.org/manual'}
