"""Print the JSON Schema of op definitions, or of a proposal's manifest, changes or edits, for editors."""

import argparse

from opspec import console
from opspec.project import Project
from opspec_gen.starters import schema_files
from opspec_model.errors import Location
from opspec_model.files.text import write_text
from opspec_model.project.json_schema import RECORDS, schema_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "kind", nargs="?", choices=list(RECORDS), default="definitions", help="default: %(default)s"
    )
    parser.add_argument(
        "--write", action="store_true", help="bring the files in the project's schemas/ up to date instead"
    )


def run(args: argparse.Namespace, project: Project) -> int:
    if not args.write:
        print(schema_text(args.kind, project.data_types), end="")
        return 0
    for path, text in schema_files(project.own_root(), project.data_types).items():
        write_text(path, text)
        print(console.printable(f"wrote {Location(path)}"))
    return 0
