"""The other half of stand_in_browser.js: a browser that implements one model, with all that it allows."""

import json
import math
from pathlib import Path

import numpy as np
import quickjs

from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.descriptors import describe
from opspec_check.runtime.errors import require
from opspec_model.definitions.support import support_limits
from opspec_model.values.data_types import TYPES
from opspec_model.values.graph import Call, Reference, Tensor, read_value
from opspec_model.values.invalid_call import InvalidCall

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
LARGEST = 2**31 - 1


class StandInBrowser:
    def __init__(self, model, profile=None):
        self.model, self.profile = model, profile or Profile()
        self.tensors, self.sources, self.unsupported = [], {}, set()

    def __call__(self, request):
        request = json.loads(request)
        try:
            return json.dumps({"result": getattr(self, request.pop("action"))(**request)})
        except InvalidCall as error:
            return json.dumps({"error": "TypeError", "message": str(error)})
        except NotImplementedError:
            return json.dumps({"error": "NotSupportedError", "message": "that accumulator is not supported"})

    def ops(self):
        return list(self.model.ops)

    def limits(self):
        def allowed(types, low=0, high=None):
            return {"dataTypes": list(types), "rankRange": {"min": low, "max": 32 if high is None else high}}

        limits = support_limits(self.model, self.profile.supported)
        for op in self.model.ops.values():
            limits[op.name] |= {n: allowed(r.types, r.ranks.min, r.ranks.max) for n, r in op.limits.items()}
        return limits | dict.fromkeys(("input", "constant", "output"), allowed(self.model.data_types))

    def input(self, dataType, shape, bytes=None):
        require(dataType in self.model.data_types, "has an unknown data type")
        require(all(0 < size <= LARGEST for size in (*shape, math.prod(shape))), "has a bad dimension")
        tensor = Tensor(dataType, tuple(shape))
        return self._operand(tensor if bytes is None else _filled(tensor, bytes))

    def call(self, op, values):
        def read(value):
            if isinstance(value, dict) and "operandId" in value:
                return Reference(value["operandId"])
            return [read(item) for item in value] if isinstance(value, list) else read_value(value)

        definition = self.model.ops[op]
        names = list(definition.definition.arguments)
        options = values[len(names)] if len(values) > len(names) else {}
        require(len(values) >= len(names) and isinstance(options, dict), "has the wrong arguments")
        known = {name: read(value) for name, value in options.items() if name in definition.options}
        call = Call(op, dict(zip(names, map(read, values), strict=False)), known)
        described = call.mapped(lambda _, operand: self.tensors[operand.name])
        results = [self._operand(tensor) for tensor in describe(self.model, described)]
        self.sources |= {result["id"]: (call, index) for index, result in enumerate(results)}
        requested = known.get("accumulatorType")
        if requested and requested not in self.profile.supported(described.tensors[0][1].data_type):
            self.unsupported |= {result["id"] for result in results}
        return results if definition.returns_sequence else results[0]

    def build(self, outputs):
        used = list(outputs)
        for operand in used:
            if operand in self.sources:
                self.sources[operand][0].mapped(lambda _, it: used.append(it.name))
        if self.unsupported.intersection(used):
            raise NotImplementedError
        return used

    def dispatch(self, data, outputs):
        builder = Builder(self.model, self.profile)
        given = {operand: _filled(self.tensors[operand], bytes) for operand, bytes in data}

        def compute(operand):
            if operand not in self.sources:
                return builder.input(given.get(operand, self.tensors[operand]).array)
            call, index = self.sources[operand]
            return as_list(builder.call(call.op, *call.mapped(lambda _, it: compute(it.name)).positional))[
                index
            ]

        return [list(np.ascontiguousarray(compute(operand).data).tobytes()) for operand in outputs]

    def _operand(self, tensor):
        self.tensors.append(tensor)
        size = tensor.size * TYPES[tensor.data_type].dtype.itemsize
        described = {"dataType": tensor.data_type, "shape": list(tensor.shape), "byteLength": size}
        return {"id": len(self.tensors) - 1, **described}


def _filled(tensor, data):
    dtype = TYPES[tensor.data_type].dtype
    require(len(data) == tensor.size * dtype.itemsize, "has data of the wrong length")
    return Tensor.of(np.frombuffer(bytes(data), dtype).reshape(tensor.shape))


# The part of testharness.js that generated validation tests use, for when Chromium and WPT are not at hand.
_SMALL_HARNESS = """
globalThis.DOMException = class extends Error {
  constructor(message, name) { super(message); this.name = name; }
};
const tests = [], results = {};
const promise_test = (run, name) => tests.push({run, name});
const assert_true = (condition) => { if (condition !== true) throw new Error('assertion'); };
const assert_false = (value) => assert_true(value === false);
const assert_implements = (value) => assert_true(!!value), assert_implements_optional = assert_implements;
const assert_equals = (a, b) => assert_true(a === b);
const assert_array_equals = (a, b) => assert_equals(String(a), String(b));
const assert_in_array = (item, list) => assert_true(list.includes(item));
const assert_less_than_equal = (a, b) => assert_true(a <= b);
const assert_greater_than_equal = (a, b) => assert_true(a >= b);
const assert_throws_js = (type, run) => {
  try { run(); } catch (error) { return assert_true(error instanceof type); }
  assert_true(false);
};
const assert_throws_dom = (name, run) => {
  try { run(); } catch (error) { return assert_equals(error.name, name); }
  assert_true(false);
};
const multi_builder_test = (run, name) =>
    promise_test((t) => run(t, new MLGraphBuilder(context), new MLGraphBuilder(context)), name);
const promise_rejects_dom = (_, name, promise) =>
    promise.then(() => assert_true(false), (error) => assert_equals(error.name, name));
async function runAll() {
  globalThis.context = await installWebNN(host).createContext();
  for (const {run, name} of tests) {
    results[name in results ? `${name} (again)` : name] = await run({}).then(() => true, () => false);
  }
}
"""


def run_validation_file(path, browser):
    """Whether each test passes, by name."""
    engine = quickjs.Context()
    engine.add_callable("host", browser)
    engine.eval(f"{SCRIPT}{_SMALL_HARNESS}(() => {{\n{path.read_text(encoding='utf-8')}}})(); runAll();")
    while engine.execute_pending_job():
        pass
    return json.loads(engine.eval("JSON.stringify(results)"))
