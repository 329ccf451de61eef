"""The machine that the backends run on, and what native libraries print there."""

import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# The extensions that change how a runtime computes in float16.
_EXTENSIONS = ("avx2", "f16c", "avx512f", "avx512_fp16", "avx512_bf16", "amx_fp16", "asimdhp", "sme")


def processor() -> str:
    path = Path("/proc/cpuinfo")
    text = path.read_text() if path.exists() else ""
    name = re.search(r"^model name\s*: (.+)", text, re.M)
    words = set(text.split())
    extensions = ", ".join(extension for extension in _EXTENSIONS if extension in words)
    described = name[1] if name else platform.processor() or platform.machine()
    return f"{described} ({extensions})" if extensions else described


def system() -> str:
    return f"{platform.system()} {platform.machine()}"


@contextmanager
def native_log() -> Iterator[Callable[[], str]]:
    """Diverts the process's standard output and error, and yields a function that reads what came."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with tempfile.TemporaryFile() as log:

        def read() -> str:
            log.seek(0)
            return log.read().decode(errors="replace")

        try:
            for descriptor in saved:
                os.dup2(log.fileno(), descriptor)
            yield read
        finally:
            for descriptor, original in saved.items():
                os.dup2(original, descriptor)
                os.close(original)
