// Teaches `castTo` the float types that a proposal may add, for which JavaScript has no rounding.
const $floatFormats = {};

castTo = ((plain) => (dataType, number) => {
  if (!(dataType in $floatFormats)) return plain(dataType, number);
  const {precision, minExponent, largest, overflow} = $floatFormats[dataType];
  const x = Number(number);
  const size = Math.abs(x);
  if (!(size > 0)) return x;
  let exponent = Math.floor(Math.log2(size));
  if (2 ** exponent > size) exponent--;
  const step = 2 ** (Math.max(exponent, minExponent) + 1 - precision);
  const steps = size / step;
  const rounded = (steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps)) * step;
  return Math.sign(x) * (rounded <= largest ? rounded : overflow);
})(castTo);
