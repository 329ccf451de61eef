"""A backend in a process of its own, so that a runtime that crashes, hangs or prints costs one graph."""

import importlib
import multiprocessing
import os
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self

from opspec_check.backends.interface import Identity, OnnxAnswer, OnnxRequest, Refused
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph


class Worker:
    """`adapter` is the import path of a backend's class. None lifts either limit."""

    def __init__(self, adapter: str, seconds: float | None = 120, longest_reason: int | None = 200) -> None:
        self._adapter, self._seconds, self._longest_reason = adapter, seconds, longest_reason
        self._process: BaseProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def identity(self) -> Identity:
        try:
            identity: Identity = self.call("identity")
        except Refused as refusal:
            raise InputError(f"the backend does not start: {refusal}") from None
        return identity

    def run(self, graph: Graph) -> list[Array]:
        return list(self.call("run", graph))

    def run_onnx(self, request: OnnxRequest) -> OnnxAnswer:
        answer: OnnxAnswer = self.call("run_onnx", request)
        return answer

    def call(self, method: str, *arguments: Any) -> Any:
        if self._process is None:
            # Not forked: GPU drivers do not survive that.
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_serve, args=(self._adapter, theirs), daemon=True)
            self._process.start()
            theirs.close()
        try:
            self._pipe.send((method, arguments))
            answered = self._pipe.poll(self._seconds)
            answer = self._pipe.recv() if answered else Refused(f"no answer in {self._seconds:g} s")
        except (EOFError, ConnectionError):
            answered, answer = False, Refused("the runtime crashed")
        if not answered:
            self._stop()
        if isinstance(answer, Refused):
            raise Refused(str(answer)[: self._longest_reason])
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(adapter: str, pipe: Connection) -> None:
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    module, _, name = adapter.rpartition(".")
    backend = None
    while True:
        method, arguments = pipe.recv()
        try:
            backend = backend or getattr(importlib.import_module(module), name)()
            pipe.send(getattr(backend, method)(*arguments))
        except InputError as error:
            pipe.send(error)
        except Exception as error:  # a runtime's own classes may not unpickle
            reason = str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
            pipe.send(Refused(" ".join(reason.split())))
