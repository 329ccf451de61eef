// The form, the table and the saved file.

const element = (id) => document.getElementById(id);
const reasonOf = (error) => String(error?.message ?? error).slice(0, 200);
let lastRun;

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

async function runProbes(runner) {
  const observations = new Map();
  for (const op of new Set(suite.probes.map((probe) => probe.op))) {
    element('status').textContent = `Running ${op}…`;
    const probes = suite.probes.filter((probe) => probe.op === op);
    for (const probe of probes) {
      observations.set(probe.digest, await runner.run(probe).then((outputs) => watch(probe, outputs)).catch(reasonOf));
      element('progress').value += 1;
      await new Promise((resolve) => setTimeout(resolve));  // lets the page paint
    }
    showVerdict(op, inferOp(probes, observations));
  }
  return [...observations];
}

async function start(event) {
  event.preventDefault();
  const backend = element('backend').value;
  element('run').disabled = element('save').disabled = element('results').hidden = true;
  element('verdicts').replaceChildren();
  Object.assign(element('progress'), {hidden: false, max: suite.probes.length, value: 0});
  try {
    const runner = await runners.get(backend).open();
    const observations = await runProbes(runner).finally(runner.close);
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
    element('status').textContent = `Nothing was measured: ${reasonOf(error)}`;
  }
  element('run').disabled = false;
  element('progress').hidden = true;
}

function save() {
  const device = element('device').value.trim() || 'not given';
  const file = new Blob([JSON.stringify({format: 1, device, ...lastRun}, null, 1)], {type: 'application/json'});
  Object.assign(document.createElement('a'), {href: URL.createObjectURL(file), download: `${lastRun.backend}.json`}).click();
}

for (const [name, {title}] of runners) element('backend').add(new Option(title, name));
element('notice').hidden = Boolean(navigator.ml);
element('form').style.display = runners.size ? '' : 'none';
element('run').disabled = runners.size === 0;
element('form').addEventListener('submit', start);
element('save').addEventListener('click', save);
