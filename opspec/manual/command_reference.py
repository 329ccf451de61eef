"""The command reference, from the parsers."""

import argparse
import re
from collections.abc import Iterator
from functools import partial

from opspec.manual.myst import Pages, md
from opspec.overview import GROUPS
from opspec_model.sources.bikeshed.markup import Markup

_INTRODUCTION = """\
`opspec COMMAND --help` prints the same text. After any command, `--opdefs DIR` replaces the bundled
definitions. With `--json`, standard output is one JSON document and nothing else.

| Exit status | Meaning |
|---|---|
| 0 | All is well. |
| 1 | The subject is at fault: a check failed, or there is a finding. |
| 2 | The call or an input file is at fault. |"""
# The page that explains each command.
_GUIDES = {
    "audit": "audit.md",
    "bench": "speed.md",
    "build": "proposals.md",
    "check": "checking.md",
    "coverage": "coverage.md",
    "drift": "drift.md",
    "experiment": "figures.md",
    "explain": "tutorial.md",
    "import": "drift.md",
    "init": "tutorial.md",
    "model": "models.md",
    "new": "tutorial.md",
    "probe": "backends.md",
    "propose": "pull-requests.md",
    "refresh": "proposals.md",
    "review": "review.md",
    "run": "checking.md",
    "schema": "proposals.md",
    "serve": "proposals.md",
    "wpt": "wpt.md",
}


def pages(parser: argparse.ArgumentParser) -> Pages:
    commands = subcommands(parser)
    parts = [_INTRODUCTION]
    for title, examples in GROUPS.items():
        rows = [
            [md.page_link(md.code(name), f"#opspec-{name}"), _summary(commands[name]), md.code(example)]
            for name, example in examples.items()
        ]
        parts.append(md.rows([title, "Does", "Example"], rows))
    for name, command in commands.items():
        guide = f"See {md.page_link('', _GUIDES[name])}." if name in _GUIDES else ""
        parts += _section(command, 2, guide)
    return {"commands.md": md.page("Commands", *parts)}


def _summary(parser: argparse.ArgumentParser) -> Markup:
    return _text((parser.description or "").split("\n")[0])


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    # argparse has no public way to walk a parser.
    groups = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return {name: command for group in groups for name, command in group.choices.items()}


def arguments(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    """Return a parser's arguments, less the subcommands and the flags that every command has."""
    return [
        action
        for action in parser._actions
        if action.dest not in ("help", "opdefs")
        and action.help != argparse.SUPPRESS
        and not isinstance(action, argparse._SubParsersAction)
    ]


def _section(parser: argparse.ArgumentParser, level: int, guide: str = "") -> Iterator[str]:
    # Not the terminal's width, so that the page is the same wherever it is built.
    parser.formatter_class = partial(argparse.HelpFormatter, width=86)
    usage = re.sub(r"\x1b\[[\d;]*m", "", parser.format_usage()).removeprefix("usage: ")
    yield md.heading(parser.prog, level)
    yield from map(_text, (parser.description or "").split("\n\n"))
    yield guide
    yield md.code_block(usage.replace("\n" + " " * len("usage: "), "\n").strip(), "text")
    rows = [[md.code(_spelling(action)), _text(_help(action))] for action in arguments(parser)]
    yield md.rows(["Argument", "Meaning"], rows, "keys")
    yield _text(parser.epilog or "")
    for command in subcommands(parser).values():
        yield from _section(command, level + 1)


def _spelling(action: argparse.Action) -> str:
    choices = "{" + ",".join(map(str, action.choices)) + "}" if action.choices else None
    value = action.metavar or choices or (action.dest.upper() if action.option_strings else action.dest)
    several = "…" if action.nargs in ("*", "+") else ""
    return f"{', '.join(action.option_strings)} {'' if action.nargs == 0 else value}{several}".strip()


def _help(action: argparse.Action) -> str:
    return (action.help or "") % vars(action)


def _text(text: str) -> Markup:
    """Escape a help text, in which only backticks are markup."""
    pieces = re.split(r"`([^`]+)`", text)
    return Markup(
        "".join(
            md.code(piece) if index % 2 else md.text(f"a{piece}a")[1:-1] for index, piece in enumerate(pieces)
        ).strip()
    )
