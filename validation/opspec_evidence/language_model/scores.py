"""How far one set of logits, [positions, vocabulary], is from another."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opspec_evidence.figures import figure
from opspec_model.values.data_types import Array


class Prediction:
    def __init__(self, logits: Array, tokens: Sequence[int]) -> None:
        self.logits = logits.astype(np.float64)
        self.finite = np.isfinite(self.logits).all(axis=1)
        self.choices = np.where(self.finite, self.logits.argmax(axis=1), -1)
        with np.errstate(all="ignore"):
            shifted = self.logits - self.logits.max(axis=1, keepdims=True)
            self.log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        # The last position has no next token to be scored on.
        self.losses = -self.log_probabilities[range(len(tokens) - 1), tokens[1:]]

    @property
    def perplexity(self) -> float | None:
        return figure(np.exp(self.losses.mean()), 5)


@np.errstate(all="ignore")
def compare(actual: Prediction, reference: Prediction) -> dict[str, Any]:
    """A figure that is not finite is None, and a position with such a logit never agrees."""
    error = actual.logits - reference.logits
    log_ratios = reference.log_probabilities - actual.log_probabilities
    extra_losses = actual.losses - reference.losses
    agrees = actual.choices == reference.choices
    ratio = np.exp(extra_losses.mean())
    return {
        "rmsLogitError": figure(np.sqrt(np.square(error).mean())),
        "largestLogitError": figure(np.abs(error).max()),
        "klDivergence": figure((np.exp(reference.log_probabilities) * log_ratios).sum(axis=1).mean()),
        "top1Agreement": figure(agrees.mean(), 4),
        "top1Changed": int((~agrees).sum()),
        "perplexity": actual.perplexity,
        "perplexityChange": figure(ratio - 1),
        "perplexityChangeError": figure(ratio * extra_losses.std(ddof=1) / math.sqrt(extra_losses.size), 2),
        "nonFinitePositions": int((~actual.finite).sum()),
    }
