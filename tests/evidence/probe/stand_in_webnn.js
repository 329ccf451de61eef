// navigator.ml, as far as the probe page uses it. It records a graph, and the test's `compute` evaluates it.

const encode = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength).toBase64();

globalThis.MLGraphBuilder = function () {
  const graph = {tensors: {}, steps: [], devices: settings.devices, destroy() {}};
  let count = 0;
  const operand = (id = `value${count++}`) => ({id});
  const methods = {
    input(name, descriptor) {
      graph.tensors[name] = {...descriptor};
      return operand(name);
    },
    constant(descriptor, view) {
      const result = operand();
      graph.tensors[result.id] = {...descriptor, data: encode(view)};
      return result;
    },
    build: async (outputs) => ({...graph, outputs}),
  };
  const operation = (name) => (...values) => {
    if (name === settings.refuses) throw new TypeError('<i>unsupported</i>');
    const results = Array.from({length: name.startsWith('lstm') ? 2 : 1}, () => operand());
    graph.steps.push({name, values, outputs: results.map(({id}) => id)});
    return results.length > 1 ? results : results[0];
  };
  return new Proxy(methods, {get: (_, name) => methods[name] ?? operation(name)});
};

const context = {
  ...('accelerated' in settings && {accelerated: settings.accelerated}),
  createTensor: async (descriptor) => ({...descriptor, destroy() {}}),
  writeTensor(tensor, view) {
    if (!tensor.writable) throw new TypeError('not writable');
    tensor.data = encode(view);
  },
  dispatch(graph, inputs, outputs) {
    const results = compute(JSON.stringify({...graph, tensors: {...graph.tensors, ...inputs}}));
    for (const [name, tensor] of Object.entries(outputs)) tensor.result = results.then((all) => all[name]);
  },
  async readTensor(tensor) {
    if (settings.hangsAfter-- === 0) await new Promise(() => {});
    const {shape, data} = await tensor.result;
    if (!tensor.readable || String(shape) !== String(tensor.shape)) throw new TypeError('not the output');
    return Uint8Array.fromBase64(data).buffer;
  },
  destroy() {},
};

Object.defineProperty(navigator, 'ml', {value: {createContext: async () => context}});
