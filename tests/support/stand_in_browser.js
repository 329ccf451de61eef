// WebNN as a browser has it. `host(request)` validates and computes each operation; it takes and gives JSON.
function installWebNN(host) {
  const spell = (_, value) => {
    if (typeof value === 'bigint') return {bigint: String(value)};
    return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  };
  const ask = (action, request) => {
    const answer = JSON.parse(host(JSON.stringify({action, ...request}, spell)));
    if (answer.error === 'TypeError') throw new TypeError(answer.message);
    if (answer.error) throw new DOMException(answer.message, answer.error);
    return answer.result;
  };
  const require = (condition, message) => {
    if (!condition) throw new TypeError(message);
  };
  const bytesOf = (data) => Array.from(
      ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) :
                                 new Uint8Array(data));
  const sameDescriptor = (a, b) => a.dataType === b.dataType && String(a.shape) === String(b.shape);
  const limits = ask('limits');

  class MLOperand {
    constructor(builder, {id, dataType, shape}, name) {
      Object.assign(this, {builder, id, dataType, shape: Object.freeze(shape), name});
    }
  }

  class MLContext {
    opSupportLimits() {
      return JSON.parse(JSON.stringify(limits));
    }
    async createTensor({dataType, shape, readable, writable}) {
      return {dataType, shape, readable, writable, byteLength: ask('input', {dataType, shape}).byteLength};
    }
    writeTensor(tensor, data) {
      require(tensor.writable && data.byteLength === tensor.byteLength, 'the data does not fit the tensor');
      tensor.bytes = bytesOf(data);
    }
    async readTensor(tensor) {
      require(tensor.readable, 'the tensor is not readable');
      return Uint8Array.from(tensor.bytes).buffer;
    }
    dispatch(graph, inputs, outputs) {
      for (const [operands, tensors] of [[graph.inputs, inputs], [graph.outputs, outputs]]) {
        const names = Object.keys(operands);
        require(names.length === Object.keys(tensors).length, 'the graph has other inputs or outputs');
        names.forEach((name) => require(tensors[name] && sameDescriptor(operands[name], tensors[name]), name));
      }
      const data = Object.entries(graph.inputs).map(([name, {id}]) => [id, inputs[name].bytes]);
      const names = Object.keys(outputs);
      ask('dispatch', {data, outputs: names.map((name) => graph.outputs[name].id)})
          .forEach((bytes, index) => outputs[names[index]].bytes = bytes);
    }
  }

  class MLGraphBuilder {
    constructor(context) {
      require(context instanceof MLContext, 'that is no context');
      this.inputs = new Map();
    }
    requireUnbuilt() {
      if (this.hasBuilt) throw new DOMException('the graph is built', 'InvalidStateError');
    }
    input(name, {dataType, shape}) {
      this.requireUnbuilt();
      require(name !== '' && !this.inputs.has(name), `the name '${name}' is empty or in use`);
      this.inputs.set(name, new MLOperand(this, ask('input', {dataType, shape}), name));
      return this.inputs.get(name);
    }
    constant({dataType, shape}, data) {
      this.requireUnbuilt();
      return new MLOperand(this, ask('input', {dataType, shape, bytes: bytesOf(data)}), '');
    }
    async build(outputs) {
      this.requireUnbuilt();
      const operands = Object.values(outputs);
      require(operands.length && !('' in outputs), 'the outputs are empty');
      require(operands.every((it) => it.builder === this && it.name === undefined), 'that is no output');
      const used = ask('build', {outputs: operands.map(({id}) => id)});
      this.hasBuilt = true;
      return {outputs, inputs: Object.fromEntries([...this.inputs].filter(([, {id}]) => used.includes(id)))};
    }
  }

  for (const op of ask('ops')) {
    MLGraphBuilder.prototype[op] = function (...values) {
      this.requireUnbuilt();
      const refer = (value) => {
        if (value instanceof MLOperand) {
          require(value.builder === this, 'the operand is from another builder');
          return {operandId: value.id};
        }
        if (Array.isArray(value)) return value.map(refer);
        if (typeof value !== 'object' || value === null) return value;
        return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, refer(item)]));
      };
      const result = ask('call', {op, values: refer(values)});
      return Array.isArray(result) ? result.map((it) => new MLOperand(this, it)) : new MLOperand(this, result);
    };
  }

  globalThis.MLGraphBuilder = MLGraphBuilder;
  return {createContext: async () => new MLContext()};
}
