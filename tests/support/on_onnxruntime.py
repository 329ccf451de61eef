"""ONNX Runtime as an independent implementation of the ops, in this process."""

import numpy as np

from opspec_check.backends.interface import OnnxRequest
from opspec_model.values.graph import Graph, Tensor


def on_onnxruntime(model, op, *arguments, **options):
    """Like `opspec.evaluate`. Arrays among the options are constants."""
    from opspec_check.backends.onnxruntime import OrtCpu
    from opspec_check.formats.onnx.writer import write_onnx

    def spelled(value, parameter, constant):
        if not parameter.idl_type.holds_operands:
            return np.asarray(value).tolist()
        if isinstance(value, list):
            return [Tensor.of(item) for item in value]
        return Tensor.of(np.asarray(value), constant)

    op = model.op(op)
    given = dict(zip(op.definition.arguments, arguments, strict=True)) | options
    call = op.call({name: spelled(it, op.parameters[name], name in options) for name, it in given.items()})
    written = write_onnx(model, Graph.of(call))
    answer = OrtCpu().run_onnx(OnnxRequest(written.content, written.feeds, as_written=True))
    outputs = list(written.read(answer.outputs).values())
    return outputs if op.returns_sequence else outputs[0]
