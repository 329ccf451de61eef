// Stands in for WPT's testharness.js while a file of tests runs.
(_, host) => {
  const {parse, stringify} = JSON;
  const ask = (...question) => parse(host(stringify(question)));

  // A test is skipped once it has reached for what is not here, even if it catches this.
  function lacking(reason) {
    ask('lacks', reason);
    throw new Error(reason);
  }

  // The assertions.

  const show = (value) => typeof value === 'string' ? `"${value}"` : Array.isArray(value) ? `[${value}]` : String(value);
  function assert(holds, what, description) {
    if (!holds) throw new AssertionError(description ? `${description}: ${what}` : what);
  }
  const relation = (words, holds) => (actual, expected, description) =>
    assert(holds(actual, expected), `expected ${words}${show(expected)}, but got ${show(actual)}`, description);
  const equals = relation('', Object.is);

  function expectError(name, error, description) {
    assert(error?.name === name, `expected a ${name}, but got ${error}`, description);
  }
  function throws(name, action, description) {
    try {
      globalThis.$expectsError = true;
      action();
    } catch (error) {
      return expectError(name, error, description);
    } finally {
      globalThis.$expectsError = false;
    }
    assert(false, `expected a ${name}, but the call is accepted`, description);
  }
  // A file may leave such a promise unawaited, so the test keeps it.
  const rejects = (test, name, promise, description) => test.keep(promise.then(
    () => assert(false, `expected a ${name}, but the promise is fulfilled`, description),
    (error) => expectError(name, error, description)));

  Object.assign(globalThis, {
    assert_equals: equals,
    assert_not_equals: relation('anything but ', (a, b) => !Object.is(a, b)),
    assert_true: (actual, description) => equals(actual, true, description),
    assert_false: (actual, description) => equals(actual, false, description),
    assert_array_equals: relation('', (a, b) => a?.length === b.length && [...b].every((x, i) => Object.is(a[i], x))),
    assert_in_array: relation('one of ', (a, b) => b.includes(a)),
    assert_less_than: relation('less than ', (a, b) => a < b),
    assert_less_than_equal: relation('at most ', (a, b) => a <= b),
    assert_greater_than: relation('more than ', (a, b) => a > b),
    assert_greater_than_equal: relation('at least ', (a, b) => a >= b),
    assert_regexp_match: relation('a match for ', (a, b) => b.test(a)),
    assert_own_property: relation('an object with ', Object.hasOwn),
    assert_unreached: (description) => assert(false, 'this should not be reached', description),
    assert_implements: (holds, description) => assert(holds, 'it is not implemented', description),
    assert_implements_optional: (holds, description) => holds || lacking(`it needs an optional feature: ${description}`),
    assert_throws_js: (type, ...rest) => throws(type.name, ...rest),
    assert_throws_dom: (name, ...rest) => {
      assert($errorNamed(name, '') instanceof DOMException, `${name} is no DOMException; use assert_throws_js`);
      throws(name, ...rest);
    },
    promise_rejects_js: (test, type, ...rest) => rejects(test, type.name, ...rest),
    promise_rejects_dom: rejects,
  });

  // The tests. As in testharness.js, `test` runs at once, and the others in turn after the file has loaded.

  let queue = new Promise((resolve) => { globalThis.$start = resolve; });
  let setupError;

  function finish(number, failure) {
    const error = failure?.error;
    const message = error instanceof AssertionError ? error.message : String(error);
    ask('finish', number, failure ? message : null, String(error?.stack ?? ''));
  }
  const declare = (name) => ask('declare', name === undefined ? null : String(name), new Error().stack);
  const newTest = (kept) => ({
    keep: (promise) => (kept.push(promise), promise),
    add_cleanup() {},
    step: (action) => action(),
    step_func: (action) => action,
  });

  Object.assign(globalThis, {
    setup: (action) => typeof action === 'function' && action(),
    done() {},
    $lacking: lacking,
    promise_setup(action) {
      queue = queue.then(action).catch((error) => { setupError ??= {error}; });
    },
    test(body, name) {
      const number = declare(name);
      ask('begin', number);
      try {
        body(newTest([]));
        finish(number);
      } catch (error) {
        finish(number, {error});
      }
    },
    promise_test(body, name) {
      const number = declare(name);
      queue = queue.then(async () => {
        const kept = [];
        ask('begin', number);
        if (setupError) throw setupError.error;
        const abandoned = new Promise((_, reject) => {
          globalThis.$abandon = () => reject(new AssertionError('it waits for a promise that is never settled'));
        });
        await Promise.race([abandoned, body(newTest(kept))]);
        await Promise.race([abandoned, Promise.all(kept)]);
      }).then(() => finish(number), (error) => finish(number, {error}));
    },
    async_test(body, name) {
      globalThis.promise_test(() => lacking('it is an async_test, which opspec does not run'), name ?? body);
    },
  });
}
