"""Reading a model and its inputs, neither of which is trusted."""

import os
from collections import Counter
from itertools import count, filterfalse
from pathlib import Path, PureWindowsPath

import numpy as np
import onnx
import onnx.inliner
from onnx import ModelProto, TensorProto, ValueInfoProto, external_data_helper, helper, numpy_helper

from opspec_evidence.onnx_study.protos import (
    all_nodes,
    defined_names,
    find_all,
    opset_of,
    rename_tensor,
    scopes,
    sort_nodes,
)
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.values.data_types import Array

LARGEST_BYTES = 2**31 - 2**26
"""Protocol Buffers end at 2 GiB, and the study adds nodes."""
OLDEST_OPSET = 9
"""The first with `Where`, which the study's own nodes use."""
_TOO_LARGE = "is too large: with its weights, a model must be under 2 GB"


def read_model(path: Path, notes: list[str]) -> ModelProto:
    """Read a model with its weights in memory and its functions inlined. Each node has a name of its own."""
    if _size(path) > LARGEST_BYTES:
        raise InputError(_TOO_LARGE, Location(path))
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        if not model.graph.node or not model.graph.output:
            raise ValueError("it has no nodes, or no outputs")
        _read_external_data(model, path)
        model = onnx.inliner.inline_local_functions(model) if model.functions else model
        for graph, _ in scopes(model.graph):
            sort_nodes(graph)
        if 0 < opset_of(model) < OLDEST_OPSET:
            notes.append(
                f"ONNX's version converter raised the opset from {opset_of(model)} to {OLDEST_OPSET}."
            )
            model = onnx.version_converter.convert_version(model, OLDEST_OPSET)
        _name_tensors(model)
        _name_nodes(model)
        _compute_outputs(model)
    except (InputError, OSError, MemoryError):
        raise
    except Exception as error:  # the errors of protobuf and of ONNX's C++ share no narrower base
        raise InputError(f"is not an ONNX model that can be read: {error}", Location(path)) from None
    if not opset_of(model):
        model.opset_import.append(helper.make_opsetid("", OLDEST_OPSET))
    _constants_as_tensors(model)
    return model


def _size(path: Path) -> int:
    if not path.is_file():
        raise InputError("is not a file" if path.exists() else "does not exist", Location(path))
    return path.stat().st_size


def _read_external_data(model: ModelProto, path: Path) -> None:
    """ONNX's own loader skips some tensors, such as sparse ones, which the runtime would then read."""
    folder, total = path.parent.resolve(), _size(path)
    # In Hugging Face's cache, the model and its data are both links into one folder of blobs.
    real_folder = path.resolve().parent
    for tensor in filter(external_data_helper.uses_external_data, find_all(model, TensorProto)):
        entries = {entry.key: entry.value for entry in tensor.external_data}
        location = entries.get("location", "")
        subject = f"the data of tensor '{tensor.name}' is in '{location}'"
        as_windows = PureWindowsPath(location)  # which knows both kinds of slash, and drives
        file = Path(os.path.realpath(folder / location))
        is_beside = file.is_relative_to(folder) or file.parent == real_folder
        if as_windows.anchor or ".." in as_windows.parts or not is_beside:
            rule = (
                "external data is read only from the model's folder: no absolute path, no '..', no link out"
            )
            remedy = "copy the model and its data into one folder, following links, as `cp -L` does"
            raise InputError(f"{subject}, outside the model's folder", Location(path), (rule, remedy))
        if not file.is_file():
            raise InputError(f"{subject}, but there is no such file", Location(path))
        total += int(entries.get("length") or max(0, _size(file) - int(entries.get("offset") or 0)))
        if total > LARGEST_BYTES:
            raise InputError(_TOO_LARGE, Location(path))
        for entry in tensor.external_data:
            if entry.key == "location":
                entry.value = file.name
        external_data_helper.load_external_data_for_tensor(tensor, str(file.parent))
        tensor.data_location = TensorProto.DEFAULT


def _name_tensors(model: ModelProto) -> None:
    """Renames each tensor that shares its name with another subgraph's: the converter confuses them."""
    taken = Counter(name for graph, _ in scopes(model.graph) for name in defined_names(graph))
    for graph, _ in scopes(model.graph):
        for name in defined_names(graph):
            if taken[name] > 1:
                new = next(filterfalse(taken.__contains__, (f"{name}#{number}" for number in count())))
                taken[name], taken[new] = taken[name] - 1, 1
                rename_tensor(graph, name, new)


def _name_nodes(model: ModelProto) -> None:
    """A node with no name, or a shared one, is named after its first output."""
    nodes = list(all_nodes(model.graph))
    taken = Counter(node.name for node in nodes)
    for node in nodes:
        if not node.name or taken[node.name] > 1:
            stem = name = next(filter(None, node.output), node.op_type)
            while name in taken:
                name = f"{stem}#{len(taken)}" if name == stem else f"{name}#"
            node.name, taken[name] = name, 1


def _compute_outputs(model: ModelProto) -> None:
    """The converter fails on an output that is an input or a weight itself, so it gets a copy."""
    given = {each.name for each in (*model.graph.input, *model.graph.initializer)}
    for output in model.graph.output:
        if output.name in given:
            name = f"{output.name} (copy)"
            model.graph.node.append(helper.make_node("Identity", [output.name], [name], name))
            output.name = name


def _constants_as_tensors(model: ModelProto) -> None:
    """The float16 converter overlooks a Constant's `value_float` and `value_floats`."""
    for node in all_nodes(model.graph):
        for attribute in node.attribute:
            if node.op_type == "Constant" and attribute.name in ("value_float", "value_floats"):
                values = np.array(helper.get_attribute_value(attribute), np.float32)
                attribute.CopyFrom(helper.make_attribute("value", numpy_helper.from_array(values)))


def read_feeds(path: Path, model: ModelProto, notes: list[str]) -> dict[str, Array]:
    """An input with a default ends as a plain input if it is given, and else as a weight."""
    arrays, graph = _read_arrays(path), model.graph
    weights = {tensor.name for tensor in graph.initializer}
    inputs = {value.name: value for value in graph.input if value.name in arrays or value.name not in weights}
    takes = ("the model takes " + ("; ".join(map(_describe, inputs.values())) or "no input"),)
    if missing := [name for name in inputs if name not in arrays]:
        has = (
            f"the file has {', '.join(arrays) or 'no array'}; name each, as in numpy.savez(FILE, NAME=array)"
        )
        raise InputError(f"has no array for the input '{missing[0]}'", Location(path), (*takes, has))
    if extra := [name for name in arrays if name not in inputs]:
        hint = did_you_mean(extra[0], inputs)
        raise InputError(f"the model has no input '{extra[0]}'{hint}", Location(path), takes)
    feeds = {name: _fit(arrays[name], value, path, notes) for name, value in inputs.items()}
    for values, is_dropped in ((graph.input, weights - set(feeds)), (graph.initializer, set(feeds))):
        for index in reversed(range(len(values))):
            if values[index].name in is_dropped:
                del values[index]
    model.ir_version = max(model.ir_version, 4)  # before it, each weight had to be an input
    return feeds


def _read_arrays(path: Path) -> dict[str, Array]:
    _size(path)
    name = None
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = {}
            for name in archive.files:
                arrays[name] = archive[name]
                if not isinstance(arrays[name], np.ndarray):
                    raise ValueError("it is not in the .npy format")
            return arrays
    except OSError:
        raise
    except Exception as error:  # from zipfile, zlib, and numpy's parser of headers
        what = "is not an .npz archive" if name is None else f"the array '{name}' cannot be read"
        rule = "save arrays of numbers with numpy.savez; pickles and arrays of objects are never loaded"
        raise InputError(f"{what}: {error}", Location(path), (rule,)) from None


def _describe(value: ValueInfoProto) -> str:
    tensor = value.type.tensor_type
    sizes = ", ".join(str(d.dim_value) if _is_fixed(d) else d.dim_param or "?" for d in tensor.shape.dim)
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type) if _is_tensor(value) else "not a tensor"
    return f"'{value.name}', {dtype}" + (f" [{sizes}]" if tensor.HasField("shape") else "")


def _is_tensor(value: ValueInfoProto) -> bool:
    return value.type.tensor_type.elem_type in helper.get_all_tensor_dtypes()


def _is_fixed(dimension: onnx.TensorShapeProto.Dimension) -> bool:
    return bool(dimension.HasField("dim_value") and dimension.dim_value >= 0)


@np.errstate(all="ignore")
def _fit(array: Array, value: ValueInfoProto, path: Path, notes: list[str]) -> Array:
    has = f"the array '{value.name}' is {array.dtype.name} {list(array.shape)}"
    misfit = InputError(f"{has}, but the model takes {_describe(value)}", Location(path))
    tensor = value.type.tensor_type
    if not _is_tensor(value):
        raise misfit
    if tensor.HasField("shape") and (
        array.ndim != len(tensor.shape.dim)
        or any(_is_fixed(d) and d.dim_value != n for d, n in zip(tensor.shape.dim, array.shape, strict=True))
    ):
        raise misfit
    wanted = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    kinds = {array.dtype.kind, wanted.kind}
    if not any(kinds <= set(family) for family in ("f", "iu", "b", "UO")):
        raise misfit
    fitted = array.astype(wanted, order="C")
    if not (np.isfinite(fitted) == np.isfinite(array) if wanted.kind == "f" else fitted == array).all():
        raise InputError(f"{has}, and holds values that {wanted} cannot", Location(path))
    if array.dtype.name != wanted.name and wanted.kind != "O":
        notes.append(f"The input '{value.name}' was converted from {array.dtype.name} to {wanted}.")
    return fitted
