// Stands in for navigator.ml where no whole text is run. Python's builder answers every call.
({pack, unpack}, host) => {
  const {parse, stringify} = JSON;
  const ask = (...question) => parse(host(stringify(question)));
  const {methods, limits} = ask('surface');
  const MOST_BYTES = 2 ** 16;
  const builders = new WeakMap();
  const absent = (what) => () => $lacking(`it is about ${what}, which no definition describes`);
  const withAbsent = (object, names, what) => names.reduce(
    (it, name) => Object.defineProperty(it, name, {get: absent(what)}), object);

  class MLContext {
    opSupportLimits() { return limits; }
  }
  withAbsent(MLContext.prototype, ['destroy', 'lost'], 'the life of a context or a graph');
  withAbsent(MLContext.prototype, ['createTensor', 'createConstantTensor', 'dispatch', 'readTensor', 'writeTensor'], 'MLTensor');

  class MLGraphBuilder {
    constructor(context) {
      if (!(context instanceof MLContext)) throw new TypeError('an MLGraphBuilder needs an MLContext');
      builders.set(this, ask('builder'));
    }
    async build(...values) {
      call(this, 'build', values);
      return withAbsent({}, ['destroy', 'devices'], 'the life of a context or a graph');
    }
  }

  function call(builder, method, values) {
    if (!builders.has(builder)) throw new TypeError(`Illegal invocation: ${method} must be called on a builder`);
    const {value, error, message} = ask('call', builders.get(builder), method, pack(values, MOST_BYTES));
    if (!error) return unpack(value);
    // Browsers put the operator's label into the message, and the tests look for it there.
    const label = values.at(-1)?.label;
    const text = label ? `[${label}] ${message}` : message;
    throw $errorNamed(error, text);
  }

  for (const method of methods) {
    MLGraphBuilder.prototype[method] = function (...values) { return call(this, method, values); };
  }
  navigator.ml.createContext = async () => (ask('context'), new MLContext());
  Object.assign(globalThis, {MLContext, MLGraphBuilder});
}
