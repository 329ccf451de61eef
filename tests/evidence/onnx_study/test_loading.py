import numpy as np
import pytest

from opspec_model.errors import InputError

GRAPH = "(float[N, 2] x, int32[1] n) => (float[N, 2] y) { y = Add(x, w) }"
W, X, N = np.array([3, 4], "f4"), np.ones((5, 2), "f4"), np.ones(1, "i4")


@pytest.fixture
def refusal(cli):
    def run(model, inputs):
        outcome = cli("model", model, "--inputs", inputs, "--backend", "onnxruntime-cpu", "--json")
        assert (outcome.status, outcome.out) == (2, "")
        return outcome.err

    return run


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"arr_0": X, "n": N}, "has no array for the input 'x'"),
        ({"x": X, "n": N, "z": X}, "the model has no input 'z'"),
        ({"x": X.T, "n": N}, "is float32 [2, 5], but the model takes 'x', float32 [N, 2]"),
        ({"x": X[0], "n": N}, "is float32 [2], but"),
        ({"x": X, "n": np.ones(1)}, "is float64 [1], but the model takes 'n', int32 [1]"),
        ({"x": X, "n": np.array([2**40])}, "holds values that int32 cannot"),
        ({"x": np.full((1, 2), 1e300), "n": N}, "holds values that float32 cannot"),
        ({"x": np.array([{}]), "n": N}, "pickles and arrays of objects are never loaded"),
    ],
)
def test_inputs_that_do_not_fit(save, refusal, inputs, message):
    error = refusal(*save(GRAPH, weights={"w": W}, **inputs))
    assert "i.npz: error: " in error and message in error


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n", None])
@pytest.mark.parametrize(("which", "message"), [(0, "is not an ONNX model"), (1, "is not an .npz archive")])
def test_files_that_do_not_load(save, refusal, which, message, content):
    paths = save(GRAPH, weights={"w": W}, x=X, n=N)
    paths[which].unlink() if content is None else paths[which].write_bytes(content)
    assert f"{paths[which]}: error: {'does not exist' if content is None else message}" in refusal(*paths)


@pytest.fixture
def external(save, onnx, tmp_path):
    """A model whose weight is at that location. Good data lies inside the model's folder, and outside."""

    def write(location, is_sparse=False, length=W.nbytes):
        def move_out(model):
            tensor = onnx.numpy_helper.from_array(W, "w")
            onnx.external_data_helper.set_external_data(tensor, location, 0, length)
            tensor.ClearField("raw_data")
            indices = onnx.numpy_helper.from_array(np.arange(2))
            if is_sparse:
                model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(tensor, indices, [2]))
            else:
                model.graph.initializer.append(tensor)

        model, inputs = save(GRAPH, edit=move_out, x=X, n=N)
        (model.parent / "data").mkdir()
        for folder in (tmp_path, model.parent / "data"):
            W.tofile(folder / "w.bin")
        for name, target in {"in": "data/w.bin", "out": "../w.bin", "up": ".."}.items():
            (model.parent / name).symlink_to(target)
        return model, inputs

    return write


@pytest.mark.parametrize("location", ["data/w.bin", "./data/w.bin", "in"])
def test_external_data_in_the_models_folder_is_read(external, onnx, location):
    from opspec_evidence.onnx_study.loading import read_model

    [weight] = read_model(external(location)[0], []).graph.initializer
    assert weight.raw_data == W.tobytes() and not onnx.external_data_helper.uses_external_data(weight)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(
    "location", ["../w.bin", "..\\w.bin", "{}/w.bin", "{}/model/data/w.bin", "out", "up/w.bin"]
)
def test_external_data_elsewhere_is_refused(external, refusal, tmp_path, location, is_sparse):
    assert "outside the model's folder" in refusal(*external(location.format(tmp_path), is_sparse))


@pytest.mark.parametrize(
    ("location", "length", "message"),
    [
        ("gone.bin", 8, "there is no such file"),
        ("data", 8, "there is no such file"),
        ("in", 2**31, "under 2 GB"),
    ],
)
def test_external_data_that_cannot_be_read(external, refusal, location, length, message):
    assert message in refusal(*external(location, length=length))


def test_nodes_get_names_of_their_own(save):
    from opspec_evidence.onnx_study.loading import read_model

    graph = (
        "(float[1] x) => (float[1] y) { [b] a = Neg(x)  b = Neg(a)  [twice] c = Neg(b)  [twice] y = Neg(c) }"
    )
    names = [node.name for node in read_model(save(graph)[0], []).graph.node]
    assert names[0] == "b" and names[1].startswith("b#") and names[2:] == ["c", "y"]


def test_a_cycle_is_refused(save):
    from opspec_evidence.onnx_study.loading import read_model

    with pytest.raises(InputError, match="cycle"):
        read_model(save("(float[1] x) => (float[1] y) { a = Neg(y)  y = Neg(a) }")[0], [])


def test_a_model_in_hugging_faces_cache_opens(external, tmp_path):
    from opspec_evidence.onnx_study.loading import read_model

    model, blobs = external("w.bin")[0], tmp_path / "blobs"
    blobs.mkdir()
    (blobs / "2f").write_bytes(W.tobytes())
    model.symlink_to(model.rename(blobs / "1e"))
    model.with_name("w.bin").symlink_to("../blobs/2f")
    assert read_model(model, []).graph.initializer[0].raw_data == W.tobytes()
