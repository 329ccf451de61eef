// Runs a graph on a browser's WebNN.

class FallsBack extends Error {}

// The specification has `accelerated`, which Chromium lacks. Chromium has `deviceType`.
async function openContext(deviceType) {
  const accelerated = deviceType !== 'cpu';
  const context = await navigator.ml.createContext({deviceType, accelerated});
  if (accelerated && context.accelerated === false) throw new FallsBack('the browser would fall back to the CPU');
  return context;
}

// Each input is {descriptor, data}, and each output a descriptor, by name. This destroys the graph.
// Chromium's `graph.devices` may be empty, so only a graph that names its device confirms it.
async function compute(context, deviceType, graph, inputs, outputs) {
  const fed = {}, read = {};
  try {
    const elsewhere = graph.devices?.find((device) => device !== deviceType);
    if (elsewhere) throw new FallsBack(`the graph would fall back to the ${elsewhere.toUpperCase()}`);
    await Promise.all([
      ...Object.entries(inputs).map(async ([name, {descriptor, data}]) => {
        fed[name] = await context.createTensor({...descriptor, writable: true});
        context.writeTensor(fed[name], data);
      }),
      ...Object.entries(outputs).map(async ([name, {dataType, shape}]) => {
        read[name] = await context.createTensor({dataType, shape, readable: true});
      }),
    ]);
    context.dispatch(graph, fed, read);
    const buffers = await Promise.all(Object.keys(outputs).map((name) => context.readTensor(read[name])));
    return {buffers, isConfirmed: graph.devices?.length > 0};
  } finally {
    for (const resource of [graph, ...Object.values(fed), ...Object.values(read)]) resource.destroy();
  }
}
