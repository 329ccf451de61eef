// Gives a page the interfaces that a text declares. The text's steps, in Python, answer every call.
({pack, unpack}, host) => {
  const {parse, stringify} = JSON;
  const ask = (...question) => parse(host(stringify(question)));
  const MOST_BYTES = 2 ** 22;
  const promises = [];
  const lent = [];

  function errorOf({error, message}, values = []) {
    // Browsers put the operator's label into the message, and the tests look for it there.
    const label = values.at(-1)?.label;
    const text = label && typeof label === 'string' ? `[${label}] ${message}` : message;
    return $errorNamed(error, text);
  }

  function resultOf(answer, values) {
    if (answer.error) throw errorOf(answer, values);
    if (answer.promise === undefined) return unpack(answer.value);
    lent.push(...answer.lent.map((index) => values[index]));
    return (promises[answer.promise] ??= Promise.withResolvers()).promise;
  }

  function call(owner, receiver, name, values) {
    if (!(receiver instanceof owner)) throw new TypeError(`Illegal invocation: ${name} needs an ${owner.name}`);
    return resultOf(ask('call', pack(receiver), name, pack(values, MOST_BYTES), !!globalThis.$expectsError), values);
  }

  const {interfaces, ml, limits} = ask('surface');
  for (const [title, members] of Object.entries(interfaces)) {
    const owner = globalThis[title] = {
      [title]: function (...values) {
        if (!Object.hasOwn(members, 'constructor')) throw new TypeError('Illegal constructor');
        return resultOf(ask('construct', title, pack(values)), values);
      },
    }[title];
    for (const [name, kind] of Object.entries(members)) {
      if (name === 'constructor') continue;
      Object.defineProperty(owner.prototype, name, kind === 'method' ?
        {value(...values) { return call(owner, this, name, values); }, writable: true} :
        {get() { return call(owner, this, name, []); }});
    }
  }
  // What an implementation supports is its own affair, so the text has no steps for it.
  MLContext.prototype.opSupportLimits = () => limits;
  navigator.ml = unpack(ml);

  globalThis.$runTask = () => {
    const detached = lent.flatMap((buffer, index) => (buffer.buffer ?? buffer).detached ? [index] : []);
    const {written, settled} = ask('task', detached);
    for (const [index, bytes] of Object.entries(written)) {
      const target = lent[index];
      new Uint8Array(target.buffer ?? target, target.byteOffset ?? 0).set(bytes);
    }
    for (const [number, answer] of Object.entries(settled)) {
      if (answer.error) promises[number].reject(errorOf(answer));
      else promises[number].resolve(unpack(answer.value));
    }
  };
}
