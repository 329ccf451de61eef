"""What printed steps link to, in opspec's own words. The WebNN specification has its own of each."""

from pathlib import Path

from opspec_gen.render import idl
from opspec_model import Model
from opspec_model.sources.bikeshed.markup import Markup
from opspec_model.values.data_types import DATA_TYPE_ENUM


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").strip()


def shared_algorithms(model: Model) -> Markup:
    return Markup(_read("shared.bs"))


def base_idl(model: Model) -> Markup:
    """Return the types that every op builds on."""
    return Markup(f"{idl.enum(model, DATA_TYPE_ENUM)}\n\n{_read('base.idl')}")
