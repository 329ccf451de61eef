format: 1

helpers:
  widen: |
    // A narrow float is computed in float32, and rounded once at the end.
    function widen(builder, x) {
      return /float(16|8)/.test(x.dataType) ? builder.cast(x, 'float32') : x;
    }
