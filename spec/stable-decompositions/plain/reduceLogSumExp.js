function reduceLogSumExp(
    builder, x, options) {
  const e = builder.exp(x);
  const sum =
    builder.reduceSum(e, options);
  return builder.log(sum);
}
