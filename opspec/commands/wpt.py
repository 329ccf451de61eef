"""Fetch WPT's WebNN tests into a cache.

Both actions print the folder and nothing else, as in: opspec check --wpt "$(opspec wpt fetch)"
"""

import argparse
import sys

from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec_check.formats.wpt.fetch import REPOSITORY, cache_folder, fetch
from opspec_model.errors import InputError, Location


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=["fetch", "path"], help="fetch: make or renew the clone; path: use it as it is"
    )
    parser.add_argument("--repository", default=REPOSITORY, metavar="URL", help="default: %(default)s")
    parser.add_argument("--ref", default="HEAD", help="a branch, a tag or a full commit id (default: HEAD)")
    parser.add_argument(
        "--into", type=OutputFolder, metavar="DIR", help="default: $XDG_CACHE_HOME/opspec/wpt"
    )


def run(args: argparse.Namespace, project: Project) -> int:
    folder = args.into or cache_folder()
    if args.action == "fetch":
        print("fetching WPT's WebNN tests", file=sys.stderr)
        print(f"fetched {fetch(folder, args.repository, args.ref)}", file=sys.stderr)
    elif not (folder / "webnn").is_dir():
        raise InputError("holds no clone yet; run opspec wpt fetch", Location(folder))
    print(folder)
    return 0
