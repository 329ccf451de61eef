import pytest

from opspec.project import BUNDLED
from opspec_model.backends import COLUMNS, load_backends, table_rows
from opspec_model.errors import InputError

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


def test_the_manual_quotes_the_cublas_records():
    page = (BUNDLED / "site" / "backends.md").read_text(encoding="utf-8")
    records = {record["backend"]: record for record in load_backends(BUNDLED / "opdefs")}
    fits = [records[name]["blockFit"] for name in ("cublas", "cublas-float16")]
    quotes = [f"| {time:.2f} ms |" for time in records["cublas"]["timings"]["milliseconds"].values()]
    quotes += [records["cublas"]["device"], *(f"`{fit['mode']}`" for fit in fits)]
    for index in range(0, len(fits[0]["shapes"]), 2):
        cells = [", ".join(f"{s['identical']:.1%}" for s in fit["shapes"][index : index + 2]) for fit in fits]
        quotes.append(f"| {fits[0]['shapes'][index]['shape']} | {' | '.join(cells)} |")
    assert [quote for quote in quotes if quote not in page] == []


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
