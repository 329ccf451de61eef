// What a browser offers every script and the engine lacks, as far as WPT's WebNN files use it.
((search) => {
  const ignore = () => {};

  function clone(value, copies) {
    if (typeof value === 'function' || typeof value === 'symbol') {
      throw new DOMException(`a ${typeof value} cannot be cloned`, 'DataCloneError');
    }
    if (typeof value !== 'object' || value === null || value instanceof SharedArrayBuffer) return value;
    if (copies.has(value)) return copies.get(value);
    const keep = (copy) => (copies.set(value, copy), copy);
    const inner = (part) => clone(part, copies);
    if (value instanceof ArrayBuffer) return keep(value.slice(0));
    if (ArrayBuffer.isView(value)) {
      return keep(new value.constructor(inner(value.buffer), value.byteOffset, value.length ?? value.byteLength));
    }
    if (value instanceof Date || value instanceof RegExp) return keep(new value.constructor(value));
    const isCollection = value instanceof Map || value instanceof Set;
    const copy = keep(isCollection ? new value.constructor() : Array.isArray(value) ? Array(value.length) : {});
    if (value instanceof Map) value.forEach((item, key) => copy.set(inner(key), inner(item)));
    else if (value instanceof Set) value.forEach((item) => copy.add(inner(item)));
    else for (const key of Object.keys(value)) copy[key] = inner(value[key]);
    return copy;
  }

  class URLSearchParams {
    #pairs;
    constructor(query = '') {
      const pairs = String(query).replace(/^\?/, '').split('&').filter(Boolean);
      this.#pairs = pairs.map((pair) => /([^=]*)=?(.*)/.exec(pair).slice(1).map(decodeURIComponent));
    }
    getAll(name) { return this.#pairs.filter(([key]) => key === name).map(([, value]) => value); }
    get(name) { return this.getAll(name)[0] ?? null; }
    has(name) { return this.get(name) !== null; }
    [Symbol.iterator]() { return this.#pairs[Symbol.iterator](); }
  }

  Object.assign(globalThis, {
    self: globalThis,
    window: globalThis,
    GLOBAL: {isWindow: () => true, isWorker: () => false, isShadowRealm: () => false},
    isSecureContext: true,
    crossOriginIsolated: true,
    navigator: {ml: {}, userAgent: ''},
    location: {search},
    console: {log: ignore, info: ignore, debug: ignore, warn: ignore, error: ignore},
    structuredClone: (value) => clone(value, new Map()),
    URLSearchParams,
    // There is no clock to wait for, and no network.
    setTimeout: (callback) => queueMicrotask(callback),
    fetch: async (address) => { throw new TypeError(`${address} cannot be fetched here`); },
    // Web IDL makes a few errors as JavaScript's own, and every other as a DOMException.
    $errorNamed: (name, message) =>
      /^(Type|Range|Reference|Eval|URI)Error$/.test(name) ? new globalThis[name](message) : new DOMException(message, name),
    AssertionError: class AssertionError extends Error { name = 'AssertionError'; },
  });
})
