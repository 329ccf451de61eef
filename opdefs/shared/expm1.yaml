format: 1

helpers:
  expm1: |
    // exp(x) - 1. Near 0 the subtraction lays bare the rounding error of exp,
    // and the factor x / log(exp(x)) takes it out again.
    function expm1(builder, x) {
      const one = builder.constant(x.dataType, 1);
      const power = builder.exp(x);
      const plain = builder.sub(power, one);
      const corrected = builder.where(
        builder.equal(power, one),
        x, builder.mul(plain, builder.div(x, builder.log(power))));
      return builder.where(builder.lesser(builder.abs(x), one), corrected, plain);
    }
