// The rules of inference.py, less the search for an emulator mode. A test holds the two together.
// `observations` maps a probe's digest to its watched outputs, or to the reason why it did not run.

function passes(check, watched) {
  const low = stored(Float64Array, check.low), high = stored(Float64Array, check.high);
  return indices(check.places, low.length).every((place, index) => {
    const value = halfToNumber(watched[place]);
    return low[index] <= value && value <= high[index];
  });
}

function judge(probes, observations) {
  const passed = new Set(), failed = new Set(), notes = [];
  for (const probe of probes) {
    const watched = observations.get(probe.digest);
    if (typeof watched === 'string') {
      notes.push(watched);
      continue;
    }
    for (const check of probe.checks) (passes(check, watched) ? passed : failed).add(check.role);
    if (failed.has('control')) {
      const note = `at ${probe.name}, it is wrong on sums that even float16 gets right`;
      return {accumulator: 'unknown', precision: 'unknown', range: 'unknown', note};
    }
  }
  const complete = notes.length === 0;
  if (failed.has('margin') && failed.size === 1) notes.push('more precise than float16, but not shown to reach float32');
  const precise = complete && passed.has('precision') && !failed.has('margin');
  const precision = failed.has('precision') ? 'float16' : precise ? 'float32' : 'unknown';
  const range = failed.has('range') ? 'float16' : complete && passed.has('range') ? 'wider' : 'unknown';
  return {accumulator: range === 'float16' ? range : precision, precision, range, note: notes[0]};
}

function inferOp(probes, observations) {
  const [plain, withCasts] = [false, true].map((casts) =>
    judge(probes.filter((probe) => !probe.isCase && probe.casts === casts), observations));
  const refused = probes.filter((probe) => typeof observations.get(probe.digest) === 'string');
  const cases = probes.filter((probe) => probe.isCase && !refused.some(({name}) => name === probe.name));
  const passed = cases.filter((probe) => passes(probe.checks[0], observations.get(probe.digest)));
  return {
    ...plain,
    casts: {float32: 'honoured', float16: 'ignored', unknown: 'unknown'}[withCasts.accumulator],
    cases: cases.length / 2,
    passed: passed.filter((probe) => !probe.casts).length,
    passedWithCasts: passed.filter((probe) => probe.casts).length,
    note: plain.note ?? (withCasts.note && `with casts, ${withCasts.note}`),
  };
}
