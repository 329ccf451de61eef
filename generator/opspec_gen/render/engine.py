"""Jinja as opspec uses it: sandboxed, strict, and escaping whatever is not `Markup`."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, Undefined
from jinja2.runtime import Context, Macro
from jinja2.sandbox import SandboxedEnvironment

from opspec_model.errors import did_you_mean
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup

TEMPLATES = Path(__file__).with_name("templates")


class Engine(SandboxedEnvironment):
    def __init__(self, escape: Callable[[object], Markup], **options: Any) -> None:
        # Bikeshed has taken {{ }} for IDL links and {# for heading ids.
        super().__init__(
            variable_start_string="<<<",
            variable_end_string=">>>",
            block_start_string="<<%",
            block_end_string="%>>",
            comment_start_string="<<#",
            comment_end_string="#>>",
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=StrictUndefined,
            finalize=lambda value: escape(_printable(value)),
            **options,
        )
        self._escape = escape
        self.add_extension("jinja2.ext.do")
        self.filters |= {"safe": Markup, "join": self._join, "indent": self._indent, "listed": self._listed}
        # These would make two builds differ, or escape for HTML alone.
        del self.filters["random"], self.globals["lipsum"]
        self.filters |= dict.fromkeys(["e", "escape", "forceescape"], escape)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A key comes before a method of its name, and `real_models` finds `real-models`."""
        if isinstance(obj, Mapping):
            for key in (attribute, attribute.replace("_", "-")):
                if key in obj:
                    return obj[key]
        return self._explained(super().getattr(obj, attribute), obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self._explained(super().getitem(obj, argument), obj, argument)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = super().call(context, function, *args, **kwargs)
        return Markup(result) if isinstance(function, Macro) else result

    def _explained(self, value: Any, owner: Any, key: Any) -> Any:
        if not (isinstance(value, Undefined) and isinstance(owner, Mapping)) or str(key).startswith("_"):
            return value
        keys = [str(name) for name in owner]
        hint = did_you_mean(str(key), keys) or f"; the keys are {', '.join(keys[:20]) or 'none'}"
        return self.undefined(f"there is no key '{key}' here{hint}")

    def _join(self, items: Iterable[Any], separator: str = "", attribute: str | None = None) -> str:
        parts = [self.getattr(item, attribute) if attribute else item for item in items]
        if not any(isinstance(part, Markup) for part in parts):
            return separator.join(map(str, parts))
        return Markup(separator.join(map(self._escape, parts)))

    def _listed(self, items: Iterable[Any], conjunction: str = "and") -> Markup:
        return markup.listed(map(self._escape, items), conjunction)

    def _indent(self, value: object, width: int = 4) -> Markup:
        return Markup(textwrap.indent(self._escape(value), " " * width).lstrip(" "))


def _printable(value: object) -> object:
    if value is None:
        raise ValueError("this splice has no value")
    if callable(value) and not isinstance(value, Undefined):
        raise ValueError("this splice is a function; call it, with ()")
    if isinstance(value, list | tuple | dict) or hasattr(value, "__next__"):
        raise ValueError("this splice is a list or a mapping; pass it to table(), or through | listed")
    return value


@cache
def _built_in() -> Engine:
    engine = Engine(markup.text, loader=FileSystemLoader(TEMPLATES))
    engine.filters["attribute"] = markup.attribute
    return engine


def render(template: str, **values: Any) -> Markup:
    return Markup(_built_in().get_template(template).render(values).strip("\n"))
