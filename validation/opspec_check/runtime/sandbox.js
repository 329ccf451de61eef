// The JavaScript half of the builder. It hands each call on to Python.
({pack, unpack}, host) => {
  const {parse, stringify} = JSON;

  function makeBuilder(traced) {
    const method = (name) => function (...values) {
      if (this !== builder) throw new TypeError(`Illegal invocation: ${name} must be called on the builder`);
      const reply = parse(host(name, stringify(pack(values)), traced ? new Error().stack : ''));
      if (reply.error) throw new TypeError(reply.error);
      return unpack(reply.value);
    };
    const builder = new Proxy({}, {
      get: (known, name) => typeof name === 'string' ? (known[name] ??= method(name)) : undefined,
    });
    return builder;
  }

  return (snippet, values, traced) => {
    try {
      return stringify({value: pack(snippet(makeBuilder(traced), ...unpack(parse(values))))});
    } catch (error) {
      return stringify({error: String(error), stack: String(error?.stack ?? '')});
    }
  };
}
