"""Find out whether the accumulator matters to an ONNX model, and where.

It runs the model in float16 on a real runtime, as it is and with float32 sums, against float32 on the CPU.
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from opspec import console
from opspec.outputs import OutputFolder
from opspec.project import BUNDLED, Project
from opspec_check.backends.registry import ONNX_BACKENDS, installed_entry
from opspec_check.backends.worker import Worker
from opspec_evidence.onnx_study import public
from opspec_evidence.onnx_study.recipes_script import RECIPES
from opspec_evidence.onnx_study.scores import count_ops, percent
from opspec_model.errors import InputError, Location
from opspec_model.values.wording import columns

_CPU = "onnxruntime-cpu"
_LONGEST_LIST = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE.onnx", help="a float32 model")
    parser.add_argument("--inputs", type=Path, metavar="FILE.npz", help="an array for each input, by name")
    parser.add_argument("--backend", required=True, metavar="NAME", help=", ".join(ONNX_BACKENDS))
    parser.add_argument(
        "--max-runs", type=int, default=24, metavar="N", help="in the search for nodes (default: 24)"
    )
    parser.add_argument(
        "--repeats", type=int, default=3, metavar="N", help="a time is the median of so many (default: 3)"
    )
    parser.add_argument(
        "--public",
        choices=RECIPES,
        metavar="NAME",
        help=f"export a public model, instead of FILE.onnx: {', '.join(RECIPES)}",
    )
    parser.add_argument(
        "--models",
        type=OutputFolder,
        default="build/models",
        metavar="DIR",
        help="with --public: where exports are kept for the next run (default: build/models)",
    )
    parser.add_argument("--torch-python", type=Path, metavar="PATH", help="a Python that has transformers")
    parser.add_argument("--write", action="store_true", help="with --public: store the result as evidence")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace, project: Project) -> int:
    _check_arguments(args)
    entries = {name: installed_entry(name) for name in (args.backend, _CPU)}
    # The onnx package is optional, and only now known to be there.
    from opspec_evidence.onnx_study.study import ModelStudy

    if args.public:
        folder = args.models / args.public
        args.file, args.inputs = folder / public.MODEL, folder / public.INPUTS
        if not args.file.exists():
            _say(f"exporting {args.public} to {Location(folder)}")
            public.export(args.public, folder, args.torch_python)
    study = ModelStudy(args.file, args.inputs, _say)
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(Worker(entry.import_path, seconds=None, longest_reason=1000))
            for name, entry in entries.items()
        }
        identity = workers[args.backend].identity()
        results = study.run(workers[args.backend], workers[_CPU], args.repeats, args.max_runs)
    document = {
        "format": 1,
        **(public.provenance(args.public, folder, study.reference) if args.public else {}),
        "backend": args.backend,
        "title": entries[args.backend].title,
        "version": identity.version,
        "device": identity.device,
        "driver": identity.driver,
        "isSoftware": identity.note is not None,
        "repeats": args.repeats,
        **results.as_json(),
    }
    document["notes"] += [identity.note] if identity.note else []
    console.print_json(document) if args.json else print("\n".join(map(console.printable, _report(document))))
    if args.write:
        public.store(document, BUNDLED)
        _say(f"{Location(BUNDLED / public.EVIDENCE)}: written; `opspec refresh` updates the decision record")
    return 0


def _check_arguments(args: argparse.Namespace) -> None:
    if args.public and (args.file or args.inputs):
        raise InputError("--public takes the place of FILE.onnx and --inputs")
    if not args.public and not (args.file and args.inputs):
        raise InputError("give FILE.onnx and --inputs FILE.npz, or --public NAME")
    if not args.public and (args.write or args.torch_python):
        raise InputError("--write and --torch-python need --public")
    if args.write and not Path.cwd().is_relative_to(BUNDLED):
        raise InputError("--write would change the bundled evidence; run it in a clone of opspec")
    if args.max_runs < 0 or args.repeats < 1:
        raise InputError("--max-runs must be at least 0, and --repeats at least 1")


def _say(step: str) -> None:
    print(console.printable(f"opspec model: {step}"), file=sys.stderr, flush=True)


def _report(document: dict[str, Any]) -> list[str]:
    rows = [
        [run["name"], _error(run), f"{run['nonFinite']:,}", f"{run['milliseconds']:,g} ms"]
        for run in document["runs"]
    ]
    lines = ["{title}; version {version}".format(**document), "{device}; {driver}".format(**document), ""]
    lines += columns([["run", "error", "non-finite values", "time"], *rows])
    lines += ["", "The error is from float32 on the CPU: the relative L2 error of the worst output."]
    lines += [
        "The run 'emulated' is on the CPU, with float16 tensors and every node computed in float32.",
        "",
    ]
    lines += [*document["findings"], *document["notes"]]
    lists = {
        "Nodes that need float32 sums": document["needsFloat32"],
        "Sums that overflow": [each for each in document["overflows"] if each["kind"] == "sum"],
        "Tensors that overflow": [each for each in document["overflows"] if each["kind"] == "tensor"],
        "Nodes whose float16 kernel is wrong": document["kernelFaults"],
        "Nodes that fell back to the CPU": document["fellBack"],
    }
    for title, nodes in lists.items():
        if nodes:
            lines += ["", f"{title}:", *(f"  {line}" for line in columns(map(_cells, nodes[:_LONGEST_LIST])))]
        if len(nodes) > _LONGEST_LIST:
            rest = count_ops(node["op"] for node in nodes[_LONGEST_LIST:])
            lines.append(f"  and more, which --json lists: {rest}")
    return lines if document["fellBack"] else [*lines, "", "No node fell back to the CPU."]


def _error(run: dict[str, Any]) -> str:
    return "other shape" if run.get("hasOtherShape") else percent(run["relativeError"])


def _cells(node: dict[str, Any]) -> list[str]:
    return [node["op"], node["node"], f"reaches {node['largest']:.3g}" if node.get("largest") else ""]
