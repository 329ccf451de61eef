// The form, the table and the saved file.

const element = (id) => document.getElementById(id);
const reasonOf = (error) => String(error?.message ?? error).slice(0, 200);
let lastRun, cancellation;

function showVerdict(op, verdict) {
  const row = element('verdicts').insertRow();
  row.append(Object.assign(document.createElement('th'), {scope: 'row', textContent: op}));
  const counts = [verdict.passed, verdict.passedWithCasts].map((count) => `${count} of ${verdict.cases}`);
  for (const text of [verdict.accumulator, verdict.precision, verdict.range, verdict.casts, ...counts, verdict.note]) {
    const className = text === 'float16' || text === 'ignored' ? 'narrow' : '';
    Object.assign(row.insertCell(), {textContent: text ?? '', className});
  }
  element('results').hidden = false;
}

// Settles as `work` does, or at once on a cancellation: a backend that hangs must not hold the page.
function unlessCancelled(work, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.onabort = () => reject(signal.reason);
    work().then(resolve, reject);
  });
}

async function runProbes(runner, signal) {
  const observations = new Map(), ops = [...new Set(suite.probes.map((probe) => probe.op))];
  for (const [index, op] of ops.entries()) {
    element('status').textContent = `Running ${op}, op ${index + 1} of ${ops.length}…`;
    const probes = suite.probes.filter((probe) => probe.op === op);
    for (const probe of probes) {
      const observe = () => runner.run(probe).then((outputs) => watch(probe, outputs)).catch(reasonOf);
      observations.set(probe.digest, await unlessCancelled(observe, signal));
      element('progress').value += 1;
      await new Promise((resolve) => setTimeout(resolve));  // lets the page paint, and hear Cancel
    }
    showVerdict(op, inferOp(probes, observations));
  }
  return [...observations];
}

function showRunning(isRunning) {
  element('run').disabled = element('backend').disabled = isRunning;
  element('cancel').disabled = element('progress').hidden = !isRunning;
  element(isRunning ? 'cancel' : 'run').focus();
}

// The browser has WebNN by now, so no flag is missing.
function adviceFor(backend) {
  const device = backend.replace('webnn-', '').toUpperCase();
  return device === 'CPU' ?
    "WebNN is on, but this browser runs no graph. Some builds, such as Debian's Chromium, have no backend." :
    `WebNN is on, but this browser found no ${device} that can run these graphs. Choose another backend above.`;
}

async function start(event) {
  event.preventDefault();
  const backend = element('backend').value, {signal} = cancellation = new AbortController();
  element('save').disabled = element('results').hidden = true;
  element('verdicts').replaceChildren();
  element('status').textContent = 'Starting the backend…';
  Object.assign(element('progress'), {max: suite.probes.length, value: 0});
  showRunning(true);
  try {
    const runner = await unlessCancelled(runners.get(backend).open, signal);
    const observations = await runProbes(runner, signal).finally(runner.close);
    const refusals = observations.filter(([, seen]) => typeof seen === 'string');
    const outputs = observations.filter(([, seen]) => typeof seen !== 'string');
    if (outputs.length === 0) throw new Error(refusals[0][1]);
    lastRun = {
      backend,
      version: runner.version,
      deviceConfirmed: runner.isConfirmed(),
      driver: navigator.userAgent,
      date: new Date().toISOString().slice(0, 10),
      outputs: Object.fromEntries(outputs.map(([digest, watched]) => [digest, toBase64(watched)])),
      refusals: Object.fromEntries(refusals),
    };
    element('status').textContent = `Done: ${outputs.length} of ${observations.length} graphs ran.` +
      (lastRun.deviceConfirmed ? '' : ' The device is unconfirmed: the browser did not say where they ran.');
    element('save').disabled = false;
  } catch (error) {
    const {value, max} = element('progress');
    element('status').textContent = signal.aborted ?
      `Cancelled after ${value} of ${max} graphs. Only a whole run can be saved.` :
      `Nothing was measured: ${reasonOf(error)}`;
    if (!signal.aborted && backend.startsWith('webnn')) {
      element('status').append(document.createElement('br'), adviceFor(backend));
    }
  }
  showRunning(false);
}

function save() {
  const device = element('device').value.trim() || 'not given';
  const file = new Blob([JSON.stringify({format: 1, device, ...lastRun}, null, 1)], {type: 'application/json'});
  Object.assign(document.createElement('a'), {href: URL.createObjectURL(file), download: `${lastRun.backend}.json`}).click();
}

for (const [name, {title}] of runners) element('backend').add(new Option(title, name));
element('notice').hidden = Boolean(navigator.ml);
element('form').hidden = runners.size === 0;
element('status').textContent = '';
element('form').addEventListener('submit', start);
element('cancel').addEventListener('click', () => cancellation.abort());
element('save').addEventListener('click', save);
