// Calls an operation with `<<< option >>>`, on a builder that lacks the option.
// `operands` are its floating-point operands, and `call` applies it to them.
function accumulate(builder, operands, <<< option >>>, call) {
  const widens = <<< option >>> === 'float32' &&
    operands.every((operand) => operand.dataType === 'float16');
  if (!widens) return call(operands);

  const wide = call(operands.map((operand) => builder.cast(operand, 'float32')));
  const narrow = (output) => builder.cast(output, 'float16');
  return Array.isArray(wide) ? wide.map(narrow) : narrow(wide);
}
