import math

import numpy as np
import pytest

from opspec_evidence.language_model.scores import Prediction, compare

TOKENS = [0, 1, 0]
REFERENCE = Prediction(np.log([[0.2, 0.8], [0.8, 0.2], [0.8, 0.2]]), TOKENS)


def test_scores_follow_their_formulas():
    scores = compare(Prediction(np.log([[0.2, 0.8], [0.2, 0.8], [0.8, 0.2]]), TOKENS), REFERENCE)
    assert REFERENCE.perplexity == 1.25
    assert scores == pytest.approx(
        {
            "rmsLogitError": math.log(4) / math.sqrt(3),
            "largestLogitError": math.log(4),
            "klDivergence": 0.6 * math.log(4) / 3,
            "top1Agreement": 2 / 3,
            "top1Changed": 1,
            "perplexity": 2.5,
            "perplexityChange": 1,
            "perplexityChangeError": 1.4,
            "nonFinitePositions": 0,
        },
        rel=5e-3,
    )


def test_a_position_that_is_not_finite_never_agrees():
    logits = REFERENCE.logits.copy()
    logits[1, 0] = np.nan
    scores = compare(Prediction(logits, TOKENS), REFERENCE)
    assert (scores["top1Changed"], scores["nonFinitePositions"]) == (1, 1)
    assert scores["perplexity"] is None and scores["rmsLogitError"] is None
