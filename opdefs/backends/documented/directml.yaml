format: 1
evidence: documented
backend: directml
title: DirectML
accumulator: not stated; a flag permits float16
mechanism: >-
  The execution flag DML_EXECUTION_FLAG_ALLOW_HALF_PRECISION_COMPUTATION permits float16 arithmetic. Its
  reference names no accumulator type, with or without it.
casts: Compile the float32 operator between two casts, without the flag.
option: Leave the flag off, and cast as well, since its absence promises nothing.
sources:
  - title: Microsoft's reference for DML_EXECUTION_FLAGS
    url: https://github.com/MicrosoftDocs/sdk-api/blob/15f02cd138b753be62901adf0f39d6e6194f00d0/sdk-api-src/content/directml/ne-directml-dml_execution_flags.md
