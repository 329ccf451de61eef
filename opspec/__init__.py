"""Executable op definitions for the WebNN specification.

This package has the command line, which starts at `cli.py`, and the Python API of `api.py`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opspec.api import Accumulator, evaluate

__all__ = ["Accumulator", "evaluate"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Load numpy and the engine on first use, so that commands which need neither start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'opspec' has no attribute {name!r}")
    from opspec import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
