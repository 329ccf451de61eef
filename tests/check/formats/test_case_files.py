import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec_check.cases.runner import Runner
from opspec_check.formats.case_files import load_cases
from opspec_check.formats.json_cases import read_case
from opspec_check.formats.json_writer import spell_case
from opspec_model.errors import InputError, Location
from opspec_model.values.graph import Tolerance

TEXT = """\
{"cases": [
  {"name": "größer ∞",
   "tolerance": {"metric": "ULP", "value": 1},
   "graph": {
     "inputs": {"x": {
       "data": [1, -2],
       "descriptor": {"shape": [2],
                      "dataType": "float32"}}},
     "operators": [
       {"name": "relu",
        "arguments": [{"input": "x"}],
        "outputs": "y"}],
     "expectedOutputs": {
       "y": {"data": [1, 0], "descriptor": {"dataType": "float32", "shape": [ 2 ]}}}}}
]}
"""


@pytest.fixture
def load(tmp_path, model):
    def write_and_load(content):
        path = tmp_path / "my cases.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_cases([path], model)

    return write_and_load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \n"])
def test_encodings_and_line_ends_give_the_same_case(load, encoding, line_end):
    (case,) = load(TEXT.replace("\n", line_end).encode(encoding)).cases
    assert (case.name, case.tolerance, case.locate().line) == ("größer ∞", Tolerance("ULP", 1), 2)
    assert spell_case(case)["graph"] == json.loads(TEXT)["cases"][0]["graph"]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[1, -2]", "[1, -2, 3]", 6, "holds 2 elements, but the data has 3"),
        ("[1, -2]", '[1, "two"]', 6, "data[1] must be a number, not 'two'"),
        ("[1, -2]", "[1, null]", 6, "not null"),
        ("[1, -2]", "[1, true]", 6, "not true"),
        ("[1, -2]", "[[1], [2]]", 6, "data is flat"),
        ("[1, -2]", '[1, {"bigint": "1.5"}]', 6, "'1.5' is not an integer"),
        ("[2]", "[100000, 100000, 100000]", 7, "elements that WebNN allows"),
        ("[2]", "[-2]", 7, "a dimension must be a positive integer"),
        ('"float32"}}},', '"float8"}}},', 8, "no data type 'float8'"),
        ('"relu"', '"rellu"', 10, "there is no op 'rellu'; did you mean 'relu'?"),
        ('[{"input": "x"}]', '["x"]', 11, "arguments[0] must be an object"),
        ('"x"}]', "[" * 30 + "]" * 30 + "}]", 11, "nested deeper than the limit"),
        ('"outputs": "y"', '"outputs": 3', 12, "a name or a list of names"),
        ('"outputs": "y"', '"outputs": "z"', 14, "no operator has the output 'y'"),
        ("expectedOutputs", "expectedOutput", 13, "did you mean 'expectedOutputs'?"),
        ('"tolerance"', '"tolerence"', 3, "did you mean 'tolerance'?"),
        ('"ULP"', '"RTOL"', 3, "'ULP' or 'ATOL'"),
        ('"value": 1', '"value": -1', 3, "at least 0"),
    ],
)
def test_a_malformed_case_has_a_line_and_a_cause(load, old, new, line, cause):
    (case,) = load(TEXT.replace(old, new)).cases
    assert case.fault.location.line == line
    assert cause in case.fault.message


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (
            TEXT.replace('"outputs"', '"name": "abs", "outputs"'),
            12,
            "'name' is repeated; it first stands on line 10",
        ),
        (TEXT.replace("[1, -2]", "[1, -2,]"), 6, "a comma stands before the closing ']'"),
        (TEXT.replace("[1, -2],", "[1, -2], // two"), 6, "no comments"),
        (TEXT.replace("[1, -2]", "[" * 100_000), 6, "nested deeper than the limit"),
        (TEXT.replace("-2", "9" * 5000), 6, "too many digits"),
        (TEXT[:-3], 15, "ends too early"),
        ("", 1, "empty"),
        ('{"cases": 3}', 1, "expected a list of cases"),
        ('{"cases": [],\n"format": 2}', 2, "upgrade opspec"),
        (b"\n\xff\x00", 2, "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_has_a_line_and_a_cause(load, text, line, cause):
    (problem,) = load(text).problems
    assert (problem.severity, problem.location.line) == ("error", line)
    assert cause in problem.message


def test_a_list_of_cases_or_one_case_will_do(load):
    cases = json.loads(TEXT)["cases"]
    for document in (cases, cases[0]):
        assert [case.ops for case in load(json.dumps(document)).cases] == [("relu",)]


def test_the_newer_tolerance_is_preferred(load):
    text = TEXT.replace('"graph"', '"newerTolerance": {"metric": "ATOL", "value": 0.5}, "graph"')
    assert load(text).cases[0].tolerance == Tolerance("ATOL", 0.5)


def test_a_folder_is_read_in_order_past_a_broken_file(tmp_path, model, make_case, case_file):
    case_file(make_case("neg", [1]), name="c.json")
    case_file(make_case("abs", [1]), name="a.json")
    case_file(make_case("exp", [1]), name=".hidden.json")
    (tmp_path / "b.json").write_text("{")
    loaded = load_cases([tmp_path], model)
    assert [case.ops for case in loaded.cases] == [("abs",), ("neg",)]
    assert [problem.location.path.name for problem in loaded.problems] == ["b.json"]


def test_a_path_without_case_files_is_refused(tmp_path, model):
    for path, cause in ((tmp_path, "holds no case files"), (tmp_path / "absent", "no such file")):
        with pytest.raises(InputError, match=cause):
            load_cases([path], model)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["x", "y", "add", "NaN", 10**400]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["bigint", "options"]), inner)
    ),
    max_leaves=3,
)


@given(value=ANY_JSON)
def test_no_value_in_any_place_gives_a_traceback(model, value):
    for index in range(len(list(places(json.loads(TEXT)["cases"])))):
        cases = json.loads(TEXT)["cases"]
        parent, key = list(places(cases))[index]
        parent[key] = json.loads(json.dumps(value))
        case = read_case(cases[0], 1, model, "file", lambda *_: Location(model.op("relu").node.path))
        (verdict,) = Runner(model).run(case).verdicts
        assert verdict.reason or verdict.status == "passed"


def test_a_folders_file_without_cases_goes_unmentioned_if_only_some_ops_are_wanted(model, tmp_path):
    (file := tmp_path / "none.json").write_text('{"cases": []}')
    notes = [
        load_cases([path], model, ops=ops).problems for path in (tmp_path, file) for ops in ([], ["relu"])
    ]
    assert list(map(len, notes)) == [1, 0, 1, 1]
