"""Where each rendered line was written, so that Bikeshed's messages can point there.

Marks travel through Jinja inside the text, and are taken out at the end.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream

from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location

# Unicode noncharacters. A template's mark holds until the next; a definition's, for its own line.
_TEMPLATE, _DEFINITION, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_MARK = re.compile(rf"([{_TEMPLATE}{_DEFINITION}])(\d+){_END}")


class Origins:
    def __init__(self) -> None:
        self._places: list[Location] = []

    def mark(self, location: Location, kind: str = _DEFINITION) -> str:
        self._places.append(location)
        return f"{kind}{len(self._places) - 1}{_END}"

    def extension(self) -> type[Extension]:
        """Marks every line of every template that an environment reads."""
        mark = self.mark

        class MarkLines(Extension):
            def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
                for token in stream:
                    start = Location(Path(stream.filename or ""), token.lineno)
                    if token.type == "variable_begin":
                        yield Token(token.lineno, "data", mark(start, _TEMPLATE))
                    elif token.type == "data":
                        lines = enumerate(token.value.split("\n"))
                        marked = (line and mark(start.below(n), _TEMPLATE) + line for n, line in lines)
                        token = token._replace(value="\n".join(marked))
                    yield token

        return MarkLines

    def resolve(self, marked: str, start: Location) -> Source:
        origins = []
        current = start
        for line in marked.split("\n"):
            marks = [(kind, self._places[int(index)]) for kind, index in _MARK.findall(line)]
            in_template = [place for kind, place in marks if kind == _TEMPLATE]
            in_definition = [place for kind, place in marks if kind == _DEFINITION]
            origins.append([*in_definition, *in_template, current][0])
            current = [current, *in_template][-1]
        return Source(_MARK.sub("", marked), tuple(origins))
