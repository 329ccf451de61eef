// The probes that are packed into this page. float16 is held as its bits, since Float16Array is new.

async function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

const suite = await (await unpack('suite')).json();
const store = await (await unpack('bytes')).arrayBuffer();

const stored = (Type, [start, end]) => new Type(store.slice(start, end));

function indices(span, count) {
  return span ? stored(Uint32Array, span) : Uint32Array.from({length: count}, (_, index) => index);
}

function halfToNumber(bits) {
  const sign = bits >> 15 ? -1 : 1, exponent = (bits >> 10) & 31, fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

function toBase64(array) {
  return btoa(Array.from(new Uint8Array(array.buffer), (byte) => String.fromCharCode(byte)).join(''));
}

// The watched elements of a probe's outputs, which are laid end to end.
function watch(probe, outputs) {
  const tensors = Object.values(probe.graph.expectedOutputs);
  const sizes = tensors.map(({descriptor}) => descriptor.shape.reduce((a, b) => a * b, 1));
  if (sizes.some((size, index) => outputs[index].length !== size)) throw new Error('its outputs have the wrong size');
  const all = outputs.flatMap((output) => Array.from(output));
  return Uint16Array.from(indices(probe.watched, probe.watchedCount), (index) => all[index]);
}
