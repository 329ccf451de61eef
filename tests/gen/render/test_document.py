import pytest

from opspec.project import BUNDLED
from opspec_model.errors import InputError
from opspec_model.project.proposal import find_proposals, load_proposal

RUNS = {"runs": {"items": [{"mode": "half", "error": 0.004523, "ok": False, "of": {"k": 4096}}]}}


@pytest.mark.parametrize(
    ("splice", "message"),
    [
        ('<<< snipet("tanh") >>>', "there is no splice or value 'snipet'; did you mean 'snippet'?"),
        ('<<< snippet("softpluss") >>>', "there is no op 'softpluss'; did you mean 'softplus'?"),
        ('<<< snippet("add") >>>', "add has no decomposition"),
        ('<<< section("conv3d") >>>', "conv3d belongs to the proposal conv3d; name that in 'buildsOn'"),
        ('<<< steps("squeeze") >>>', "squeeze is not a method"),
        ('<<< coverage_table("add") >>>', "add sums nothing"),
        ("<<< idl() >>>", "this splice names nothing"),
        ("<<< tolerance_table() >>>", "the table has no rows"),
        ("<<< polyfill() >>>", "needs an option with a polyfill"),
        ("<<< idl >>>", "call it"),
        ("<<< ops.all >>>", "is a list"),
        ("<<< evidence.run.items >>>", "there is no key 'run' here; did you mean 'runs'?"),
        ("<<< evidence.runs.items | find(mode='halv') >>>", "did you mean 'half'?"),
        ("<<< table(evidence.runs.items, {'E': 'eror'}) >>>", "did you mean 'error'?"),
        ("<<< table([[1, 2]], ['one']) >>>", "1 columns, but a row of 2"),
        ("<<< backend_table('none') >>>", "there is no backend record 'none'"),
        ("<<< backend_table([] | map('string')) >>>", "its list of backends is empty"),
        ("<<< 1 | numbr >>>", "there is no filter 'numbr'; did you mean 'number'?"),
        ("<<< link('x', 'javascript:alert(1)') >>>", "is not a link"),
        ("<<< 1 + >>>", "unexpected"),
        ("<<< 1 / 0 >>>", "division by zero"),
        ("<<< idl.__self__ >>>", "unsafe"),
        ('<<% include "index.b" %>>', "did you mean 'index.bs'?"),
        ('<<% include "../other.bs" %>>', "outside the proposal's folder"),
        ('<<% include "index.bs" %>>', "without end"),
    ],
)
def test_a_bad_splice_gives_file_line_and_cause(document, splice, message):
    with pytest.raises(InputError) as failure:
        document(f"One.\n<<# Two,\nthree. #>>\n{splice}\n", evidence=RUNS).page()
    assert message in failure.value.message
    assert (failure.value.location.path.name, failure.value.location.line) == ("index.bs", 4)


def test_each_line_knows_where_it_was_written(document):
    prose = 'First.\n<<% include "part.bs" %>>\n<<< arguments("gemm") >>>\nLast.\n'
    source, _ = document(
        prose, files={"part.bs": "\n<<% for n in [1, 2] %>>\nItem <<< n >>>.\n<<% endfor %>>\n"}
    ).page()
    places = {
        line.strip(): place for line, place in zip(source.text.split("\n"), source.origins, strict=True)
    }
    for line, file, number in [
        ("First.", "index.bs", 1),
        ("Item 2.", "part.bs", 3),
        ("Last.", "index.bs", 4),
        ("**Arguments:**", "index.bs", 3),
    ]:
        assert (places[line].path.name, places[line].line) == (file, number)
    assert next(place for line, place in places.items() if "<dfn>a</dfn>" in line).path.name == "gemm.yaml"


def test_warns_of_a_definition_spliced_never_or_twice(document):
    prose = '<<< snippet("tanh") >>>\n\n<<< snippet("tanh", "elu") >>>\n<<< snippet("elu") >>>\n'
    never, twice = document(prose, "replaces: [tanh, softplus]").page()[1]
    assert never.message == "never spliced: the decomposition of softplus"
    assert never.notes == ('add <<< snippet("softplus") >>>',)
    assert (twice.message, twice.location.line) == ("spliced twice: the decomposition of tanh", 3)
    assert twice.notes[0].endswith("index.bs:1")


@pytest.mark.parametrize(
    ("name", "prose"),
    [
        ("conv3d", "changes()"),
        ("conv3d", "idl() members() arguments() limits_table() steps() snippet()"),
        ("accumulation-precision", "changes()"),
        (
            "accumulation-precision",
            "idl() members() steps() support_limits_idl() accumulator_limits() accumulator_algorithm()",
        ),
    ],
)
def test_each_of_these_splices_is_needed_and_together_they_are_enough(document, name, prose):
    splices = [f"<<< {call} >>>" for call in prose.split()]
    manifest = "buildsOn: [accumulation-precision]" if name == "conv3d" else ""
    assert document("\n".join(splices), manifest, name).page()[1] == []
    for index in range(len(splices)):
        assert document("\n".join(splices[:index] + splices[index + 1 :]), manifest, name).page()[1]


def test_a_new_op_has_the_accumulator_option_only_if_it_builds_on_it(document):
    alone = document("<<< changes() >>>", name="conv3d").fragment("index.bs")
    built_on = document("<<< changes() >>>", "buildsOn: [accumulation-precision]", "conv3d").fragment(
        "index.bs"
    )
    assert "accumulator" not in alone
    assert "  MLOperandDataType accumulatorType;\n};" in built_on
    assert "validating accumulator type=] given |input|" in built_on
    assert "dictionary MLConv2dSupportLimits" not in built_on


def test_data_is_never_a_template_or_markup(document):
    prose = "<<% set t = evidence.t.name %>><<< t >>> <<< code('x') ~ t >>> <<< [code('x'), t] | join >>>"
    text = document(prose, evidence={"t": {"name": "<<< 6 * 7 >>>{{A}}[B]<i>"}}).fragment("index.bs")
    assert text.count("6 \\* 7") == 3
    assert not any(raw in text for raw in ("{{", "[B]", "<i>"))


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("65504 | number", "65,504"),
        ("1234.56 | number", "1,235"),
        ("-0.004523 | number", "−0.00452"),
        ("100.0 | number", "100"),
        ("1.2e-7 | number(2)", "1.2e-7"),
        ("none | number(none='∞')", "∞"),
        ("'-Infinity' | number", "−∞"),
        ("0.004523 | scientific", "4.5e-3"),
        ("0.2549 | percent(1)", "25.5%"),
        ("-0.001 | fixed(1)", "0.0"),
        ("['a', 'b', 'c'] | listed('or')", "a, b or c"),
        ("(evidence.runs.items | find(mode='half')).of.k", "4096"),
    ],
)
def test_filters(document, expression, text):
    assert document(f"<<< {expression} >>>", evidence=RUNS).fragment("index.bs") == text


def test_a_plot_places_its_points_and_leaves_gaps(document):
    labels = "x_label='K', y_label='error', caption='Errors.'"
    call = f"<<< plot([1, 10, 100, 1000], {{'a': [1, 10, none, 100]}}, log='xy', {labels}) >>>"
    text = document(call).fragment("index.bs")
    assert 'class="line" d="M96.0,280.0L250.7,147.0 M560.0,14.0"' in text
    assert 'aria-label="Line plot of error against K.' in text
    with pytest.raises(InputError, match="'a' has 1 values for 2"):
        document(f"<<< plot([1, 2], {{'a': [1]}}, {labels}) >>>").page()


RECORD = """\
Written <<< by hand >>>: <!-- splice: evidence.runs.items[0].of.k | number -->stale<!-- /splice --> terms.

<!-- splice: table(evidence.runs.items, {"Mode": "mode", "Error": "error | percent(1)", "Met": "ok"}) -->
stale
<!-- /splice -->
"""


def test_regions_are_refreshed_and_nothing_else_is_touched(document):
    evidence = {"runs": {"items": [RUNS["runs"]["items"][0] | {"mode": "a|*b* <!-- /splice -->"}]}}
    fresh = document(files={"decision.md": RECORD}, evidence=evidence).markdown("decision.md")
    table = "| Mode | Error | Met |\n| --- | --: | --- |\n| a\\|\\*b\\* &lt;!-- /splice --&gt; | 0.5% | no |"
    assert fresh == RECORD.replace("\nstale\n", f"\n\n{table}\n\n").replace("stale", "4,096")
    assert document(files={"decision.md": fresh}).markdown("decision.md") == fresh


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ("<!-- splice: 1 -->", "is not closed"),
        ("<!-- /splice -->", "closes no region"),
        ("<!-- splice: steps() --><!-- /splice -->", "works in Bikeshed only"),
        ("<!-- splice: evidence.none --><!-- /splice -->", "there is no key 'none'"),
    ],
)
def test_a_bad_region_gives_file_line_and_cause(document, region, message):
    with pytest.raises(InputError, match=rf"decision\.md:3: .*{message}"):
        document(files={"decision.md": f"# Title\n\n{region}\n"}).markdown("decision.md")


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("replace: [tanh]", "unknown key 'replace'; did you mean 'replaces'?"),
        ("replaces: [tanhh]", "there is no op 'tanhh'; did you mean 'tanh'?"),
        ("digests: {tanh: sha256-0123abcd}", "tanh is not in 'replaces'"),
        ("replaces: [add]", "add has no decomposition"),
        ("buildsOn: [acumulation-precision]", "did you mean 'accumulation-precision'?"),
        ("buildsOn: [sample]", "a cycle of proposals: sample → sample"),
        ("issue: 948", "issue: should be a valid string"),
    ],
)
def test_a_bad_manifest_gives_file_line_and_cause(document, manifest, message):
    with pytest.raises(InputError) as failure:
        document(manifest=manifest)
    assert message in failure.value.message
    assert (failure.value.location.path.name, failure.value.location.line) == ("proposal.yaml", 4)


def test_bad_evidence_gives_file_and_line(document):
    with pytest.raises(InputError, match=r"runs\.json:2: is not JSON"):
        document(files={"evidence/runs.json": '{"a":\n }'}).page()


def test_prose_as_people_save_it_gives_the_same_page(document):
    made = document("Größe: <<< 1 + 1 >>>\n\nEnd.\n")
    clean = made.page()[0].text
    path = made.proposal.folder / "index.bs"
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_text("Größe: <<< 1 + 1 >>>\n\nEnd.\n", encoding=encoding, newline="\r\n")
        assert made.page()[0].text == clean


def test_a_later_spec_folder_overrides_an_earlier(document, tmp_path):
    document(name="accumulation-precision")
    folders = [BUNDLED / "spec", tmp_path / "spec"]
    assert find_proposals(folders).keys() == find_proposals(folders[:1]).keys()
    assert load_proposal("accumulation-precision", folders).manifest.title == "A sample"


def test_steps_give_an_absent_option_its_value_before_they_test_it(document):
    text = document('<<< steps("conv2d") >>>').fragment("index.bs")
    option = "|options|.{{MLConv2dOptions/strides}}"
    first = next(line for line in text.split("\n") if option in line)
    assert first.endswith(f"If {option} does not [=map/exist=], then set it to « 1, 1 ».")


def test_steps_check_an_option_without_a_default_only_if_it_exists(document):
    lines = [line.strip() for line in document('<<< steps("gruCell") >>>').fragment("index.bs").split("\n")]
    option = "|options|.{{MLGruCellOptions/activations}}"
    guard = lines.index(f"1. If {option} [=map/exists=], then:")
    assert lines[guard + 1].startswith("1. If its [=list/size=] is not 2, then")


def test_an_existing_op_can_be_described(document, model):
    text = document(files={"pr.md": '<<< description("matmul") >>>'}).markdown("pr.md")
    assert text.split() == model.op("matmul").definition.description.split()


def test_the_tolerance_table_names_types_only_where_they_differ(document):
    files = {"pr.md": '<<< tolerance_table("matmul", "layerNormalization") >>>'}
    assert document(files=files).markdown("pr.md").split("\n")[2:] == [
        "| `matmul()` | `2 * K` ULP<br><small>where `K = a.shape.at(-1)`</small> |",
        "| `layerNormalization()` | `14` ULP in float32; `30` ULP in float16 |",
    ]
