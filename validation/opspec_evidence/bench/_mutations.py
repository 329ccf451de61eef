"""Small changes to a snippet's syntax tree: mutants, which are mostly wrong, and correct rewrites."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from opspec_model.sources import javascript
from opspec_model.sources.javascript import Syntax, part, parts, text_of

_LOOK_ALIKES = """
    add sub, mul div, max min, exp log, abs neg, floor ceil, sigmoid tanh, greater lesser,
    greaterOrEqual lesserOrEqual, equal notEqual, logicalAnd logicalOr, isNaN isInfinite, reduceMax reduceMin,
    reduceSum reduceMean, averagePool2d maxPool2d, conv2d convTranspose2d, sin cos, reshape expand,
    gather gatherElements
"""
_METHODS = {a: b for pair in _LOOK_ALIKES.split(",") for a, b in (pair.split(), pair.split()[::-1])} | {
    **dict.fromkeys(("sqrt", "relu", "sign"), "abs"),
    **{"erf": "tanh", "roundEven": "floor", "pow": "mul", "matmul": "mul", "gemm": "matmul"},
    **{"reduceSumSquare": "reduceSum", "reduceL2": "reduceL1", "identity": "neg"},
}
_OPERATORS = {
    **{"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "**": "*", "+=": "="},
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">", "===": "!==", "!==": "==="},
    **{"&&": "||", "||": "&&", "??": "||"},
}
_WORDS = {
    **{"true": "false", "false": "true", "Infinity": "1e30", "'float32'": "'float16'"},
    **{"'int32'": "'int64'", "'int64'": "'int32'", "'sigmoid'": "'tanh'", "'tanh'": "'sigmoid'"},
    **{"Math.floor": "Math.ceil", "Math.max": "Math.min", "Math.min": "Math.max"},
}
_COMMUTATIVE = ("builder.add", "builder.mul", "builder.equal")
_SHOWN = 48

type _Edit = tuple[str, Syntax, str]
"""Its kind, a node, and the text to put in its place."""


@dataclass(frozen=True)
class Mutant:
    function: str
    """An op or a helper."""
    kind: str
    name: str
    """The name is unique, and stays the same for as long as the code that it changes does."""
    line: str
    text: str


def mutants_of(function: str, code: str) -> Iterator[Mutant]:
    seen: Counter[str] = Counter()
    for node in javascript.walk(javascript.parse(code)):
        for kind, changed, new in _edits(node) if node.is_named else ():
            start, end = javascript.span_of(changed, code)
            text = code[:start] + new + code[end:]
            name = f"{function}: {_short(text_of(changed))} → {_short(new) or 'nothing'}"
            seen[name] += 1
            line = text.split("\n")[changed.start_point.row].strip()
            if not javascript.same_code(text, code):
                yield Mutant(function, kind, name + (f" #{seen[name]}" if seen[name] > 1 else ""), line, text)


def _short(code: str) -> str:
    line = " ".join(code.replace("builder.", "").split())
    return line[:_SHOWN] + ("…" if len(line) > _SHOWN else "")


def _edits(node: Syntax) -> Iterator[_Edit]:
    kind, text = node.type, text_of(node)
    if text in _WORDS:
        yield "constant", node, _WORDS[text]
    elif kind == "number":
        whole = text.isdecimal()
        others = (int(text) + 1, int(text) - 1) if whole else (float(text) * 1.1,)
        is_index = node.parent is not None and node.parent.type == "subscript_expression"
        for other in (other for other in others if other >= 0):
            yield "index" if is_index else "constant", node, f"{other:.12g}"
    elif kind in ("if_statement", "ternary_expression"):
        for truth in ("(true)", "(false)"):
            yield "condition", part(node, "condition"), truth
    elif kind in ("binary_expression", "augmented_assignment_expression"):
        yield from _operator_edits(node)
    elif kind == "unary_expression" and text[0] in "-!":
        yield "operator", node, text_of(part(node, "argument"))
    elif kind == "subscript_expression" and part(node, "index").type != "number":
        yield "index", node, f"{text_of(part(node, 'object'))}[0]"
    elif kind == "member_expression" and text_of(part(node, "object")) == "options":
        yield "option", node, "(undefined)"
    elif kind == "object":
        for entry in parts(node):
            yield "option", entry, "...{}"
    elif kind in ("array", "array_pattern"):
        yield from _swapped(node)
    elif kind == "call_expression":
        yield from _call_edits(node)


def _operator_edits(node: Syntax) -> Iterator[_Edit]:
    left, sign, right = (text_of(part(node, name)) for name in ("left", "operator", "right"))
    is_logic = sign in ("&&", "||", "??")
    if sign in _OPERATORS:
        yield "condition" if is_logic else "operator", node, f"{left} {_OPERATORS[sign]} {right}"
    if is_logic:
        yield from (("condition", node, side) for side in (left, right))


def _call_edits(node: Syntax) -> Iterator[_Edit]:
    callee, given = part(node, "function"), parts(part(node, "arguments"))
    owner, _, method = text_of(callee).partition(".")
    if owner == "builder" and method not in ("", "constant"):
        yield "call", callee, f"builder.{_METHODS.get(method, 'identity')}"
        if method in ("sub", "div", "matmul", "where"):
            yield from _swapped(part(node, "arguments"), first=method == "where")
    elif owner == "widen":
        yield "call", node, text_of(given[-1])
    for argument in given:
        if text_of(argument) == "options":
            yield "option", argument, "{}"


def _swapped(node: Syntax, first: int = 0) -> Iterator[_Edit]:
    items = list(map(text_of, parts(node)))
    is_misplaced_rest = node.type == "array_pattern" and any(item.startswith("...") for item in items[:2])
    if len(items) > first + 1 and not is_misplaced_rest:
        items[first], items[first + 1] = items[first + 1], items[first]
        yield "order", node, text_of(node)[0] + ", ".join(items) + text_of(node)[-1]


def rewritten(code: str) -> str:
    """The same function in other words: operands commuted, conditions negated, and defaults spelled out."""

    def rewrite(node: Syntax) -> str:
        def of(name: str) -> str:
            return rewrite(part(node, name))

        if node.type == "ternary_expression":
            return f"(!({of('condition')}) ? {of('alternative')} : {of('consequence')})"
        if node.type == "binary_expression" and text_of(part(node, "operator")) == "??":
            return f"(({of('left')}) === undefined ? {of('right')} : {of('left')})"
        if node.type == "call_expression":
            callee, given = text_of(part(node, "function")), parts(part(node, "arguments"))
            if callee in (*_COMMUTATIVE, "builder.lesser") and len(given) == 2:
                return f"{callee.replace('lesser', 'greater')}({rewrite(given[1])}, {rewrite(given[0])})"
        source, pieces, done = node.text or b"", [], 0
        for child in node.children:
            pieces += [source[done : child.start_byte - node.start_byte].decode(), rewrite(child)]
            done = child.end_byte - node.start_byte
        return "".join(pieces) + source[done:].decode()

    return rewrite(javascript.parse(code))
