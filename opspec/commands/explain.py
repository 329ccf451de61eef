"""Show an op's definition or, given an input, each value that its decomposition computes.

For example: opspec explain softplus 12 -3 --type float16, or opspec explain elu -1 alpha=2.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from opspec import console
from opspec.explain.definition import definition_data, definition_sections
from opspec.explain.inputs import case_from_words, chosen_case
from opspec.explain.report import walk_data, walk_lines
from opspec.project import Project
from opspec_check.cases.syntax import compile_definitions
from opspec_check.cases.walk import Walk, walk_through
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_model import Model, Op
from opspec_model.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("op", metavar="OP", help="the op")
    parser.add_argument(
        "values",
        nargs="*",
        metavar="VALUE",
        help="an argument, or NAME=VALUE for an argument or an option: 2, 1,2 or [[1,2],[3,4]]",
    )
    parser.add_argument("--type", metavar="TYPE", help="of those (default: float32)")
    parser.add_argument("--case", metavar="NAME", help="one of the op's cases, by name or number")
    parser.add_argument("--file", type=Path, help="take the case from this JSON or .any.js file")
    parser.add_argument("--accumulator", metavar="NAME", help="how the emulated backend sums (default: wide)")
    parser.add_argument("--json", action="store_true", help="print it all as JSON")
    # Left to itself, argparse takes -1e5, -1,2 and -Infinity for flags.
    parser._negative_number_matcher = re.compile(r"-(\.?\d|\.?inf)", re.I)


def run(args: argparse.Namespace, project: Project) -> int:
    model = project.model
    op = model.op(args.op)
    walk = _walk(args, model, op)
    data: dict[str, Any] = definition_data(model, op)
    if args.json:
        console.print_json(data | {"run": walk and walk_data(walk)})
    elif walk:
        print(console.printable(f"{op.name}: {data['formula']}"))
        for line, style in walk_lines(walk):
            print(console.paint(console.printable(line), style) if style else console.printable(line))
    else:
        for index, (heading, lines) in enumerate(definition_sections(op, data).items()):
            print(("\n" if index else "") + console.paint(console.printable(heading), "strong"))
            print("\n".join(console.printable(f"  {line}".rstrip()) for line in lines))
    if walk and walk.failure:
        sys.stdout.flush()
        console.show(walk.failure, stream=sys.stderr)
        return 1
    return 0


def _walk(args: argparse.Namespace, model: Model, op: Op) -> Walk | None:
    from_case = args.case is not None or args.file is not None
    if args.values and from_case:
        raise InputError("give values, or --case or --file, but not both")
    if args.type and not args.values:
        raise InputError("--type has a meaning only with values")
    if not (args.values or from_case):
        if args.accumulator:
            raise InputError("--accumulator has a meaning only with an input")
        return None
    try:
        profile = Profile(None if args.accumulator is None else Accumulator.parse(args.accumulator))
    except ValueError as error:
        raise InputError(str(error)) from None
    compile_definitions(model, [op])
    if from_case:
        return walk_through(model, op, chosen_case(model, op, args.file, args.case), profile)
    if args.type and args.type not in model.data_types:
        raise InputError(f"--type takes one of {', '.join(model.data_types)}, not '{args.type}'")
    return walk_through(model, op, case_from_words(op, args.values, args.type or "float32"), profile)
