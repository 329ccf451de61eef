"""What the command's process may meet: closed streams, and a request to end."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, TextIO


class Terminated(BaseException):
    """A signal asks the process to end. Like an interrupt, it lets each block clean up first."""

    def __init__(self, signal_number: int) -> None:
        self.status = 128 + signal_number


def end_cleanly_on_signals() -> None:
    def terminate(number: int, _: object) -> None:
        # A second signal must not cut the cleaning short.
        signal.signal(number, signal.SIG_IGN)
        raise Terminated(number)

    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), terminate)


class _Forgiving(io.FileIO):
    """Messages that nobody can read are no reason to fail."""

    def write(self, content: Any) -> int:
        with suppress(OSError):
            return super().write(content)
        return len(content)


def survive_closed_streams() -> None:
    """A stream that was closed at the start leads nowhere, so that no pipe of ours takes its number."""
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    sys.stdin = sys.stdin or _text(io.FileIO(0, "r", closefd=False))
    sys.stdout = sys.stdout or _text(_Forgiving(1, "w", closefd=False))
    encoding = sys.stderr.encoding if sys.stderr else None
    sys.stderr = _text(_Forgiving(2, "w", closefd=False), encoding)


def _text(file: io.FileIO, encoding: str | None = None) -> TextIO:
    return io.TextIOWrapper(file, encoding or "utf-8", write_through=True)


def flush_or_discard(stream: TextIO) -> None:
    """Flush a stream, or else discard its rest, which Python would retry at exit and so change the status."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
