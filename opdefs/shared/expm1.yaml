format: 1

helpers:
  expm1: |
    // exp(x) - 1. Near 0 the subtraction lays bare the rounding error of exp,
    // and the factor x / log(exp(x)) takes it out again.
    function expm1(builder, x) {
      const constant = (value) => builder.constant(x.dataType, value);
      const power = builder.exp(x);
      const plain = builder.sub(power, constant(1));
      const corrected = builder.where(
        builder.equal(power, constant(1)),
        x, builder.mul(plain, builder.div(x, builder.log(power))));
      // Far below 0 nothing cancels, and exp underflows.
      return builder.where(builder.lesser(x, constant(-1)), plain, corrected);
    }
