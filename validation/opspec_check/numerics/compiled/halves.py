"""float16 to float32 by the processor's own instruction, which numpy's conversion does not use."""

import ctypes
import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from opspec_check.numerics.compiled.emitter import INDEX, Emitter
from opspec_check.numerics.compiled.processor import Processor, compile_module

_WIDTH = 8
_WORTHWHILE = 2**14  # elements


def as_float32(x: NDArray[Any], processor: Processor) -> NDArray[np.float32]:
    if x.dtype != np.float16 or x.size < _WORTHWHILE or not processor.converts_half:
        return x.astype(np.float32, copy=False)
    if x.ndim > 1 and x.mT.flags.c_contiguous and not x.flags.c_contiguous:
        return as_float32(x.mT, processor).mT
    source, target = np.ravel(x), np.empty(x.size, np.float32)
    vectors = x.size // _WIDTH
    _converter_for(processor).call(source.ctypes.data, target.ctypes.data, vectors)
    target[vectors * _WIDTH :] = source[vectors * _WIDTH :]
    return target.reshape(x.shape)


class _Converter:
    def __init__(self, processor: Processor) -> None:
        halves, floats = (ir.VectorType(scalar, _WIDTH) for scalar in (ir.HalfType(), ir.FloatType()))
        signature = ir.FunctionType(ir.VoidType(), [halves.as_pointer(), floats.as_pointer(), INDEX])
        function = ir.Function(ir.Module(), signature, "convert")
        source, target, count = function.args
        emitter = Emitter(function, "float32", _WIDTH, 1)
        code = emitter.code
        with emitter.range(INDEX(0), count) as index:
            vector = code.load(code.gep(source, [index]), align=1)
            code.store(code.fpext(vector, floats), code.gep(target, [index]), align=4)
        code.ret_void()
        self._engine = compile_module(str(function.module), processor)
        prototype = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
        self.call = prototype(self._engine.get_function_address("convert"))


_converter_for = functools.cache(_Converter)
