"""Writes files of validation tests for WPT: a table of calls of one op, and scripts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path
from typing import Any

from opspec_gen.patch import javascript
from opspec_gen.patch.javascript import Code
from opspec_gen.patch.templating import render
from opspec_model.files.text import read_text
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.js_values import js_literal
from opspec_steps.run.calls import Attempt

SIGNATURE = "// Written by opspec"
"""Each file says this, so that opspec never takes it for one that WPT has published."""

SIMPLE_ERRORS = ("TypeError", "RangeError", "ReferenceError", "EvalError", "URIError")
"""Web IDL makes these as JavaScript's own errors, and every other as a DOMException."""

_LONG_LIST = 16
_TYPE = Code("dataType")


@dataclass(frozen=True)
class WrittenCall:
    name: str
    attempt: Attempt
    expected: list[Tensor] | str
    """The outputs that the call must give, or the name of the error that it must throw."""
    is_optional: bool = False
    """Whether it has an operand that an implementation need not support."""
    beside: Attempt | None = None
    """A valid call just across the boundary, which the test makes first."""


@dataclass(frozen=True)
class WrittenScript:
    name: str
    lines: tuple[str, ...]
    """The body of an async function, whose parameter `t` is the test."""


type WrittenTest = WrittenCall | WrittenScript


def validation_files(
    tests: Mapping[str, Sequence[WrittenTest]], topic: str, published: Sequence[Path] = ()
) -> dict[str, str]:
    """Return a file for each method that has tests. None has the name of a different published file."""
    taken, files = {path.name: path for path in published}, {}
    for method, own in tests.items():
        if own:
            text, stem = validation_file(method, own, topic=topic), f"{method.replace('.', '-')}-{topic}"
            names = (f"{stem}{f'-{number}' if number > 1 else ''}.https.any.js" for number in count(1))
            files[next(name for name in names if name not in taken or read_text(taken[name]) == text)] = text
    return files


def validation_file(
    method: str,
    tests: Sequence[WrittenTest],
    proposal: str = "",
    notes: Sequence[str] = (),
    topic: str = "steps",
) -> str:
    calls = [test for test in tests if isinstance(test, WrittenCall)]
    scripts = [test for test in tests if isinstance(test, WrittenScript)]
    return render(
        "validation.any.js.jinja",
        method=method,
        signature=SIGNATURE,
        proposal=proposal,
        notes=notes,
        table=javascript.literal(list(_entries(method, calls))) if calls else None,
        has_constants=any(x.constant for test in calls for _, x in test.attempt.call.tensors),
        has_optional=any(test.is_optional for test in calls),
        has_long_list=any(len(test.attempt.call.tensors) > _LONG_LIST for test in calls),
        topic=topic,
        simple_errors=[x for x in SIMPLE_ERRORS if any(test.expected == x for test in calls)],
        has_beside=any(test.beside for test in calls),
        has_built=any(test.attempt.has_built for test in calls),
        scripts=[(js_literal(f"[{method}] {test.name}"), test.lines) for test in scripts],
    )


def _entries(op: str, tests: Sequence[WrittenCall]) -> Iterator[Any]:
    """Tests that differ only in one data type become one entry, which is mapped over the types."""
    entries = [_entry(op, test) for test in tests]
    forms: dict[str, dict[str, dict[str, Any]]] = {}
    for entry, test in zip(entries, tests, strict=True):
        types = [x.data_type for _, x in test.attempt.call.tensors]
        for data_type in (
            x for x in dict.fromkeys([*types, *re.findall(r"'(\w+)'", test.name)]) if _names(test.name, x)
        ):
            forms.setdefault(javascript.literal(_with_any_type(entry, data_type), "  "), {})[data_type] = (
                entry
            )
    done = set[int]()
    for entry in (entry for entry in entries if id(entry) not in done):
        left = ({name: x for name, x in group.items() if id(x) not in done} for group in forms.values())
        groups = ((form, group) for form, group in zip(forms, left, strict=True) if entry in group.values())
        form, group = max(groups, key=lambda pair: len(pair[1]), default=("", {}))
        if len(group) < 2:
            yield entry
        else:
            done.update(map(id, group.values()))
            yield Code(f"...{js_literal([*group])}.map(({_TYPE}) => ({form}))")
        done.add(id(entry))


def _names(text: str, word: str) -> bool:
    return re.search(rf"\b{re.escape(word)}\b", text) is not None


def _with_any_type(value: Any, data_type: str, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_any_type(item, data_type, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_any_type(item, data_type) for item in value]
    if key == "name" and isinstance(value, str):
        parts = map(js_literal, re.split(rf"\b{re.escape(data_type)}\b", value))
        return Code(f" + {_TYPE} + ".join(parts).removesuffix(" + ''"))
    return _TYPE if value == data_type else value


def _entry(op: str, test: WrittenCall) -> dict[str, Any]:
    attempt, expected = test.attempt, test.expected

    def spelled(value: Any, name: str) -> Any:
        if isinstance(value, Tensor):
            marks = {"isConstant": value.constant, "isOfOtherBuilder": name == attempt.stranger}
            return value.js_descriptor | {mark: True for mark, holds in marks.items() if holds}
        if not isinstance(value, list):
            return value
        items = [spelled(item, f"{name}[{index}]") for index, item in enumerate(value)]
        return items if len(items) <= _LONG_LIST else list(_runs(items))

    def parts(call: Call) -> dict[str, Any]:
        arguments, options = (
            {name: spelled(value, name) for name, value in values.items()}
            for values in (call.arguments, call.options)
        )
        return {"args": arguments} | ({"options": options} if options else {})

    outputs = spelled(expected, "") if isinstance(expected, list) else None
    further = {
        "isAfterBuild": attempt.has_built,
        "isOptional": test.is_optional,
        "error": expected if isinstance(expected, str) else None,
        "validBeside": test.beside and parts(test.beside.call),
    }
    entry = {"name": f"[{op}] {test.name}", **parts(attempt.call)} | {k: v for k, v in further.items() if v}
    return entry if outputs is None else entry | {"outputs": outputs}


def _runs(items: list[Any]) -> Iterator[Code]:
    for text, run in groupby(map(javascript.literal, items)):
        yield Code(f"...new Array({len(list(run))}).fill({text})")
