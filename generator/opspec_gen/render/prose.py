"""The prose fields of a definition, with arguments and options in `backticks` turned into links."""

import re
from collections.abc import Callable, Mapping

from opspec_model import Model, Op
from opspec_model.definitions.surface import surface_of
from opspec_model.errors import Location
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup, idl_link
from opspec_steps.print.method import given_variables
from opspec_steps.print.stringifier import excusing_unused, stringify
from opspec_steps.tree import Body

_UPSTREAM_SIGNS = {"×": "*", "÷": "/", "−": "-"}


def signature(op: Op) -> str:
    """Return how Bikeshed names a method when it links to an argument."""
    return f"MLGraphBuilder/{op.name}({', '.join([*op.definition.arguments, 'options'])})"


def op_link(op: Op) -> Markup:
    return idl_link("MLGraphBuilder", f"{op.name}()") if op.definition.method else markup.code(op.name)


class Prose:
    """Turns the prose of definitions into Bikeshed. With `upstream`, signs follow the WebNN spec's lint."""

    def __init__(self, model: Model, upstream: bool, mark: Callable[[Location], str] | None = None) -> None:
        self.model, self.surface = model, surface_of(model)
        self._signs = str.maketrans(_UPSTREAM_SIGNS if upstream else {})
        self._mark = mark

    def option_link(self, dictionary: str, option: str) -> Markup:
        return idl_link(self.surface.owner(dictionary, option), option)

    def steps(self, body: Body, op: Op | None = None) -> list[str]:
        """Return the lines of some steps. With `op`, they are a whole algorithm of that op."""
        lines = stringify(body, self._mark)
        return excusing_unused(lines, given_variables(op)) if op else lines

    def of_op(self, op: Op, prose: str, location: Location) -> Markup:
        if not op.definition.method:
            return self.linked(prose, {}, location)
        arguments = {name: idl_link(signature(op), name) for name in op.definition.arguments}
        return self.linked(prose, self._option_links(op.options_dictionary) | arguments, location)

    def of_member(self, dictionary: str, name: str) -> Markup:
        written = self.model.definitions.dictionaries.get(dictionary)
        is_written = written and name in written.value.members
        location = written.node.at("members", name, "description") if written and is_written else None
        description = self.surface.dictionaries[dictionary].members[name].description
        links = self._option_links(dictionary) if dictionary in self.surface.options else {}
        return self.linked(description, links, location)

    def formula(self, op: Op) -> Markup:
        return markup.code(op.definition.formula.translate(self._signs))

    def linked(self, prose: str, links: Mapping[str, str], location: Location | None) -> Markup:
        types = {f'"{name}"': markup.data_type(name) for name in self.model.data_types}
        links = {**types, **links, **{f"options.{name}": link for name, link in links.items()}}
        line = " ".join(prose.translate(self._signs).split())
        line = re.sub(r"`([^`]+)`", lambda match: links.get(match[1], match[0]), line)
        return Markup(line + (self._mark(location) if self._mark and location else ""))

    def _option_links(self, dictionary: str) -> dict[str, Markup]:
        return {name: self.option_link(dictionary, name) for name in self.model.members(dictionary)}
