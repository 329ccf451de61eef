"""Runs one of WPT's files, and the scripts that it names. The engine has no files or network."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import quickjs

from opspec_check.runtime.engine import Thrown, new_engine
from opspec_model.errors import InputError, Location
from opspec_model.workers.deadline import SnippetClock


class ScriptFailed(InputError):
    def __init__(self, thrown: Thrown, location: Location) -> None:
        super().__init__(cause_of(thrown), location)
        self.thrown = thrown


def cause_of(thrown: Thrown) -> str:
    return f"the file was stopped: {thrown.memory_fault}" if thrown.memory_fault else thrown.message


@cache
def own_script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def new_window(search: str = "?cpu") -> Any:
    """Return an engine with a browser's globals. `search` is the query of the page's address."""
    engine = new_engine()
    engine.eval(own_script("globals.js"))(search)
    return engine


def meta_values(text: str, key: str) -> list[str]:
    """Return what a file's `// META: key=value` lines say."""
    return re.findall(rf"^//\s*META:\s*{key}=(\S+)", text, re.M)


def support_scripts(path: Path, named: list[str]) -> list[Path]:
    """Return the scripts that a file names, as far as they exist in its own part of the checkout."""
    folder = path.resolve().parent
    webnn = next(
        (parent for parent in (folder, *folder.parents[:2]) if parent.name == "webnn"), folder.parent
    )
    names = (name for name in named if re.fullmatch(r"[\w./-]+\.js", name))
    scripts = (webnn / name.removeprefix("/webnn/") if name[0] == "/" else folder / name for name in names)
    resolved = dict.fromkeys(script.resolve() for script in scripts)
    return [script for script in resolved if script.is_relative_to(webnn) and script.is_file()]


def run_script(engine: Any, text: str, path: Path, clock: SnippetClock, offset: int = 0) -> None:
    """Run a script and its promises. `offset` moves its lines down, to tell them from other scripts'."""
    try:
        with clock:
            engine.eval("\n" * offset + text + "\n;0")
            while engine.execute_pending_job():
                pass
    except (quickjs.JSException, UnicodeError) as error:
        thrown = Thrown.read(error)
        line = min(max(thrown.lines[-1] - offset, 1), text.count("\n") + 1) if thrown.lines else None
        raise ScriptFailed(thrown, Location(path, line)) from None
