"""The backend table, and a page for each record."""

from collections.abc import Collection, Iterator
from typing import Any

from opspec.manual.myst import Pages, md
from opspec.manual.op_pages import op_link
from opspec.manual.runtime_pages import StoredRun, page_of
from opspec_evidence.experiments.runtimes import device_name
from opspec_gen.render.figures import percent
from opspec_model.project.backends import COLUMNS, table_rows
from opspec_model.sources.bikeshed.markup import Markup

PROBE_FOLDER = "probe"

_INTRODUCTION = f"""\
How runtimes sum float16, and how each could serve a graph that asks for float32. Approach A puts casts around
the op; approach B is the option `accumulatorType`.

A cell is {md.badge("measured")} if [`opspec probe`](backends.md) ran the backend. It is
{md.badge("documented")} if it comes from the sources on the backend's page; A and B are then our reading
of them. No measured runtime has the option yet. So its column B counts the tests of float32 sums that it
passes without the option. The device llvmpipe is a software driver. On a real GPU, a runtime may choose other
shaders.

[WPT on real runtimes](runtime-table.md) says which tests each runtime fails.
To measure your own browser, open {md.file_link("the probe page", f"{PROBE_FOLDER}/index.html")}."""
_OP_BY_OP = """\
The accumulator that the probes found: **16** for float16, 32 for float32 or wider, and ? for unknown.
A star marks an op whose casts were ignored. An empty cell did not run. All are measured."""
_TIMES = """\
The median of 30 matrix products with float16 inputs and output. The last two columns cast the inputs to
float32, multiply them and cast the result back, with no step fused. TF32 is a format of NVIDIA's tensor cores
that holds every float16 value exactly."""
_WAYS = {
    "float16": "float16 sums",
    "float32": "float32 sums",
    "castsTf32": "Casts, TF32 on",
    "casts": "Casts, TF32 off",
}
_MARKS = {"float16": "**16**", "float32": "32", "unknown": "?"}


def pages(records: list[dict[str, Any]], ops: Collection[str], runs: list[StoredRun]) -> Pages:
    rows = [
        [
            Markup(f"{_link(record)}<br><small>{md.text(record.get('device', 'not run'))}</small>"),
            *(Markup(f"{md.badge(c['evidence'])}<br>{md.text(c['text'])}") for c in row["cells"].values()),
        ]
        for record, row in zip(records, table_rows(records), strict=True)
    ]
    measured = [record for record in records if record["evidence"] == "measured"]
    names = sorted({name for record in measured for name in record["ops"]})
    matrix = [[op_link(name, ops), *(_mark(r["ops"].get(name, {})) for r in measured)] for name in names]
    table = md.page(
        "Backend table",
        _INTRODUCTION,
        md.rows(["Backend", *COLUMNS.values()], rows, "wide backends"),
        md.heading("Op by op"),
        _OP_BY_OP,
        md.rows(["Op", *(_link(record, "backend") for record in measured)], matrix, "matrix"),
        *_times([record for record in measured if record.get("timings")]),
        wide=True,
    )
    details = {f"backends/{record['backend']}.md": _page(record, ops, runs) for record in records}
    return {"backend-table.md": table, **details}


def _times(records: list[dict[str, Any]]) -> list[str]:
    rows = []
    for record in records:
        shape, times = record["timings"]["shape"], record["timings"]["milliseconds"]
        cells = (f"{times[way]:.2f} ms" if way in times else "" for way in _WAYS)
        rows.append([_link(record), record["device"], shape, *cells])
    table = md.rows(["Backend", "Device", "M×K×N", *_WAYS.values()], rows, "wide")
    return [md.heading("Times"), _TIMES, table]


def _link(record: dict[str, Any], key: str = "title") -> Markup:
    return md.page_link(record[key], f"backends/{record['backend']}.md")


def _mark(result: dict[str, Any]) -> Markup:
    star = "\\*" if result.get("casts") == "ignored" else ""
    return Markup(_MARKS[result["accumulator"]] + star if result.get("shapes") else "")


def _page(record: dict[str, Any], ops: Collection[str], runs: list[StoredRun]) -> str:
    is_measured = record["evidence"] == "measured"
    source = (
        f"{{.source}}\n{md.page_link('All backends', '../backend-table.md')} · {md.badge(record['evidence'])}"
    )
    parts = [*_on_wpt(record, runs), *_measured(record, ops)] if is_measured else [*_documented(record)]
    return md.page(record["title"], source, *parts, listed=False, wide=is_measured)


def _on_wpt(record: dict[str, Any], runs: list[StoredRun]) -> Iterator[str]:
    """A record may add to the name of its runtime, to tell one device from another."""
    for run in runs:
        is_same_runtime = f"{record['backend']}-".startswith(f"{run['name']}-")
        if is_same_runtime and device_name(record["device"]) == device_name(run["device"]):
            link = md.page_link("the cases of WPT that it fails, and why", f"../{page_of(run)}")
            yield f"This page says how the backend sums. See also {link}."


def _measured(record: dict[str, Any], ops: Collection[str]) -> Iterator[str]:
    yield md.bullets(
        [f"{key.capitalize()}: {record[key]}" for key in ("version", "device", "driver", "date")]
    )
    yield md.text(record.get("note", ""))
    yield f"{md.page_link('', '../backends.md#reading-a-result')} explains the columns."
    rows = [
        [
            op_link(name, ops, "../"),
            *(result[key] for key in ("accumulator", "precision", "range", "casts")),
            "{passed} ({passedWithCasts}) of {cases}".format(**result["conformance"]),
            _mode(result),
        ]
        for name, result in record["ops"].items()
        if result.get("shapes")
    ]
    head = ["Op", "Accumulator", "Precision", "Range", "Casts", "Cases passed (with casts)", "Emulator mode"]
    yield md.rows(head, rows, "wide record")
    yield from _fits(record)
    notes: dict[str, list[str]] = {}
    for name, result in record["ops"].items():
        if result.get("note"):
            notes.setdefault(result["note"], []).append(op_link(name, ops, "../"))
    if notes:
        yield md.heading("Notes")
        yield md.bullets([Markup(f"{md.text(note)}: {', '.join(names)}") for note, names in notes.items()])


def _fits(record: dict[str, Any]) -> Iterator[str]:
    if block := record.get("blockFit"):
        head = ["M×K×N", "Mode", "Outputs", "Identical, on held-out data"]
        mode = md.code(block["mode"])
        rows = [[fit["shape"], mode, fit["outputs"], percent(fit["identical"], 2)] for fit in block["shapes"]]
    elif fits := record.get("shapeFits"):
        head = ["M×K×N", "Nearest mode", "Outputs", "Identical, on held-out data"]
        rows = [[f["shape"], md.code(f["mode"]), f["outputs"], percent(f["heldOut"], 2)] for f in fits]
    else:
        return
    yield md.heading("Matmul, bit for bit")
    method = md.page_link("The method", "../backends.md#matching-matmul-bit-for-bit")
    yield f"{method} explains the modes. Below 100%, no mode that was tried describes that shape."
    yield md.rows(head, rows)


def _mode(result: dict[str, Any]) -> str:
    if result["mode"]:
        others = f" or {result['otherModes']} more" if result.get("otherModes") else ""
        return Markup(md.code(result["mode"]) + others)
    if closest := result.get("closest"):
        return Markup(
            f"none; {md.code(closest['mode'])} gives {percent(closest['identical'], 1)} of the outputs"
        )
    return "none"


def _documented(record: dict[str, Any]) -> Iterator[str]:
    yield "This backend was not run. The first two answers follow the sources; A and B are our reading."
    head = [COLUMNS["matmul"], "How a caller controls that", COLUMNS["casts"], COLUMNS["option"]]
    keys = ("accumulator", "mechanism", "casts", "option")
    for title, key in zip(head, keys, strict=True):
        yield f"**{md.text(title)}**<br>{md.text(record[key])}"
    yield md.heading("Sources")
    yield md.bullets(
        [
            Markup(f"{md.link(s['title'], s['url'])}. {md.text(s.get('note') or '')}")
            for s in record["sources"]
        ]
    )
