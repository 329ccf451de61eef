"""Text that the audit did not read never passes, and a malformed file is refused at its line."""

from pathlib import Path

import pytest

FAULTY = (Path(__file__).parent / "data" / "release-732923c" / "index.bs").read_text("utf-8")
SOUND = (
    FAULTY.replace("than |input|", "than or equal to |input|")
    .replace("alpha = 2", "alpha = 1")
    .partition("<pre highlight=js>\nfunction relu")[0]
)
STEP = next(line for line in SOUND.split("\n") if "than or equal to |input|" in line)
RULE = "If |input|'s [=MLOperand/rank=] is 2, then [=exception/throw=] a {{TypeError}}."
UNDER = " " * (STEP.index("1.") + 4)


@pytest.fixture
def audit(cli, tmp_path):
    """`audit(text)` gives the outcomes alone and against the sound text."""

    def run(text):
        (tmp_path / "old.bs").write_text(SOUND, "utf-8")
        (path := tmp_path / "index.bs").write_text(text, "utf-8")
        return cli("audit", path), cli("audit", path, "--against", tmp_path / "old.bs")

    return run


def after_step(text):
    return SOUND.replace(STEP, f"{STEP}\n\n{text}\n", 1)


@pytest.mark.parametrize(
    "text",
    [f"{UNDER}Note: {RULE}", f'{UNDER}<div class="example">\n{RULE}\n{UNDER}</div>', f"<!-- {RULE} -->"],
)
def test_notes_and_examples_are_passed_over(audit, text):
    assert [outcome.status for outcome in audit(after_step(text))] == [0, 0]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (after_step(UNDER + RULE), "rejects"),
        (after_step(f"{UNDER}<p>{RULE}</p>"), "rejects"),
        (after_step(f"{UNDER}1. {RULE}"), "unread"),
        (after_step(f"{UNDER}Rank two is forbidden."), "unread"),
        (after_step(f"{UNDER}Advisement: {RULE}"), "unread"),
        (after_step(f"{UNDER}<table><tr><td>{RULE}</table>"), "unread"),
        (after_step(f"{UNDER}<pre>\nthrow;\n{UNDER}</pre>"), "unread"),
        (after_step(f'{UNDER}<div class="not-a-note">{RULE}</div>'), "unread"),
        (SOUND.replace("method steps are:", f"method steps are:\n{RULE}", 1), "unread"),
        (SOUND.replace("1. Return |output|.", f"1. Return |output|.\n\n{RULE}", 1), "can never run"),
        (
            SOUND + "<pre highlight=js>\nfunction other(b, x) { return b.min(x, x); }\n</pre>",
            "cannot be audited",
        ),
        (
            SOUND + "<pre highlight=js>\nfunction relu(input, b) { return b.abs(input); }\n</pre>",
            "cannot be audited",
        ),
        (SOUND + "<pre highlight=js>\nreturn builder.min(input, input);\n</pre>", "cannot be audited"),
        (SOUND.replace("softmax", "softMax"), "did you mean 'softmax'"),
        (
            SOUND + "<pre highlight=js>\nfunction Relu(builder, x) { return x; }\n</pre>",
            "did you mean 'relu'",
        ),
        (
            SOUND + "<pre highlight=js>\nfunction relu(x) { return builder.abs(x); }\n</pre>",
            "cannot be audited",
        ),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_anything_else_is_run_or_fails(audit, text, shown):
    for outcome in audit(text):
        assert outcome.status == 1 and shown in outcome.out, outcome.out


def test_a_sound_function_that_can_no_longer_be_audited_is_newly_broken(cli, tmp_path):
    function = (
        "<pre highlight=js>\nfunction relu({}) {{ return b.max(b.constant(x.dataType, 0), x); }}\n</pre>"
    )
    (old := tmp_path / "old.bs").write_text(SOUND + function.format("b, x"), "utf-8")
    (new := tmp_path / "new.bs").write_text(SOUND + function.format("input, b"), "utf-8")
    outcome = cli("audit", new, "--against", old)
    assert outcome.status == 1 and "newly broken: relu" in outcome.out


def test_methods_that_lose_all_their_steps_fail(audit):
    assert audit(SOUND.replace("<dfn method", "<dfn"))[1].status == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "index.bs:1: error: is empty"),
        ("Only prose.", "index.bs: error: there is no decomposition to audit"),
        ("\n<!-- \n" + SOUND, "index.bs:2: error: this comment is never closed"),
        (
            "<pre highlight=js>\nfunction relu(builder, x) { return x\0; }\n</pre>",
            "index.bs:2: error: has a NUL",
        ),
        (SOUND * 10, "is defined already, on line"),
    ],
    ids=["empty", "prose", "comment", "NUL", "pasted"],
)
def test_a_malformed_file_is_refused(audit, text, cause):
    for outcome in audit(text):
        assert outcome.status == 2 and cause in outcome.err, outcome.err


def test_an_escaped_nul_in_a_definition_is_refused(cli, tmp_path, monkeypatch):
    (tmp_path / "opspec.yaml").write_text("format: 1\n")
    (tmp_path / "opdefs").mkdir()
    (tmp_path / "opdefs/a.yaml").write_text('format: 1\nhelpers:\n  f: "function f() { \\0 }"\n')
    monkeypatch.chdir(tmp_path)
    assert "opdefs/a.yaml:3: error: this text has a NUL" in cli("check", "relu").err


def test_a_plain_formula_may_stand_only_beside_its_decomposition(audit):
    function = (
        "<pre highlight=js>\nfunction {}(b, x) {{ return b.max(b.constant(x.dataType, 0), x); }}\n</pre>"
    )
    plain, checked = function.format("plainRelu"), function.format("relu")
    assert audit(SOUND + plain + checked)[0].status == 0
    assert audit(SOUND + plain)[0].status == 1
