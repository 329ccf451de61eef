"""Two public language models as float16 WebNN graphs, under several accumulators.

It downloads the models, needs the `model` extra, and takes minutes. All results are emulated.
"""

from pathlib import Path
from typing import Any

import numpy as np

from opspec_evidence.figures import figure
from opspec_evidence.language_model import checkpoint as checkpoints
from opspec_evidence.language_model.independent import run_transformers
from opspec_evidence.language_model.networks import NETWORKS
from opspec_evidence.language_model.scenarios import REFERENCE, run_scenario, scenarios_for
from opspec_evidence.language_model.scores import Prediction, compare
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.workers.progress import Progress

PROPOSAL = "accumulation-precision"

MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2")
PASSAGE = Path(checkpoints.__file__).with_name("passage.txt")
LOGIT_TOLERANCE = 0.005
"""Two float32 runs may differ by this much. It is less than the rounding of one large logit to float16."""


def run(
    model: Model, progress: Progress, models: Path | None = None, torch_python: Path | None = None
) -> dict[str, Any]:
    folders = {name: checkpoints.locate(name, models) for name in MODELS}
    return {
        "note": "Emulated, not measured on hardware. Errors are from the same graph in float32.",
        "models": [_study(model, name, folder, torch_python, progress) for name, folder in folders.items()],
    }


def _study(model: Model, name: str, folder: Path, python: Path | None, progress: Progress) -> dict[str, Any]:
    checkpoint = checkpoints.load(folder)
    if not isinstance(checkpoint.config, dict) or checkpoint.config.get("model_type") not in NETWORKS:
        raise InputError(f"model_type must be {' or '.join(NETWORKS)}", Location(folder / checkpoints.CONFIG))
    independent = run_transformers(folder, PASSAGE, python)
    tokens, scenarios = independent.tokens, scenarios_for(checkpoint)

    try:
        float32 = run_scenario(model, checkpoint, tokens, REFERENCE)
    except KeyError as error:
        raise InputError(f"the model lacks {error}", Location(folder)) from None
    except InvalidCall as error:
        raise InputError(f"the model does not fit our graph: {error}", Location(folder)) from None
    distance = float(np.abs(float32.logits - independent.logits).max())
    if not distance <= LOGIT_TOLERANCE:
        raise InputError(
            f"in float32, our graph's logits are {distance:.2g} from those of {independent.runtime}, "
            "so it is not this model",
            Location(folder),
        )
    reference = Prediction(float32.logits, tokens)

    runs = []
    with progress(name, len(scenarios)) as advance:
        for scenario in scenarios:
            outcome = run_scenario(model, checkpoint, tokens, scenario)
            runs.append(
                {
                    "name": scenario.name,
                    "title": scenario.title,
                    "backend": scenario.backend,
                    "float32On": list(scenario.float32_on),
                    "lowering": outcome.lowering,
                    **compare(Prediction(outcome.logits, tokens), reference),
                    "firstOverflow": outcome.first_overflow,
                }
            )
            advance()
    return {
        "name": name,
        "weightsSha256": checkpoints.checksum(folder),
        "tokens": len(tokens),
        "perplexity": reference.perplexity,
        "largestActivation": figure(float32.largest_activation),
        "check": {"runtime": independent.runtime, "largestLogitError": figure(distance, 2)},
        "runs": runs,
    }
