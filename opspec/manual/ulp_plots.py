"""A unary op's error over all float16 inputs, as a plot for each colour scheme and a few sentences."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from opspec import console
from opspec.manual.myst import md
from opspec_evidence.sweep import INPUTS, Sweep, can_sweep, sweep
from opspec_gen.render.figures import number
from opspec_model import Model, Op
from opspec_model.values.data_types import Array
from opspec_model.workers.pool import isolated_map

_INK, _GRID, _ERROR, _BESIDE = "#303030", "#d9d9de", "#0072b2", "#c65100"
_IN_THE_DARK = {_INK: "#cfd0d0", _GRID: "#3c3e42", _ERROR: "#56b4e9", _BESIDE: "#ff9445"}
# A fixed salt gives the same bytes in every build.
_STYLE = {"font.size": 10, "svg.hashsalt": "opspec", "axes.edgecolor": _GRID} | dict.fromkeys(
    ["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], _INK
)
_INPUTS_IN_A_POINT = 128
_X_TICKS = (-65504, -100, -1, -0.01, 0, 0.01, 1, 100, 65504)
_Y_TICKS = (0, 0.5, 1, 10, 100, 1000, 10_000)


@dataclass(frozen=True)
class Plot:
    parts: list[str]
    """A section of the op's page."""
    images: dict[str, str]
    """Each image is SVG, and its key is its path from that page."""


def plots(model: Model, among: Iterable[Op]) -> dict[str, Plot]:
    ops = list(filter(can_sweep, among))
    with console.progress("plotting errors", len(ops)) as advance:
        results = isolated_map(lambda op: _plot(model, op), [[op] for op in ops], advance)
    return {op.name: plot for op, (plot,) in zip(ops, results, strict=True) if isinstance(plot, Plot)}


def _plot(model: Model, op: Op) -> Plot | None:
    swept = sweep(model, op)
    if swept is None or np.isnan(swept.error).all():
        return None
    subject = "decomposition" if op.definition.decomposition else "kernel"
    sentences, beside = [_summary(swept, subject)], {}
    if swept.error_without_casts is None:
        if np.nanmax(swept.error) > 0:
            beside = {"effect of rounding the input": swept.sensitivity}
            sentences.append(
                "The thin line shows how far the exact result moves when the input moves by half an ULP. "
                "Where it is high, the op magnifies the error of the step before it."
            )
    elif not np.array_equal(swept.error, swept.error_without_casts, equal_nan=True):
        beside = {"with casts ignored": swept.error_without_casts}
        sentences.append(
            "The thin line is the same text on an emulated backend that ignores casts and computes float32 "
            f"in float16. There, {_largest(swept.error_without_casts)}."
        )
    light = dark = _draw(swept.error, f"error of the {subject}", beside)
    for colour, replacement in _IN_THE_DARK.items():
        dark = dark.replace(colour, replacement)
    images = {f"plots/{op.name}-light.svg": light, f"plots/{op.name}-dark.svg": dark}
    figures = [
        f"```{{image}} {path}\n:class: plot only-{scheme}\n"
        f":alt: The error of {op.name} in ULP, against its float16 input\n```"
        for path, scheme in zip(images, ("light", "dark"), strict=True)
    ]
    legend = (
        f"<small>All {INPUTS.size:,} finite inputs in order, with default options. Each point is the worst "
        f"of {_INPUTS_IN_A_POINT}, measured from the result in float64, so correct rounding gives up to "
        "0.5. A gap is where that result is NaN or beyond float16.</small>"
    )
    return Plot([md.heading("Error over all float16 inputs"), " ".join(sentences), *figures, legend], images)


def _summary(swept: Sweep, subject: str) -> str:
    if np.nanmax(swept.error) == 0:
        return f"The {subject} is exact: no result is rounded."
    if subject == "kernel":
        return "The kernel computes in float64 and rounds once, so its error is that rounding alone."
    count, wrong = np.count_nonzero(~np.isnan(swept.steps)), np.count_nonzero(swept.steps > 0)
    share = f"all but {wrong:,} of" if wrong else "all"
    return f"The {subject} rounds {share} {count:,} results correctly, and {_largest(swept.error)}."


def _largest(errors: Array) -> str:
    if lost := np.count_nonzero(np.isinf(errors)):
        return f"{lost:,} results that float16 can hold become infinite or NaN"
    worst = np.nanargmax(errors)
    return f"the largest error is {number(errors[worst], 4)} ULP, at {number(INPUTS[worst], 4)}"


def _draw(error: Array, label: str, beside: dict[str, Array]) -> str:
    x = np.arange(0, INPUTS.size, _INPUTS_IN_A_POINT) + _INPUTS_IN_A_POINT / 2
    highest = max(np.nanmax(values) for values in (error, *beside.values()))
    top = next((tick for tick in _Y_TICKS[2:] if tick >= highest), _Y_TICKS[-1])
    ticks = [tick for tick in _Y_TICKS if tick <= top]

    def worst(values: Array) -> Array:
        return np.asarray(np.minimum(np.fmax.reduce(values.reshape(len(x), -1), axis=1), top))

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(5.6, 3))
        axes = figure.add_axes((0.135, 0.16, 0.81, 0.71))
        axes.set_yscale("symlog", linthresh=1, linscale=1.5)
        axes.fill_between(x, worst(error), color=_ERROR, alpha=0.25, linewidth=0)
        axes.plot(x, worst(error), color=_ERROR, linewidth=1.6, label=label, clip_on=False, zorder=4)
        for name, values in beside.items():
            axes.plot(x, worst(values), color=_BESIDE, linewidth=1, label=name, clip_on=False, zorder=3)
        axes.set_xticks(np.searchsorted(INPUTS, _X_TICKS), [f"{t:g}".replace("-", "−") for t in _X_TICKS])
        axes.set_yticks(ticks, [("≥" if tick == top < highest else "") + f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
        axes.set(xlim=(0, INPUTS.size), ylim=(0, top), xlabel="input", axisbelow=True)
        axes.set_ylabel("ULP")
        axes.yaxis.set_label_coords(-0.125, 0.4)
        axes.grid(color=_GRID, linewidth=0.6)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1.02), ncols=2, frameon=False, borderaxespad=0)
        image = io.StringIO()
        figure.savefig(image, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    return image.getvalue()
