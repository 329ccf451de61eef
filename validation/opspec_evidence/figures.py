"""Numbers as evidence files store them."""

import math


def figure(value: float, digits: int = 3) -> float | None:
    """Round to significant digits. JSON has no infinity or NaN, so None stands for them."""
    return float(f"{value:.{digits}g}") if math.isfinite(value) else None
