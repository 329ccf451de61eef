// What the expressions of an op definition may call, besides JavaScript's own library.
// The comment above each function becomes its entry in the manual's YAML reference.

// The product of a list of numbers; 1 if it is empty.
const product = (list) => list.reduce((a, b) => a * b, 1);
// The sum of a list of numbers.
const sum = (list) => list.reduce((a, b) => a + b, 0);
// The list 0, 1, …, `count` − 1.
function range(count) {
  const list = [];
  while (list.length + 1 <= count) list.push(list.length);
  return list;
}
// Whether no item of a list is repeated.
const distinct = (list) => new Set(list).size === list.length;
// Whether two lists have the same items in the same order.
const equal = (a, b) => a.length === b.length && a.every((item, index) => item === b[index]);
// Whether two shapes are equal, except perhaps at `axis`.
const equalBut = (axis, a, b) => equal(a.toSpliced(axis, 1), b.toSpliced(axis, 1)) && a.length === b.length;
// Whether a tensor may have a dimension of this size.
const isDimension = (size) => Number.isInteger(size) && size > 0 && size < 2 ** 31;
// Whether an op may take or give this many tensors.
const isTensorCount = (count) => Number.isInteger(count) && count > 0 && count <= 8192;
// Whether the axes are distinct, and each is below `rank`.
const areAxes = (axes, rank) => distinct(axes) && axes.every((axis) => axis < rank);

// The shape that both broadcast to, or null.
function broadcast(a, b) {
  if (!a || !b) return null;
  const [shape, other] = a.length < b.length ? [b.slice(), a] : [a.slice(), b];
  for (let axis = shape.length - other.length, index = 0; index < other.length; axis++, index++) {
    if (shape[axis] === 1) shape[axis] = other[index];
    else if (other[index] !== 1 && other[index] !== shape[axis]) return null;
  }
  return shape;
}

// Whether the shape `from` broadcasts to the shape `to`, one way.
const broadcastsTo = (from, to) => equal(broadcast(from, to) ?? [NaN], to);

// Whether the shapes have one rank, and each size in `from` divides the size in `to`.
const broadcastsInBlocks = (from, to) =>
  from.length === to.length && to.every((size, axis) => size % from[axis] === 0);
// The shape that has a layout such as 'nhwc', from the size for each letter: `{n: 1, c: 3, h: 8, w: 8}`.
const inLayout = (layout, sizes) => [...layout].map((letter) => sizes[letter]);
// The shape without the given axes, or with 1 at each of them if `keepDimensions` is true.
const reducedShape = (shape, axes, keepDimensions) =>
  shape.flatMap((size, axis) => (!axes.includes(axis) ? [size] : keepDimensions ? [1] : []));
// The largest value of an integer data type.
const largest = (dataType) => Number(castTo(dataType, Infinity));

// WebNN's cast of an MLNumber to a data type.
function castTo(dataType, number) {
  const [, unsigned, bits] = /^(u?)int(\d+)$/.exec(dataType) ?? [];
  if (!bits) return (dataType === 'float16' ? Math.f16round : Math.fround)(Number(number));
  const high = 2n ** BigInt(unsigned ? bits : bits - 1) - 1n;
  const low = unsigned ? 0n : -high - 1n;
  // QuickJS can misorder a negative number and a BigInt, so only BigInts are compared.
  if (typeof number !== 'bigint') {
    const x = Math.min(Math.max(number || 0, -1e20), 1e20);
    number = BigInt(Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
  }
  return number < low ? low : number > high ? high : number;
}

const $compiled = [];
let $running;

function $run(id, scope) {
  const outer = $running;
  $running = id;
  const value = $compiled[id](scope);
  $running = outer;
  return value;
}

// For each op, the prototype of its scopes.
const $sizes = [];

// Sizes are worked out on first use, so that a check can guard one that would throw.
function $defineSizes(ids) {
  const prototype = {};
  for (const [name, id] of Object.entries(ids)) {
    Object.defineProperty(prototype, name, {get() { return ((this.$known ??= {})[name] ??= $run(id, this)); }});
  }
  return $sizes.push(prototype) - 1;
}

const $scope = (values, op) => Object.setPrototypeOf(values, $sizes[op]);

function $validate(scope, checks, shapes, outputs) {
  for (let index = 0; index < checks.length; index++) if (!$run(checks[index], scope)) return String(index);
  const run = (id) => $run(id, scope), found = [shapes.map(run)];
  try {
    found.push(outputs.map(run));
  } catch {
    // An operand may have the wrong shape. If none has, the outputs are asked for again.
    $running = undefined;
  }
  return JSON.stringify(found);
}
