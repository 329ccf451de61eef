import html
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile

# Each holds something that could be taken for the end of a function, or for another one.
STATEMENTS = [
    "if (a < b && b > 0) { a++; }",
    "const s = '}';",
    'const t = "{ \\" function no() {";',
    "// it's } not code",
    "/* }\n function no() { */",
    "const u = `} ${a + `{${b}`} function no() {`;",
    "const r = /[}/]\\}'/g.test(a);",
    "const q = a / 2 + b / 3; { }",
    "function inner() { return {x: 1}; }",
    "for (let i = 0; i<a; ++i) b &= 1;",
    "const größe = '≤';",
]


def find_declarations(source):
    return Spec(TextFile(Path("index.bs"), source)).declarations


WRAPPERS = {
    "escaped": lambda code: f'<pre highlight="js">\n{html.escape(code)}\n</pre>',
    "raw": lambda code: f"<PRE class='lang-javascript' data-x='>'>\n{code}\n</PRE>",
    "xmp": lambda code: f"<xmp highlight=js>\n{code}\n</xmp>",
    "fence": lambda code: f"```js\n{code}\n```",
}
bodies = st.lists(st.sampled_from(STATEMENTS), max_size=4)
blocks = st.lists(
    st.tuples(st.sampled_from(sorted(WRAPPERS)), st.lists(bodies, min_size=1, max_size=3)), max_size=4
)


@given(blocks)
def test_every_function_comes_back_with_its_code_line_and_span(blocks):
    source, written = "A `<pre>` in prose, and a function of x.\n", []
    for wrapper, functions in blocks:
        codes = [
            "\n".join([f"function f{len(written) + index}(a, {{b}} = {{}}) {{", *body, "}"])
            for index, body in enumerate(functions)
        ]
        written += [(wrapper, code) for code in codes]
        source += WRAPPERS[wrapper]("\n// between\n".join(codes)) + "\n\nProse.\n"
    found = find_declarations(source)
    assert [function.code for function in found] == [code for _, code in written]
    for index, (function, (wrapper, code)) in enumerate(zip(found, written, strict=True)):
        assert (function.name, function.parameters) == (f"f{index}", ("a", ""))
        assert source.split("\n")[function.line - 1].startswith(f"function f{index}(")
        assert source[slice(*function.span)] == (html.escape(code) if wrapper == "escaped" else code)


FRAGMENTS = ["<pre>", "</pre>", "<!--", "```", "\n", "function ", "const ", "f", "async ", "=>", "&lt;", "${"]


@given(st.lists(st.sampled_from([*FRAGMENTS, *"(){}[]'\"`/\\;=,* "]), max_size=40))
def test_no_text_breaks_the_extractor(pieces):
    source = "<pre>" + "".join(pieces)
    end = 0
    for found in find_declarations(source):
        assert end <= found.span[0] < found.span[1] <= len(source)
        assert found.line == source.count("\n", 0, found.span[0]) + 1
        end = found.span[1]


@pytest.mark.parametrize(
    "source",
    [
        "<!-- <pre highlight=js>function f() {}</pre> -->",
        "<script>function f() {}</script>",
        "<pre class=idl>function f() {}</pre>",
        "<pre highlight=php>function f() {}</pre>",
        "<pre highlight=js>run(function f() {});</pre>",
        "<pre highlight=js>const f = (1 + 2) * 3;</pre>",
    ],
)
def test_what_is_not_a_function_of_the_text(source):
    assert all(found.parameters is None for found in find_declarations(source))


def test_assigned_functions_and_inline_markup():
    source = (
        "<pre><code>const f = (<var>a</var>, b) =&gt; a.x + g(...b)\nlet g = function (c) {};</code></pre>"
    )
    f, g = find_declarations(source)
    assert (f.code, f.parameters) == ("const f = (a, b) => a.x + g(...b)", ("a", "b"))
    assert f.mentions == {"f", "g"}
    assert (g.line, g.parameters) == (2, ("c",))


def test_an_unclosed_function_does_not_swallow_the_next():
    source = "<pre>\n  function f() {\n    if (x) {\n  }\n  function g() {\n  }\n</pre>"
    assert [(found.name, found.line) for found in find_declarations(source)] == [("f", 2), ("g", 5)]


def test_examples_are_marked():
    code = "<pre highlight=js>function f() {}</pre>"
    source = f'<div class="note example"><div></div>{code}</div>{code}'
    assert [found.block.is_example for found in find_declarations(source)] == [True, False]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("const a = f(1, x), b = [2, y];", ("a", "b")),
        ("const [a, , ...b] = c;", ("a", "b")),
        ("let {key: a, b = x} = {c, d};", ("a", "b")),
        ("class A { f(x) {} }", ("A",)),
    ],
)
def test_all_that_a_declaration_names(code, names):
    [found] = find_declarations(f"<pre>{code} class = 1;</pre>")
    assert (found.code, found.names, found.parameters) == (code, names, None)
