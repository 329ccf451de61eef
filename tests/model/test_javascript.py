import pytest

from opspec_model import load_model
from opspec_model.definitions.snippets import snippet_of
from opspec_model.sources import javascript

DEFINITIONS = """
format: 1
helpers:
  widen: "function widen(builder, x) { return x; }"
dictionaries:
  MLOperatorOptions: {inherits: null, members: {gain: {type: double, default: 2, description: Gain.}}}
ops:
  same:
    description: Nothing.
    formula: x
    arguments: {input: {description: It.}}
    operands: {input: {types: any}, output: {types: same as input}}
    tolerance: 0
    decomposition: |
      BODY
"""


@pytest.fixture
def snippet(tmp_path):
    def of(body):
        (tmp_path / "same.yaml").write_text(DEFINITIONS.replace("BODY", body), encoding="utf-8")
        model = load_model([tmp_path])
        return snippet_of(model, model.op("same"))

    return of


@pytest.mark.parametrize(
    ("body", "is_needed"),
    [
        ("return widen(builder, input);", True),
        ("return widen.call(null, builder, input);", True),
        ("return [builder].map(widen)[0];", True),
        ("const tools = {widen}; return tools.widen(builder, input);", True),
        ("const url = 'http://é'; return `${widen(builder, input)}`;", True),
        ("{ const widen = 1; } return widen(builder, input);", True),
        ("return input; // widen(builder, input)", False),
        ("return 'widen(builder, input)';", False),
        ("return builder.widen(input);", False),
        ("const widen = (x) => x; return widen(input);", False),
        ("if (input) { var widen = (x) => x; } return widen(input);", False),
        ("return [input].map(({widen}) => widen);", False),
        ("for (const widen of [input]) return widen;", False),
    ],
)
def test_a_snippet_has_the_helpers_that_it_refers_to(snippet, body, is_needed):
    assert list(snippet(body).helpers) == ["widen"] * is_needed


@pytest.mark.parametrize(
    ("body", "is_read"),
    [
        ("return options.gain;", True),
        ("return options['gain'];", True),
        ("const {gain: g = {}} = options;", True),
        ("return [options, '.gain'];", False),
    ],
)
def test_a_snippet_has_the_defaults_that_it_reads(snippet, body, is_read):
    assert ("options.gain ?? 2" in snippet(body).text) == is_read


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("'http://a' + x", "'http://b' - y", False),
        ("'/*' + a + '*/'", "'/*' + b + '*/'", False),
        ("'a b'", "'ab'", False),
        ("a + +b", "a++\nb", False),
        ("function f() { return\nx; }", "function f() { return x; }", False),
        ("f(a, /* why */ b); // so", "f(\n  a,\n  b);", True),
    ],
)
def test_same_code(one, other, is_same):
    assert javascript.same_code(one, other) == is_same


def test_renaming_spares_text_properties_and_local_names():
    code = "function f(g) { return ['é f()', x.f, {f}, f.call(), g, (f) => f]; }"
    wanted = "function h(g) { return ['é f()', x.f, {f: h}, h.call(), g, (f) => f]; }"
    assert javascript.renamed(code, {"f": "h", "g": "k"}) == wanted


def test_a_decomposition_on_the_line_of_its_key_is_quoted_as_written(tmp_path):
    (tmp_path / "same.yaml").write_text(DEFINITIONS.replace("|\n      BODY", "return input;"))
    model = load_model([tmp_path])
    op = model.op("same")
    assert snippet_of(model, op).source.line_at(op.node.at("decomposition")) == "return input;"
