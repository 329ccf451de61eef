"""Writes tiny/: random models made and run by transformers. Run it in a Python with the `model` extra."""

import runpy
import tempfile
from pathlib import Path

import tokenizers
import torch
import transformers

HERE = Path(__file__).parent
SCRIPT = HERE.parents[2] / "validation/opspec_check/language_model/transformers_script.py"
TEXT = "the boat leaves at seven and the coffee is no better at sea"

vocabulary = {word: index for index, word in enumerate(dict.fromkeys(["?", *TEXT.split()]))}
common = {"vocab_size": len(vocabulary), "bos_token_id": 0, "eos_token_id": 0, "tie_word_embeddings": True}
# The epsilons are large, so that a graph that mishandles them shows it.
CONFIGS = {
    "llama": transformers.LlamaConfig(
        hidden_size=24,
        intermediate_size=20,
        num_hidden_layers=2,
        num_attention_heads=6,
        num_key_value_heads=2,
        rms_norm_eps=0.01,
        rope_theta=100.0,
        **common,
    ),
    "gpt2": transformers.GPT2Config(
        n_embd=12, n_layer=2, n_head=3, n_positions=16, layer_norm_epsilon=0.01, **common
    ),
}

for name, config in CONFIGS.items():
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    folder = HERE / "tiny" / name
    # SmolLM2 is stored in bfloat16 too.
    network.to(torch.bfloat16 if name == "llama" else torch.float32).save_pretrained(folder)
    (folder / "generation_config.json").unlink()

    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "text.txt")
        text.write_text(TEXT)
        runpy.run_path(str(SCRIPT))["main"](str(folder), str(text), str(folder / "transformers.npz"))
