// Stands in for a browser and for testharness.js while a test file runs, and collects its graph cases.
(() => {
  const collected = [];
  const ignore = () => {};
  const stringify = JSON.stringify;

  Object.assign(globalThis, {
    setup: ignore,
    test: ignore,
    promise_setup: ignore,
    promise_test: ignore,
    assert_implements: ignore,
    // Files use these two of utils.js to list their cases, so they are needed where that is absent.
    isTargetTest: () => true,
    sizeOfShape: (shape) => shape.reduce((size, length) => size * length, 1),
  });

  // (cases, build, tolerance), or the older (build, tolerance, case).
  globalThis.webnn_conformance_test = (first, second, third) => {
    const [cases, tolerance] = Array.isArray(first) ? [first, third] : [[third], second];
    cases.forEach((test) => collected.push({test, tolerance}));
  };

  function spell(_, value) {
    switch (typeof value) {
      case 'number':
        if (value === 0) return 1 / value < 0 ? '-0' : 0;
        return value - value === 0 ? value : String(value);
      case 'bigint':
        return {bigint: String(value)};
      case 'object':
        return ArrayBuffer.isView(value) ? Array.from(value) : value;
      default:
        return value;
    }
  }

  // Without `operands`, this only finds out whether the tolerance function asks for them.
  function toleranceOf({test, tolerance}, operands) {
    let asked = false;
    const unknown = new Proxy({}, {get() { asked = true; }});
    try {
      const {metricType, value} = tolerance(test.graph, operands ?? unknown);
      if (asked) return {needsOperands: true};
      const number = typeof value === 'bigint' ? Number(value) : value;
      if (['ULP', 'ATOL'].includes(metricType) && Number.isFinite(number) && number >= 0) {
        return {tolerance: {metric: metricType, value: Math.abs(number)}};
      }
      return {fault: `it gives ${metricType} ${value}`};
    } catch (error) {
      return asked ? {needsOperands: true} : {fault: String(error)};
    }
  }

  return (index, operands) => {
    if (index !== undefined) return stringify(toleranceOf(collected[index], JSON.parse(operands)));
    const entries = collected.map((entry) => ({name: entry.test?.name, graph: entry.test?.graph}));
    return stringify([entries, collected.map((entry) => toleranceOf(entry))], spell);
  };
})();
