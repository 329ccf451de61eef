"""Which functions of a spec are decompositions, and what each needs in order to run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from opspec_check.runtime.engine import syntax_error
from opspec_check.search.findings import Finding
from opspec_check.search.subject import Subject
from opspec_model import Model, Op
from opspec_model.definitions.snippets import Source, snippet_of
from opspec_model.errors import Location, did_you_mean
from opspec_model.project.proposal import plain_name
from opspec_model.sources import javascript
from opspec_model.sources.bikeshed.blocks import Block, blank
from opspec_model.sources.bikeshed.functions import Declaration
from opspec_model.sources.bikeshed.spec import Spec

DOES_NOT_PARSE = "it does not parse"


_METHODS_OF_LISTS = {"concat", "reverse", "slice", "split"}


@dataclass(frozen=True)
class Function:
    name: str
    location: Location
    subject: Subject | None = None
    """None if it cannot run."""
    obstacle: Finding | None = None
    """Why it cannot run."""
    code: str | None = None
    """Its text and that of its helpers, by which two versions are compared."""


@dataclass
class Snippets:
    decompositions: list[Function] = field(default_factory=list)
    helpers: list[Function] = field(default_factory=list)


def find_snippets(model: Model, source: Spec) -> Snippets:
    path = source.file.path
    ops = model.ops | model.emulations
    declarations = source.declarations
    claims = [d for d in declarations if d.name in ops and _is_decomposition(d, ops[d.name])]
    spec, used = Snippets(), set[Declaration]()
    for claim in claims:
        needed = _needs(claim, declarations)
        used.update(needed)
        errors = [_syntax_error(d.code, d.line) for d in needed if d.parameters is not None]
        error = next(filter(None, errors), None) or _stray_error(source, claim, claims)
        location = Location(path, claim.line)
        if error:
            spec.decompositions.append(_unparsed(claim.name, location, *error))
        else:
            code = Source.join([Source.written_at(_runnable(d), Location(path, d.line)) for d in needed])
            is_ours = _is_ours(model, ops[claim.name], needed)
            subject = Subject(ops[claim.name], code, location, is_foreign=True, has_caveats=is_ours)
            spec.decompositions.append(Function(claim.name, location, subject, code=code.text))
    spec.decompositions += _unrecognisable(source, ops, {claim.block for claim in claims})
    illustrations = {plain_name(claim.name) for claim in claims}
    used.update(*(_needs(d, declarations) for d in declarations if d.name in illustrations))
    for other in declarations:
        location = Location(path, other.line)
        if other.parameters is None or other in claims:
            continue
        if other in used:
            spec.helpers.append(Function(other.name, location))
        elif not other.block.is_example and _uses_builder(other, ops):
            spec.decompositions.append(_unclaimed(other, location, ops))
    spec.decompositions += _bare_code(source, ops, spec.decompositions)
    spec.decompositions.sort(key=lambda function: function.location.line or 0)
    return spec


def _uses_builder(function: Declaration, ops: dict[str, Op]) -> bool:
    """Whether it names a builder, or calls an op on one of its parameters, whatever that is called."""
    parameters = function.parameters or ()
    called = {
        name for owner in parameters if owner for name in javascript.properties_read(function.code, owner)
    }
    is_named = any("builder" in name.lower() for name in (*parameters[:1], *function.mentions))
    return is_named or not called.isdisjoint(ops.keys() - _METHODS_OF_LISTS)


def _bare_code(source: Spec, ops: dict[str, Op], known: list[Function]) -> Iterator[Function]:
    """Yield each block that returns what it builds, but that has no function for the audit to call."""
    with_functions = {found.block for found in source.declarations if found.parameters is not None}
    for block in source.scripts:
        first, last = (source.file.line_index(offset) + 1 for offset in block.span)
        is_reported = any(first <= (function.location.line or 0) <= last for function in known)
        if block.is_example or block in with_functions or is_reported:
            continue
        used = [name for name in javascript.properties_read(block.code, "builder") if name in ops]
        if used and any(
            node.type == "return_statement" for node in javascript.walk(javascript.parse(block.code))
        ):
            name, location = f"code that calls {used[0]}", Location(source.file.path, first)
            advice = "it cannot be audited; make it a function with an op's name, or mark it as an example"
            finding = Finding(name, "invalid", "", "it stands in no function", advice, location)
            yield Function(name, location, obstacle=finding, code=block.code)


def _unclaimed(function: Declaration, location: Location, ops: dict[str, Op]) -> Function:
    """A function that builds a graph, but that is neither an op's decomposition nor a helper of one."""
    if function.name in ops:
        cause, advice = "it does not take the builder and the op's arguments", ""
    else:
        cause = "no op has its name, and no decomposition calls it"
        advice = did_you_mean(function.name, ops) or "; define the op in YAML, or mark the code as an example"
    finding = Finding(function.name, "invalid", "", cause, f"it cannot be audited{advice}", location)
    return Function(function.name, location, obstacle=finding, code=function.code)


def _is_ours(model: Model, op: Op, needed: list[Declaration]) -> bool:
    if op.definition.decomposition is None:
        return False
    snippet = snippet_of(model, op)
    theirs = {declaration.name: declaration.code for declaration in needed}
    ours = {op.name: snippet.function, **snippet.helpers}
    return all(javascript.same_code(source.text, theirs.get(name, "")) for name, source in ours.items())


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
        and bool(javascript.properties_read(declaration.code, first))
    )


def _needs(function: Declaration, declarations: list[Declaration]) -> list[Declaration]:
    """The function and all that it refers to, in the order of the source. Its own block comes first."""
    needed = {function.name: function}
    pending = [function]
    while pending:
        user = pending.pop()
        for name in sorted(user.mentions - set(user.names) - needed.keys()):
            candidates = [d for d in declarations if name in d.names]
            candidates = [
                d for d in candidates if d.parameters is not None or not _syntax_error(d.code, d.line)
            ]
            if candidates:
                needed[name] = min(candidates, key=lambda d: (d.block is not user.block, d.block.is_example))
                pending.append(needed[name])
    return sorted(set(needed.values()), key=lambda declaration: declaration.span)


def _runnable(declaration: Declaration) -> str:
    """A function runs verbatim. A variable may be an example's that shares a name, so it may fail."""
    if declaration.parameters is not None:
        return declaration.code + ";"
    keyword = f"var {declaration.name} = class" if declaration.code.startswith("class") else "var"
    return "try { " + re.sub(r"^\w+", keyword, declaration.code) + " } catch {}"


def _syntax_error(code: str, line: int, frame: str = "{}") -> tuple[str, int] | None:
    """Return its message and line, for code that starts on `line`."""
    if error := syntax_error(frame.format(code)):
        return error.message, line + min((*error.lines, 1)[0] - 1, code.rstrip().count("\n"))
    return None


def _block_error(source: Spec, block: Block) -> tuple[str, int] | None:
    """A block may be a module, or the body of a function."""
    code = block.code
    for node in javascript.parts(javascript.parse(code)):
        start, end = javascript.span_of(node, block.code)
        if inner := node.child_by_field_name("declaration") or node.child_by_field_name("value"):
            end = javascript.span_of(inner, block.code)[0]
        if node.type in ("import_statement", "export_statement"):
            code = code[:start] + blank(code[start:end]) + code[end:]
    return _syntax_error(
        code, source.file.line_index(block.span.start) + 1, "async function $block() {{{}\n}}"
    )


def _stray_error(source: Spec, claim: Declaration, claims: list[Declaration]) -> tuple[str, int] | None:
    """An error between a block's functions, such as a brace too many, goes to the decomposition above it."""
    block, declarations = claim.block, source.declarations
    error = _block_error(source, block)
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


def _unrecognisable(source: Spec, ops: dict[str, Op], known: set[Block]) -> Iterator[Function]:
    """Yield decompositions that are too broken to be taken for functions."""
    for block in source.scripts:
        if block in known or block.is_example or "builder" not in block.code:
            continue
        tokens = javascript.tokens(javascript.parse(block.code))
        words = ["", *map(javascript.text_of, tokens)]
        for index, token in enumerate(tokens):
            before, name, *after = words[index : index + 4]
            if name in ops and before != "." and after == ["(", "builder"]:
                if error := _block_error(source, block):
                    start = block.offset(javascript.span_of(token, block.code)[0])
                    yield _unparsed(name, source.file.at(start), *error)
                break


def _unparsed(name: str, location: Location, message: str, line: int) -> Function:
    finding = Finding(name, "invalid", "", DOES_NOT_PARSE, message, Location(location.path, line))
    return Function(name, location, obstacle=finding)
