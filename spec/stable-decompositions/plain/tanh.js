function tanh(builder, x) {
  const of = (n) =>
    builder.constant(x.dataType, n);
  const e = builder.exp(
    builder.mul(of(2), x));
  return builder.div(
    builder.sub(e, of(1)),
    builder.add(e, of(1)));
}
