// Just enough of testharness.js and of WebNN to run a kit's validation tests. `faults` breaks the latter.
async function runValidationTests(source, limits, faults) {
  const tests = [];
  const check = (condition) => { if (!condition) throw new Error('failed'); };
  const isFloat = (type) => type.startsWith('float');
  const MLGraphBuilder = function () {
    return new Proxy({}, {get: (_, name) => (...args) => {
      if (name === 'input') return args[1];
      if (name === 'build') {
        const fine = args[0].output.supported || faults.includes('falls back');
        return fine ? Promise.resolve() : Promise.reject({name: 'NotSupportedError'});
      }
      const [{dataType}, {accumulatorType}] = [args[0], args.at(-1)];
      if (!accumulatorType) return {dataType};
      if (!isFloat(accumulatorType) && !faults.includes('takes any type')) throw new TypeError();
      if (!isFloat(dataType) && !faults.includes('takes any input')) throw new TypeError();
      return {dataType, supported: limits[name].accumulatorTypes[dataType]?.includes(accumulatorType)};
    }});
  };
  const scope = {
    MLGraphBuilder,
    context: {opSupportLimits: () => limits},
    promise_test: (run, name) => tests.push({run, name}),
    assert_implements: check,
    assert_implements_optional: check,
    assert_false: (value) => check(value === false),
    assert_equals: (a, b) => check(a === b),
    assert_throws_js: (type, run) => {
      try { run(); } catch (error) { return check(error instanceof type); }
      check(false);
    },
    promise_rejects_dom: (_, name, promise) =>
      promise.then(() => check(false), (error) => check(error.name === name)),
  };
  new Function(...Object.keys(scope), source)(...Object.values(scope));
  const failed = [];
  for (const {run, name} of tests) await run({}).catch(() => failed.push(name));
  globalThis.result = JSON.stringify({count: tests.length, failed});
}
