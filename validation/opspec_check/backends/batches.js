// Answers the batches of graphs that browser.py sends. It follows webnn.js in the page.

class Lacks extends Error {}

// Outputs leave the page as one message, and the browser dies of one with twice as many bytes.
let mostBytes = 2 ** 27;
let context, deviceType;
const pieces = [];

async function start(device) {
  if (!navigator.ml) throw new Error('it has no navigator.ml');
  if (!Uint8Array.fromBase64) throw new Error('it is too old to have Uint8Array.fromBase64()');
  context = await openContext(deviceType = device);
  const builder = new MLGraphBuilder(context), descriptor = {dataType: 'float32', shape: [1]};
  const graph = await builder.build({y: builder.relu(builder.input('x', descriptor))});
  const inputs = {x: {descriptor, data: new Float32Array(1)}};
  return (await compute(context, deviceType, graph, inputs, {y: descriptor})).isConfirmed;
}

// Web IDL drops an unknown option in silence, so this notes which options the browser reads.
function watched(builder, progress) {
  const methodFor = (_, name) => (...values) => {
    progress.method = name;
    if (!builder[name]) throw new Lacks(`the browser has no ${name}()`);
    const options = values.at(-1);
    if (options?.constructor !== Object) return builder[name](...values);
    const unread = new Set(Object.keys(options));
    const get = (_, key) => (unread.delete(key), options[key]);
    const result = builder[name](...values.with(-1, new Proxy(options, {get})));
    if (unread.size) throw new Lacks(`the browser's ${name}() ignores the option ${[...unread].join(', ')}`);
    return result;
  };
  return new Proxy({}, {get: methodFor});
}

// A tensor whose elements are all the same travels as one element, in both directions.
function unpack({base64, length}) {
  const given = Uint8Array.fromBase64(base64), bytes = new Uint8Array(length);
  bytes.set(given);
  for (let filled = given.length; filled < length; filled *= 2) bytes.copyWithin(filled, 0, filled);
  return bytes;
}

function pack(buffer, shape) {
  const size = buffer.byteLength / shape.reduce((a, b) => a * b, 1);
  const Words = size % 4 ? Uint8Array : Uint32Array;
  const words = new Words(buffer), period = size / Words.BYTES_PER_ELEMENT;
  let same = period;
  while (same < words.length && words[same] === words[same - period]) same++;
  return new Uint8Array(buffer, 0, size >= 1 && same === words.length ? size : buffer.byteLength);
}

async function answer({source, constants, inputs}) {
  const progress = {};
  try {
    const builder = new MLGraphBuilder(context);
    const operands = new Function('builder', 'data', source)(watched(builder, progress), (name) => unpack(constants[name]));
    const outputs = operands.map(({dataType, shape}) => ({dataType, shape}));
    if (!inputs) return {outputs};
    const named = Object.fromEntries(operands.map((operand, index) => [`output${index}`, operand]));
    progress.method = 'build';
    const graph = await builder.build(named);
    progress.method = 'dispatch';
    for (const input of Object.values(inputs)) input.data = unpack(input.data);
    const {buffers} = await compute(context, deviceType, graph, inputs, named);
    const packed = outputs.map(({shape}, index) => pack(buffers[index], shape));
    if (packed.reduce((sum, {length}) => sum + length, 0) > mostBytes) {
      return {refusal: `past a limit of opspec: it reads at most ${mostBytes / 2 ** 20} MiB of outputs from a browser`};
    }
    return {outputs: outputs.map((output, index) => ({...output, base64: packed[index].toBase64()}))};
  } catch (error) {
    if (error instanceof Lacks || error instanceof FallsBack) return {refusal: error.message};
    return {thrown: {name: error.name, message: error.message, method: progress.method ?? ''}};
  }
}

// A graph may be rejected before `context.lost` has settled, so this asks the context for some work.
async function requireContext() {
  try {
    (await context.createTensor({dataType: 'float32', shape: [1]})).destroy();
  } catch {
    throw new Error(`its context was lost: ${(await context.lost).message}`);
  }
}

// JSON text crosses to Python much faster than objects do.
async function answerAll(batch) {
  const answers = await Promise.all(JSON.parse(batch).map(answer));
  if (answers.some(({thrown}) => thrown)) await requireContext();
  return JSON.stringify(answers);
}
