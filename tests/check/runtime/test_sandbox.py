"""Snippets run in the engine, against the strict builder. Expected values follow Web IDL and WebNN."""

import os
from pathlib import Path

import numpy as np
import pytest

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime import engine, sandbox
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import SnippetError, SnippetPastLimit
from opspec_check.runtime.sandbox import Script
from opspec_model.definitions.snippets import Source
from opspec_model.errors import InputError, Location
from opspec_model.workers import deadline
from opspec_model.workers.pool import Stopped, isolated, isolated_map
from opspec_model.workers.process import leave_note

X = np.array([[300, 2], [-1, 0.5]], np.float16)


@pytest.fixture
def run(model):
    def run(body, x=X, **settings):
        builder = Builder(model, **settings)
        source = Source.written_at(f"function f(builder, x) {{\n{body}\n}}", Location(Path("f.js"), 10))
        return builder.build({"y": Script(source).run("f", builder, [builder.input(x)])})["y"]

    return run


def test_each_operation_is_rounded_and_the_observer_shows_the_first_overflow(run):
    body = "const square = builder.mul(x, x);\nreturn builder.div(square, x);"
    events = []
    assert run(body, observer=events.append, locates=True).tolist() == [[np.inf, 2], [-1, 0.5]]
    assert [(e.method, e.location.line, e.overflows.any()) for e in events] == [
        ("mul", 11, True),
        ("div", 12, False),
    ]
    assert run(body, exact=True).tolist() == X.tolist()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("reshape(x, new Uint32Array([4]))", [300, 2, -1, 0.5]),
        ("reshape(x, ['4.9'])", [300, 2, -1, 0.5]),
        ("reduceSum(x, null)", 301.5),
        ("reduceSum(x, {axes: undefined, unknown: x})", 301.5),
        ("reduceSum(x, {axes: new Set([1]), keepDimensions: 'no'})", [[302], [-0.5]]),
        ("constant('int64', 2n ** 62n + 1n)", 2**62 + 1),
        ("constant('uint8', 300)", 255),
        ("constant('int32', 2.5)", 2),
        ("constant('int32', NaN)", 0),
        ("constant('float16', 65520)", np.inf),
        ("constant('float32', 2n ** 60n + 2n ** 36n + 1n)", 2**60 + 2**37),
        ("constant({dataType: 'float16', shape: [2]}, new Float16Array([1, 2]))", [1, 2]),
    ],
)
def test_arguments_are_converted_as_web_idl_says(run, call, expected):
    assert run(f"return builder.{call};").tolist() == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return builder.mul(x, 2)", "b must be an MLOperand, not the number 2"),
        ("return builder.gemm(x, x, {c: null})", "options.c must be an MLOperand, not null"),
        ("return builder.relu({shape: x.shape, dataType: x.dataType})", "not an object"),
        ("return builder.add(x)", "b is missing"),
        ("return builder.add(x, builder.constant('float32', 1))", "b is float32, but a is float16"),
        ("return builder.exp(builder.cast(x, 'int32'))", "input is int32"),
        ("return builder.cast(x, 'float64')", "must be one of"),
        ("return builder.reshape(x, [-1])", "range of unsigned long"),
        ("return builder.reshape(x, [4n])", "not the BigInt 4"),
        ("return builder.reshape(x, 4)", "must be a sequence"),
        ("return builder.reduceSum(x, 1)", "options must be a dictionary"),
        ("return builder.linear(x, {alpha: Infinity})", "finite double"),
        ("return builder.matmul(x, builder.reshape(x, [4]))", "rank must be 2 to N"),
        ("return builder.matmul(x, x, {accumulatorType: 'int32'})", "`accumulatorType` is not float16"),
        (
            "return builder.reduceSum(builder.cast(x, 'int32'), {accumulatorType: 'float32'})",
            "input that is not float16",
        ),
        ("return builder.constant({dataType: 'float32', shape: [2]}, [1, 2])", "must be an ArrayBuffer"),
        ("return builder.constant({dataType: 'int32', shape: [2]}, new Int32Array(3))", "needs 8"),
        ("return builder.rellu(x)", "did you mean 'relu'"),
        ("return [x].map(builder.relu)[0]", "Illegal invocation"),
        ("x.shape.push(1)", "TypeError"),
        ("return x.shape", "returns an array, not an MLOperand"),
        ("return return", "SyntaxError"),
        ("return f(builder, x)", "call stack"),
    ],
)
def test_what_a_browser_refuses_is_refused(run, body, cause):
    with pytest.raises(SnippetError, match=cause) as failure:
        run(body)
    assert failure.value.location.line == (10 if "returns" in cause else 11)


def test_an_unsupported_accumulator_fails_the_build_of_a_graph_that_needs_it(run):
    half_only = Profile(Accumulator("float16"), ("float16",), honours_input_type=False)
    product = "const y = builder.matmul(x, x, {accumulatorType: 'float32'});"
    assert run(f"{product} return x;", profile=half_only).tolist() == X.tolist()
    with pytest.raises(UnsupportedAccumulator, match="matmul"):
        run(f"{product} return builder.neg(y);", profile=half_only)


def test_a_snippet_has_no_way_out(run):
    names = "std os require process fetch XMLHttpRequest WebSocket print setTimeout $host"
    assert run(f"if ('{names}'.split(' ').every((name) => !(name in globalThis))) return x;").shape == (2, 2)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("const all = []; for (;;) all.push(new Array(1e4).fill(1));", "memory"),
        ("for (;;) x = builder.neg(x);", "more than 50 times"),
        ("for (;;) builder.tile(x, [500, 500]);", "tensors take more"),
        ("try { builder.tile(x, [2**14, 2**14]); } catch {} return x;", "past the limit"),
    ],
)
def test_a_greedy_snippet_is_stopped(run, monkeypatch, body, cause):
    monkeypatch.setattr(engine, "MAX_ENGINE_BYTES", 2**23)
    monkeypatch.setattr(sandbox, "MAX_OPERATIONS", 50)
    monkeypatch.setattr(sandbox, "MAX_TENSOR_BYTES", 2**23)
    with pytest.raises(SnippetPastLimit, match=cause):
        run(body)


def test_a_larger_input_allows_more_calls(run, monkeypatch):
    monkeypatch.setattr(sandbox, "BASE_OPERATIONS", 10)
    body = "for (let i = 0; i < 200; ++i) x = builder.neg(x); return x;"
    assert run(body).tolist() == X.tolist()
    with pytest.raises(SnippetPastLimit, match="more than 110 times"):
        run(body, X[0, :1])


@pytest.mark.parametrize("loop", ["for (;;);", "for (;;) try { builder.neg(x); } catch {}"])
def test_a_loop_ends_only_its_own_group(run, monkeypatch, loop, either_start):
    monkeypatch.setattr(deadline, "MAX_SNIPPET_SECONDS", 0.2)
    good = "return builder.reduceSum(x);"
    (before, stopped, after), (other,) = isolated_map(run, [[good, loop, good], [good]])
    assert before == other == 301.5
    assert "ran for more than" in stopped.reason()
    assert (stopped.skipped, after.skipped) == (False, True)


def test_a_crash_is_reported_and_an_input_error_reaches_the_caller(either_start):
    def refuse():
        raise InputError("bad", Location(Path("a.yaml"), 3))

    assert isinstance(isolated(lambda: os._exit(3)), Stopped)
    with pytest.raises(InputError, match=r"a\.yaml:3: bad"):
        isolated(refuse)


def test_a_note_outlives_its_worker_but_not_its_item(either_start):
    def work(note):
        if note != "crash at once":
            leave_note(note)
        return note if note == "fine" else os._exit(3)

    (noted,), (_, unnoted) = isolated_map(work, [["crash"], ["fine", "crash at once"]])
    assert (noted.note, unnoted.note) == ("crash", None)


def test_an_unknown_way_to_start_workers_is_refused(monkeypatch):
    monkeypatch.setenv("OPSPEC_START_METHOD", "thread")
    with pytest.raises(InputError, match="OPSPEC_START_METHOD is 'thread'"):
        isolated(int)
