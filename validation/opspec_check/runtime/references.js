// Calls an op's `reference`. Numbers go both ways as text, which keeps NaN, −0 and 64-bit integers.
(() => {
  const {isArray, from} = Array;
  const {stringify} = JSON;
  const isList = (value) => isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);

  globalThis.$operand = (dataType, shape, text) => ({
    dataType, shape, data: text.split(',').map(dataType.endsWith('int64') ? BigInt : Number),
  });

  function describe(value) {
    if (value === undefined || value === null) return String(value);
    return isList(value) ? 'a list' : typeof value === 'object' ? 'an object' : `a ${typeof value}`;
  }

  function spell(value) {
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value === 'number' || typeof value === 'boolean') return Object.is(value, -0) ? '-0' : `${+value}`;
  }

  function flat(data) {
    if (!isList(data)) return spell(data) ? {text: spell(data), length: 1} : {fault: `is ${describe(data)}`};
    const items = from(data, spell);
    const bad = items.indexOf(undefined);
    if (bad >= 0) return {fault: `has ${describe(data[bad])} at index ${bad}`};
    return {text: items.join(','), length: items.length};
  }

  globalThis.$reply = (result, isSequence) => {
    if (!isSequence) return stringify([flat(result)]);
    return stringify(isArray(result) ? from(result, flat) : describe(result));
  };
})();
