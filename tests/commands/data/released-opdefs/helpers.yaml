format: 1

helpers:
  widen: |
    // float16 is computed in float32, and rounded once at the end.
    function widen(builder, x) {
      return x.dataType === 'float16' ? builder.cast(x, 'float32') : x;
    }
