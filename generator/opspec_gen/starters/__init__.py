"""The files that a new project, op, option or proposal starts from."""

import json
import os
import re
import textwrap
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from string import Template

from opspec_model import Model
from opspec_model.changes.overlay.code import is_keyword
from opspec_model.definitions.surface import surface_of
from opspec_model.errors import InputError, Location
from opspec_model.project.json_schema import RECORDS, schema_text

type Files = dict[Path, str]

_TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_NAME = 64
# The op's name becomes that of a JavaScript function, and of a member of MLGraphBuilder.
_RESERVED = re.compile("build|builder|constant|constructor|input|options|output|then|toJSON|toString")


def project_files(root: Path) -> Files:
    return {root / "opspec.yaml": _fill("opspec.yaml")}


def schema_files(root: Path, data_types: Sequence[str]) -> Files:
    return {_schema_path(root, kind): schema_text(kind, data_types) for kind in RECORDS}


def op_files(root: Path, model: Model, name: str, proposal: str) -> Files:
    _require_camel_case(name, "an op's name is in camel case, like rmsNormalization")
    _require_proposal_name(proposal)
    if is_keyword(name) or _RESERVED.fullmatch(name):
        raise InputError(f"'{name}' has a meaning in JavaScript or on the builder; choose another name")
    dictionary = f"ML{_capitalized(name)}Options"
    # A project's definition replaces a bundled one of its name, in silence.
    definitions = model.definitions
    for taken, entry in {**definitions.dictionaries, **definitions.helpers, **definitions.ops}.items():
        if taken.lower() in (name.lower(), dictionary.lower()):
            raise InputError(f"{taken} is already defined here; choose another name", entry.node.at())
    folder = root / "opdefs"
    schema = _link(folder, _schema_path(root, "definitions"))
    text = _fill("op.yaml", name=name, dictionary=dictionary, proposal=_as_text(proposal), schema=schema)
    return {folder / f"{name}.yaml": text}


def proposal_files(root: Path, model: Model, name: str) -> Files:
    """Return the files of a new proposal. It includes the ops whose definitions already name it."""
    _require_proposal_name(name)
    folder = root / "spec" / name
    ops = [op for op in model.ops.values() if op.definition.proposal == name]
    sums = model.accumulation and any(op.definition.accumulates for op in ops)
    values = {
        "name": name,
        "title": _as_text(" and ".join(op.name for op in ops) or name.replace("-", " ").capitalize()),
        "buildsOn": ("" if sums else "# ") + "buildsOn: [accumulation-precision]",
        "schema": _link(folder, _schema_path(root, "proposal")),
    }
    files = ("proposal.yaml", "index.bs", "pr.md", "decision.md")
    changes = _fill("changes.yaml", name=name, schema=_link(folder, _schema_path(root, "changes")))
    return {folder / file: _fill(file, **values) for file in files} | {folder / "changes.yaml": changes}


def option_files(root: Path, today: Model, op_name: str, option: str, proposal: str) -> Files:
    """Return a proposal whose changes file gives one of today's ops one more option."""
    op = today.op(op_name)
    _require_camel_case(option, "an option's name is in camel case, like maxValue")
    if not op.definition.method:
        raise InputError(f"{op.name} is no method of the builder, so it takes no options")
    if option in op.parameters:
        raise InputError(f"{op.name} has '{option}' already; choose another name")
    surface, dictionary, inherits = surface_of(today), op.options_dictionary, ""
    # Every other op that uses the dictionary would gain the option too.
    if any(
        dictionary in surface.lineage(other.options_dictionary)
        for other in today.ops.values()
        if other is not op
    ):
        names = (f"ML{_capitalized(op.name)}{part}Options" for part in ("", _capitalized(option)))
        inherits = f"\n    inherits: {dictionary}"
        dictionary = next(name for name in names if name not in surface.names)
    if snippet := op.definition.decomposition:
        computation = "decomposition: |\n" + textwrap.indent(snippet.rstrip(), "  ")
    else:
        computation = "# reference: return THE_ELEMENTS_OF_THE_OUTPUT;"
    folder = root / "spec" / proposal
    changes = _fill(
        "option.yaml",
        op=op.name,
        option=_as_text(option),
        dictionary=dictionary,
        inherits=inherits,
        formula=json.dumps(op.definition.formula, ensure_ascii=False),
        computation=textwrap.indent(computation, "    "),
        arguments=", ".join(f"{name}: VALUES" for name in op.definition.arguments),
        schema=_link(folder, _schema_path(root, "changes")),
    )
    return proposal_files(root, today, proposal) | {folder / "changes.yaml": changes}


def proposal_name_for(op: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_ ]+", "-", op).lower()


def _capitalized(name: str) -> str:
    return name[0].upper() + name[1:]


def _require_camel_case(name: str, rule: str) -> None:
    camel = re.sub(r"[-_ ]+(.)", lambda match: match[1].upper(), name[:1].lower() + name[1:])
    _require_name(name, r"[a-z][A-Za-z0-9]*", rule, camel)


def _require_proposal_name(name: str) -> None:
    rule = "a proposal's name is in lower case with hyphens, like rms-normalization"
    _require_name(name, r"[a-z0-9]+(-[a-z0-9]+)*", rule, proposal_name_for(name))


def create(files: Files, if_absent: Files) -> list[Path]:
    """Write all of the files or none. One of `files` that exists is an error; one of `if_absent` is kept."""
    for path in files:
        if os.path.lexists(path):
            raise InputError("exists already; nothing was written", Location(path))
    wanted = files | {path: text for path, text in if_absent.items() if not os.path.lexists(path)}
    with ExitStack() as undo:
        for path, text in wanted.items():
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            with path.open("x", encoding="utf-8", newline="\n") as file:
                undo.callback(path.unlink)
                file.write(text)
        undo.pop_all()
    return list(wanted)


def _require_name(name: str, pattern: str, rule: str, mended: str) -> None:
    if len(name) > _LONGEST_NAME:
        raise InputError(f"a name has at most {_LONGEST_NAME} characters")
    if not re.fullmatch(pattern, name):
        hint = f"; did you mean '{mended}'?" if re.fullmatch(pattern, mended) else ""
        raise InputError(f"'{name}' will not do: {rule}{hint}")


def _as_text(value: str) -> str:
    """Quote a text where YAML would read a number, a boolean or null."""
    return f'"{value}"' if re.match(r"\d|(true|false|null|infinity|nan)$", value, re.I) else value


def _schema_path(root: Path, kind: str) -> Path:
    return root / "schemas" / f"{kind}.json"


def _link(folder: Path, target: Path) -> str:
    return target.relative_to(folder, walk_up=True).as_posix()


def _fill(template: str, **values: str) -> str:
    # The editor's own `$schema=` is no placeholder, so ours are written `@name`.
    text = (_TEMPLATES / f"{template}.in").read_text(encoding="utf-8")
    return _Template(text).substitute(values)


class _Template(Template):
    delimiter = "@"
