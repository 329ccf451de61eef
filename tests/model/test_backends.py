import pytest

from opspec.project import BUNDLED
from opspec_model.errors import InputError
from opspec_model.project.backends import COLUMNS, load_backends, table_rows

MEASURED = """\
format: 1
evidence: measured
backend: mine
title: Mine
version: '1.0'
device: A chip
driver: A driver
date: 2026-01-02
ops:
  matmul:
    {accumulator: float16, precision: float16, range: float16, casts: ignored, mode: float16,
     conformance: {cases: 2, passed: 0, passedWithCasts: 1},
     shapes: [{shape: '1×2', accumulator: float16, mode: float16}]}
  gru:
    {accumulator: unknown, precision: unknown, range: unknown, casts: unknown, mode: null,
     conformance: {cases: 0, passed: 0, passedWithCasts: 0}}
"""


def folder_with(path, **files):
    (path / "backends").mkdir(parents=True)
    for name, text in files.items():
        (path / "backends" / f"{name}.yaml").write_text(text, encoding="utf-8")
    return path


def test_every_cell_says_whether_it_was_measured():
    rows = table_rows(load_backends(BUNDLED / "opdefs"))
    evidence = {row["backend"]: {row["cells"][column]["evidence"] for column in COLUMNS} for row in rows}
    assert evidence["onnxruntime-webgpu"] == evidence["cublas"] == {"measured"}
    assert evidence["core-ml"] == evidence["xnnpack-arm"] == {"documented"}
    assert [row["evidence"] for row in rows] == sorted((row["evidence"] for row in rows), reverse=True)


def test_the_records_bear_out_the_manual():
    records = {record["backend"]: record for record in load_backends(BUNDLED / "opdefs")}

    def matched(name):
        return [fit["mode"] for fit in records[name]["shapeFits"] if fit["heldOut"] == 1]

    def missed(name):
        return {
            fit["shape"].split(",")[0] for fit in records[name]["blockFit"]["shapes"] if fit["identical"] < 1
        }

    def verdicts(name):
        return {op: (result["accumulator"], result["casts"]) for op, result in records[name]["ops"].items()}

    orders = ["float16,fused", "float16,paired=32", *["float16,paired=4"] * 5]
    assert sorted(matched("onnxruntime-webgpu-nvidia")) == orders
    assert matched("litert-gpu-nvidia") == ["float16,aligned=16,bits=25"] * 4
    assert missed("cublas") == {"16×4096×16"}
    assert missed("cublas-float16") == {"256×1024×256", "16×4096×16", "1×1024×1024"}
    for name in ("onnxruntime-webgpu", "litert-gpu", "litert-gpu-float32"):
        assert verdicts(name) == verdicts(f"{name}-nvidia")
        assert "llvmpipe" in records[name]["device"] and "NVIDIA" in records[f"{name}-nvidia"]["device"]
    for op in ("matmul", "gemm"):
        counts = [records[name]["ops"][op]["conformance"] for name in ("cublas", "cublas-strict")]
        assert [count["cases"] - count["passed"] for count in counts] == [1, 0]


def test_a_measured_row_counts_its_ops(tmp_path):
    [row] = table_rows(load_backends(folder_with(tmp_path, mine=MEASURED)))
    assert row["where"] == "1.0, A chip, A driver, 2026-01-02"
    assert [cell["text"] for cell in row["cells"].values()] == [
        "float16",
        "float16 in 1, not run in 1",
        "ignored in 1",
        "0 of 2 float32 cases pass as it is, 1 with casts",
    ]


def test_a_later_folder_overrides_and_an_absent_one_is_empty(tmp_path):
    first = folder_with(tmp_path / "first", mine=MEASURED)
    second = folder_with(tmp_path / "second", other=MEASURED.replace("A chip", "Another"))
    assert [record["device"] for record in load_backends(first, second, tmp_path / "absent")] == ["Another"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": MEASURED, "b": MEASURED}, r"b.yaml:3: 'mine' already has a record"),
        ({"a": MEASURED.replace("device:", "devise:")}, r"a.yaml:6: unknown key 'devise'"),
        ({"a": MEASURED.replace("format: 1", "format: 2")}, "upgrade opspec"),
        ({"a": MEASURED.replace("casts: ignored", "casts: maybe")}, r"a.yaml:11: ops.matmul.casts"),
        ({"a": "- a list"}, "expected keys and values"),
    ],
)
def test_a_bad_record_gives_file_line_and_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_backends(folder_with(tmp_path, **files))


def test_a_source_must_be_a_web_address(opdefs):
    path = opdefs / "backends" / "documented" / "directml.yaml"
    path.write_text(path.read_text().replace("https://", "javascript:"))
    with pytest.raises(InputError, match="url"):
        load_backends(opdefs)
