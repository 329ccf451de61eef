"""Rows of terms that float32 sums exactly in any order, and that no float16 order gets right.

They are longer than the block that hardware sums at once, so a partial sum has to be stored.
"""

import numpy as np

from opspec_check.numerics.rounding import Floats

LENGTH, LONG = 256, 1024


def cancelling() -> Floats:
    """512 and −512 at the two ends, each beside 64 terms too small to change it in float16. The sum is 2."""
    small = np.full(64, 1 / 64)
    return np.concatenate([[512], small, np.zeros(LENGTH - 130), small, [-512]])


def far_apart() -> Floats:
    """128 and −128 at the two ends of a long row, each beside a term that float16 loses. The sum is 1/32.

    It catches a kernel that sums parts of the row in float32, and keeps each part's total in float16.
    """
    terms = np.zeros(LONG)
    terms[[0, 1, -2, -1]] = 128, 1 / 64, 1 / 64, -128
    return terms


def overflowing() -> Floats:
    """Runs of ±32,768, of which any two overflow float16 unless they cancel. The sum is 2.

    Like signs meet whether neighbours are added first, or every eighth term, or the two halves.
    """
    terms: Floats = np.repeat([1, 1, 1, -1, 1, -1, -1, -1], LENGTH // 8) * 32768.0
    terms[[16, -1]] = 2, 0
    return terms


def comb(first: float, tooth: float, gap: float = 0, teeth: int = 11) -> Floats:
    """Return a large first term, then teeth of half its float16 ULP, for sums that cannot cancel.

    A tooth at each power of two meets the large term alone, at its own level of a tree, and is lost.
    Three teeth share its block of four.
    """
    terms = np.full(LENGTH, float(gap))
    terms[[1, 2, 3, 4, 8, 16, 32, 64, 128, 192, 96][:teeth]] = tooth
    terms[0] = first
    return terms
