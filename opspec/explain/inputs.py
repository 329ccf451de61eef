"""The case to walk through: from words on the command line, from the op's own cases, or from a file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opspec_check.formats.case_files import load_cases
from opspec_model import Model, Op
from opspec_model.definitions.schema import Parameter
from opspec_model.definitions.yaml_cases import own_cases, read_call
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.sources.yaml_reader import Node, Place, YamlMapping, parse_yaml
from opspec_model.values.data_types import TYPES, DataType
from opspec_model.values.graph import Case, Graph

_NOWHERE = Path("the command line")


def case_from_words(op: Op, words: Sequence[str], data_type: str) -> Case:
    """`NAME=VALUE` gives an argument or an option, and other words the remaining arguments, in order.

    If only one argument remains, those words are its elements. The case names no outputs.
    """
    parameters = op.parameters
    given: dict[str, str] = {}
    bare = []
    for word in words:
        if not (named := re.fullmatch(r"(?:options\.)?(\w+)=(.*)", word, re.S)):
            bare.append(word)
        elif named[1] not in parameters:
            hint = did_you_mean(named[1], parameters) or f"; it has {', '.join(parameters)}"
            raise InputError(f"{op.name} has no argument or option '{named[1]}'{hint}")
        elif named[1] in given:
            raise InputError(f"{named[1]} is given twice")
        else:
            given[named[1]] = named[2]
    remaining = [name for name in op.definition.arguments if name not in given]
    while len(remaining) > len(bare) and remaining[-1] in op.optional_arguments:
        remaining.pop()
    if len(remaining) == 1 and bare:
        bare = [",".join(word.rstrip(",") for word in bare)]
    if len(bare) != len(remaining):
        names = list(op.definition.arguments)
        example = " ".join(f"{name}=…" for name in names)
        raise InputError(f"{op.name} takes {', '.join(names)}: give one word for each, as in {example}")
    given |= zip(remaining, bare, strict=True)

    values = {name: _value(name, text, parameters[name]) for name, text in given.items()}
    arguments = _mapping({name: values.pop(name) for name in op.definition.arguments if name in values})
    written = Node(_NOWHERE, _mapping({"arguments": arguments, "options": _mapping(values)}))
    try:
        call = read_call(op, data_type, written)
    except InputError as error:
        raise InputError(error.message) from None
    for name, tensor in call.tensors:
        _require_fit(name, TYPES[tensor.data_type], (arguments | values)[name])
    return Case(str(_NOWHERE), Graph.of(call))


def _require_fit(name: str, held_as: DataType, written: Any) -> None:
    """A case wraps such a number, as a typed array does. On a command line it is a slip."""
    if isinstance(written, dict | list):
        for item in [written["data"]] if isinstance(written, dict) else written:
            _require_fit(name, held_as, item)
    elif not held_as.is_float:
        low, high = held_as.lowest, held_as.largest
        if isinstance(written, str) or not low <= written <= high or written % 1:
            raise InputError(f"{name} is {held_as.name}, which holds {low} to {high}, and not {written}")


def _value(name: str, text: str, parameter: Parameter) -> Any:
    """Read a value as YAML, as in a case. `1,2` is a list, and so is a lone number where a list is needed."""
    try:
        items = parse_yaml(f"[{text}]", _NOWHERE).value
    except InputError as error:
        raise InputError(f"the value of {name} {error.message}") from None
    if not isinstance(items, list) or not items:
        raise InputError(f"{name} needs a value, such as 2, 1,2 or [[1,2],[3,4]]")
    needs_list = parameter.idl_type.name == "sequence" and not isinstance(items[0], list)
    return items if len(items) > 1 or needs_list else items[0]


def _mapping(entries: dict[str, Any]) -> YamlMapping:
    mapping = YamlMapping()
    mapping.update(entries)
    mapping.places = dict.fromkeys(entries, Place(1, 1))
    return mapping


def chosen_case(model: Model, op: Op, file: Path | None, choice: str | None) -> Case:
    """Return the case with that name or number, among the op's own or those in `file` that use the op."""
    if file is None:
        cases = own_cases(op)
    else:
        loaded = load_cases([file], model, ops=[op.name])
        if problem := next((problem for problem in loaded.problems if problem.severity == "error"), None):
            raise InputError(problem.message, problem.location)
        cases = [case for case in loaded.cases if op.name in case.ops]
    # A case that only validates has no values to show.
    cases = [case for case in cases if case.graph.needs_values and not case.outcome]
    if not cases:
        raise InputError(f"has no case of {op.name}", Location(file) if file else op.node.at())
    by_choice = {str(number): case for number, case in enumerate(cases, 1)} | {c.name: c for c in cases[::-1]}
    case = cases[0] if choice is None and len(cases) == 1 else by_choice.get(choice or "")
    if case is None:
        hint = did_you_mean(choice or "", (case.name for case in cases))
        numbers = f"a number from 1 to {len(cases)}" if len(cases) > 1 else "the number 1"
        raise InputError(f"give --case a name, or {numbers}{hint}")
    if case.fault:
        raise InputError(case.fault.message, case.fault.location)
    if case.skip_reason:
        raise InputError(f'the case "{case.name}" cannot run: {case.skip_reason}', case.locate())
    return case
