"""What `opspec --help` prints: the commands in groups, each with an example."""

import textwrap
from collections.abc import Iterator, Mapping

GROUPS = {
    "The three main jobs": {
        "check": "opspec check conv2d --wpt ../wpt",
        "build": "opspec build",
        "propose": "opspec propose step-fixes --upstream ../webnn --out kit",
    },
    "Check a specification": {
        "review": "opspec review --accept conv2d",
        "coverage": "opspec coverage index.bs --wpt ../wpt --out tests",
        "audit": "opspec audit index.bs --against old.bs",
        "drift": "opspec drift index.bs",
    },
    "Write a proposal": {
        "init": "opspec init",
        "new": "opspec new proposal wrap-padding",
        "import": "opspec import index.bs --proposal catch-up",
        "explain": 'opspec explain softplus "[-20, 100]"',
        "serve": "opspec serve wrap-padding",
        "refresh": "opspec refresh --check",
        "schema": "opspec schema changes",
    },
    "Run cases and models": {
        "run": "opspec run cases.json --via decomposition",
        "wpt": "opspec wpt fetch",
        "model": "opspec model net.onnx --inputs net.npz --backend onnxruntime-webgpu",
        "probe": "opspec probe onnxruntime-cpu",
    },
    "Work on opspec itself": {
        "experiment": "opspec experiment layernorm",
        "bench": "opspec bench accumulators",
        "site": "opspec site",
    },
}
_INDENT = 14


def overview(summaries: Mapping[str, str]) -> str:
    return "\n".join(_lines(summaries)).strip()


def _lines(summaries: Mapping[str, str]) -> Iterator[str]:
    for title, examples in GROUPS.items():
        yield f"\n{title}:"
        for name in filter(summaries.__contains__, examples):
            first, rest = f"  {name}".ljust(_INDENT), " " * _INDENT
            yield textwrap.fill(summaries[name], 80, initial_indent=first, subsequent_indent=rest)
            yield f"{rest}$ {examples[name]}"
