import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec_model.errors import InputError
from opspec_model.sources.yaml_reader import MAX_YAML_BYTES, read_yaml


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("a folder") / "ü.yaml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_yaml(path)

    return read


def test_scalars_are_those_of_yaml_1_2(read):
    values = read("[1e-5, .inf, -Infinity, no, on, 010, '1e-5', true, ~, 1_000]").value
    assert values == [0.00001, math.inf, -math.inf, "no", "on", 10, "1e-5", True, None, "1_000"]


def test_minus_zero_keeps_its_sign(read):
    assert math.copysign(1, read("x: -0").value["x"]) == -1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \r\n"])
def test_a_file_reads_alike_however_it_was_saved(read, encoding, line_end):
    node = read("a: ∞\nb: |\n  one\n  two\n".replace("\n", line_end).encode(encoding))
    assert node.value == {"a": "∞", "b": "one\ntwo\n"}
    assert (node.at("b").line, node.text_at("b").line) == (2, 3)


def test_merge_keys_keep_the_lines_of_their_entries(read):
    node = read("base: &base\n  x: 1\n  y: 2\nown:\n  <<: *base\n  y: 3\n")
    assert node.value["own"] == {"x": 1, "y": 3}
    assert (node.at("own", "x").line, node.at("own", "y").line) == (2, 6)


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 10}]\n" for i in range(1, 12))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("a:\n\tb: 1\n", 2, "a tab indents"),
        ("a: 1\nb: 2\na: 3\n", 3, "'a' is repeated; it first stands on line 1"),
        ("a: 1\nb: so: this\n", 2, "put quotes"),
        ("a: 1\nb: `axis` is too large\n", 2, "put quotes"),
        ("a: 1\nb: {shape: [x.shape[1]]}\n", 2, "put quotes"),
        ("a: 1\n---\nb: 2\n", 3, "second YAML document"),
        ("a: &a [*a]\n", 1, "no finished anchor"),
        ("a: 1\nb: !!python/name:os.system\n", 2, "tag"),
        ("a: 1\nb: " + "[" * 100 + "]" * 100, 2, "nested deeper"),
        (LAUGHS, 7, "aliases expanded"),
        ("a: &a " + "x" * 2**20 + "\nb: [" + "*a, " * 20 + "]", 2, "aliases expanded"),
        ("a: 1\nb: " + "[" * 10**4, 2, "nested deeper"),
        ("```yaml\na: 1\n```\n", 1, "Markdown fence"),
        ("a:\xa01\n\nb: 2\n", 1, "no-break space"),
        (b"a: 1\nb: \xe9\n", 2, "not UTF-8"),
        ("a: 1\nb: \x01\n", 2, "not YAML"),
        ("#" * (MAX_YAML_BYTES + 1), None, "larger than the limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_bad_input_names_line_and_cause(read, content, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(content)
    assert (refusal.value.location.path.name, refusal.value.location.line) == ("ü.yaml", line)


TEXT = st.text(st.characters(max_codepoint=0xD7FF), max_size=8)
SCALARS = st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT
DOCUMENTS = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=12)


@given(DOCUMENTS)
def test_any_json_reads_back_as_itself(read, document):
    assert read(json.dumps(document)).value == document
