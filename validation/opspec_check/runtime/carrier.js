// Carries values between JavaScript and Python, as JSON. Python converts and validates them.
(() => {
  const ids = new WeakMap();
  const objects = [];
  const MAX_DEPTH = 8;
  const {valueOf, toString} = Object.prototype, arrayItems = [][Symbol.iterator];
  let mostBytes;

  class MLOperand {
    #dataType;
    #shape;
    constructor(id, dataType, shape) {
      ids.set(this, id);
      this.#dataType = dataType;
      this.#shape = Object.freeze(shape);
    }
    get dataType() { return this.#dataType; }
    get shape() { return this.#shape; }
  }

  function pack(value, depth) {
    switch (typeof value) {
      case 'undefined': return null;
      case 'boolean': case 'string': return value;
      case 'bigint': return {bigint: String(value)};
      case 'function': return {special: 'FUNCTION'};
      case 'symbol': return {special: 'SYMBOL'};
      case 'number':
        if (Object.is(value, -0)) return {number: '-0'};
        return Number.isFinite(value) ? value : {number: String(value)};
    }
    if (value === null) return {special: 'NULL'};
    if (ids.has(value)) return {operand: ids.get(value)};
    if (depth > MAX_DEPTH) return {object: {}};
    if (Array.isArray(value) && value[Symbol.iterator] === arrayItems) {
      const items = [];
      for (let index = 0; index < value.length; index++) items.push(pack(value[index], depth + 1));
      return items;
    }
    if (value instanceof ArrayBuffer || value instanceof SharedArrayBuffer || ArrayBuffer.isView(value)) {
      if ((value.buffer ?? value).detached) return {buffer: [value[Symbol.toStringTag], 0]};
      const bytes = new Uint8Array(value.buffer ?? value, value.byteOffset ?? 0, value.byteLength);
      return {buffer: [value[Symbol.toStringTag], bytes.length > mostBytes ? bytes.length : Array.from(bytes)]};
    }
    if (value[Symbol.iterator]) return Array.from(value, (item) => pack(item, depth + 1));
    // Web IDL reads a member wherever it is found, so a getter of the object's class counts too.
    const object = {__proto__: null};
    for (let owner = value; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
      for (const key of Object.getOwnPropertyNames(owner)) {
        if (!(key in object || key === 'constructor')) object[key] = pack(value[key], depth + 1);
      }
    }
    const isPlain = (value.valueOf ?? valueOf) === valueOf && (value.toString ?? toString) === toString &&
      value[Symbol.toPrimitive] === undefined;
    return isPlain ? {object} : {object, primitives: [pack(numberOf(value)), String(value)]};
  }

  function numberOf(value) {
    const primitive = value[Symbol.toPrimitive]?.('number') ?? value.valueOf?.() ?? value;
    return typeof primitive === 'object' ? String(value) : primitive;
  }

  function objectOf(id, kind) {
    objects[id] ??= Object.create(globalThis[kind].prototype);
    ids.set(objects[id], id);
    return objects[id];
  }

  function unpack(value) {
    if (value === null) return undefined;
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map(unpack);
    if (value.operand) return new MLOperand(...value.operand);
    if (value.instance) return objectOf(...value.instance);
    if (value.buffer) return Uint8Array.from(value.buffer).buffer;
    if (value.number) return Number(value.number);
    if (value.bigint) return BigInt(value.bigint);
    if (value.special) return null;
    return Object.fromEntries(Object.entries(value.object).map(([key, item]) => [key, unpack(item)]));
  }

  globalThis.MLOperand = MLOperand;
  // A buffer of more than `most` bytes arrives as zeros, for a caller that needs only its length.
  return {pack: (value, most = Infinity) => (mostBytes = most, pack(value, 0)), unpack};
})()
