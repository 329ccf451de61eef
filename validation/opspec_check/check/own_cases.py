"""The cases that come from an op's definition."""

from functools import partial

from opspec_check.cases.case import Case
from opspec_check.cases.execute import arguments_of
from opspec_check.cases.tensors import read_tensor
from opspec_check.cases.tolerance import Tolerance
from opspec_check.graph.builder import Builder, as_list
from opspec_check.graph.errors import InvalidCall
from opspec_check.js.sandbox import SnippetError
from opspec_gen.model import Model, Op
from opspec_gen.model.cases import own_cases


def cases_of(op: Op) -> list[Case]:
    return [
        Case(
            entry.value["name"],
            entry.value["graph"],
            partial(entry.node.at),
            "definition",
            Tolerance(**entry.value["tolerance"]) if "tolerance" in entry.value else None,
        )
        for entry in own_cases(op)
    ]


def lacks_plain_call(op: Op, cases: list[Case]) -> bool:
    """Whether no case shows that the decomposition runs with its options omitted."""
    count = len(op.definition.arguments)
    with_options = (len(case.graph["operators"][0]["arguments"]) > count for case in cases)
    return bool(op.definition.decomposition and cases and all(with_options))


def without_options(model: Model, op: Op, cases: list[Case]) -> Case | None:
    """The first case that is still a valid call with no options. It expects the kernel's result."""
    builder = Builder(model)
    for case in cases:
        operator = dict(case.graph["operators"][0])
        operator["arguments"] = operator["arguments"][: len(op.definition.arguments)]
        try:
            inputs = {name: builder.input(read_tensor(t)) for name, t in case.graph["inputs"].items()}
            outputs = as_list(builder.apply(builder.bind(op, arguments_of(operator, inputs))))
            operator["outputs"] = [f"output{index}" for index in range(len(outputs))]
        except InvalidCall:
            continue
        except SnippetError:
            pass  # the very fault that the case is to show
        graph = {"inputs": case.graph["inputs"], "operators": [operator]}
        return Case(f"{case.name}, with options omitted", graph, case.locate, "definition")
    return None
