"""JavaScript that is particular to one shared option, from the folder `templates/` of its proposal."""

from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader

from opspec_gen.render.confinement import confined, located
from opspec_gen.render.engine import Engine
from opspec_model import Model, Op
from opspec_model.errors import Location
from opspec_model.files.links import visible_entries
from opspec_model.files.text import read_text
from opspec_model.sources.bikeshed.markup import Markup
from opspec_model.values.js_values import js_literal

POLYFILL, POLYFILL_CORE = "polyfill.js", "polyfill-core.js"
BUILD_FUNCTION, VALIDATION_TESTS = "build-function.js.jinja", "validation.any.js.jinja"


def options_with(model: Model, template: str) -> list[str]:
    """Return the shared options that have a template of that name."""
    return [name for name in model.shared_options if template in _templates(model, name)]


def option_script(model: Model, option: str, template: str, /, **values: Any) -> Markup:
    """The values are only names and literals, so they are not escaped."""
    files = _templates(model, option)

    def load(name: str) -> tuple[str, str, None] | None:
        return (read_text(files[name]), str(files[name]), None) if name in files else None

    engine = Engine(Markup, loader=FunctionLoader(load))
    engine.filters["strings"] = lambda names: js_literal(list(names))
    engine.globals |= {
        "option": option,
        "definition": model.shared_options[option].model_dump(by_alias=True),
        "ops": [_signature(op) for op in model.ops.values() if option in op.shared_options],
    }

    def render() -> str:
        with located(Location(files[template]), set(map(str, files.values()))):
            return engine.get_template(template).render(values)

    return Markup(confined(render, files[template]).strip("\n"))


def _templates(model: Model, option: str) -> dict[str, Path]:
    """Return the files of the option's `templates/`, by name. A project's own override the bundled ones."""
    shared = model.shared_options[option]
    owner = shared.templates or shared.proposal
    folders = [folder / owner / "templates" for folder in model.definitions.spec_folders if owner]
    return {
        path.relative_to(folder).as_posix(): path for folder in folders for path in visible_entries(folder)
    }


def _signature(op: Op) -> dict[str, Any]:
    """`alike` has its first operand, and those that must have the same data type."""
    arguments = list(op.definition.arguments)
    first = [name for name in arguments if name in op.inputs][:1]
    sources = {_type_source(op, name) for name in first}
    operands = (name for name in dict.fromkeys([*first, *arguments, *op.options]) if name in op.inputs)
    alike = [name for name in operands if _type_source(op, name) in sources]
    return {"name": op.name, "arguments": arguments, "alike": alike}


def _type_source(op: Op, name: str) -> str:
    other = op.limits[name].same_type_as
    return _type_source(op, other) if other else name
