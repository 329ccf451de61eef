"""A kernel computes what it knows, and says so of the rest."""

import json
import re

import numpy as np
import pytest

from opspec_check.runtime.builder import Builder
from opspec_check.runtime.kernels.table import Kernel, KernelTable, built_in_kernels
from opspec_model.values.data_types import DATA_TYPE_ENUM


def edit(path, pattern, new):
    text, count = re.subn(pattern, new, path.read_text("utf-8"), count=1, flags=re.S)
    assert count
    path.write_text(text, "utf-8")


def test_the_builder_computes_with_the_table_that_it_is_handed(model):
    def relu(x):
        return x + 1

    builder = Builder(model, kernels=KernelTable([Kernel(relu)]))
    assert builder.call("relu", builder.input(np.float32([-3]))).data.tolist() == [-2]


def test_each_kernel_lists_the_values_of_its_enums(model):
    compared = 0
    for op in model.ops.values():
        kernel = built_in_kernels().of(op)
        for name, parameter in op.parameters.items() if kernel else ():
            for enum in parameter.idl_type.leaves() & model.enums.keys() - {DATA_TYPE_ENUM}:
                assert set(kernel.known_values[name.lower()]) == set(model.enums[enum]), (op.name, name)
                compared += 1
    assert compared > 20


@pytest.mark.parametrize(
    ("file", "last_value", "words"),
    [
        ("movement/pad", "reflection", "pad 1,2,3 1 1 mode=other"),
        ("movement/resample2d", "linear", "resample2d [[[[1,2]]]] mode=other"),
        ("recurrent/gru", "rzn", "gruCell [[1]] [[1],[1],[1]] [[1],[1],[1]] [[1]] 1 layout=nzr"),
    ],
)
def test_a_value_that_the_kernel_does_not_know_is_refused(cli, opdefs, file, last_value, words):
    edit(opdefs / f"{file}.yaml", rf"{last_value}\]", f"{last_value}, {words.partition('=')[2]}]")
    outcome = cli("explain", *words.split(), "--opdefs", opdefs)
    assert outcome.status
    assert re.search(
        rf"{file}.yaml:\d+: error: \w+: its kernel does not know the \w+ '(other|nzr)'", outcome.err
    )


def test_an_option_that_the_kernel_does_not_take_is_not_ignored(cli, opdefs):
    edit(
        opdefs / "movement/pad.yaml",
        "    members:\n",
        r"\g<0>      twice: {type: boolean, description: Again.}\n",
    )
    outcome = cli("explain", "pad", "1,2", "1", "1", "twice=true", "--opdefs", opdefs)
    assert outcome.status and "pad has no kernel for this call" in outcome.err


def test_a_call_that_only_the_kernel_refuses_is_a_fault_of_the_definition(cli, opdefs, make_case, case_file):
    path = opdefs / "normalization/softmax.yaml"
    edit(path, r"    checks:.*?(?=    accumulates:)", "")
    outcome = cli("check", "softmax", "--json", "--opdefs", opdefs)
    assert outcome.status == 1 and "Traceback" not in outcome.err
    errors = [d for d in json.loads(outcome.out)["diagnostics"] if d["severity"] == "error"]
    assert errors and all(error["file"] == str(path) for error in errors)
    assert re.search(r"softmax\(float\d+ \[[\d, ]+\], \d+", str(errors))

    case = make_case("softmax", [1, 2])
    case["graph"]["operators"][0]["arguments"].append({"axis": 1})
    [ran] = json.loads(cli("run", case_file(case), "--json", "--opdefs", opdefs).out)["cases"]
    assert ran["status"] == "error" and f"{path}:" in ran["message"]
    assert "softmax(float32 [2], 1)" in ran["message"]
