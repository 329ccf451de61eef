format: 1
findings:
- function: relu
  kind: invalid
  reason: It is a sample.
