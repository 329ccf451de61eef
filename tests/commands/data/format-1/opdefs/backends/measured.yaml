format: 1
evidence: measured
backend: sample-measured
title: <i>Sample</i> | **run**
date: '2026-01-01'
version: '```{include} /nowhere'
device: <script>console.error(1)</script>
driver: '![image](missing.png)'
ops:
  matmul:
    accumulator: float16
    precision: float16
    range: float16
    casts: ignored
    mode: float16
    conformance: {cases: 2, passed: 0, passedWithCasts: 0}
    shapes:
      - {shape: 1×64×1, accumulator: float16, mode: float16}
    note: '# {doc}`nowhere`'
