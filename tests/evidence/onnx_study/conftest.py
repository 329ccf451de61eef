import numpy as np
import pytest


@pytest.fixture(scope="package")
def onnx(needs):
    needs("onnx", "onnxruntime")
    import onnx.parser

    return onnx


@pytest.fixture
def save(onnx, tmp_path):
    """`save(GRAPH, x=array)` writes a model, given in ONNX's text syntax, and its inputs."""

    def write(graph, opset=17, weights=(), edit=None, **inputs):
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": {opset}]> g {graph}')
        for name, values in dict(weights).items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        if edit:
            edit(model)
        folder = tmp_path / "model"
        folder.mkdir(exist_ok=True)
        (folder / "m.onnx").write_bytes(model.SerializeToString())
        np.savez(folder / "i.npz", **inputs)
        return folder / "m.onnx", folder / "i.npz"

    return write
