"""The command line. Each module of `opspec.commands` is a command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from opspec import __version__, commands, console, discovery, process
from opspec.outputs import refuse_overlaps
from opspec.overview import overview
from opspec.project import Project
from opspec_model.errors import Diagnostic, InputError, Location

_INTERRUPTED, _BROKEN_PIPE = 130, 141
_SEE_ALL_PROPOSALS = ("check", "explain", "run")
_OUT_OF_MEMORY = Diagnostic("there is not enough memory for this input")


def command_names() -> list[str]:
    return discovery.names_in(commands)


def make_parser(names: Sequence[str], loads: bool = True) -> argparse.ArgumentParser:
    """Without `loads`, no command is imported, so the parser knows their names but not their flags."""
    parser = argparse.ArgumentParser(
        prog="opspec",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Checks, builds and proposes changes to the WebNN specification.\n\n"
        + overview({name: discovery.summary(commands, name) for name in names}),
        epilog="Exit status: 0 all is well; 1 a check failed; 2 the call or a file is at fault.",
    )
    parser.add_argument("--version", action="version", version=f"opspec {__version__}")
    choices = parser.add_subparsers(metavar="COMMAND", required=True, help="add --help to it for its flags")
    for name in names:
        command = choices.add_parser(name)
        if not loads:
            continue
        module = discovery.load(commands, name)
        command.description = module.__doc__
        module.configure(command)
        if name in _SEE_ALL_PROPOSALS:
            command.add_argument(
                "--proposal",
                dest="proposals",
                action="append",
                default=[],
                metavar="NAME",
                help="leave out the changes.yaml of the project's other proposals",
            )
        command.add_argument("--opdefs", type=Path, metavar="DIR", help="replace the bundled definitions")
        command.set_defaults(
            run=module.run, parser=command, all_commands=lambda: make_parser(command_names())
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        process.survive_closed_streams()
        process.end_cleanly_on_signals()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        status = _run(args)
        if getattr(args, "format", None) == "github":
            console.job_summary.write(args.parser.prog, status)
        return status
    except (InputError, OSError) as error:
        return _report(error, "text")
    except KeyboardInterrupt:
        return _INTERRUPTED
    except process.Terminated as termination:
        return termination.status
    finally:
        process.flush_or_discard(sys.stdout)


def _run(args: argparse.Namespace) -> int:
    try:
        project = Project.find(args.opdefs).only(getattr(args, "proposals", ()))
        refuse_overlaps(args, project)
        status = int(args.run(args, project))
        sys.stdout.flush()
    except (InputError, OSError, MemoryError) as error:
        return _report(error, getattr(args, "format", "text"))
    return status


def _report(error: InputError | OSError | MemoryError, format: str) -> int:
    if isinstance(error, BrokenPipeError):
        return _BROKEN_PIPE
    if isinstance(error, OSError):
        problem = Diagnostic(error.strerror or str(error), error.filename and Location(Path(error.filename)))
    else:
        problem = error.diagnostic if isinstance(error, InputError) else _OUT_OF_MEMORY
    console.show(problem, format, sys.stderr)
    return 2


def _parse(words: list[str]) -> argparse.Namespace:
    if not words or words[0].startswith("-"):
        # Before the command, only --help and --version may stand, and each ends the process.
        return make_parser(command_names(), loads=False).parse_args(words[:1] or ["--help"])
    discovery.require("command", words[0], commands)
    # Only the chosen command is imported: the others may be slow to load.
    args, rest = make_parser(words[:1]).parse_known_args(words)
    if rest:
        # Names may stand after flags too, as in `check relu --wpt DIR tanh`.
        return argparse.Namespace(**vars(args.parser.parse_intermixed_args(words[1:])))
    return args
