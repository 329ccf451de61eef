"""The templates of a kit's files."""

from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader

from opspec_gen.render.dialects import Markdown
from opspec_gen.render.engine import Engine
from opspec_model.sources.bikeshed.markup import Markup


def render(template: str, **values: Any) -> str:
    """Markdown escapes its values. JavaScript is given only names and literals, so it does not."""
    escape = Markdown().text if ".md" in template else Markup
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    return Engine(escape, loader=loader, keep_trailing_newline=True).get_template(template).render(values)
