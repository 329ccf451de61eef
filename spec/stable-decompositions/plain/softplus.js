function softplus(builder, x) {
  const one =
    builder.constant(x.dataType, 1);
  const e = builder.exp(x);
  const sum = builder.add(e, one);
  return builder.log(sum);
}
