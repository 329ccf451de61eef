// A runner is {version, run, close, isConfirmed}. run(probe) gives the float16 bits of each output, or throws.

async function openWebNN(deviceType) {
  // The spec has `accelerated`, which Chromium lacks. Chromium has `deviceType`, and `graph.devices`, which
  // may be empty. So only a graph that names its device confirms it.
  let isConfirmed = true;
  const accelerated = deviceType !== 'cpu';
  const context = await navigator.ml.createContext({deviceType, accelerated});
  if (accelerated && context.accelerated === false) throw new Error('the browser would fall back to the CPU');

  function build({inputs, operators, expectedOutputs}) {
    const builder = new MLGraphBuilder(context), operands = new Map();
    for (const [name, {descriptor, data, constant}] of Object.entries(inputs)) {
      operands.set(name, constant ? builder.constant(descriptor, stored(Uint8Array, data)) : builder.input(name, descriptor));
    }
    const mapValues = (object, convert) =>
      Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));
    const resolve = (value) => operands.get(value) ?? value;
    for (const operator of operators) {
      const values = operator.arguments.flatMap(Object.entries).map(([key, value]) =>
        key === 'options' ? mapValues(value, resolve) : resolve(value));
      [builder[operator.name](...values)].flat().forEach((operand, index) => operands.set(operator.outputs[index], operand));
    }
    return builder.build(mapValues(expectedOutputs, (_, name) => operands.get(name)));
  }

  async function run(probe) {
    const graph = await build(probe.graph), inputs = {}, outputs = {};
    try {
      const elsewhere = graph.devices?.find((device) => device !== deviceType);
      if (elsewhere) throw new Error(`it would fall back to the ${elsewhere.toUpperCase()}`);
      isConfirmed &&= graph.devices?.length > 0;
      for (const [name, {descriptor, data, constant}] of Object.entries(probe.graph.inputs)) {
        if (constant) continue;
        inputs[name] = await context.createTensor({...descriptor, writable: true});
        context.writeTensor(inputs[name], stored(Uint8Array, data));
      }
      for (const [name, {descriptor}] of Object.entries(probe.graph.expectedOutputs)) {
        outputs[name] = await context.createTensor({...descriptor, readable: true});
      }
      context.dispatch(graph, inputs, outputs);
      const buffers = await Promise.all(Object.values(outputs).map((tensor) => context.readTensor(tensor)));
      return buffers.map((buffer) => new Uint16Array(buffer));
    } finally {
      for (const resource of [graph, ...Object.values(inputs), ...Object.values(outputs)]) resource.destroy();
    }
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
