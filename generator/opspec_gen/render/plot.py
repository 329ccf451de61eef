"""A line plot as inline SVG. Its colours come from the page's style, so it follows dark mode."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from opspec_gen.render.dialects import Bikeshed
from opspec_gen.render.engine import render
from opspec_gen.render.figures import data_table, number, scientific
from opspec_model.sources.bikeshed.markup import Markup

_WIDTH, _HEIGHT = 600, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 96, 560, 14, 280
# The page's style tells this many lines apart, each by colour and by dashes.
_MAX_LINES = 8
_MAX_TICKS = 8


@dataclass(frozen=True)
class _Axis:
    ticks: list[float]
    log: bool
    start: int
    end: int

    def place(self, value: float) -> str:
        low, high, at = (math.log(x) if self.log else x for x in (self.ticks[0], self.ticks[-1], value))
        return f"{self.start + (at - low) / (high - low) * (self.end - self.start):.1f}"

    @property
    def labels(self) -> list[tuple[str, str]]:
        is_wide = any(tick and not 1e-3 <= abs(tick) < 1e6 for tick in self.ticks)
        powers = self.log and is_wide and all(math.log10(tick).is_integer() for tick in self.ticks)
        return [
            (self.place(tick), scientific(tick, 1) if powers and tick != 1 else number(tick, 6))
            for tick in self.ticks
        ]


def line_plot(
    x: Sequence[float],
    *lines: Mapping[str, Sequence[Any]],
    x_label: str,
    y_label: str,
    caption: str,
    log: str = "",
    id: str | None = None,
) -> Markup:
    """Each line has a value for each x; one that an axis cannot show is a gap. `log` is x, y or xy."""
    named = {label: list(values) for group in lines for label, values in group.items()}
    if log not in ("", "x", "y", "xy"):
        raise ValueError(f"log is 'x', 'y' or 'xy', not {log!r}")
    if not 0 < len(named) <= _MAX_LINES:
        raise ValueError(f"a plot has 1 to {_MAX_LINES} lines, not {len(named)}")
    if uneven := [label for label, values in named.items() if len(values) != len(x)]:
        raise ValueError(f"'{uneven[0]}' has {len(named[uneven[0]])} values for {len(x)} values of x")
    across = _axis(x, "x" in log, _LEFT, _RIGHT)
    up = _axis([y for values in named.values() for y in values], "y" in log, _BOTTOM, _TOP)
    rows = [list(row) for row in zip(x, *named.values(), strict=True)]
    return render(
        "plot.bs",
        box={
            "width": _WIDTH,
            "height": _HEIGHT,
            "left": _LEFT,
            "right": _RIGHT,
            "top": _TOP,
            "bottom": _BOTTOM,
        },
        x_ticks=across.labels,
        y_ticks=up.labels,
        lines=[_line(label, x, values, across, up) for label, values in named.items()],
        x_label=x_label,
        y_label=y_label,
        caption=caption,
        id=id,
        data=data_table(Bikeshed(), rows, [x_label, *named]),
    )


def _line(label: str, x: Sequence[float], y: Sequence[Any], across: _Axis, up: _Axis) -> dict[str, str]:
    points = [
        f"{across.place(a)},{up.place(b)}" if _fits(a, across.log) and _fits(b, up.log) else None
        for a, b in zip(x, y, strict=True)
    ]
    runs = [list(filter(None, run)) for shown, run in groupby(points, bool) if shown]
    return {
        "label": label,
        "path": " ".join("M" + "L".join(run) for run in runs),
        "dots": " ".join(f"M{point}h0" for run in runs for point in run),
    }


def _fits(value: Any, log: bool) -> bool:
    return isinstance(value, int | float) and math.isfinite(value) and (value > 0 or not log)


def _axis(values: Sequence[Any], log: bool, start: int, end: int) -> _Axis:
    shown = [value for value in values if _fits(value, log)]
    if not shown:
        raise ValueError(f"the plot has no {'positive' if log else 'finite'} value for an axis")
    if not log:
        return _Axis(_steps(min(shown), max(shown)), log, start, end)
    is_binary = all(value >= 1 and math.log2(value).is_integer() for value in shown)
    base, power = (2.0, math.log2) if is_binary else (10.0, math.log10)
    low = math.floor(power(min(shown)))
    span = max(1, math.ceil(power(max(shown))) - low)
    least = math.ceil(span / (_MAX_TICKS - 1))
    # A stride that divides the span ends the axis on the data.
    stride = next((step for step in (least, least + 1) if span % step == 0), least)
    return _Axis([base**exponent for exponent in range(low, low + span + stride, stride)], log, start, end)


def _steps(low: float, high: float) -> list[float]:
    """Return ticks at a multiple of 1, 2 or 5 that enclose the range."""
    if low == high:
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    least = (high - low) / (_MAX_TICKS - 2)
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
