"""JavaScript that is particular to one proposal, from the folder `templates/` beside its prose."""

from typing import Any

from jinja2 import FileSystemLoader

from opspec_gen.render.engine import Engine
from opspec_gen.render.markup import Markup
from opspec_model import Model

ACCUMULATION = "accumulation-precision"


def proposal_script(model: Model, proposal: str, template: str, /, **values: Any) -> Markup:
    """The values are only names and literals, so they are not escaped."""
    loader = FileSystemLoader(model.definitions.spec_folders[::-1])
    script = Engine(Markup, loader=loader).get_template(f"{proposal}/templates/{template}")
    return Markup(script.render(values).strip("\n"))
