// What the files that opspec writes need of WPT's utils_validation.js, for one that lies outside a checkout.
let context;
promise_setup(async () => { context = await navigator.ml.createContext(); });

const multi_builder_test = (body, name) =>
  promise_test((test) => body(test, new MLGraphBuilder(context), new MLGraphBuilder(context)), name);
