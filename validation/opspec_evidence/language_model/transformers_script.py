"""Run as `python transformers_script.py MODEL TEXT OUT.npz`. It needs nothing of opspec."""

import sys
from pathlib import Path

import numpy as np


def main(folder: str, text: str, out: str) -> None:
    import torch
    import transformers

    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(Path(folder, "tokenizer.json")))
    tokens = tokenizer.encode(Path(text).read_text(encoding="utf-8"))
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with torch.no_grad():
        logits = network(torch.tensor([tokens])).logits[0].numpy()
    runtime = f"transformers {transformers.__version__}, PyTorch {torch.__version__}"
    np.savez(out, tokens=tokens, logits=logits, runtime=runtime)


if __name__ == "__main__":
    main(*sys.argv[1:])
