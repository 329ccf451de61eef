"""The command line. Each module of `opspec.commands` is a command."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from opspec import __version__, commands, console, discovery
from opspec_model.errors import Diagnostic, InputError, Location

_INTERRUPTED, _BROKEN_PIPE = 130, 141
_OUT_OF_MEMORY = Diagnostic("there is not enough memory for this input")


def command_names() -> list[str]:
    return discovery.names_in(commands)


def make_parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opspec",
        description="Executable op definitions for the WebNN specification.",
        epilog="Exit status: 0 all is well; 1 a check failed; 2 the call or an input file is at fault.",
    )
    parser.add_argument("--version", action="version", version=f"opspec {__version__}")
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in names:
        module = discovery.load(commands, name)
        command = choices.add_parser(name, help=discovery.summary(module), description=module.__doc__)
        module.configure(command)
        command.add_argument("--opdefs", type=Path, metavar="DIR", help="replace the bundled definitions")
        command.set_defaults(
            run=module.run, parser=command, all_commands=lambda: make_parser(command_names())
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if argv is None:
        _trim_start_and_exit()
    args = argparse.Namespace()
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        from opspec.project import Project

        status = int(args.run(args, Project.find(args.opdefs)))
        sys.stdout.flush()
        return status
    except InputError as error:
        problem = error.diagnostic
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except OSError as error:
        problem = Diagnostic(error.strerror or str(error), error.filename and Location(Path(error.filename)))
    except MemoryError:
        problem = _OUT_OF_MEMORY
    except KeyboardInterrupt:
        return _INTERRUPTED
    console.show(problem, getattr(args, "format", "text"), sys.stderr)
    return 2


def _trim_start_and_exit() -> None:
    """A short command would spend a fifth of its time looking for plugins and for garbage."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # There is a worker for each processor already, and numpy's idle threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _parse(words: list[str]) -> argparse.Namespace:
    if not words or words[0].startswith("-"):
        return make_parser(command_names()).parse_args(words or ["--help"])
    discovery.require("command", words[0], commands)
    # Only the chosen command is imported: the others may be slow to load.
    args, rest = make_parser(words[:1]).parse_known_args(words)
    if rest:
        # Names may stand after flags too, as in `check relu --wpt DIR tanh`.
        return argparse.Namespace(**vars(args.parser.parse_intermixed_args(words[1:])))
    return args
