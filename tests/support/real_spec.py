"""Where the real specification and WPT are. `UPSTREAM` and `WPT` override ../shared."""

import os
from pathlib import Path

import pytest

from opspec.project import BUNDLED

NO_SHARED = "needs ../shared"


def folder_of(variable, name, needed):
    folder = Path(os.environ.get(variable) or BUNDLED.parent / "shared" / "upstream" / name)
    if not (folder / needed).exists():
        if os.environ.get(variable):
            pytest.fail(f"set {variable} to a checkout that has {needed}", pytrace=False)
        pytest.skip(f"{NO_SHARED}, or {variable} set to a checkout that has {needed}")
    return folder.resolve()
