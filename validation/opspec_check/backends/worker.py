"""A backend in a process of its own, so that a runtime that crashes, hangs or prints costs one graph."""

import importlib
import multiprocessing
import os
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self

from opspec_check.backends.interface import Crashed, Identity, OnnxAnswer, OnnxRequest, Refused
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph


class Worker:
    """`adapter` is the import path of a backend's class, which takes `settings`. None lifts either limit."""

    def __init__(
        self,
        adapter: str,
        seconds: float | None = 120,
        longest_reason: int | None = 200,
        settings: tuple[str, ...] = (),
    ) -> None:
        self._adapter, self._seconds, self._longest_reason = adapter, seconds, longest_reason
        self._settings = settings
        self._process: BaseProcess | None = None

    def __enter__(self) -> Self:
        """The backend loads from now on, while the caller does other work."""
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def __getstate__(self) -> dict[str, Any]:
        """A runner is copied to the spawned processes that judge its cases, which need no runtime."""
        return vars(self) | {"_process": None, "_pipe": None}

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
        self._start()
        try:
            self._pipe.send((method, arguments))
            answered = self._pipe.poll(self._seconds)
            answer = self._pipe.recv() if answered else Crashed(f"no answer in {self._seconds:g} s")
        except (EOFError, ConnectionError):
            answer = Crashed("the runtime crashed")
        if isinstance(answer, Crashed):
            self._stop()
        if isinstance(answer, Refused):
            raise type(answer)(str(answer)[: self._longest_reason])
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> None:
        if self._process is None:
            # Not forked: GPU drivers do not survive that.
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            arguments = self._adapter, self._settings, theirs
            self._process = context.Process(target=_serve, args=arguments, daemon=True)
            self._process.start()
            theirs.close()

    def _stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(adapter: str, settings: tuple[str, ...], pipe: Connection) -> None:
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    module, _, name = adapter.rpartition(".")
    try:
        backend = getattr(importlib.import_module(module), name)(*settings)
    except Exception as error:
        backend = _portable(error)
    while True:
        method, arguments = pipe.recv()
        try:
            pipe.send(backend if isinstance(backend, Exception) else getattr(backend, method)(*arguments))
        except Exception as error:
            pipe.send(_portable(error))


def _portable(error: Exception) -> Exception:
    """A runtime's own classes may not unpickle."""
    if isinstance(error, InputError):
        return error
    reason = str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
    return (Crashed if isinstance(error, Crashed) else Refused)(" ".join(reason.split()))
