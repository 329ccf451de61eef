"""Starts the runner of a backend."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from opspec_check.backends.browser import Browser
from opspec_check.backends.interface import SECONDS_A_CASE
from opspec_check.backends.registry import BROWSER_BACKENDS, CASE_BACKENDS, installed_entry
from opspec_check.backends.worker import Worker
from opspec_check.real_runtimes.backend_runner import BackendRunner
from opspec_check.real_runtimes.browser_runner import BrowserRunner
from opspec_model import Model


@contextmanager
def starting_runner(name: str) -> Iterator[Callable[[Model], BackendRunner]]:
    """Yield a function that waits for the backend. It loads meanwhile, as the caller reads its cases."""
    entry = installed_entry(name, CASE_BACKENDS)
    with Worker(entry.import_path, SECONDS_A_CASE, settings=entry.settings) as worker:

        def runner_for(model: Model) -> BackendRunner:
            if name in BROWSER_BACKENDS:
                return BrowserRunner(model, Browser(name, worker))
            # The onnx package is optional, and only a run on such a backend needs it.
            from opspec_check.real_runtimes.onnx_runner import OnnxRunner

            return OnnxRunner(model, name, worker)

        yield runner_for


@contextmanager
def runner_on(name: str, model: Model) -> Iterator[BackendRunner]:
    """Raises InputError if the backend is unknown, is not installed, or does not start."""
    with starting_runner(name) as runner_for:
        yield runner_for(model)
