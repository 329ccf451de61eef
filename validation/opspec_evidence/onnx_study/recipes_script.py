"""Run as `python recipes_script.py NAME FOLDER`. It needs nothing of opspec.

It exports one public model as it is, to FOLDER/model.onnx, with inputs of our own making in inputs.npz.
"""

import json
import subprocess
import sys
import tempfile
import wave
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

OPSET = 17
SENTENCES = (
    "The ferry to the island leaves at seven in the morning, and in winter it is still dark "
    "when the first passengers walk down to the harbour.",
    "Marta has worked on the boat for eleven years.",
)


def speech(name: str) -> dict[str, Any]:
    from transformers import AutoFeatureExtractor

    with tempfile.TemporaryDirectory() as scratch:
        path = str(Path(scratch, "speech.wav"))
        subprocess.run(["espeak-ng", "-v", "en-gb", "-s", "150", "-w", path, " ".join(SENTENCES)], check=True)
        with wave.open(path) as file:
            rate, samples = file.getframerate(), np.frombuffer(file.readframes(file.getnframes()), "<i2")
    extractor = AutoFeatureExtractor.from_pretrained(name)
    length = len(samples) * extractor.sampling_rate // rate
    # Cutting the spectrum resamples without aliasing.
    sound = np.fft.irfft(np.fft.rfft(samples / 2**15)[: length // 2 + 1], length) * length / len(samples)
    return dict(extractor(sound, sampling_rate=extractor.sampling_rate, return_tensors="pt"))


def picture(name: str) -> dict[str, Any]:
    """Return a sailing boat under the sun, with grain, scaled as ImageNet's classifiers expect."""
    import torch

    y, x = np.mgrid[0:1:224j, 0:1:224j]
    image = np.stack([0.4 + 0.5 * y, 0.6 + 0.4 * y, 0.95 + 0 * y], axis=-1)
    sea = y > 0.62
    image[sea] = np.outer(1 + 0.25 * np.sin(150 * y + 3 * np.sin(25 * x))[sea], [0.1, 0.3, 0.5])
    image[np.hypot(x - 0.82, y - 0.16) < 0.07] = 1, 0.95, 0.6
    image[(y > 0.66) & (y < 0.76) & (abs(x - 0.45) < 0.95 - y)] = 0.4, 0.2, 0.1
    image[(y < 0.64) & (abs(x - 0.45) < (y - 0.12) / 2.4)] = 0.96
    image[(y > 0.1) & (y < 0.67) & (abs(x - 0.45) < 0.006)] = 0.2
    image = np.clip(image + np.random.default_rng(0).normal(0, 0.02, image.shape), 0, 1)
    scaled = (image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return {"pixel_values": torch.tensor(scaled.transpose(2, 0, 1)[None], dtype=torch.float32).contiguous()}


def text(name: str) -> dict[str, Any]:
    from transformers import AutoTokenizer

    return dict(AutoTokenizer.from_pretrained(name)(SENTENCES[0], return_tensors="pt"))


@dataclass(frozen=True)
class ExportRecipe:
    source: str
    """The model's name on Hugging Face."""
    field: str
    inputs: Callable[[str], dict[str, Any]]
    loader: str
    output: str
    part: str = ""


RECIPES = {
    "whisper-tiny": ExportRecipe(
        "openai/whisper-tiny", "speech", speech, "AutoModel", "last_hidden_state", "encoder"
    ),
    "resnet-50": ExportRecipe(
        "microsoft/resnet-50", "vision", picture, "AutoModelForImageClassification", "logits"
    ),
    "all-MiniLM-L6-v2": ExportRecipe(
        "sentence-transformers/all-MiniLM-L6-v2", "language", text, "AutoModel", "last_hidden_state"
    ),
    "SmolLM2-135M-Instruct": ExportRecipe(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "language", text, "AutoModelForCausalLM", "logits"
    ),
}


def main(name: str, folder: str) -> None:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download

    recipe = RECIPES[name]
    whole = getattr(transformers, recipe.loader).from_pretrained(
        recipe.source, dtype=torch.float32, attn_implementation="eager"
    )
    whole.config.use_cache = False
    inputs = recipe.inputs(recipe.source)

    # The exporter passes inputs by position, and wants tensors back.
    wrapper = torch.nn.Module()
    wrapper.model = getattr(whole, recipe.part) if recipe.part else whole
    wrapper.forward = lambda *values: wrapper.model(**dict(zip(inputs, values, strict=True)))[recipe.output]
    with torch.no_grad():
        expected = wrapper.eval()(*inputs.values()).numpy()
        torch.onnx.export(
            wrapper,
            tuple(inputs.values()),
            str(Path(folder, "model.onnx")),
            input_names=list(inputs),
            output_names=[recipe.output],
            opset_version=OPSET,
            dynamo=False,
        )
    np.savez_compressed(Path(folder, "inputs.npz"), **{key: value.numpy() for key, value in inputs.items()})
    np.save(Path(folder, "expected.npy"), expected)
    facts = {
        "revision": Path(hf_hub_download(recipe.source, "config.json")).parent.name,
        "exporter": f"transformers {transformers.__version__}, PyTorch {torch.__version__}, opset {OPSET}",
    }
    Path(folder, "export.json").write_text(json.dumps(facts), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
