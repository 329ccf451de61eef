"""Repeats the calls that a snippet made, on other numbers and without the engine.

A snippet sees descriptors and plain values, never data. So for arguments of one signature it always makes
the same calls, and a search that tries many numbers need run its JavaScript only once.
"""

from typing import Any

from opspec_check.runtime.builder import Builder, Result, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.sandbox import Script
from opspec_model.errors import Location
from opspec_model.values.operand import Operand

_MOST_RECORDINGS = 64

type _Step = tuple[BoundCall, list[int]] | list[Any]
"""A call with the numbers of its operands, or the arguments of `constant`."""


class RecordedScript:
    def __init__(self, script: Script, with_defaults: bool) -> None:
        self._script, self._with_defaults = script, with_defaults
        self._recordings: dict[object, _Recording] = {}

    def decompose(self, builder: Builder, call: BoundCall) -> Result:
        if builder.locates:
            return builder.decompose(call, self._script, self._with_defaults)
        # repr tells 0 from -0, and 1 from true.
        key = repr(call.signature[1:]), call.written
        if known := self._recordings.get(key):
            return known.replay(builder, call)
        recording = _Recording(builder, call)
        result = builder.decompose(call, self._script, self._with_defaults, recording)
        if recording.finish(result):
            if len(self._recordings) == _MOST_RECORDINGS:
                del self._recordings[next(iter(self._recordings))]
            self._recordings[key] = recording
        return result


class _Recording:
    """Stands between a snippet and its builder. Operands are numbered in the order in which they appear."""

    locates = False
    location: Location | None = None

    def __init__(self, builder: Builder, call: BoundCall) -> None:
        self._builder, self._steps = builder, list[_Step]()
        self._numbers = {operand: number for number, (_, operand) in enumerate(call.operands)}
        self._count, self._is_whole = len(call.operands), len(self._numbers) == len(call.operands)

    def call(self, name: str, *values: Any) -> Result:
        builder, was_whole, self._is_whole = self._builder, self._is_whole, False
        if name in builder.model.ops:
            call = builder.bind(builder.model.ops[name], values)
            result = builder.apply(call)
            self._steps.append(
                (call.without_data(), [self._numbers[operand] for _, operand in call.operands])
            )
        else:
            result = builder.call(name, *values)
            self._steps.append(list(values))
        for operand in as_list(result):
            self._numbers[operand] = self._count
            self._count += 1
        self._is_whole = was_whole
        return result

    def finish(self, result: Result) -> bool:
        """Return False if it cannot be replayed, as when the snippet caught an error of the builder's."""
        self._results = [self._numbers.get(operand, -1) for operand in as_list(result)]
        del self._builder, self._numbers
        return self._is_whole and -1 not in self._results

    def replay(self, builder: Builder, call: BoundCall) -> Result:
        operands: list[Operand] = [operand for _, operand in call.operands]
        for step in self._steps:
            if isinstance(step, tuple):
                operands += as_list(builder.apply(step[0].rebound([operands[number] for number in step[1]])))
            else:
                operands += as_list(builder.call("constant", *step))
        results = [operands[number] for number in self._results]
        return results if call.op.returns_sequence else results[0]
