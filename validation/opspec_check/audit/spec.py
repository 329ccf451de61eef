"""Which functions of a spec are decompositions, and what each needs in order to run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import quickjs

from opspec_check.search.findings import Finding
from opspec_check.search.trial import Subject
from opspec_gen.errors import Diagnostic, Location, did_you_mean
from opspec_gen.files import read_text
from opspec_gen.model import Model, Op
from opspec_gen.snippets import Source, same_code, snippet_of
from opspec_gen.upstream.functions import Block, Declaration, find_blocks, find_declarations

DOES_NOT_PARSE = "it does not parse"


@dataclass(frozen=True)
class Function:
    name: str
    location: Location
    subject: Subject | None = None
    """None if it cannot run."""
    syntax_error: Finding | None = None
    is_ours: bool = False
    """Whether it is the op's own snippet, helpers and all, so that the op's caveats speak of it."""


@dataclass
class Spec:
    decompositions: list[Function] = field(default_factory=list)
    helpers: list[Function] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)


def read_spec(model: Model, path: Path) -> Spec:
    text = read_text(path)
    ops = model.ops | model.emulations
    declarations = find_declarations(text)
    claims = [d for d in declarations if d.name in ops and _is_decomposition(d, ops[d.name])]
    spec, used = Spec(), set[Declaration]()
    for claim in claims:
        needed = _needs(claim, declarations)
        used.update(needed)
        errors = [_syntax_error(d.code, d.line) for d in needed if d.parameters is not None]
        error = next(filter(None, errors), None) or _stray_error(claim, declarations, claims)
        location = Location(path, claim.line)
        if error:
            spec.decompositions.append(_unparsed(claim.name, location, *error))
        else:
            source = Source.join([Source.written_at(_runnable(d), Location(path, d.line)) for d in needed])
            subject = Subject(ops[claim.name], source, location, is_foreign=True)
            spec.decompositions.append(
                Function(claim.name, location, subject, is_ours=_is_ours(model, subject.op, needed))
            )
    spec.decompositions += _unrecognisable(text, path, ops, {claim.block for claim in claims})
    spec.decompositions.sort(key=lambda function: function.location.line or 0)
    for other in declarations:
        location = Location(path, other.line)
        if other.parameters is None or other in claims:
            continue
        if other in used:
            spec.helpers.append(Function(other.name, location))
        elif other.parameters[:1] == ("builder",) and not other.block.is_example:
            message = f"{other.name} is not audited: no op has its name{did_you_mean(other.name, ops)}"
            spec.warnings.append(
                Diagnostic(message, location, ("to audit it, define the op in YAML",), "warning")
            )
    if not spec.decompositions:
        hint = "a decomposition is a function that has an op's name and takes the builder first"
        spec.warnings.append(
            Diagnostic("there is no decomposition to audit", Location(path), (hint,), "warning")
        )
    return spec


def _is_ours(model: Model, op: Op, needed: list[Declaration]) -> bool:
    if op.definition.decomposition is None:
        return False
    snippet = snippet_of(model, op)
    theirs = {declaration.name: declaration.code for declaration in needed}
    ours = {op.name: snippet.function, **snippet.helpers}
    return all(same_code(source.text, theirs.get(name, "")) for name, source in ours.items())


def _is_decomposition(declaration: Declaration, op: Op) -> bool:
    if not declaration.parameters:
        return False
    first, *others = declaration.parameters
    if declaration.block.is_example:
        # An application may well have a conv2d() of its own, with other parameters.
        return first == "builder" and [name for name in others if name != "options"] == list(
            op.definition.arguments
        )
    return "builder" in first.lower() or (
        len(others) >= len(op.definition.arguments)
        and first not in op.definition.arguments
        and re.search(rf"(?<![\w$]){re.escape(first)}\s*\.\s*\w+\(", declaration.code) is not None
    )


def _needs(function: Declaration, declarations: list[Declaration]) -> list[Declaration]:
    """The function and all that it refers to, in the order of the source. Its own block comes first."""
    needed = {function.name: function}
    pending = [function]
    while pending:
        user = pending.pop()
        inner = re.findall(r"\b(?:const|let|var|function)\s+([\w$]+)", user.code)
        own = {*user.names, *(user.parameters or ()), *inner}
        for name in sorted(user.mentions - own - needed.keys()):
            candidates = [d for d in declarations if name in d.names]
            candidates = [
                d for d in candidates if d.parameters is not None or not _syntax_error(d.code, d.line)
            ]
            if candidates:
                needed[name] = min(candidates, key=lambda d: (d.block is not user.block, d.block.is_example))
                pending.append(needed[name])
    return sorted(set(needed.values()), key=lambda declaration: declaration.span)


def _runnable(declaration: Declaration) -> str:
    """A function, verbatim. A variable may be an example's that shares a name by chance, so it may fail."""
    if declaration.parameters is not None:
        return declaration.code + ";"
    keyword = f"var {declaration.name} = class" if declaration.code.startswith("class") else "var"
    return "try { " + re.sub(r"^\w+", keyword, declaration.code) + " } catch {}"


def _syntax_error(code: str, line: int, is_block: bool = False) -> tuple[str, int] | None:
    last_line = code.rstrip().count("\n")
    if is_block:
        statements = re.sub(r"(?m)^[ \t]*(?:import\s.*|export(?:[ \t]+default)?\b)", "", code)
        code = f"async function $block() {{{statements}\n}}"
    try:
        # The whole text is parsed before its first statement runs, and that one ends the run.
        quickjs.Context().eval("throw 'parsed';" + code.replace("\0", "\ufffd"))
    except quickjs.JSException as error:
        if not str(error).startswith("parsed"):
            place = re.search(r"<input>:(\d+)", str(error))
            offset = min(int(place[1]) - 1 if place else 0, last_line)
            return str(error).split("\n")[0], line + offset
    return None


def _stray_error(
    claim: Declaration, declarations: list[Declaration], claims: list[Declaration]
) -> tuple[str, int] | None:
    """An error between a block's functions, such as a brace too many, goes to the decomposition above it."""
    block = claim.block
    error = _syntax_error(block.code, block.line, is_block=True)
    if error is None or any(_syntax_error(c.code, c.line) for c in claims if c.block is block):
        return None
    broken = [
        d
        for d in declarations
        if d.block is block and d.parameters is not None and _syntax_error(d.code, d.line)
    ]
    if any(d in _needs(other, declarations) for other in claims for d in broken):
        return None
    neighbours = [c for c in claims if c.block is block]
    above = [c for c in neighbours if c.line <= error[1]] or neighbours[:1]
    return error if claim is above[-1] else None


def _unrecognisable(text: str, path: Path, ops: dict[str, Op], known: set[Block]) -> Iterator[Function]:
    """Decompositions that are too broken to be taken for functions."""
    for block in find_blocks(text):
        heads = re.finditer(r"(?<![\w.])(\w+)\s*\(\s*builder\b[^;{}]*\{", block.code)
        head = next((head for head in heads if head[1] in ops), None)
        if head and block not in known and not block.is_example:
            error = _syntax_error(block.code, block.line, is_block=True)
            if error:
                line = block.line + block.code.count("\n", 0, head.start())
                yield _unparsed(head[1], Location(path, line), *error)


def _unparsed(name: str, location: Location, message: str, line: int) -> Function:
    finding = Finding(name, "invalid", "", DOES_NOT_PARSE, message, Location(location.path, line))
    return Function(name, location, syntax_error=finding)
