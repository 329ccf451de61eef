// A runner is {version, run, close, isConfirmed}. run(probe) gives the float16 bits of each output, or throws.

async function openWebNN(deviceType) {
  let isConfirmed = true;
  const context = await openContext(deviceType);
  const mapValues = (object, convert) =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));

  function build({inputs, operators, expectedOutputs}) {
    const builder = new MLGraphBuilder(context), operands = new Map();
    for (const [name, {descriptor, data, constant}] of Object.entries(inputs)) {
      operands.set(name, constant ? builder.constant(descriptor, stored(Uint8Array, data)) : builder.input(name, descriptor));
    }
    const resolve = (value) => operands.get(value) ?? value;
    for (const operator of operators) {
      const values = operator.arguments.flatMap(Object.entries).map(([key, value]) =>
        key === 'options' ? mapValues(value, resolve) : resolve(value));
      [builder[operator.name](...values)].flat().forEach((operand, index) => operands.set(operator.outputs[index], operand));
    }
    return builder.build(mapValues(expectedOutputs, (_, name) => operands.get(name)));
  }

  async function run({graph}) {
    const fed = Object.fromEntries(Object.entries(graph.inputs).filter(([, {constant}]) => !constant));
    const inputs = mapValues(fed, ({descriptor, data}) => ({descriptor, data: stored(Uint8Array, data)}));
    const outputs = mapValues(graph.expectedOutputs, ({descriptor}) => descriptor);
    const result = await compute(context, deviceType, await build(graph), inputs, outputs);
    isConfirmed &&= result.isConfirmed;
    return result.buffers.map((buffer) => new Uint16Array(buffer));
  }

  return {version: 'navigator.ml', run, close: () => context.destroy(), isConfirmed: () => isConfirmed};
}

async function openOnnxRuntimeWeb() {
  if (location.protocol === 'file:') throw new Error('onnxruntime-web needs a server: python -m http.server');
  const ort = await import('./ort.wasm.bundle.min.mjs');
  ort.env.wasm.numThreads = 1;
  ort.env.logLevel = 'fatal';

  async function run({onnx, graph}) {
    if (onnx.refusal) throw new Error(onnx.refusal);
    const session = await ort.InferenceSession.create(stored(Uint8Array, onnx.model), {executionProviders: ['wasm']});
    try {
      const feeds = Object.entries(onnx.shapes).map(([name, shape]) =>
        [name, new ort.Tensor('float16', stored(globalThis.Float16Array ?? Uint16Array, graph.inputs[name].data), shape)]);
      const results = await session.run(Object.fromEntries(feeds));
      return Object.keys(graph.expectedOutputs).map((name) => new Uint16Array(results[name].data.slice().buffer));
    } finally {
      await session.release();
    }
  }

  return {version: ort.env.versions.web, run, close() {}, isConfirmed: () => true};
}

const runners = new Map();
if (navigator.ml) {
  for (const type of ['npu', 'gpu', 'cpu']) {
    runners.set(`webnn-${type}`, {title: `WebNN, ${type.toUpperCase()}`, open: () => openWebNN(type)});
  }
}
if (suite.onnxruntimeWeb) runners.set('onnxruntime-web-wasm', {title: 'onnxruntime-web, wasm', open: openOnnxRuntimeWeb});
