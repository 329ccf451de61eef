"""Commands, experiments and benchmarks are the modules of a package, with no list to keep."""

import ast
import importlib
import pkgutil
from importlib import resources
from types import ModuleType

from opspec_model.errors import InputError, did_you_mean


def names_in(package: ModuleType) -> list[str]:
    """Return the names of a package's modules as users type them. Nothing is imported."""
    found = (module.name for module in pkgutil.iter_modules(package.__path__))
    return [name.replace("_", "-") for name in found if not name.startswith("_")]


def require(kind: str, name: str, package: ModuleType) -> None:
    if name not in (known := names_in(package)):
        hint = did_you_mean(name, known) or f"; the {kind}s are {', '.join(known)}"
        raise InputError(f"there is no {kind} '{name}'{hint}")


def load(package: ModuleType, name: str) -> ModuleType:
    return importlib.import_module(f"{package.__name__}.{name.replace('-', '_')}")


def summary(package: ModuleType, name: str) -> str:
    """Return the first line of a module's docstring, without importing the module."""
    source = resources.files(package).joinpath(f"{name.replace('-', '_')}.py").read_text("utf-8")
    return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
