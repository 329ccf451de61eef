"""Start a project of your own, over the bundled WebNN definitions.

No file is overwritten.
"""

import argparse
from pathlib import Path

from opspec import __version__, console
from opspec.project import BUNDLED, PROJECT_FILES, Project
from opspec_gen import starters
from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text

WORKFLOW = BUNDLED / "examples" / "opspec.yml"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: here")
    parser.add_argument(
        "--workflow", action="store_true", help="add a GitHub workflow for a spec repository, too"
    )


def run(args: argparse.Namespace, project: Project) -> int:
    root: Path = args.folder
    if root.exists() and not root.is_dir():
        raise InputError("is a file, but a project needs a folder", Location(root))
    marker = next((root / name for name in PROJECT_FILES if (root / name).exists()), None)
    if marker and not args.workflow:
        raise InputError("this is a project already; nothing was written", Location(marker))
    files = {} if marker else starters.project_files(root)
    if args.workflow:
        folder, versions = (
            root / ".github" / "workflows",
            read_text(BUNDLED / "constraints.txt").partition("\n")[2],
        )
        files[folder / WORKFLOW.name] = read_text(WORKFLOW)
        files[folder / "opspec-constraints.txt"] = (
            f"# opspec {__version__} was tested with these versions.\n{versions}"
        )
    extras = starters.schema_files(root, project.data_types) | {root / ".gitignore": "/build/\n/kit/\n"}
    written = starters.create(files, if_absent=extras)
    for path in files | extras:
        print(console.printable(f"{'wrote' if path in written else 'kept'} {Location(path)}"))
    if args.workflow:
        print(f"Next: follow the steps at the top of {WORKFLOW.name}")
    else:
        print("Next, in that folder: opspec new op NAME")
        print("Or, to give an existing op an option: opspec new option NAME --op OP")
        print("Or, for any other change: opspec new proposal NAME")
    return 0
